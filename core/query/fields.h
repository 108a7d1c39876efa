// The named values of a node that queries, label templates and scales can ask for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "core/query/data_table.h"
#include "core/query/op_class.h"

namespace opweave {

class ValueTypes;

struct FieldRef {
  enum class Kind : std::uint8_t {
    kOp,
    kName,
    kType,
    kKind,
    kClass,
    kGroup,
    kDegree,
    kInDegree,
    kOutDegree,
    kElements,
    kData,
    kAttr,
    kUnknown,
    kDtype,
    kRank,
    kBytes
  };
  Kind kind = Kind::kUnknown;
  std::uint32_t index = 0;  // A column of the data, or the StringId of an attribute's key.
};

// Keeps what it has worked out, so hold on to one for as long as its graph and data live.
class NodeFields {
 public:
  explicit NodeFields(const Graph& graph, const DataTable* data = nullptr) : graph_(graph), data_(data) {}

  [[nodiscard]] const Graph& graph() const { return graph_; }
  // A built-in field, else a data column, else an attribute, else `dtype`, `rank` or `bytes`.
  // `data.`, `attr.` or `type.` in front picks one of the last three.
  [[nodiscard]] FieldRef find(std::string_view name) const;
  // Every name that `find` knows.
  [[nodiscard]] std::vector<std::string> names() const;

  // The field's text in the graph's strings, if that is where it lives; else kEmptyString.
  [[nodiscard]] StringId interned(FieldRef field, NodeId v) const;
  // Empty if the node has no such value. Valid until the next call.
  std::string_view text(FieldRef field, NodeId v);
  // NaN if the node has no such value.
  double number(FieldRef field, NodeId v);
  const std::vector<OpClass>& classes();
  const ValueTypes& types();

 private:
  const Graph& graph_;
  const DataTable* data_;
  std::vector<OpClass> classes_;
  std::shared_ptr<const ValueTypes> types_;
  std::string scratch_;
};

// The names of a group and of those around it, outermost first, joined by `/`.
std::string group_path(const Graph& graph, GroupId group);
// 128 for `f32[8,16]` and `tensor<8x16xf32>`; the sum for a tuple; NaN if a dimension is unknown.
// It parses `type` on each call; core/types/value_types.h has the types of a whole graph.
double element_count(std::string_view type);
// NaN unless all of `text` is a finite number.
double parse_number(std::string_view text);
// The candidate that the fewest edits turn `word` into.
std::string nearest_word(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace opweave
