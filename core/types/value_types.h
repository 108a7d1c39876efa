// The types of all values of a graph.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/graph.h"
#include "core/types/value_type.h"

namespace opweave {

// Parses each distinct type once, when it is made, and never changes, so threads may share it.
// It refers to the graph, which must outlive it.
class ValueTypes {
 public:
  explicit ValueTypes(const Graph& graph);

  // As many as the node's type lists or its users take, and at least one. A tuple in HLO, Relay or Relax is
  // one result, from which other ops take the members.
  [[nodiscard]] std::int32_t result_count(NodeId v) const;
  // Unknown for a result that the file gives no type.
  [[nodiscard]] const ValueType& of(NodeId v, std::int32_t result) const;
  // What an edge carries.
  [[nodiscard]] const ValueType& of_edge(EdgeId e) const { return of(graph_.tail[e], graph_.result[e]); }
  // The node's type as a whole: its only result's, or a tuple of all its results.
  [[nodiscard]] const ValueType& of_all(NodeId v) const { return parsed(v).type; }

  // Those of `of_all(v)`, in constant time.
  [[nodiscard]] double rank(NodeId v) const { return parsed(v).rank; }
  [[nodiscard]] double elements(NodeId v) const { return parsed(v).elements; }
  [[nodiscard]] double bytes(NodeId v) const { return parsed(v).bytes; }
  [[nodiscard]] const std::vector<std::string>& element_names(NodeId v) const {
    return parsed(v).element_names;
  }

 private:
  struct Parsed {
    ValueType type;
    bool lists_results;  // The type is a tuple with a member for each result.
    double rank, elements, bytes;
    std::vector<std::string> element_names;
  };

  [[nodiscard]] const Parsed& parsed(NodeId v) const { return parsed_[parsed_of_string_[graph_.type[v]]]; }

  const Graph& graph_;
  std::vector<Parsed> parsed_;
  std::vector<std::int32_t> parsed_of_string_;  // By StringId.
};

}  // namespace opweave
