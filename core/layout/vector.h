#pragma once

#include <cmath>

#include "core/layout/portable.h"

namespace opweave {

// Passes use only the four basic operations and square roots on these, unfused and in a fixed order, so
// every back end gets the same bits.
struct Vector {
  float x, y;

  OPWEAVE_HOST_DEVICE Vector operator+(Vector other) const { return {x + other.x, y + other.y}; }
  OPWEAVE_HOST_DEVICE Vector operator-(Vector other) const { return {x - other.x, y - other.y}; }
  OPWEAVE_HOST_DEVICE Vector operator*(float factor) const { return {x * factor, y * factor}; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE float dot(Vector other) const { return x * other.x + y * other.y; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE float length() const { return sqrtf(dot(*this)); }
};

}  // namespace opweave
