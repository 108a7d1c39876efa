// A field's numbers, gathered by op, by class or by box.
#pragma once

#include <string>
#include <vector>

#include "core/views/structure.h"

namespace opweave {

// The parts are those of the overview, with every block of a stack. The groups are the file's own.
enum class CostRows : std::uint8_t { kEachOp, kOps, kClasses, kParts, kGroups };

struct CostRow {
  std::string name;
  double value;  // NaN if none of its nodes has one.
  std::int32_t ops = 0;
  NodeId greatest = kNone;      // The node with the greatest value.
  std::int32_t parent = kNone;  // An earlier row, which includes this one.
};

struct CostTable {
  // `whole` is a source graph with its data.
  CostTable(const ShownGraph& whole, const std::string& field, CostRows by);

  std::vector<CostRow> rows;  // In the graph's order.
  Unit unit = Unit::kUnknown;
  double total = 0;            // The sum, or for `live_bytes` the peak.
  std::int32_t uncounted = 0;  // For FLOPs: the ops that have none.
};

}  // namespace opweave
