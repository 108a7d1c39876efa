// The one language for choosing nodes: in search, style rules and views. See docs/queries.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/query/fields.h"
#include "core/query/pattern.h"
#include "core/query/reach.h"

namespace opweave {

// The message reads `column N of the query: problem`.
struct QueryError : InputError {
  using InputError::InputError;
};

struct QueryStep {
  enum class Kind : std::uint8_t {
    kAll,
    kWord,
    kMatch,
    kLess,
    kAtMost,
    kEqual,
    kAtLeast,
    kGreater,
    kNot,
    kAnd,
    kOr,
    kUpstream,
    kDownstream,
    kBetween,
    kFirst
  };
  Kind kind = Kind::kAll;
  std::string field{};
  Pattern pattern{};
  double number = 0;  // What a field is compared with, or how many edges to follow.
};

// A program in postfix order. The default selects every node.
struct Query {
  std::vector<QueryStep> steps{QueryStep{}};
};

// Throws QueryError.
Query parse_query(std::string_view text);

// A value in quotes, which matches exactly `text`.
std::string query_literal(std::string_view text);

// O(nodes) a term, and O(nodes + edges) a function. A field that the graph lacks matches nothing.
Selection select_nodes(const Query& query, NodeFields& fields);

// The groups that the query names, if it is one word or one `group:` term.
std::vector<GroupId> find_groups(const Query& query, const Graph& graph);

// Names the first field that the graph lacks and the nearest that it has. Empty if there is none.
std::string missing_field(const Query& query, const NodeFields& fields);

}  // namespace opweave
