#include "core/layout/passes/run.h"
#include "cuda/machine.cuh"

namespace opweave::layered {

Layout run_on_cuda(const Job& job) {
  CudaMachine machine;
  return Passes(machine, job).run();
}

}  // namespace opweave::layered
