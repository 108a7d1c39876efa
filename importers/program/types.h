#pragma once

#include <span>
#include <string>

#include "core/graph_builder.h"

namespace opweave {

// The type of a node with these results: the only one's, or "(a, b)". Empty if none is known.
inline StringId type_of_results(std::span<const StringId> types, GraphBuilder& builder) {
  if (types.size() == 1) return types[0];
  std::string joined;
  bool any_known = false;
  for (const StringId type : types) {
    joined.append(joined.empty() ? "(" : ", ")
        .append(type == kEmptyString ? "?" : builder.graph().strings[type]);
    any_known = any_known || type != kEmptyString;
  }
  return any_known ? builder.intern(joined + ")") : kEmptyString;
}

}  // namespace opweave
