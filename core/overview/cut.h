// Which parts of an architecture are open.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "core/overview/architecture.h"

namespace opweave {

struct Cut {
  std::vector<std::uint8_t> is_open;  // Per part. It counts only if all around the part are open too.
  // An open stack shows this one of its blocks for all of them, or all if that is kUnrolled. The default is
  // the first, or the second step of a recurrence, which is the first to take a state.
  std::map<PartId, std::int32_t> instance_of_stack{};
  bool wraps = false;  // It is too tall for one column.

  // The block that stands for the others in a part, or kNone.
  [[nodiscard]] PartId shown_block(const Architecture& architecture, PartId p) const;
};

struct OverviewLimits {
  int budget = 0;  // Of nodes.
  double width_px = 0, height_px = 0;
  bool operator==(const OverviewLimits&) const = default;
};

struct ChosenCut {
  OverviewLimits limits;
  Cut cut;
};

// Opens the most telling parts for as long as the result stays within the budget, and legible at that size.
Cut choose_cut(const Architecture& architecture, const OverviewLimits& limits);

// Opens all that holds these nodes. A stack shows the block that has them, or all if several do.
void open_way_to(const Architecture& architecture, std::span<const NodeId> nodes, Cut& cut);

// Per part: the one that is drawn in its place. That is itself if it is open or the outermost closed one; the
// closed one around it; or its counterpart in the block that a stack shows.
std::vector<PartId> stand_ins(const Architecture& architecture, const Cut& cut);

// Whether a link leads from one block of a stack to another, where one block stands for all.
bool is_carried(const Architecture& architecture, const Cut& cut, PartId from, PartId to);

}  // namespace opweave
