// The named values of a node that queries, label templates and scales can ask for.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "core/query/data_table.h"
#include "core/query/op_class.h"

namespace opweave {

class Analyses;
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
    kBytes,
    kMotif,
    kPhase,
    kMeasure
  };
  Kind kind = Kind::kUnknown;
  std::uint32_t index = 0;  // A column of the data, the StringId of an attribute's key, or a Measure.
};

// What a view was made from. Its nodes have the motifs and phases that they have there.
struct Provenance {
  const Analyses* source = nullptr;
  std::span<const NodeId> origin{};   // Per node of the view. Empty if the graph is the source.
  std::span<const NodeId> node_of{};  // Per node of the source: what stands for it in the view, or kNone.
};

enum class Unit : std::uint8_t { kUnknown, kFlops, kBytes, kMicroseconds };

// Keeps what it has worked out, so hold on to one for as long as its graph and data live.
class NodeFields {
 public:
  explicit NodeFields(const Graph& graph, const DataTable* data = nullptr, Provenance provenance = {})
      : graph_(graph), data_(data), provenance_(provenance) {}

  [[nodiscard]] const Graph& graph() const { return graph_; }
  // A built-in field, else a data column, else an attribute, else one that opweave works out, such as
  // `flops`. `data.`, `attr.` or `type.` in front picks a column, an attribute or a field of the type.
  [[nodiscard]] FieldRef find(std::string_view name) const;
  // Every name that `find` knows.
  [[nodiscard]] std::vector<std::string> names() const;

  // The field's text in the graph's strings, if that is where it lives; else kEmptyString.
  [[nodiscard]] StringId interned(FieldRef field, NodeId v) const;
  // Empty if the node has no such value. Valid until the next call.
  std::string_view text(FieldRef field, NodeId v);
  // NaN if the node has no such value.
  double number(FieldRef field, NodeId v);
  [[nodiscard]] Unit unit(FieldRef field) const;
  const std::vector<OpClass>& classes();
  const ValueTypes& types();
  // The names of the motifs that the node is part of, and their variants, from the innermost outwards.
  std::vector<std::string_view> motifs(NodeId v);

 private:
  const Analyses& analyses();
  [[nodiscard]] FieldRef find_computed(std::string_view name) const;
  const std::vector<double>& measured(std::uint32_t measure);
  [[nodiscard]] NodeId origin_of(NodeId v) const {
    return provenance_.origin.empty() ? v : provenance_.origin[v];
  }

  const Graph& graph_;
  const DataTable* data_;
  Provenance provenance_;
  std::shared_ptr<const Analyses> own_analyses_;
  std::vector<OpClass> classes_;
  std::shared_ptr<const ValueTypes> types_;
  std::vector<std::vector<double>> measures_;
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
