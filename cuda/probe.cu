// A kernel whose only job is to show that this build's device code runs on the card and the driver at hand.
#include "cuda/runtime.h"

namespace opweave::device {
namespace {

constexpr int kQuestion = 20;

__device__ int answer;

__global__ void answer_question(int question) { answer = 2 * question + 1; }

}  // namespace

cudaError_t run_probe() {
  cudaStream_t stream = nullptr;
  cudaError_t status = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (status != cudaSuccess) return status;
  answer_question<<<1, 1, 0, stream>>>(kQuestion);
  status = cudaGetLastError();
  int result = 0;
  if (status == cudaSuccess)
    status = cudaMemcpyFromSymbolAsync(&result, answer, sizeof result, 0, cudaMemcpyDeviceToHost, stream);
  if (status == cudaSuccess) status = cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  return status == cudaSuccess && result != 2 * kQuestion + 1 ? cudaErrorLaunchFailure : status;
}

}  // namespace opweave::device
