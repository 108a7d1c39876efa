// Streams, device memory and error handling, for the host side of the CUDA back end.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <vector>

namespace opweave::device {

// Throws MachineError unless `status` is success.
void check(cudaError_t status);

// A queue of work on the current device. Unlike CUDA's default stream, it does not wait for the kernels of
// the program that embeds this library, nor they for it.
class Stream {
 public:
  Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  [[nodiscard]] cudaStream_t handle() const { return handle_; }
  // Returns when the copy is complete, so the host's memory is free to change.
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const;
  void wait() const;

 private:
  cudaStream_t handle_ = nullptr;
};

// Deals out device memory from a few large allocations, and frees them all at once.
class Arena {
 public:
  explicit Arena(const Stream& stream);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void* allocate(std::size_t bytes);

 private:
  const Stream& stream_;
  bool is_stream_ordered_ = false;
  std::vector<void*> slabs_;
  char* next_ = nullptr;
  std::size_t left_ = 0, total_ = 0;
};

// Runs a small kernel on the current device and checks its result. It is defined in probe.cu.
cudaError_t run_probe();

}  // namespace opweave::device
