#include "core/layout/backend_choice.h"

#include "core/layout/force/backends.h"
#include "core/parallel.h"

namespace opweave {
namespace {

// What a step costs. The CPU's figures follow from the times of a recurrent network of 345,000 ops on a 2.6
// GHz Xeon. The device's follow from a model of an H100, and have not been measured. docs/gpu.md lists both.
struct StepCost {
  double core_seconds_per_node, device_seconds_per_node;
  double device_latency_seconds;  // Launches, and the longest serial task.
};
constexpr StepCost kLayered{1e-6, 0.2e-6, 0.03};
constexpr StepCost kForce{6e-6, 0.06e-6, 0.01};
constexpr StepCost kBundling{3e-6, 0.02e-6, 0.002};

// Creating a context is reported to take from 0.3 to 1 s.
constexpr double kStartSeconds = 0.7;
// A start that has taken longer is expected to need this much more.
constexpr double kOverdueSeconds = 0.05;

double effort_factor(Effort effort, double fast, double best) {
  return effort == Effort::kFast ? fast : effort == Effort::kBest ? best : 1;
}

int device_of(const LayoutOptions& options) {
  return options.device == kAnyDevice ? current_cuda_device() : options.device;
}

// How much longer CUDA should take to start. The start may be under way.
double start_seconds_left(int device) {
  return cuda_is_ready(device) ? 0 : std::max(kStartSeconds - device::seconds_since_start(), kOverdueSeconds);
}

bool would_use_cuda(const LayoutOptions& options, std::size_t nodes, double core_seconds_ahead) {
#ifdef __EMSCRIPTEN__
  // A browser has no CUDA, and its std::async waits for ever on the thread that it could not start.
  return false;
#endif
  if (options.backend != Backend::kAuto) return options.backend == Backend::kCuda;
  // Asking for the number of threads starts the scheduler, which a small graph does without.
  if (!estimate_work(options, nodes, 1, true).favours_cuda()) return false;
  if (!cuda_is_running() && !options.may_start_cuda) return false;
  const int threads = worker_count();
  const double start_seconds =
      std::max(start_seconds_left(device_of(options)) - core_seconds_ahead / threads, 0.0);
  return estimate_work_during_start(options, nodes, threads, start_seconds).favours_cuda();
}

LayoutOptions options_with(Backend backend) {
  LayoutOptions options;
  options.backend = backend;
  return options;
}

}  // namespace

WorkEstimate estimate_work(const LayoutOptions& options, std::size_t nodes, int threads, bool cuda_is_ready) {
  return estimate_work_during_start(options, nodes, threads, cuda_is_ready ? 0 : kStartSeconds);
}

WorkEstimate estimate_work_during_start(const LayoutOptions& options, std::size_t nodes, int threads,
                                        double start_seconds) {
  WorkEstimate estimate{.cuda_seconds = start_seconds};
  const auto add = [&](const StepCost& cost, double factor) {
    const double work = factor * static_cast<double>(nodes);
    estimate.cpu_seconds += work * cost.core_seconds_per_node / threads;
    estimate.cuda_seconds += work * cost.device_seconds_per_node + factor * cost.device_latency_seconds;
  };
  const bool places = !options.keep_positions;
  if (places && options.method == Method::kLayered) {
    add(kLayered, effort_factor(options.effort, 0.7, 10));
    return estimate;
  }
  if (places && options.method == Method::kForce && nodes >= force::kFewestOnDevice)
    add(kForce, effort_factor(options.effort, 0.5, 4));
  // A hybrid layout places few blocks by force, and bundles only the edges between them.
  if (places && options.method == Method::kHybrid) {
    add(kBundling, 0.25);
  } else if (options.bundling > 0) {
    add(kBundling, 1);
  }
  return estimate;
}

std::future<CudaStatus> start_cuda_if_it_pays(const LayoutOptions& options, std::size_t nodes) {
  return start_cuda_if_it_pays(options, nodes, 0);
}

std::future<CudaStatus> start_cuda_if_it_pays(const LayoutOptions& options, std::size_t nodes,
                                              double core_seconds_ahead) {
  if (!would_use_cuda(options, nodes, core_seconds_ahead)) return {};
  // If no thread can start, this policy leaves the work to the thread that asks for the result.
  return std::async(std::launch::async | std::launch::deferred, cuda_status_of, device_of(options));
}

BackendChoice::BackendChoice(const LayoutOptions& options, std::size_t nodes, LayoutReport& report)
    : wanted_(options.backend),
      device_(options.device),
      report_(report),
      starting_(start_cuda_if_it_pays(options, nodes)) {
  report.backend = "cpu";
  if (!starting_.valid() || wanted_ != Backend::kAuto) return;
  const WorkEstimate estimate = estimate_work(options, nodes, worker_count(), true);
  seconds_saved_ = estimate.cpu_seconds - estimate.cuda_seconds;
}

BackendChoice::BackendChoice(Backend wanted, std::size_t nodes, LayoutReport& report)
    : BackendChoice(options_with(wanted), nodes, report) {}

bool BackendChoice::uses_cuda() {
  if (starting_.valid()) {
    const device::Wait wait;
    const CudaStatus status = starting_.get();
    if (status.usable) {
      report_.backend = "cuda";
      report_.device = status.device;
    } else if (wanted_ == Backend::kCuda) {
      throw MachineError("CUDA cannot run: " + status.problem + "; use --backend cpu");
    } else if (status.is_broken) {
      fall_back("CUDA cannot run: " + status.problem);
    }
  }
  return report_.backend == "cuda";
}

bool BackendChoice::has_cuda_for(double share) {
  const bool is_starting = starting_.valid() && wanted_ == Backend::kAuto &&
                           starting_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  if (is_starting &&
      start_seconds_left(device_ == kAnyDevice ? current_cuda_device() : device_) > share * seconds_saved_)
    return false;
  return uses_cuda();
}

void BackendChoice::finish() {
  if (wanted_ == Backend::kCuda) uses_cuda();
  if (report_.backend != "cuda") return;
  const std::chrono::duration<double> total = std::chrono::steady_clock::now() - began_;
  report_.host_seconds = total.count() - (device::Wait::seconds_on_this_thread() - waited_before_);
}

void BackendChoice::fall_back(const std::string& reason) {
  report_.notices.push_back(reason + "; falling back to the CPU");
  report_.backend = "cpu";
  report_.device.clear();
}

}  // namespace opweave
