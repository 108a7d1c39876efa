#include "render/scene/detail.h"

#include <array>

namespace opweave {

std::vector<Strand> distinct_strands(const Layout& layout, std::span<const EdgeId> edges, std::size_t most) {
  std::vector<Strand> strands;
  StringTable seen;
  for (const EdgeId e : edges) {
    if (strands.size() >= most) break;
    for (std::uint32_t from = layout.first_point[e], to = 0; from + 1 < layout.first_point[e + 1];
         from = to) {
      to = from + ((layout.step[from + 1] & kStepMask) == kControl ? 3 : 1);
      const std::array ends{layout.points[from], layout.points[to]};
      const std::size_t known = seen.size();
      if ((layout.step[to] & kStepMask) == kJump ||
          seen.intern({reinterpret_cast<const char*>(ends.data()), sizeof ends}) < known)
        continue;
      if (!strands.empty() && strands.back().edge == e && strands.back().last == from)
        strands.back().last = to;
      else
        strands.push_back({e, from, to});
    }
  }
  return strands;
}

}  // namespace opweave
