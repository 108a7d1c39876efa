// Finds out whether a device can run this build's kernels, and says why not.
#include <string>

#include "core/layout/device.h"
#include "cuda/runtime.h"

namespace opweave {
namespace {

// Empty for 0, which is CUDA's answer if there is no driver.
std::string version_text(int version) {
  return version == 0 ? "" : std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string explain(cudaError_t error, const CudaStatus& status, const cudaDeviceProp& card, int device) {
  switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
      if (status.driver_version.empty()) return "there is no NVIDIA driver";
      return "the NVIDIA driver supports CUDA " + status.driver_version + ", but this build needs CUDA " +
             status.runtime_version + (CUDART_VERSION / 1000 == 13 ? " (driver 580 or later)" : "");
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction: {
      const std::string architecture = std::to_string(10 * card.major + card.minor);
      return "this build has no code for sm_" + architecture +
             "; build again with -DCMAKE_CUDA_ARCHITECTURES=" + architecture;
    }
    case cudaErrorInvalidDevice:
      return "there is no device " + std::to_string(device);
    default:
      return cudaGetErrorString(error);
  }
}

}  // namespace

int cuda_device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) cudaGetLastError(), count = 0;
  return count;
}

CudaStatus cuda_status_of(int device) {
  CudaStatus status;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  status.driver_version = version_text(driver);
  status.runtime_version = version_text(CUDART_VERSION);
  // The program that embeds this library may have made the context.
  if (cuda_is_ready(device)) device::note_ready();
  if (driver != 0 && !device::note_start()) {
    status.problem = "this process was forked after CUDA had started; start it by \"spawn\" instead";
    status.is_broken = true;
    return status;
  }
  int count = 0;
  cudaDeviceProp card{};
  cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess && device == kAnyDevice) error = cudaGetDevice(&device);
  if (error == cudaSuccess) error = cudaGetDeviceProperties(&card, device);
  if (error == cudaSuccess) {
    status.device = card.name;
    const device::Scope restores_context(kAnyDevice);
    error = cudaSetDevice(device);
    if (error == cudaSuccess) error = device::run_probe();
  }
  cudaGetLastError();
  // A card that is full is still there. The layout finds that out, and says so.
  status.usable = error == cudaSuccess || error == cudaErrorMemoryAllocation;
  if (status.usable) device::note_ready();
  status.ran_kernel = error == cudaSuccess;
  status.is_broken = !status.usable && driver != 0 && error != cudaErrorNoDevice;
  if (!status.usable) status.problem = explain(error, status, card, device);
  return status;
}

}  // namespace opweave
