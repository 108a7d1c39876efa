// Decides what takes the place of the paths through hidden nodes.
#pragma once

#include <cstdint>
#include <vector>

#include "core/query/reach.h"

namespace opweave {

// A path through hidden nodes, by its first and last edge. It runs between nodes that are kept or junctions.
struct Bridge {
  EdgeId first, last;
};

struct Bridges {
  std::vector<Bridge> list;  // Sorted by last edge, then by the value that they carry.
  Selection junctions;       // The hidden nodes that stay as junctions.
};

// Each connected region of hidden nodes is bridged in full, unless that would more than double its edges. In
// such a region the nodes are bridged one by one, and those that would double their own edges stay.
//
// Ensures: one kept node reaches another through junctions alone exactly if it did through hidden nodes.
//          Counting equal bridges once, there are at most twice as many as edges at hidden nodes, and at most
//          `spare` more.
// Cost:    O(edges log edges).
Bridges find_bridges(const Graph& graph, const Selection& hidden, std::int64_t spare);

}  // namespace opweave
