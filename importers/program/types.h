#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/graph_builder.h"
#include "core/types/parse_type.h"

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

// The reverse of `type_of_results`. Each list of types is split once.
class ResultTypes {
 public:
  // The type of one result of a node whose type is `whole`.
  StringId of(StringId whole, std::int32_t result, GraphBuilder& builder) {
    const Graph& graph = builder.graph();
    if (!graph.strings[whole].starts_with('(') || type_dialect_of(graph.format).tuples_are_values)
      return result == 0 ? whole : kEmptyString;
    const auto [known, is_new] = members_.try_emplace(whole);
    std::vector<StringId>& members = known->second;
    if (is_new) {
      const std::string text(graph.strings[whole]);
      for (const std::string_view member : tuple_member_texts(text))
        members.push_back(member == "?" ? kEmptyString : builder.intern(member));
    }
    if (members.empty()) return whole;
    return result < std::ssize(members) ? members[result] : kEmptyString;
  }

 private:
  std::unordered_map<StringId, std::vector<StringId>> members_;
};

}  // namespace opweave
