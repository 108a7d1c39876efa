// Names and text of nodes, as the Graphviz formats need them.
#pragma once

#include <string>
#include <vector>

#include "core/graph.h"
#include "core/style/styled.h"

namespace opweave {

// A name that is empty or taken by an earlier node gets `#` and the node's number.
std::vector<std::string> unique_names(const Graph& graph);

// As a DOT identifier: in quotes unless it is a plain word or number.
std::string dot_quoted(std::string_view text);

// The `label` attribute if the graph is DOT and `list` has one; else the label's lines, joined by `\n`.
std::string label_text(const Graph& graph, AttrListId list, const Styled& styled, LabelId label);

// DOT's word for a dash pattern.
std::string_view dash_name(Dash dash);

}  // namespace opweave
