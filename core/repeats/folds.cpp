#include "core/repeats/folds.h"

#include <algorithm>
#include <numeric>

namespace opweave {
namespace {

// A leaf has the position of its first user. Going backwards, a leaf that uses another comes first.
void place_leaves(const Graph& graph, const Likeness& likeness, OpSequence& sequence) {
  for (const bool has_operands : {true, false}) {
    for (NodeId leaf = graph.node_count(); leaf-- > 0;) {
      if (likeness.part[leaf] != Likeness::Part::kLeaf || sequence.position[leaf] != kNone ||
          (graph.first_operand[leaf + 1] > graph.first_operand[leaf]) != has_operands)
        continue;
      std::int32_t& position = sequence.position[leaf];
      for (const EdgeId e : graph.uses_of(leaf)) {
        const std::int32_t user = sequence.position[graph.head[e]];
        if (user == kNone || (position != kNone && position <= user)) continue;
        position = user;
        sequence.first_use_of_leaf[leaf] = e;
      }
    }
  }
}

}  // namespace

void Folds::add(std::span<const NodeId> nodes, std::int32_t period) {
  const std::int32_t fold = count();
  folds_.push_back({{nodes.begin(), nodes.end()}, period, region_[nodes.front()]});
  for (std::int32_t i = 0; i < std::ssize(nodes); ++i) {
    fold_of_[nodes[i]] = fold;
    region_[nodes[i]] = i < period ? fold : kHidden;
  }
}

// `nodes`, with those of each fold directly within `region` moved to the place of the first of them.
std::vector<NodeId> Folds::gathered(std::span<const NodeId> nodes, std::int32_t region) {
  std::vector<NodeId> order;
  order.reserve(nodes.size());
  for (const NodeId v : nodes) {
    std::int32_t fold = fold_of_[v];
    if (fold == region) {
      order.push_back(v);
      continue;
    }
    while (folds_[fold].parent != region) fold = folds_[fold].parent;
    if (folds_[fold].offset != kNone) continue;
    folds_[fold].offset = static_cast<std::int32_t>(order.size());
    order.insert(order.end(), folds_[fold].nodes.begin(), folds_[fold].nodes.end());
  }
  return order;
}

// Gathers the first block, and gives the other blocks the same order.
void Folds::gather_children(std::int32_t fold, std::vector<std::int32_t>& column_of) {
  std::vector<NodeId>& nodes = folds_[fold].nodes;
  const std::int32_t period = folds_[fold].period;
  for (std::int32_t column = 0; column < period; ++column) column_of[nodes[column]] = column;
  const std::vector<NodeId> first = gathered(std::span(nodes).first(period), fold);
  std::vector<NodeId> arranged;
  arranged.reserve(nodes.size());
  for (std::size_t block = 0; block < nodes.size(); block += period)
    for (const NodeId v : first) arranged.push_back(nodes[block + column_of[v]]);
  nodes = std::move(arranged);
}

Repeats Folds::as_repeats(const Graph& graph, const Likeness& likeness) && {
  Repeats repeats{OpSequence(Graph{}), {}};
  OpSequence& sequence = repeats.sequence;
  std::vector<std::int32_t> column_of(graph.node_count());
  for (std::int32_t fold = count(); fold-- > 0;) gather_children(fold, column_of);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (likeness.in_text(v) || fold_of_[v] != kNone) sequence.nodes.push_back(v);
  sequence.nodes = gathered(sequence.nodes, kNone);
  sequence.token = likeness.loose;
  sequence.position.assign(graph.node_count(), kNone);
  sequence.first_use_of_leaf.assign(graph.node_count(), kNone);
  for (std::int32_t at = 0; at < sequence.size(); ++at) sequence.position[sequence.nodes[at]] = at;
  place_leaves(graph, likeness, sequence);

  std::vector<std::int32_t> ops_before(sequence.size() + 1);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.kind[v] == NodeKind::kOp && sequence.position[v] != kNone)
      ++ops_before[sequence.position[v] + 1];
  std::partial_sum(ops_before.begin(), ops_before.end(), ops_before.begin());

  std::vector<std::int32_t> by_start(count()), index_of(count());
  std::iota(by_start.begin(), by_start.end(), 0);
  for (Fold& fold : folds_)
    if (fold.parent != kNone) fold.offset += folds_[fold.parent].offset;
  std::ranges::stable_sort(by_start, {}, [&](std::int32_t fold) { return folds_[fold].offset; });
  for (const std::int32_t index : by_start) {
    const Fold& fold = folds_[index];
    index_of[index] = static_cast<std::int32_t>(repeats.list.size());
    Repeat& repeat = repeats.list.emplace_back(
        Repeat{fold.offset, fold.period, static_cast<std::int32_t>(fold.nodes.size() / fold.period),
               fold.parent == kNone ? kNone : index_of[fold.parent]});
    // The first block also has the leaves that all share.
    repeat.ops_per_block = ops_before[repeat.end()] - ops_before[repeat.end() - repeat.period];
  }
  return repeats;
}

}  // namespace opweave
