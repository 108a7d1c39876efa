#include "core/layout/layered/passes/expansion.h"
#include "core/layout/layered/passes/run.h"
#include "core/layout/layered/passes/stamp_edges.h"
#include "cuda/ordering.cuh"
#include "cuda/placing.cuh"

namespace opweave::layered {

Layout run_on_cuda(const Job& job) {
  CudaMachine machine;
  Plan& plan = job.plan;
  Expansion expansion(machine, job.input, job.degrees, plan);
  // The host orders a tree, and finds the room for titles that lie across the layers.
  if (kChecksContracts || plan.sparse.root_way != kNone ||
      (is_sideways(job.input.direction) && !plan.sparse.boxes.empty()))
    expansion.fetch_all();
  divide_work(job.input, job.effort, plan);
  if (plan.placement.needs_fast_threads) expansion.fetch_all();
  return Passes(machine, job, expansion.result()).run();
}

void stamp_edges_on_cuda(const Stamps& stamps, Layout& layout) {
  CudaMachine machine;
  stamp_edges(machine, stamps, layout);
}

}  // namespace opweave::layered
