// The part of device.h that needs no CUDA toolkit. The rest is in cuda/runtime.cpp, or in no_cuda.cpp.
#include "core/layout/device.h"

#include <unistd.h>

#include <atomic>

#include "core/platform/library.h"

namespace opweave {
namespace {

std::atomic<pid_t> process_that_started_cuda = 0;
std::atomic<std::chrono::steady_clock::time_point> start_began{};
std::atomic<bool> start_is_over = false;
thread_local double seconds_waited = 0;
thread_local int open_waits = 0;

// Calls a function of NVIDIA's driver if the process has loaded it, and returns whether that succeeded. The
// runtime's counterparts of these functions would start CUDA in order to answer.
template <class... Arguments>
bool call_loaded_driver(const char* name, Arguments... arguments) {
  const auto function =
      SharedLibrary(SharedLibrary::Name::kCudaDriver, true).function<int(Arguments...)>(name);
  return function != nullptr && function(arguments...) == 0;
}

}  // namespace

bool cuda_is_running() {
  if (process_that_started_cuda != 0) return process_that_started_cuda == getpid();
  // The driver refuses this question until someone has initialised it.
  int devices = 0;
  return call_loaded_driver("cuDeviceGetCount", &devices);
}

bool cuda_is_ready(int device) {
  if (process_that_started_cuda != 0) return process_that_started_cuda == getpid() && start_is_over;
  unsigned flags = 0;
  int is_active = 0;
  return call_loaded_driver("cuDevicePrimaryCtxGetState", device == kAnyDevice ? 0 : device, &flags,
                            &is_active) &&
         is_active != 0;
}

int current_cuda_device() {
  int device = kAnyDevice;
  return call_loaded_driver("cuCtxGetDevice", &device) ? device : kAnyDevice;
}

namespace device {

bool note_start() {
  std::chrono::steady_clock::time_point never;
  start_began.compare_exchange_strong(never, std::chrono::steady_clock::now());
  pid_t first = 0;
  return process_that_started_cuda.compare_exchange_strong(first, getpid()) || first == getpid();
}

double seconds_since_start() {
  if (process_that_started_cuda != getpid()) return 0;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_began.load()).count();
}

void note_ready() { start_is_over = true; }

Scope::Scope(int device) {
  // Selecting the previous device again would create a context there if the thread had none.
  restores_ = call_loaded_driver("cuCtxGetCurrent", &previous_context_);
  if (device != kAnyDevice) select(device);
}

Scope::~Scope() {
  if (restores_) call_loaded_driver("cuCtxSetCurrent", previous_context_);
}

Wait::Wait() { ++open_waits; }

Wait::~Wait() {
  if (--open_waits > 0) return;
  seconds_waited += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

double Wait::seconds_on_this_thread() { return seconds_waited; }

}  // namespace device

CudaStatus cuda_status() { return cuda_status_of(kAnyDevice); }

}  // namespace opweave
