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
  Array<int> layer;                   // Per node, from 0.
  std::vector<std::uint8_t> returns;  // Per node if folded: 1 in the half that climbs back.
  // Per node: the lowest-numbered node of its connected component. Edges, groups and rank sets all connect.
  Array<NodeId> component;
  int layer_count = 0;

  // Moves the top layer to 0 and renews `layer_count`.
  void normalise();
};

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
  Array<int> layer;         // Per variable.
  Array<NodeId> component;  // As in a Layering.
};

// Chooses layers that make the weighted length of the edges small. The edges of a hub weigh 1 / degree each,
// since they share a trunk. An edge points downwards unless it closes a cycle or a rank set turns it.
//
// Ensures:  the nodes of a rank set share a layer, and every other constraining edge spans at least its
//           minimum length.
Ranking rank_nodes(const LayoutInput& input, const Degrees& degrees, Effort effort);

// Narrows layers that are far wider than the rest. It adds rules that put their parallel branches into tiers,
// one below the other, and solves again.
void narrow_wide_layers(const LayoutInput& input, Size aspect, Ranking& ranking);

// Ensures: each component starts in layer 0.
Layering assign_layers(const Ranking& ranking);

// Turns the drawing round where its long edges nest, so that the second half climbs beside the first.
//
// Ensures: every constraint still holds within a half: downwards in the first, upwards in the other.
// Cost:    O(edges log edges).
void fold(const LayoutInput& input, const Degrees& degrees, const Ranking& ranking, Choice choice,
          Layering& layering);

// Packs the components into shelves, one below the other, if side by side they would be too wide for
// `aspect`.
void pack_components(const LayoutInput& input, Size aspect, Layering& layering);

}  // namespace opweave::layered
