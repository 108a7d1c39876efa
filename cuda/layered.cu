#include "core/layout/layered/passes/run.h"
#include "cuda/ordering.cuh"

namespace opweave::layered {

Layout run_on_cuda(const Job& job) {
  CudaMachine machine;
  return Passes(machine, job).run();
}

}  // namespace opweave::layered
