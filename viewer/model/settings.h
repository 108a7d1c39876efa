// What the viewer remembers between runs, in $XDG_STATE_HOME/opweave/viewer. Failing to is no error.
#pragma once

#include <string>
#include <vector>

namespace opweave {

struct ViewerSettings {
  bool dark = false, minimap = true, legend = true;
  std::vector<std::string> recent;  // Absolute paths, the latest first.

  static ViewerSettings load();
  void save() const;
  void add_recent(const std::string& path);
};

}  // namespace opweave
