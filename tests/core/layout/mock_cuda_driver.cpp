// Stands in for the few functions of libcuda.so.1 that core/layout/device.cpp calls. A context is a pointer
// to the number of its device.
namespace {

constexpr int kSuccess = 0, kNotInitialised = 3, kInvalidContext = 201;

bool is_initialised = false;
thread_local void* current = nullptr;

int status() { return is_initialised ? kSuccess : kNotInitialised; }

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) { return is_initialised = true, status(); }
int cuDeviceGetCount(int* count) { return *count = 4, status(); }
int cuCtxGetCurrent(void** context) { return *context = current, status(); }
int cuCtxSetCurrent(void* context) { return current = context, status(); }

int cuDevicePrimaryCtxGetState(int device, unsigned* /*flags*/, int* is_active) {
  *is_active = current != nullptr && *static_cast<int*>(current) == device;
  return status();
}

int cuCtxGetDevice(int* device) {
  if (current == nullptr) return kInvalidContext;
  *device = *static_cast<int*>(current);
  return status();
}
}
