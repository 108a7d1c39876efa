// The search box's query and what it finds.
#pragma once

#include <string>
#include <vector>

#include "core/query/folded_nodes.h"

namespace opweave {

struct Search {
  // Sets `text`. If it is not yet a whole query, the last results stay and `problem` says why.
  // `folded` may be null. With it, a node is also found for what it stands for.
  void run(const std::string& typed, NodeFields& fields, FoldedNodes* folded = nullptr);
  // Puts the results with the highest value of a field first; an empty name restores the graph's order.
  void sort(const std::string& field, NodeFields& fields);

  std::string text, problem, sorted_by;
  std::vector<GroupId> groups;  // Those that the query names. They come before the nodes.
  std::vector<NodeId> results;
  std::int64_t current = kNone;  // Among both: the one that was last visited.

  [[nodiscard]] std::size_t count() const { return groups.size() + results.size(); }
};

}  // namespace opweave
