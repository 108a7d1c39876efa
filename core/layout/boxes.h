// Arithmetic on the boxes of a layout.
#pragma once

#include <algorithm>

#include "core/layout/layout.h"

namespace opweave {

inline Box box_around(Point centre, Length half_width, Length half_height) {
  return {{centre.x - half_width, centre.y - half_height}, {centre.x + half_width, centre.y + half_height}};
}

inline Box box_around(Point centre, Size size) { return box_around(centre, size.width / 2, size.height / 2); }

// The least box that holds both.
inline Box joined(const Box& a, const Box& b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y)},
          {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y)}};
}

inline Box joined(const Box& box, Point point) { return joined(box, Box{point, point}); }

}  // namespace opweave
