#include "core/query/query.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/node_kind.h"
#include "core/types/value_types.h"

namespace opweave {
namespace {

using Kind = QueryStep::Kind;

// Tests each distinct string once.
class InternedMatcher {
 public:
  InternedMatcher(const Pattern& pattern, const StringTable& strings)
      : pattern_(pattern), strings_(strings), known_(strings.size(), kUntested) {
    known_[kEmptyString] = pattern.kind() == Pattern::Kind::kWhole && pattern.text().empty();
  }
  bool operator()(StringId id) {
    if (known_[id] == kUntested) known_[id] = pattern_.matches(strings_[id]);
    return known_[id];
  }

 private:
  static constexpr std::uint8_t kUntested = 2;
  const Pattern& pattern_;
  const StringTable& strings_;
  std::vector<std::uint8_t> known_;
};

template <class Test>
Selection where(const Graph& graph, Test test) {
  Selection selection(graph.node_count());
  for (std::size_t v = 0; v < selection.size(); ++v) selection[v] = test(static_cast<NodeId>(v));
  return selection;
}

// Per group. A pattern with a slash is tried on whole paths too, and a word on DOT's labels.
Selection groups_called(const Pattern& pattern, const Graph& graph) {
  const bool by_path = pattern.text().find('/') != std::string::npos;
  InternedMatcher matches(pattern, graph.strings);
  Selection groups(graph.group_count());
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    const std::string_view label = graph.attr(graph.group_attrs[g], "label");
    groups[g] = matches(graph.group_name[g]) || (by_path && pattern.matches(group_path(graph, g))) ||
                (pattern.kind() == Pattern::Kind::kContains && !label.empty() && pattern.matches(label));
  }
  return groups;
}

// A node is in every group around it.
Selection match_groups(const Pattern& pattern, const Graph& graph) {
  Selection groups = groups_called(pattern, graph);
  for (GroupId g = 0; g < graph.group_count(); ++g)
    if (graph.group_parent[g] != kNone) groups[g] |= groups[graph.group_parent[g]];
  return where(graph, [&](NodeId v) { return graph.group[v] != kNone && groups[graph.group[v]]; });
}

template <class Enum>
Selection match_enum(const Pattern& pattern, const Graph& graph, const std::vector<Enum>& column, Enum last) {
  std::array<bool, 256> wanted{};
  for (int i = 0; i <= static_cast<int>(last); ++i)
    wanted[i] = pattern.matches(name_of(static_cast<Enum>(i)));
  return where(graph, [&](NodeId v) { return wanted[static_cast<std::size_t>(column[v])]; });
}

Selection match_field(const QueryStep& step, NodeFields& fields) {
  using FieldKind = FieldRef::Kind;
  const Graph& graph = fields.graph();
  const FieldRef field = fields.find(step.field);
  switch (field.kind) {
    case FieldKind::kUnknown:
      return Selection(graph.node_count());
    case FieldKind::kGroup:
      return match_groups(step.pattern, graph);
    case FieldKind::kKind:
      return match_enum(step.pattern, graph, graph.kind, NodeKind::kValue);
    case FieldKind::kClass:
      return match_enum(step.pattern, graph, fields.classes(), OpClass::kControl);
    case FieldKind::kDtype:
      return where(graph, [&](NodeId v) {
        return std::ranges::any_of(fields.types().element_names(v),
                                   [&](const std::string& name) { return step.pattern.matches(name); });
      });
    case FieldKind::kMotif:
      return where(graph, [&](NodeId v) {
        return std::ranges::any_of(fields.motifs(v),
                                   [&](std::string_view name) { return step.pattern.matches(name); });
      });
    case FieldKind::kOp:
    case FieldKind::kName:
    case FieldKind::kType:
    case FieldKind::kAttr: {
      InternedMatcher matches(step.pattern, graph.strings);
      return where(graph, [&](NodeId v) { return matches(fields.interned(field, v)); });
    }
    default:
      return where(graph, [&](NodeId v) {
        const std::string_view text = fields.text(field, v);
        return !text.empty() && step.pattern.matches(text);
      });
  }
}

Selection match_word(const Pattern& pattern, const NodeFields& fields) {
  const Graph& graph = fields.graph();
  const FieldRef label = fields.find("attr.label");
  InternedMatcher matches(pattern, graph.strings);
  Selection nodes = where(graph, [&](NodeId v) {
    return matches(graph.op[v]) || matches(graph.name[v]) || matches(graph.type[v]) ||
           (label.kind == FieldRef::Kind::kAttr && matches(fields.interned(label, v)));
  });
  // Weights are named after their module, and must not hide its ops.
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (nodes[v] == 0) continue;
    const bool is_part_of_name =
        matches(graph.name[v]) && graph.strings[graph.name[v]].size() > pattern.text().size();
    if (graph.kind[v] == NodeKind::kOp || !is_part_of_name) return nodes;
  }
  const Selection in_groups = match_groups(pattern, graph);
  for (NodeId v = 0; v < graph.node_count(); ++v) nodes[v] |= in_groups[v];
  // A scope that holds one op is no group, but that op still has it as an attribute.
  if (const FieldRef scope = fields.find("attr.scope"); scope.kind == FieldRef::Kind::kAttr)
    for (NodeId v = 0; v < graph.node_count(); ++v) nodes[v] |= matches(fields.interned(scope, v));
  return nodes;
}

