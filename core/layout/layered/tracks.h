#pragma once

#include <algorithm>
#include <bit>
#include <climits>
#include <vector>

namespace opweave::layered {

// Hands each run of layers the lowest track that is free for all of it. If the runs come sorted by their
// first layer, it uses the fewest tracks. If they come sorted by their last layer, runs that nest get nested
// tracks.
class Tracks {
 public:
  explicit Tracks(std::size_t most) : leaves_(std::bit_ceil(most + 1)), busy_until_(2 * leaves_, INT_MIN) {}

  int take(int first_layer, int last_layer) {
    std::size_t at = 1;
    while (at < leaves_) at = 2 * at + (busy_until_[2 * at] < first_layer ? 0 : 1);
    const auto track = static_cast<int>(at - leaves_);
    busy_until_[at] = last_layer;
    for (at /= 2; at > 0; at /= 2) busy_until_[at] = std::min(busy_until_[2 * at], busy_until_[2 * at + 1]);
    return track;
  }

 private:
  std::size_t leaves_;
  std::vector<int> busy_until_;  // A tournament tree of minima.
};

}  // namespace opweave::layered
