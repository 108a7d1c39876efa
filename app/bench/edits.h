// Random edits to a graph, for testing and timing the diff.
#pragma once

#include <cstdint>

#include "core/graph.h"

namespace opweave {

struct EditOptions {
  int edits = 0;         // Each changes an op, inserts one, removes one or moves an edge.
  bool shuffle = false;  // Puts the nodes in random order.
  std::uint32_t seed = 0;
};

// Every node gets a new name. Requires: at least `edits` ops with operands, which come after them.
Graph edit_graph(const Graph& graph, const EditOptions& options);

}  // namespace opweave
