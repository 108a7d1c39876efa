#include "engine/arrange.h"

#include <algorithm>
#include <map>

#include "core/analysis/phases.h"
#include "core/dot/as_written.h"
#include "core/dot/positions.h"
#include "core/parallel.h"
#include "core/style/edge_ends.h"
#include "core/style/layout_input.h"
#include "core/types/parse_type.h"

namespace opweave {
namespace {

// A smaller graph is neither wrapped nor folded unless that is asked for, so it has no use for repeats and
// phases.
constexpr NodeId kFewestToWrap = 48;
// A larger graph is sure to need several columns.
constexpr NodeId kFewestForColumns = 400;
// A large model is drawn a little more compactly than by Graphviz, whose gaps are 500 and 250.
constexpr Length kCompactLayerGap = 410, kCompactNodeGap = 226;

std::vector<std::int32_t> repeated_blocks(const Graph& graph, const Repeats& repeats, Method method) {
  // A layered layout also stamps the small steps of a long recurrence.
  constexpr int kFewestOps = 12, kFewestInStep = 4, kManySteps = 500;
  const auto is_block = [&](const Repeat& repeat) {
    const bool is_long = method == Method::kLayered && repeat.count >= kManySteps;
    return repeat.parent == kNone && repeat.period >= (is_long ? kFewestInStep : kFewestOps);
  };
  std::vector<std::int32_t> block_at(repeats.sequence.size(), kNone), block(graph.node_count(), kNone);
  std::int32_t blocks = 0;
  for (const Repeat& repeat : repeats.list)
    for (int i = 0; i < repeat.count && is_block(repeat); ++i)
      std::fill_n(block_at.begin() + repeat.start + i * repeat.period, repeat.period, blocks++);
  for_each_index(graph.node_count(), [&](NodeId v) {
    if (const std::int32_t position = repeats.sequence.position[v]; position != kNone)
      block[v] = block_at[position];
  });
  return block;
}

// A rolled-up repeat is a loop like any other. If it is too small to be a piece, it is one block. Either way,
// wrapping does not cut its box.
void keep_repeats_whole(const Graph& graph, LayoutInput& input) {
  std::vector<GroupId> repeat(graph.group_count(), kNone);
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    if (graph.group_parent[g] != kNone) repeat[g] = repeat[graph.group_parent[g]];
    if (repeat[g] == kNone && !graph.attr(graph.group_attrs[g], "count").empty()) repeat[g] = g;
  }
  if (std::ranges::count(repeat, kNone) == graph.group_count()) return;
  input.block.resize(graph.node_count());
  input.is_body.resize(graph.group_count());
  for (GroupId g = 0; g < graph.group_count(); ++g) input.is_body[g] |= repeat[g] == g;
  std::vector<NodeId> first(graph.group_count(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const GroupId g = graph.group[v] == kNone ? kNone : repeat[graph.group[v]];
    if (g != kNone && first[g] == kNone) first[g] = v;
    input.block[v] = g == kNone ? kNone : first[g];
  }
}

void add_phases(const std::vector<Phase>& phase, LayoutInput& input) {
  if (std::ranges::count(phase, Phase::kForward) == std::ssize(phase)) return;
  input.phase.resize(phase.size());
  std::ranges::transform(phase, input.phase.begin(),
                         [](Phase own) { return static_cast<std::uint8_t>(own); });
}

void describe_bodies(const Graph& graph, LayoutInput& input) {
  if (graph.strings.find("body_of") == kEmptyString) return;
  for (const AttrListId attrs : graph.group_attrs)
    input.is_body.push_back(!graph.attr(attrs, "body_of").empty());
  if (!type_dialect_of(graph.format).tuples_are_values) return;
  input.value_count.resize(graph.node_count());
  for_each_index(graph.node_count(), [&](NodeId v) {
    input.value_count[v] = static_cast<std::int32_t>(tuple_member_texts(graph.strings[graph.type[v]]).size());
  });
}

// A box's users stand in the order of the computation, so that opening another box does not shuffle them.
void keep_boxes_in_order(const Graph& graph, LayoutInput& input) {
  const auto is_box = [&](NodeId v) { return !graph.attr(graph.node_attrs[v], "part").empty(); };
  input.ordering.resize(graph.node_count());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    // Inputs go to boxes that are far apart, whose order would only tangle the edges.
    if (graph.attr(graph.node_attrs[v], "part") == "input") continue;
    std::map<GroupId, int> boxes_in;
    for (const EdgeId e : graph.uses_of(v))
      if (is_box(graph.head[e]) && ++boxes_in[graph.group[graph.head[e]]] > 1) input.ordering[v] |= kOrderOut;
  }
}

}  // namespace

