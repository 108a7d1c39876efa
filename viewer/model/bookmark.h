// What is on the screen, as names and values that fit into a URL. docs/browser.md lists them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/document.h"

namespace opweave {

// All that decides what is drawn, but for the files.
struct Look {
  Structure structure;
  std::vector<Setting> layout_options;
  std::string color_by;

  static Look of(const Document& document);
  [[nodiscard]] std::vector<Setting> spelled() const;
  // Whatever the user has chosen apart from it stays.
  void apply(const Document& open, Recipe& recipe) const;
};

struct Bookmark {
  Look look;
  std::optional<std::size_t> pass;  // In a timeline.
  bool shows_changes = true;
  std::optional<SavedView> camera;  // If absent, the whole drawing is in view.
  NodeId node = kNone;              // The source's node that the selection shows,
  std::optional<BoxKey> box;        // or the selected box.
  std::string search;

  [[nodiscard]] std::vector<Setting> spelled() const;
  // Passes over names that it does not know. Throws UsageError for a value that it cannot read.
  static Bookmark read(const std::vector<Setting>& settings);
};

}  // namespace opweave
