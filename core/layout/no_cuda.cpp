// Stands in for cuda/ in a build without it.
#include "core/layout/backends.h"

namespace opweave {

CudaStatus cuda_status() {
  return {false, "", "this opweave was built without CUDA; install the CUDA toolkit and build again"};
}

Layout layered::run_on_cuda(const Job& /*job*/) { throw MachineError(cuda_status().problem); }

}  // namespace opweave
