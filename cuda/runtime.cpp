#include "cuda/runtime.h"

#include <string>

#include "core/error.h"
#include "core/layout/device.h"

namespace opweave::device {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) throw MachineError("the GPU is out of memory");
  throw MachineError(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

void select(int device) { check(cudaSetDevice(device)); }

Stream::Stream() {
  const Wait timed;
  check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking));
}

Stream::~Stream() {
  const Wait timed;
  cudaStreamSynchronize(handle_);
  cudaStreamDestroy(handle_);
}

void Stream::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
  if (bytes == 0) return;
  const Wait timed;
  check(cudaMemcpyAsync(to, from, bytes, kind, handle_));
  check(cudaStreamSynchronize(handle_));
}

void Stream::wait() const {
  const Wait timed;
  check(cudaStreamSynchronize(handle_));
}

// cudaFree waits for all work on the device, so the stream-ordered allocator is used where the card has one.
Arena::Arena(const Stream& stream) : stream_(stream) {
  int device = 0, has_pools = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device));
  is_stream_ordered_ = has_pools != 0;
}

Arena::~Arena() {
  const Wait timed;
  for (void* slab : slabs_) is_stream_ordered_ ? cudaFreeAsync(slab, stream_.handle()) : cudaFree(slab);
}

void* Arena::allocate(std::size_t bytes) {
  constexpr std::size_t kAlignment = 256;
  bytes = (bytes + kAlignment - 1) / kAlignment * kAlignment;
  if (bytes > left_) {
    const Wait timed;
    const std::size_t size = bytes + total_ / 4;
    void* slab = nullptr;
    check(is_stream_ordered_ ? cudaMallocAsync(&slab, size, stream_.handle()) : cudaMalloc(&slab, size));
    slabs_.push_back(slab);
    next_ = static_cast<char*>(slab);
    left_ = size;
    total_ += size;
  }
  left_ -= bytes;
  next_ += bytes;
  return next_ - bytes;
}

}  // namespace opweave::device
