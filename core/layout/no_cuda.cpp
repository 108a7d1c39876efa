// Stands in for cuda/ in a build without it.
#include "core/layout/bundling/backends.h"
#include "core/layout/device.h"
#include "core/layout/force/backends.h"
#include "core/layout/layered/backends.h"

namespace opweave {

int cuda_device_count() { return 0; }

CudaStatus cuda_status_of(int /*device*/) {
  return {false, "", "this opweave was built without CUDA; install the CUDA toolkit and build again"};
}

void device::select(int /*device*/) { throw MachineError(cuda_status().problem); }

Layout layered::run_on_cuda(const Job& /*job*/) { throw MachineError(cuda_status().problem); }

void layered::stamp_edges_on_cuda(const Stamps& /*stamps*/, Layout& /*layout*/) {
  throw MachineError(cuda_status().problem);
}

force::Settled force::run_on_cuda(const Job& /*job*/, const Settled& /*settled*/) {
  throw MachineError(cuda_status().problem);
}

std::vector<Point> force::separate_on_cuda(const Crowding& /*crowding*/) {
  throw MachineError(cuda_status().problem);
}

bundling::Paths bundling::run_on_cuda(const Job& /*job*/) { throw MachineError(cuda_status().problem); }

}  // namespace opweave
