#pragma once

#include <vector>

#include "core/graph_builder.h"

namespace opweave {

// Adds a list of attributes of another graph, `from`, to the builder's graph.
inline AttrListId copy_attrs(const Graph& from, AttrListId list, GraphBuilder& builder) {
  std::vector<Attr> attrs;
  for (const Attr& attr : from.attrs(list))
    attrs.push_back(
        {builder.intern(from.strings[attr.key]), builder.intern(from.strings[attr.value]), attr.html});
  return builder.add_attrs(attrs);
}

}  // namespace opweave
