// Device memory and error handling, for the host side of the CUDA back end.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <vector>

namespace opweave::device {

// Throws MachineError unless `status` is success.
void check(cudaError_t status);

// Deals out device memory from a few large allocations, and frees them all at once.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void* allocate(std::size_t bytes);

 private:
  std::vector<void*> slabs_;
  char* next_ = nullptr;
  std::size_t left_ = 0, total_ = 0;
};

}  // namespace opweave::device
