#include "core/graph_builder.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/large_arrays.h"
#include "core/limits.h"

namespace opweave {
namespace {

std::vector<EdgeId> zeros(std::size_t count) {
  std::vector<EdgeId> column;
  reserve_large(column, count);
  column.resize(count);
  return column;
}

// Where each node's run starts once edges are sorted by `end_of_edge`.
std::vector<EdgeId> run_starts(const std::vector<NodeId>& end_of_edge, NodeId node_count) {
  std::vector<EdgeId> first = zeros(node_count + 1);
  for (const NodeId v : end_of_edge) ++first[v + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
  return first;
}

// The edges, stably sorted by `end_of_edge`.
std::vector<EdgeId> sorted_edges(const std::vector<NodeId>& end_of_edge, std::vector<EdgeId> next) {
  std::vector<EdgeId> order = zeros(end_of_edge.size());
  for (EdgeId e = 0; e < std::ssize(order); ++e) order[next[end_of_edge[e]]++] = e;
  return order;
}

template <typename T>
void permute(std::vector<T>& column, const std::vector<EdgeId>& order) {
  std::vector<T> permuted(order.size());
  std::ranges::transform(order, permuted.begin(), [&](EdgeId e) { return column[e]; });
  column = std::move(permuted);
}

}  // namespace

GraphBuilder::GraphBuilder(const Graph& source) {
  graph_.format = source.format;
  graph_.title = source.title;
  graph_.directed = source.directed;
  graph_.graph_attrs = source.graph_attrs;
  graph_.ops_top_level = source.ops_top_level;
  graph_.ops_total = source.ops_total;
  graph_.strings = source.strings;
  for (AttrListId list = 1; list + 1 < source.first_attr.size(); ++list) add_attrs(source.attrs(list));
}

void GraphBuilder::reserve(std::size_t nodes, std::size_t edges) {
  const auto reserve_all = [](std::size_t size, auto&... columns) { (reserve_large(columns, size), ...); };
  reserve_all(nodes, graph_.op, graph_.name, graph_.type, graph_.kind, graph_.group, graph_.node_attrs);
  reserve_all(edges, graph_.tail, graph_.head, graph_.result, graph_.edge_attrs);
}

AttrListId GraphBuilder::merge_attrs(AttrListId base, std::span<const Attr> changes) {
  if (changes.empty()) return base;
  if (base == 0 && changes.size() == 1) return add_attrs({{Attr(changes[0])}});
  const std::span<const Attr> kept = graph_.attrs(base);
  merged_.assign(kept.begin(), kept.end());
  constexpr std::size_t kFewChanges = 32;
  if (changes.size() <= kFewChanges) {
    for (const Attr& change : changes) {
      const auto same_key = std::ranges::find(merged_, change.key, &Attr::key);
      (same_key == merged_.end() ? merged_.emplace_back() : *same_key) = change;
    }
  } else {
    std::unordered_map<StringId, std::size_t> place_of_key;
    for (std::size_t i = 0; i < merged_.size(); ++i) place_of_key.emplace(merged_[i].key, i);
    for (const Attr& change : changes) {
      const auto [place, is_new] = place_of_key.emplace(change.key, merged_.size());
      (is_new ? merged_.emplace_back() : merged_[place->second]) = change;
    }
  }
  return add_attrs(merged_);
}

AttrListId GraphBuilder::add_attrs(std::span<const Attr> attrs) {
  if (attrs.empty()) return 0;
  list_words_.resize(2 * attrs.size());
  for (std::size_t i = 0; i < attrs.size(); ++i) {
    list_words_[2 * i] = attrs[i].key << 1 | (attrs[i].html ? 1 : 0);
    list_words_[2 * i + 1] = attrs[i].value;
  }
  const AttrListId list = attr_lists_.intern(
      {reinterpret_cast<const char*>(list_words_.data()), list_words_.size() * sizeof(std::uint32_t)});
  if (list + 1 == graph_.first_attr.size()) {
    if (std::ssize(graph_.attr_pool) + std::ssize(attrs) > kMaxAttrs)
      throw LimitError("the graph passes the limit of 100,000,000 attributes; export it with fewer");
    graph_.attr_pool.insert(graph_.attr_pool.end(), attrs.begin(), attrs.end());
    graph_.first_attr.push_back(static_cast<std::uint32_t>(graph_.attr_pool.size()));
  }
  return list;
}

GroupId GraphBuilder::add_group(StringId name, GroupId parent, AttrListId attrs) {
  if (graph_.group_count() == kMaxGroups)
    throw LimitError("the graph passes the limit of 20,000,000 groups; export a part of it");
  graph_.group_parent.push_back(parent);
  graph_.group_name.push_back(name);
  graph_.group_attrs.push_back(attrs);
  return graph_.group_count() - 1;
}

NodeId GraphBuilder::add_node(const NodeRecord& node) {
  if (graph_.node_count() >= kMaxNodes) check_node_count(graph_.node_count() + 1);
  if (graph_.op.size() == graph_.op.capacity()) {
    make_room(graph_.op);
    reserve(graph_.op.capacity(), 0);
  }
  graph_.op.push_back(node.op);
  graph_.name.push_back(node.name);
  graph_.type.push_back(node.type);
  graph_.kind.push_back(node.kind);
  graph_.group.push_back(node.group);
  graph_.node_attrs.push_back(node.attrs);
  return graph_.node_count() - 1;
}

void GraphBuilder::add_edge(NodeId tail, NodeId head, std::int32_t result, AttrListId attrs) {
  if (graph_.edge_count() >= kMaxEdges) check_edge_count(graph_.edge_count() + 1);
  if (graph_.tail.size() == graph_.tail.capacity()) {
    make_room(graph_.tail);
    reserve(0, graph_.tail.capacity());
  }
  graph_.tail.push_back(tail);
  graph_.head.push_back(head);
  graph_.result.push_back(result);
  graph_.edge_attrs.push_back(attrs);
}

Graph GraphBuilder::finish() && {
  Graph& g = graph_;
  g.first_operand = run_starts(g.head, g.node_count());
  if (!std::ranges::is_sorted(g.head)) {
    g.edge_sequence = sorted_edges(g.head, g.first_operand);
    permute(g.tail, g.edge_sequence);
    permute(g.head, g.edge_sequence);
    permute(g.result, g.edge_sequence);
    permute(g.edge_attrs, g.edge_sequence);
  }
  g.first_use = run_starts(g.tail, g.node_count());
  g.uses = sorted_edges(g.tail, g.first_use);
  return std::move(g);
}

void rank_edge_sequence(std::vector<std::int32_t>& sequence) {
  if (std::ranges::is_sorted(sequence)) return sequence.clear();
  std::vector<EdgeId> order(sequence.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](EdgeId e) { return sequence[e]; });
  for (std::int32_t rank = 0; rank < std::ssize(order); ++rank) sequence[order[rank]] = rank;
}

}  // namespace opweave
