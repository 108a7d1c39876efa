// Words for the items of a scene: for tooltips, lists and the inspector.
#pragma once

#include <string>

#include "render/scene/scene.h"

namespace opweave {

struct DotNames;

// Its name, or its op if it has none.
std::string_view node_name(const Graph& graph, NodeId v);
// The first node that `node_name` calls so, or kNone.
NodeId find_named_node(const Graph& graph, std::string_view name);

// A few lines: DOT's `tooltip` if the item has one, else what it is, its name and its type.
std::string tooltip_of(const Scene& scene, Item item);

AttrListId attrs_of(const Scene& scene, Item item);
// What `\N` and its kin stand for in those attributes.
DotNames dot_names_of(const Scene& scene, Item item);

}  // namespace opweave
