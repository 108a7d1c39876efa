#include "viewer/model/search.h"

#include <algorithm>
#include <cmath>

namespace opweave {

void Search::run(const std::string& typed, NodeFields& fields, FoldedNodes* folded) {
  text = typed;
  problem.clear();
  try {
    const bool blank = text.find_first_not_of(' ') == std::string::npos;
    const Query query = blank ? Query{} : parse_query(text);
    Selection matches = blank ? Selection{} : select_nodes(query, fields);
    if (!blank && folded != nullptr) folded->reach(query, FoldedNodes::Through::kAny, matches);
    results = nodes_of(matches);
    groups = find_groups(query, fields.graph());
    if (folded == nullptr || !folded->knows_fields_of(query)) problem = missing_field(query, fields);
    current = kNone;
    if (!sorted_by.empty()) sort(sorted_by, fields);
  } catch (const QueryError& error) {
    problem = error.what();
  }
}

void Search::sort(const std::string& field, NodeFields& fields) {
  sorted_by = field;
  current = kNone;
  const FieldRef by = fields.find(field);
  std::vector<std::pair<double, NodeId>> keyed;
  keyed.reserve(results.size());
  for (const NodeId v : results) {
    const double value = fields.number(by, v);
    keyed.emplace_back(std::isnan(value) ? HUGE_VAL : -value, v);
  }
  std::sort(keyed.begin(), keyed.end());
  std::transform(keyed.begin(), keyed.end(), results.begin(), [](const auto& entry) { return entry.second; });
}

}  // namespace opweave
