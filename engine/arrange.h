// From a styled graph to its layout.
#pragma once

#include <functional>

#include "core/style/styled.h"
#include "engine/recipe.h"

namespace opweave {

// Does the work of `lay_out`, perhaps elsewhere.
using Layouter = std::function<Layout(const LayoutInput&, const LayoutOptions&)>;

// `adjust` may be empty, and has the last word on what the layout is given.
Layout arrange(const Analyses& analyses, const Styled& styled, const Arrangement& arrangement,
               const Progress& progress, const std::function<void(LayoutInput&, LayoutOptions&)>& adjust,
               const Layouter& layouter = lay_out);

// Adds what one method wants to know beyond what all of them get: DOT's pins, the repeated blocks, or the
// bodies.
void add_layout_hints(const Analyses& analyses, Method method, LayoutInput& input);

// Whether `arrange` will ask for the phases of a training step.
bool folds_by_phases(const Graph& graph, const Arrangement& arrangement);

inline bool is_overview(const Graph& graph) { return !graph.attr(graph.graph_attrs, "overview").empty(); }

// Whether so few nodes are in groups that it takes repeats to tell the network's blocks.
bool lacks_groups(const Graph& graph);

}  // namespace opweave
