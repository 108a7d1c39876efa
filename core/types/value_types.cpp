#include "core/types/value_types.h"

#include <algorithm>

#include "core/types/parse_type.h"

namespace opweave {

ValueTypes::ValueTypes(const Graph& graph) : graph_(graph), parsed_of_string_(graph.strings.size(), kNone) {
  const TypeDialect dialect = type_dialect_of(graph.format);
  for (const StringId id : graph.type) {
    if (parsed_of_string_[id] != kNone) continue;
    parsed_of_string_[id] = static_cast<std::int32_t>(parsed_.size());
    const std::string_view text = graph.strings[id];
    Parsed& entry = parsed_.emplace_back();
    entry.type = parse_type(text, dialect);
    entry.lists_results = !dialect.tuples_are_values && text.starts_with('(') && !entry.type.members.empty();
    entry.rank = entry.type.rank();
    entry.elements = entry.type.elements();
    entry.bytes = entry.type.bytes();
    entry.element_names = entry.type.element_names();
  }
}

std::int32_t ValueTypes::result_count(NodeId v) const {
  std::int64_t count = parsed(v).lists_results ? std::ssize(of_all(v).members) : 1;
  for (const EdgeId e : graph_.uses_of(v)) count = std::max(count, std::int64_t{graph_.result[e]} + 1);
  return static_cast<std::int32_t>(std::min<std::int64_t>(count, INT32_MAX));
}

const ValueType& ValueTypes::of(NodeId v, std::int32_t result) const {
  static const ValueType unknown;
  const ValueType& all = of_all(v);
  if (!parsed(v).lists_results) return result == 0 ? all : unknown;
  return result >= 0 && result < std::ssize(all.members) ? all.members[result] : unknown;
}

}  // namespace opweave
