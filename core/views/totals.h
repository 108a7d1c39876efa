// How much of the source a node of a view stands for.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/graph.h"

namespace opweave {

struct Totals {
  std::int32_t covers = 0;  // Nodes of any kind.
  std::int32_t ops = 0;
  double parameters = 0;  // The elements of the weights, where their types tell.
  bool is_plain = true;   // It is one node of the source, so attributes with these names are the user's.

  Totals& operator+=(const Totals& more);
  [[nodiscard]] std::string parameters_text() const;
};

// Per node. One that was folded before the graph was saved has its totals in its attributes.
std::vector<Totals> node_totals(const Graph& graph);
// Per group, with the groups within it; and last for the whole graph.
std::vector<Totals> group_totals(const Graph& graph, std::span<const Totals> of_node);
// Per node of a view. `node_of` may have kNone.
std::vector<Totals> summed_totals(std::span<const Totals> of_source, std::span<const NodeId> node_of,
                                  NodeId node_count);

}  // namespace opweave
