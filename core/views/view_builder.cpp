#include "core/views/view_builder.h"

#include <algorithm>

#include "core/hash.h"

namespace opweave {

std::string times_text(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return "×" + digits;
}

std::size_t ViewBuilder::HashMerged::operator()(const Merged& key) const {
  return hash_pair(hash_pair(key.tail, key.head), key.result);
}

ViewBuilder::ViewBuilder(const Graph& source) : source_(source), builder_(source) {
  view_.node_of.assign(source.node_count(), kNone);
  view_.edge_of.assign(source.edge_count(), kNone);
}

NodeRecord ViewBuilder::record_of(NodeId v) const {
  return {source_.op[v], source_.name[v], source_.type[v], source_.kind[v], kNone, source_.node_attrs[v]};
}

AttrListId ViewBuilder::with_attrs(
    AttrListId base, std::initializer_list<std::pair<std::string_view, std::string_view>> attrs) {
  std::vector<Attr> changes;
  for (const auto& [key, value] : attrs) changes.push_back(builder_.attr(key, value));
  return builder_.merge_attrs(base, changes);
}

GroupId ViewBuilder::copy_group(GroupId group, GroupId outer, GroupId into) {
  const auto key = [&](GroupId g) { return std::uint64_t{static_cast<std::uint32_t>(into)} << 32 | g; };
  std::vector<GroupId> missing;
  GroupId copy = into;
  for (; group != outer && group != kNone; group = source_.group_parent[group]) {
    if (const auto known = group_copies_.find(key(group)); known != group_copies_.end()) {
      copy = known->second;
      break;
    }
    missing.push_back(group);
  }
  for (; !missing.empty(); missing.pop_back()) {
    const GroupId g = missing.back();
    copy = group_copies_[key(g)] = builder_.add_group(source_.group_name[g], copy, source_.group_attrs[g]);
    view_.group_origin.push_back(g);
  }
  return copy;
}

GroupId ViewBuilder::add_group(std::string_view name, GroupId parent, AttrListId attrs) {
  view_.group_origin.push_back(kNone);
  return builder_.add_group(builder_.intern(name), parent, attrs);
}

NodeId ViewBuilder::add_node(NodeId origin, const NodeRecord& record, GroupId collapsed_group) {
  const NodeId v = builder_.add_node(record);
  view_.origin.push_back(origin);
  view_.collapsed_group.push_back(collapsed_group);
  if (view_.node_of[origin] == kNone) view_.node_of[origin] = v;
  return v;
}

NodeId ViewBuilder::copy_node(NodeId v) {
  NodeRecord record = record_of(v);
  record.group = copy_group(source_.group[v]);
  return add_node(v, record);
}

void ViewBuilder::add_edge(EdgeId e, NodeId tail, NodeId head, std::int32_t result, AttrListId attrs) {
  view_.edge_of[e] = builder_.graph().edge_count();
  builder_.add_edge(tail, head, result, attrs);
  edge_count_.push_back(1);
  edge_sequence_.push_back(source_.edge_sequence.empty() ? e : source_.edge_sequence[e]);
}

void ViewBuilder::copy_edge(EdgeId e) {
  add_edge(e, node_of(source_.tail[e]), node_of(source_.head[e]), source_.result[e], source_.edge_attrs[e]);
}

void ViewBuilder::merge_edge(EdgeId e, NodeId tail, NodeId head, std::int32_t result, AttrListId attrs) {
  const auto [known, is_new] = merged_edges_.try_emplace({tail, head, result}, builder_.graph().edge_count());
  if (is_new) return add_edge(e, tail, head, result, attrs);
  view_.edge_of[e] = known->second;
  ++edge_count_[known->second];
}

void ViewBuilder::write_totals(std::span<const Totals> totals) {
  Graph& graph = builder_.graph();
  const std::vector<Totals> sums = summed_totals(totals, view_.node_of, graph.node_count());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const Totals &own = totals[view_.origin[v]], &sum = sums[v];
    if (sum.covers <= own.covers) continue;
    std::vector<Attr> changes;
    const auto write = [&](std::string_view key, const std::string& value) {
      const bool is_there = !graph.attr(graph.node_attrs[v], key).empty();
      if (is_there ? !own.is_plain : value != "0") changes.push_back(builder_.attr(key, value));
    };
    write("covers", std::to_string(sum.covers));
    write("ops", std::to_string(sum.ops));
    write("parameters", sum.parameters_text());
    graph.node_attrs[v] = builder_.merge_attrs(graph.node_attrs[v], changes);
  }
}

View ViewBuilder::finish() && {
  Graph& graph = builder_.graph();
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    if (edge_count_[e] == 1) continue;
    graph.edge_attrs[e] = with_attrs(graph.edge_attrs[e], {{"count", std::to_string(edge_count_[e])}});
    if (label_counts_)
      graph.edge_attrs[e] = with_attrs(graph.edge_attrs[e], {{"label", times_text(edge_count_[e])}});
  }
  for (NodeSet set : source_.node_sets) {
    std::erase_if(set.nodes, [&](NodeId v) {
      return node_of(v) == kNone || view_.origin[node_of(v)] != v ||
             view_.collapsed_group[node_of(v)] != kNone;
    });
    for (NodeId& v : set.nodes) v = node_of(v);
    if (!set.nodes.empty()) graph.node_sets.push_back(std::move(set));
  }
  view_.graph = std::move(builder_).finish();

  // The builder has sorted the edges, and left the order in which they were added as their sequence.
  std::vector<std::int32_t>& sequence = view_.graph.edge_sequence;
  if (sequence.empty()) {
    sequence = std::move(edge_sequence_);
  } else {
    std::vector<EdgeId> sorted_id(sequence.size());
    for (EdgeId e = 0; e < std::ssize(sequence); ++e) {
      sorted_id[sequence[e]] = e;
      sequence[e] = edge_sequence_[sequence[e]];
    }
    for (EdgeId& e : view_.edge_of)
      if (e != kNone) e = sorted_id[e];
  }
  rank_edge_sequence(sequence);
  return std::move(view_);
}

}  // namespace opweave
