// Checks of what the passes promise. Each `Ensures` in this folder has one here, or in
// passes/order_contracts.h if the pass checks itself on the device. A pass asserts its check, so debug and
// sanitizer builds run them all on every layout. They are compiled into every build, so that the tests can
// show that each one fails on bad data.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layered/passes/edge_routing.h"
#include "core/layout/layered/plan.h"
#include "core/layout/layered/sections.h"

namespace opweave::layered {

// Layer assignment.
bool is_acyclic(int variable_count, const Array<Precedence>& rules);
bool broke_only_cycles(int variable_count, const Array<Precedence>& before, const Array<Precedence>& after);
bool obeys_rules(const Array<Precedence>& rules, const Array<int>& layer);
bool obeys_input(const LayoutInput& input, const Ranking& ranking);
bool components_start_at_top(const Layering& layering);
bool edges_follow_bearings(const LayoutInput& input, const Bearings& bearings, const Layering& layering);

// The sparse graph.
bool boxes_reach_their_segments(const SparseGraph& sparse, std::int64_t most_layers);
bool legs_stay_in_columns(const LayoutInput& input, const SparseGraph& sparse);
bool long_legs_have_lanes(const SparseGraph& sparse, std::int64_t most_vertices);

// Crossing reduction. An empty `vertex_in_slot` stands for the order of the vertices' numbers.
bool is_valid_order(const ProperView& graph, const std::vector<int>& vertex_in_slot);

// Coordinate assignment. `x` is per vertex, and `fixed_x` is per segment or empty.
bool borders_keep_their_distances(const Plan& plan, const std::vector<Length>& trial_x,
                                  const std::vector<Length>& fixed_x);
bool borders_are_straight(const Plan& plan, const std::vector<Length>& x, const std::vector<Length>& fixed_x);
bool neighbours_keep_their_room(const Plan& plan, const std::vector<int>& vertex_in_slot,
                                const std::vector<Length>& x);

// Edge routing.
bool buses_keep_apart(const ProperGraph& proper, const std::vector<LinkRoute>& routes);

}  // namespace opweave::layered
