#pragma once

#include "core/graph.h"

namespace opweave::dot {

// Sets each node's op to the first line of text in its label, or to its name if the label has no text.
void name_ops(Graph& graph);

}  // namespace opweave::dot
