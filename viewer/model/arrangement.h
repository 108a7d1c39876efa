// How the user wants the open graph laid out.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "render/scene/scene.h"

namespace opweave {

struct Arrangement {
  Method method = Method::kLayered;
  double bundling = 0;
  std::set<NodeId> pinned;  // Of the source. A force layout leaves them where they are.

  // These hold for one layout only.
  std::optional<std::pair<NodeId, Point>> moved;  // A node of the source, and where it was dragged to.
  bool settle_again = false;
};

// A sample of a force layout that has not settled yet.
struct Sketch {
  std::vector<std::pair<Vec, Color>> dots;
  std::vector<std::pair<Vec, Vec>> lines;
  Rect bounds;
};

// Passes sketches from a layout's thread to the window's.
class SketchBoard {
 public:
  void post(const Graph& graph, const Styled& styled, const std::vector<Point>& centres);
  // Null before the first.
  [[nodiscard]] std::shared_ptr<const Sketch> latest() const;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Sketch> latest_;
};

}  // namespace opweave
