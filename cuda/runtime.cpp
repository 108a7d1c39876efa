#include "cuda/runtime.h"

#include <string>

#include "core/error.h"
#include "core/layout/layout.h"

namespace opweave {
namespace device {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) throw MachineError("the GPU is out of memory");
  throw MachineError(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

Arena::~Arena() {
  for (void* slab : slabs_) cudaFree(slab);
}

void* Arena::allocate(std::size_t bytes) {
  constexpr std::size_t kAlignment = 256;
  bytes = (bytes + kAlignment - 1) / kAlignment * kAlignment;
  if (bytes > left_) {
    const std::size_t size = bytes + total_ / 4;
    void* slab = nullptr;
    check(cudaMalloc(&slab, size));
    slabs_.push_back(slab);
    next_ = static_cast<char*>(slab);
    left_ = size;
    total_ += size;
  }
  left_ -= bytes;
  next_ += bytes;
  return next_ - bytes;
}

}  // namespace device

CudaStatus cuda_status() {
  int device = 0;
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, device);
  if (status == cudaSuccess) status = cudaFree(nullptr);
  // A card that is full is still there. The layout finds that out, and says so.
  if (status == cudaSuccess || status == cudaErrorMemoryAllocation) return {true, properties.name, ""};
  if (status == cudaErrorInsufficientDriver)
    return {false, "", "there is no NVIDIA driver, or it is too old"};
  return {false, "", cudaGetErrorString(status)};
}

}  // namespace opweave
