// Bundling, and the paths that it gives, on the device.
#include "core/layout/bundling/paths.h"
#include "cuda/machine.cuh"

namespace opweave::bundling {

Paths run_on_cuda(const Job& job) {
  CudaMachine machine;
  return draw_paths(machine, job);
}

}  // namespace opweave::bundling
