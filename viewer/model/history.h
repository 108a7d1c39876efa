// The steps that Back and Forward retrace: jumps, selections, and boxes that were opened or closed.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "viewer/model/exhibit.h"

namespace opweave {

struct Place {
  std::shared_ptr<const Exhibit> exhibit;
  Camera camera;
  Item selected;
  NodeId focus = kNone;  // The source's node that the selection is about.
  int jumps = 0;         // The navigator's count.
};

class History {
 public:
  // Where the user is now. If that is a step from the last place noted, Back leads there. Panning and zooming
  // are no steps, and what was seen of another file, data or style is forgotten.
  void note(Place place);
  // The place that `go` returned has been reached. That is no step.
  void arrive(Place place) { now_ = std::move(place); }

  [[nodiscard]] bool can_go(bool back) const { return !(back ? back_ : forward_).empty(); }
  std::optional<Place> go(bool back);

  // The nearest exhibit of which this holds, or null.
  [[nodiscard]] std::shared_ptr<const Exhibit> find(const std::function<bool(const Exhibit&)>& holds) const;
  // How many steps have been noted, the forgotten ones included.
  [[nodiscard]] int steps() const { return steps_; }

 private:
  Place now_;
  std::vector<Place> back_, forward_;
  int steps_ = 0;
};

}  // namespace opweave
