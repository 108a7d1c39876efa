// Stands in for cuda/ in a build without it.
#include "core/layout/bundling/backends.h"
#include "core/layout/force/backends.h"
#include "core/layout/layered/backends.h"

namespace opweave {

CudaStatus cuda_status() {
  return {false, "", "this opweave was built without CUDA; install the CUDA toolkit and build again"};
}

Layout layered::run_on_cuda(const Job& /*job*/) { throw MachineError(cuda_status().problem); }

std::vector<Vector> force::run_on_cuda(const Job& /*job*/) { throw MachineError(cuda_status().problem); }

std::vector<Vector> bundling::run_on_cuda(const Job& /*job*/) { throw MachineError(cuda_status().problem); }

}  // namespace opweave