void add_layout_hints(const Analyses& analyses, Method method, LayoutInput& input) {
  const Graph& graph = analyses.graph();
  if (method == Method::kForce) return read_force_attrs(graph, input);
  // A small graph's groups tell its blocks better than its repeats do, which may begin anywhere in one.
  const bool is_large = method == Method::kLayered && graph.node_count() > kFewestForColumns;
  if (is_large || ((method == Method::kHybrid || graph.node_count() >= kFewestToWrap) && lacks_groups(graph)))
    input.block = repeated_blocks(graph, analyses.plain_repeats(), method);
  if (method != Method::kLayered || is_overview(graph)) return;
  input.in_pieces = true;
  describe_bodies(graph, input);
  if (graph.format != "dot") keep_repeats_whole(graph, input);
}

bool folds_by_phases(const Graph& graph, const Arrangement& arrangement) {
  return arrangement.options.method == Method::kLayered && arrangement.given_positions == 0 &&
         graph.format != "dot" && graph.node_count() >= kFewestToWrap && !is_overview(graph);
}

bool lacks_groups(const Graph& graph) {
  return 2 * (graph.node_count() - std::ranges::count(graph.group, kNone)) < graph.node_count();
}

Layout arrange(const Analyses& analyses, const Styled& styled, const Arrangement& arrangement,
               const Progress& progress, const std::function<void(LayoutInput&, LayoutOptions&)>& adjust,
               const Layouter& layouter) {
  const Graph& graph = analyses.graph();
  LayoutOptions options = arrangement.options;
  options.progress = progress;
  // An overview reads from top to bottom. It has been sized for one column, or for several.
  if (is_overview(graph)) {
    const bool wraps = graph.attr(graph.graph_attrs, "overview") == "wrapped";
    if (options.fold == Choice::kAuto) options.fold = Choice::kOff;
    if (options.wrap == Choice::kAuto) options.wrap = wraps ? Choice::kOn : Choice::kOff;
    // A box must open at once, and the many starts of a small graph's ordering would take a second.
    constexpr NodeId kMostWithManyStarts = 100;
    if (options.effort == Effort::kNormal && graph.node_count() > kMostWithManyStarts)
      options.effort = Effort::kFast;
  }
  LayoutInput input = make_layout_input(graph, styled);
  if (arrangement.given_positions == 0) add_layout_hints(analyses, options.method, input);
  if (folds_by_phases(graph, arrangement)) add_phases(analyses.phases().phase, input);

  if (graph.format == "dot") {
    // In one column, DOT gets the drawing with the least ink, as from Graphviz. Pieces take a sixth more.
    input.in_pieces &= options.wrap != Choice::kOff && graph.node_count() > kFewestForColumns;
  } else if (input.in_pieces && graph.node_count() > kFewestForColumns &&
             input.layer_gap == LayoutInput{}.layer_gap && input.node_gap == LayoutInput{}.node_gap) {
    input.layer_gap = kCompactLayerGap;
    input.node_gap = kCompactNodeGap;
  }
  if (is_overview(graph)) keep_boxes_in_order(graph, input);
  if (adjust) adjust(input, options);
  if (arrangement.given_positions > 0)
    return given_layout(graph, input, options, arrangement.given_positions > 1);
  Layout layout = lay_out_as_written(graph, std::move(input),
                                     [&](const LayoutInput& written) { return layouter(written, options); });
  end_edges_on_polygons(graph, styled, layout);
  return layout;
}

}  // namespace opweave
