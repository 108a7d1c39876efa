// What the engine's steps work with, and whom they report to. One thread uses it at a time.
#pragma once

#include <future>

#include "core/progress.h"
#include "core/warn.h"
#include "engine/timings.h"
#include "render/text/fonts.h"

namespace opweave {

struct Context {
  // Both may be empty.
  Progress on_progress{};
  Warn on_warning{};
  Fonts fonts{};
  Timings timings{};
  std::future<CudaStatus> cuda_starting{};  // Valid if CUDA was started beside an import.

  void begin(std::string_view step) const {
    if (on_progress) on_progress(step, 0);
  }
  void warn(const std::string& message) const {
    if (on_warning) on_warning(message);
  }
  void warn(const std::vector<std::string>& messages) const {
    for (const std::string& message : messages) warn(message);
  }
};

}  // namespace opweave
