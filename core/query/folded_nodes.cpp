#include "core/query/folded_nodes.h"

#include <algorithm>
#include <utility>

#include "core/analysis/analyses.h"

namespace opweave {
namespace {

bool compares_numbers(const Query& query) {
  return std::ranges::any_of(query.steps, [](const QueryStep& step) {
    return step.kind >= QueryStep::Kind::kLess && step.kind <= QueryStep::Kind::kGreater;
  });
}

bool has_same_op(const Graph& a, NodeId u, const Graph& b, NodeId v) {
  return a.strings[a.op[u]] == b.strings[b.op[v]];
}

}  // namespace

FoldedNodes::FoldedNodes(Provenance provenance, const DataTable* source_data, const Graph& view,
                         std::span<const NodeId> node_of)
    : provenance_(provenance),
      source_(provenance.source->graph(), source_data, {provenance.source}),
      view_(view),
      node_of_(node_of) {
  const Graph& source = source_.graph();
  if (&source == &view) return;
  Selection seen(view.node_count());
  for (NodeId s = 0; s < source.node_count(); ++s) {
    const NodeId v = node_of[s];
    if (v == kNone || (std::exchange(seen[v], 1) == 0 && has_same_op(source, s, view, v))) continue;
    is_folded_.resize(view.node_count());
    is_folded_[v] = 1;
  }
}

Selection FoldedNodes::reach(const Query& query, Through through, Selection& matches) {
  // A node's own number is the sum of those within it, so that is what decides whether it is hidden or
  // coloured.
  if (is_folded_.empty() || !knows_fields_of(query) || (through != Through::kAny && compares_numbers(query)))
    return {};
  Selection within = select_nodes(query, source_);
  Selection all_match = through == Through::kAll ? is_folded_ : Selection(view_.node_count());
  for (NodeId s = 0; s < std::ssize(within); ++s) {
    const NodeId v = node_of_[s];
    if (v == kNone || is_folded_[v] == 0)
      within[s] = 0;
    else if (within[s] == 0)
      all_match[v] = 0;
    else if (through == Through::kAny || has_same_op(source_.graph(), s, view_, v))
      matches[v] = 1;
  }
  for (NodeId v = 0; v < view_.node_count(); ++v) matches[v] |= all_match[v];
  return within;
}

}  // namespace opweave
