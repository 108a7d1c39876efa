// A document with what the viewer needs to show it. It never changes: an edit makes a new one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/document.h"
#include "render/scene/backdrop.h"
#include "viewer/model/outline.h"
#include "viewer/model/sketch.h"

namespace opweave {

struct Exhibit : Document {
  explicit Exhibit(Document document) : Document(std::move(document)), scene(graph(), *styled, *layout) {}

  Scene scene;
  Overview overview;
  GraphOutline outline;
  std::shared_ptr<const ShownGraph> unrolled;  // The graph whose repeats are rolled up, or would be.
  std::string characters;                      // Each one beyond ASCII that the graph or the data has.
  std::vector<std::string> warnings;

  // Whether it shows the same program as the exhibit before it. If so, each node's counterpart there and
  // back, or kNone.
  bool continues = false;
  std::vector<NodeId> from_last, to_last;

  // Whether it shows a comparison, made now or saved.
  [[nodiscard]] bool has_changes() const;
  [[nodiscard]] const Repeats& repeats() const { return unrolled->analyses->repeats(); }
};

// `last` may be null, and takes the place of that in `making`. Throws InputError, MachineError and Cancelled.
std::shared_ptr<const Exhibit> make_exhibit(Recipe recipe, const Exhibit* last, Making making,
                                            const Progress& progress);

// An earlier exhibit of the same source, to be shown after `last`.
std::shared_ptr<const Exhibit> revisit(const Exhibit& earlier, const Exhibit& last);

// Keeps its exhibit alive.
inline std::shared_ptr<const Scene> scene_of(const std::shared_ptr<const Exhibit>& exhibit) {
  return {exhibit, &exhibit->scene};
}

}  // namespace opweave
