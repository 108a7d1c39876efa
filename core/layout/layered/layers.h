// The passes that decide each node's layer, in the order in which they run. All run on the host, and
// all see the drawing as flowing downwards whatever its final direction.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "core/layout/layered/grid.h"
#include "core/layout/layered/precedence.h"

namespace opweave::layered {

// How many edges leave and enter each node.
struct Degrees {
  explicit Degrees(const LayoutInput& input);

  [[nodiscard]] int of(NodeId v) const { return out[v] + in[v]; }

  Array<int> out, in;
};

struct Layering {
  Array<int> layer;                   // Per node, from 0.
  std::vector<std::uint8_t> returns;  // Per node if folded: 1 in the half that climbs back.
  // Per node: the first node of the part of the graph that edges, groups and rank sets tie it to.
  Array<NodeId> component;
  int layer_count = 0;

  // Moves the top layer to 0 and renews `layer_count`.
  void normalise();
};

// A size as (across the layers' rows, along the flow), and back.
inline Size upright(Size size, Direction direction) {
  return is_sideways(direction) ? Size{size.height, size.width} : size;
}

// Whether the edge joins a leaf to a node of a neighbouring layer, and asks for no more than that.
inline bool is_twig(const LayoutInput& input, const Layering& layering, const Degrees& degrees, EdgeId e) {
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

// Ensures: rank sets hold; every constraining edge spans at least its minimum length, downwards unless
//          it closes a cycle; the weighted length is near the minimum, a hub's edges weighing
//          1 / degree since they share a trunk.
Ranking rank_nodes(const LayoutInput& input, const Degrees& degrees, Effort effort);

// Deals the parallel branches of outsize layers into tiers, one below the other, by further constraints.
void narrow_wide_layers(const LayoutInput& input, Size aspect, Ranking& ranking);

// Ensures: each component starts in layer 0.
Layering assign_layers(const Ranking& ranking);

// Turns the drawing round where its long edges nest, so that the second half climbs beside the first.
//
// Ensures: every constraint still holds within a half: downwards in the first, upwards in the other.
// Cost:    O(edges log edges).
void fold(const LayoutInput& input, const Degrees& degrees, const Ranking& ranking, Choice choice,
          Layering& layering);

// Stacks components in shelves if side by side they would be wider than `aspect` suits.
void pack_components(const LayoutInput& input, Size aspect, Layering& layering);

}  // namespace opweave::layered
