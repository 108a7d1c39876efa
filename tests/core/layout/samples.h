// Graphs for the layout's tests.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "core/layout/layout.h"

namespace opweave::test {

inline constexpr Size kNodeSize{1000, 400};

NodeId add_node(LayoutInput& input, std::initializer_list<NodeId> operands = {});
LayoutInput graph_of(int nodes, std::initializer_list<std::pair<NodeId, NodeId>> edges);

LayoutInput chain(int nodes);
LayoutInput star(int leaves);
LayoutInput mesh(int side);
// Clusters of nodes with positions round a circle, and random edges between them.
LayoutInput placed_clusters(int clusters, int edges);
// Blocks of three layers with a weight each, and a connection that skips them.
LayoutInput residual_network(int blocks);
// A forward pass with shared weights, and a backward pass that uses its values in reverse. With
// `optimiser`, every gradient then waits for one norm.
LayoutInput training_step(int steps, bool optimiser = false);
// Mostly short edges, a few long ones and a few hubs.
LayoutInput random_dag(int nodes, std::uint32_t seed);
// Layers of equal width. Each node takes two operands from the `reach` layers before it.
LayoutInput wide_layers(int layers, int width, int reach, std::uint32_t seed);
// Each node hangs from a random earlier one.
LayoutInput random_tree(int nodes, std::uint32_t seed);
// Everything at once: cycles, loops, sizes, outlines, groups, ports, labels, rank sets and directions.
LayoutInput random_mixture(int nodes, std::uint32_t seed);

// Puts runs of consecutive nodes into groups, nested up to `depth` deep.
void add_scopes(LayoutInput& input, int depth, int typical_size, std::uint32_t seed);

}  // namespace opweave::test
