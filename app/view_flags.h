#pragma once

#include <optional>
#include <vector>

#include "app/flags.h"
#include "core/views/steps.h"

namespace opweave {

// The flags that choose a view. Steps run in the order in which they are given.
class ViewFlags {
 public:
  void add_to(std::vector<Flag>& flags);
  // After parsing. Throws UsageError.
  std::vector<ViewStep> steps() &&;

 private:
  void add_step(ViewStep::Kind kind, std::string_view flag, std::string_view query);
  void add_collapse(std::string_view text);

  std::vector<ViewStep> steps_;
  std::optional<int> radius_;
};

}  // namespace opweave
