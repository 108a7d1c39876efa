#include "core/layout/layered/passes/run.h"
#include "core/layout/layered/passes/stamp_edges.h"
#include "cuda/ordering.cuh"
#include "cuda/placing.cuh"

namespace opweave::layered {

Layout run_on_cuda(const Job& job) {
  CudaMachine machine;
  return Passes(machine, job).run();
}

void stamp_edges_on_cuda(const Stamps& stamps, Layout& layout) {
  CudaMachine machine;
  stamp_edges(machine, stamps, layout);
}

}  // namespace opweave::layered
