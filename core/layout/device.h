// The machine's CUDA devices, and the state of CUDA in this process. A device's number is the one that CUDA
// gives it, so CUDA_VISIBLE_DEVICES is obeyed. A build without CUDA has no devices.
#pragma once

#include <chrono>

#include "core/layout/layout.h"

namespace opweave {

// Loads the driver, but takes no memory on any device.
int cuda_device_count();

// Starts CUDA on that device and runs a small kernel there. kAnyDevice is the calling thread's current
// device, or else the first.
CudaStatus cuda_status_of(int device);

// The next three never start CUDA, so a process that calls them may still fork children that use it.

// Whether this library or the program that embeds it has started CUDA.
bool cuda_is_running();

// Whether a layout on that device would be spared the slow part of the start, which is making a context.
bool cuda_is_ready(int device);

// The calling thread's current device, or kAnyDevice if it has none. A new thread does not inherit it, so
// read it before handing a layout to another thread, and pass it in LayoutOptions::device.
int current_cuda_device();

namespace device {

// Records that this process is starting CUDA. Returns false if it was forked from a process that had done so,
// because CUDA does not work in such a child.
bool note_start();

// The time since the first note_start(), or 0 if there has been none.
double seconds_since_start();

// Records that the start is over, and that a context exists.
void note_ready();

// Makes `device` the calling thread's current one. Throws MachineError if it cannot.
void select(int device);

// Selects a device for as long as it lives, and then gives the thread back the CUDA context that it had.
class Scope {
 public:
  explicit Scope(int device);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  void* previous_context_ = nullptr;
  bool restores_ = false;
};

// Adds its lifetime to the time that this thread has spent starting CUDA, launching, copying and waiting.
// One that lives within another adds nothing.
class Wait {
 public:
  Wait();
  ~Wait();
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;

  static double seconds_on_this_thread();

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace device
}  // namespace opweave
