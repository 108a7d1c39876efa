// Which back end a layout runs on.
#pragma once

#include <chrono>
#include <future>
#include <string>

#include "core/error.h"
#include "core/layout/device.h"
#include "core/layout/layout.h"

namespace opweave {

// Estimates for the passes that a device can take over. The host's steps cost the same on both back ends.
struct WorkEstimate {
  double cpu_seconds = 0;
  double cuda_seconds = 0;  // Includes the start of CUDA, unless that is ready.

  [[nodiscard]] bool favours_cuda() const { return cuda_seconds < cpu_seconds; }
};

WorkEstimate estimate_work(const LayoutOptions& options, std::size_t nodes, int threads, bool cuda_is_ready);

// The same, for a layout that begins `start_seconds` before CUDA is ready.
WorkEstimate estimate_work_during_start(const LayoutOptions& options, std::size_t nodes, int threads,
                                        double start_seconds);

// Starts CUDA on `options.device` in the background, if a layout of about that many nodes would use it.
// Otherwise the future is not valid. Its destructor waits for the start.
[[nodiscard]] std::future<CudaStatus> start_cuda_if_it_pays(const LayoutOptions& options, std::size_t nodes);
// The same, for a layout that begins only after work that would take one core that long, such as an import.
[[nodiscard]] std::future<CudaStatus> start_cuda_if_it_pays(const LayoutOptions& options, std::size_t nodes,
                                                            double core_seconds_ahead);

class BackendChoice {
 public:
  // Starts CUDA in the background if it is asked for, or if the work is estimated to repay that.
  BackendChoice(const LayoutOptions& options, std::size_t nodes, LayoutReport& report);
  // The same for a layered layout with the default options.
  BackendChoice(Backend wanted, std::size_t nodes, LayoutReport& report);

  // Returns what one of the two returns. Under Backend::kAuto the CPU takes over if the device fails.
  template <class OnCpu, class OnCuda>
  auto run(OnCpu on_cpu, OnCuda on_cuda) {
    if (uses_cuda()) {
      try {
        const device::Scope scope(device_);
        return on_cuda();
      } catch (const MachineError& error) {
        if (wanted_ == Backend::kCuda) throw;
        fall_back(error.what());
      }
    }
    return on_cpu();
  }

  // Waits for CUDA to start. Throws MachineError if it was asked for and cannot run.
  bool uses_cuda();

  // Whether a step that is this `share` of the layout's work should run on the device. Under Backend::kAuto,
  // it waits for CUDA to start only if the step would win that time back.
  bool has_cuda_for(double share);

  // Completes the report. Call it at the end of the layout, on the thread that made this object.
  void finish();

 private:
  void fall_back(const std::string& reason);

  Backend wanted_;
  int device_;
  LayoutReport& report_;
  std::future<CudaStatus> starting_;
  double seconds_saved_ = 0;  // By a device that is ready, over the whole layout.
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  double waited_before_ = device::Wait::seconds_on_this_thread();
};

}  // namespace opweave
