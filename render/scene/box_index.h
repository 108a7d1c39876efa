// A packed R-tree over boxes that never change.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/layout/layout.h"
#include "render/scene/camera.h"

namespace opweave {

class BoxIndex {
 public:
  BoxIndex() = default;
  // Linear time. Boxes of like size are kept together, so that long lanes do not widen every branch.
  explicit BoxIndex(const std::vector<Box>& boxes);

  // Calls `visit(id)` for each box that meets `area`, in an order that does not depend on the area, for as
  // long as it returns true. Returns whether it reached the end.
  template <class Visit>
  bool search(const Rect& area, Visit visit) const {
    if (ids_.empty()) return true;
    const Box wanted = enclose(area);
    std::array<std::size_t, 16> next{}, end{};
    std::size_t level = levels_.size() - 1;
    end[level] = levels_[level].size();
    while (level < levels_.size()) {
      if (next[level] == end[level]) {
        ++level;
        continue;
      }
      const std::size_t at = next[level]++;
      const Box& box = levels_[level][at];
      if (box.low.x > wanted.high.x || box.high.x < wanted.low.x || box.low.y > wanted.high.y ||
          box.high.y < wanted.low.y)
        continue;
      if (level > 0) {
        --level;
        next[level] = at * kFanOut;
        end[level] = std::min(next[level] + kFanOut, levels_[level].size());
      } else if (!visit(ids_[at])) {
        return false;
      }
    }
    return true;
  }

  // The first `most` that `search` visits.
  [[nodiscard]] std::vector<std::int32_t> find(const Rect& area, std::size_t most = SIZE_MAX) const;

 private:
  static constexpr std::size_t kFanOut = 16;
  static Box enclose(const Rect& area);

  std::vector<std::int32_t> ids_;
  std::vector<std::vector<Box>> levels_;  // Leaves first.
};

}  // namespace opweave
