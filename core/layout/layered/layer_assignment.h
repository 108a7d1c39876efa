// The passes that decide each node's layer, in the order in which they run. All run on the host, and
// all see the drawing as flowing downwards whatever its final direction.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "core/layout/layered/precedence.h"
#include "core/layout/layered/records.h"

namespace opweave::layered {

// How many edges leave and enter each node.
struct Degrees {
  explicit Degrees(const LayoutInput& input);

  [[nodiscard]] int of(NodeId v) const { return out[v] + in[v]; }

  Array<int> out, in;
};

// A longer `min_length` counts as this one.
inline constexpr int kLargestLength = 1000;

struct Layering {
  Array<int> layer;        // Per node, from 0.
  std::vector<Half> half;  // Per node if folded.
  // Per node: the lowest-numbered node of its connected component. Edges, groups and rank sets all connect.
  Array<NodeId> component;
  int layer_count = 0;
  // It is part of a wrapped drawing, and so may have connectors even in one column.
  bool is_in_wrapped = false;
  bool is_in_large = false;  // As in PieceJob.

  // Moves the top layer to 0 and renews `layer_count`.
  void normalise();
};

// Per group: the nodes in it, at any depth.
inline std::vector<int> count_members(const std::vector<GroupId>& group, const std::vector<GroupId>& parent) {
  std::vector<int> count(parent.size());
  for (const GroupId g : group)
    if (g != kNone) ++count[g];
  for (GroupId g = count_of(parent) - 1; g >= 0; --g)
    if (parent[g] != kNone) count[parent[g]] += count[g];
  return count;
}

// Converts a size between the final drawing and the upright one, in either direction.
inline Size upright(Size size, Direction direction) {
  return is_sideways(direction) ? Size{size.height, size.width} : size;
}

// Whether the edge joins a node that has no other edge to a node of a neighbouring layer.
inline bool is_leaf_edge(const LayoutInput& input, const Layering& layering, const Degrees& degrees,
                         EdgeId e) {
  const NodeId tail = input.tail[e], head = input.head[e];
  return std::abs(layering.layer[tail] - layering.layer[head]) == 1 &&
         std::min(degrees.of(tail), degrees.of(head)) == 1;
}

// The constraints on the layers, and their solution. Each node has a variable, and so do the top and the
// bottom of each group.
struct Ranking {
  Array<int> variable_of_node;
  Schedule schedule;
  Array<int> layer;                                    // Per variable.
  Array<NodeId> component;                             // As in a Layering.
  std::vector<int> top_of_group{}, bottom_of_group{};  // Variables, or kNone for an empty group.
};

// Chooses layers that make the weighted length of the edges small. The edges of a hub weigh 1 / degree each,
// since they share a trunk. An edge points downwards unless it closes a cycle or a rank set turns it.
// `is_rung` is empty, or marks the edges whose groups lie side by side instead of one below the other.
//
// Ensures:  the nodes of a rank set share a layer, and every other constraining edge spans at least its
//           minimum length.
Ranking rank_nodes(const LayoutInput& input, const Degrees& degrees, Effort effort,
                   const std::vector<std::uint8_t>& is_rung = {});

struct LayerGoal {
  Size aspect{16, 9};
  Effort effort = Effort::kNormal;
  double narrowest = 0;      // No layer is made narrower than this. If it is 0, none is narrowed at all.
  double column_height = 0;  // If it is known already.
  bool has_pieces = false;
  bool must_fill = true;  // Too little to fill a column is made narrow enough for that.
};

// Spreads layers that are far wider than the rest over more layers. What is usual is judged apart above and
// below the node `barrier`, which may be kNone. `half` is empty, or as in a Layering.
//
// Ensures:  every rule still holds, but for those that lead from the first half to the other.
void narrow_wide_layers(const LayoutInput& input, const LayerGoal& goal, const std::vector<Half>& half,
                        NodeId barrier, Ranking& ranking);

// Ensures: each component starts in layer 0.
Layering assign_layers(const Ranking& ranking);

// Packs the components into shelves, one below the other, if side by side they would be too wide for
// `aspect`.
void pack_components(const LayoutInput& input, Size aspect, Layering& layering);

}  // namespace opweave::layered
