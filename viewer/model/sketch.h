// What the window shows while a force layout settles.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "render/scene/scene.h"

namespace opweave {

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
