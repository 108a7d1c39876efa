// The one graph that every importer produces: columns of 32-bit ids over interned strings.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ids.h"
#include "core/string_table.h"

namespace opweave {

enum class NodeKind : std::uint8_t { kOp, kInput, kParameter, kConstant, kOutput, kValue };

struct Attr {
  StringId key = kEmptyString;
  StringId value = kEmptyString;
  bool html = false;  // The value was written as a DOT <...> string.
  bool operator==(const Attr&) const = default;
};

// Names a list of attributes. Many nodes may share one list; list 0 is empty.
using AttrListId = std::uint32_t;

// A DOT subgraph that is not a cluster, such as `{rank=same; a; b}`.
struct NodeSet {
  StringId name = kEmptyString;
  AttrListId attrs = 0;
  std::vector<NodeId> nodes;
};

struct Graph {
  std::string format;  // "jaxpr", "onnx", "dot", ...: what the graph was first read from.
  std::string title;
  bool directed = true;
  AttrListId graph_attrs = 0;
  std::int64_t ops_top_level = 0;
  std::int64_t ops_total = 0;

  // One entry per node, in source order.
  std::vector<StringId> op;
  std::vector<StringId> name;
  std::vector<StringId> type;
  std::vector<NodeKind> kind;
  std::vector<GroupId> group;
  std::vector<AttrListId> node_attrs;

  // One entry per edge. An edge is an operand: edges are sorted by head, then by operand position.
  std::vector<NodeId> tail;
  std::vector<NodeId> head;
  std::vector<std::int32_t> result;  // Which of the tail's results.
  std::vector<AttrListId> edge_attrs;
  // The edge's place in the source, counted from 0. Empty if that is the edge's id throughout.
  std::vector<std::int32_t> edge_sequence;

  // The operands of node v are the edges first_operand[v] .. first_operand[v + 1];
  // its uses are the edges uses[first_use[v] .. first_use[v + 1]], ascending.
  std::vector<EdgeId> first_operand{0};
  std::vector<EdgeId> first_use{0};
  std::vector<EdgeId> uses;

  // One entry per group. A parent comes before its children.
  std::vector<GroupId> group_parent;
  std::vector<StringId> group_name;
  std::vector<AttrListId> group_attrs;

  std::vector<NodeSet> node_sets;

  StringTable strings;
  std::vector<std::uint32_t> first_attr{0, 0};
  std::vector<Attr> attr_pool;

  [[nodiscard]] NodeId node_count() const { return static_cast<NodeId>(op.size()); }
  [[nodiscard]] EdgeId edge_count() const { return static_cast<EdgeId>(tail.size()); }
  [[nodiscard]] GroupId group_count() const { return static_cast<GroupId>(group_parent.size()); }

  [[nodiscard]] std::span<const EdgeId> uses_of(NodeId v) const {
    return {uses.data() + first_use[v], uses.data() + first_use[v + 1]};
  }
  [[nodiscard]] std::span<const Attr> attrs(AttrListId list) const {
    return {attr_pool.data() + first_attr[list], attr_pool.data() + first_attr[list + 1]};
  }
  // The value of `key` in `list`, or empty text.
  [[nodiscard]] std::string_view attr(AttrListId list, std::string_view key) const {
    for (const Attr& entry : attrs(list))
      if (strings[entry.key] == key) return strings[entry.value];
    return {};
  }
};

}  // namespace opweave