Selection compare(const QueryStep& step, NodeFields& fields) {
  const FieldRef field = fields.find(step.field);
  return where(fields.graph(), [&](NodeId v) {
    const double value = fields.number(field, v);
    switch (step.kind) {
      case Kind::kLess:
        return value < step.number;
      case Kind::kAtMost:
        return value <= step.number;
      case Kind::kAtLeast:
        return value >= step.number;
      case Kind::kGreater:
        return value > step.number;
      default:
        return value == step.number;
    }
  });
}

// The earliest match that no other leads to. In a cycle of matches each leads to all, and the earliest is
// taken.
Selection first_of(const Graph& graph, const Selection& matches) {
  Selection users(matches.size()), first(matches.size());
  for (EdgeId e = 0; e < graph.edge_count(); ++e) users[graph.head[e]] |= matches[graph.tail[e]];
  const Selection is_later = reach(graph, std::move(users), Along::kDownstream);
  const std::vector<NodeId> nodes = nodes_of(matches);
  const auto found = std::ranges::find_if(nodes, [&](NodeId v) { return is_later[v] == 0; });
  if (!nodes.empty()) first[found == nodes.end() ? nodes.front() : *found] = 1;
  return first;
}

void combine(Kind kind, const Graph& graph, Selection& left, const Selection& right) {
  if (kind == Kind::kBetween) {
    left = between(graph, left, right);
    return;
  }
  for (std::size_t v = 0; v < left.size(); ++v)
    left[v] = kind == Kind::kAnd ? left[v] & right[v] : left[v] | right[v];
}

}  // namespace

Selection select_nodes(const Query& query, NodeFields& fields) {
  const Graph& graph = fields.graph();
  std::vector<Selection> stack;
  for (const QueryStep& step : query.steps) {
    switch (step.kind) {
      case Kind::kAll:
        stack.emplace_back(graph.node_count(), 1);
        break;
      case Kind::kWord:
        stack.push_back(match_word(step.pattern, fields));
        break;
      case Kind::kMatch:
        stack.push_back(match_field(step, fields));
        break;
      case Kind::kNot:
        for (std::uint8_t& selected : stack.back()) selected ^= 1;
        break;
      case Kind::kUpstream:
      case Kind::kDownstream:
        stack.back() = reach(graph, std::move(stack.back()),
                             step.kind == Kind::kUpstream ? Along::kUpstream : Along::kDownstream,
                             static_cast<int>(step.number));
        break;
      case Kind::kFirst:
        stack.back() = first_of(graph, stack.back());
        break;
      case Kind::kAnd:
      case Kind::kOr:
      case Kind::kBetween:
        combine(step.kind, graph, stack[stack.size() - 2], stack.back());
        stack.pop_back();
        break;
      default:
        stack.push_back(compare(step, fields));
    }
  }
  return std::move(stack.back());
}

std::vector<GroupId> find_groups(const Query& query, const Graph& graph) {
  const QueryStep& step = query.steps.front();
  const bool is_name = step.kind == Kind::kWord || (step.kind == Kind::kMatch && step.field == "group");
  return query.steps.size() == 1 && is_name ? nodes_of(groups_called(step.pattern, graph))
                                            : std::vector<GroupId>{};
}

std::string missing_field(const Query& query, const NodeFields& fields) {
  for (const QueryStep& step : query.steps)
    if (!step.field.empty() && fields.find(step.field).kind == FieldRef::Kind::kUnknown)
      return fmt::format("no node has a field '{}'; the nearest is '{}'", step.field,
                         nearest_word(step.field, fields.names()));
  return {};
}

}  // namespace opweave
