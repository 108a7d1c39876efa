// The search box's query and what it finds.
#pragma once

#include <string>
#include <vector>

#include "core/query/query.h"

namespace opweave {

struct Search {
  // Sets `text`. If it is not yet a whole query, the last results stay and `problem` says why.
  void run(const std::string& typed, NodeFields& fields);
  // Puts the results with the highest value of a field first; an empty name restores the graph's order.
  void sort(const std::string& field, NodeFields& fields);

  std::string text, problem, sorted_by;
  std::vector<NodeId> results;
  std::int64_t current = kNone;  // The result that was last visited.
};

}  // namespace opweave
