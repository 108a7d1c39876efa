// Which back end a layout runs on.
#pragma once

#include <future>
#include <string>

#include "core/error.h"
#include "core/layout/layout.h"

namespace opweave {

class BackendChoice {
 public:
  // Starts CUDA in the background if it is asked for, or if the graph is large enough to repay that.
  BackendChoice(Backend wanted, std::size_t nodes, LayoutReport& report) : wanted_(wanted), report_(report) {
    constexpr std::size_t kFewestNodesForCuda = 25'000;
    report.backend = "cpu";
    if (wanted == Backend::kCuda || (wanted == Backend::kAuto && nodes >= kFewestNodesForCuda))
      starting_ = std::async(std::launch::async, cuda_status);
  }

  // Returns what one of the two returns. Under Backend::kAuto the CPU takes over if the device fails.
  template <class OnCpu, class OnCuda>
  auto run(OnCpu on_cpu, OnCuda on_cuda) {
    if (uses_cuda()) {
      try {
        return on_cuda();
      } catch (const MachineError& error) {
        if (wanted_ == Backend::kCuda) throw;
        report_.notices.push_back(std::string(error.what()) + "; falling back to the CPU");
        report_.backend = "cpu";
        report_.device.clear();
      }
    }
    return on_cpu();
  }

  bool uses_cuda() {
    if (starting_.valid()) {
      const CudaStatus status = starting_.get();
      if (!status.usable && wanted_ == Backend::kCuda)
        throw MachineError("CUDA cannot run: " + status.problem + "; use --backend cpu");
      if (status.usable) report_.backend = "cuda", report_.device = status.device;
    }
    return report_.backend == "cuda";
  }

 private:
  Backend wanted_;
  LayoutReport& report_;
  std::future<CudaStatus> starting_;
};

}  // namespace opweave
