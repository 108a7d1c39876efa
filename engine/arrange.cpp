#include "engine/arrange.h"

#include <algorithm>

#include "core/dot/as_written.h"
#include "core/dot/positions.h"
#include "core/parallel.h"
#include "core/style/edge_ends.h"
#include "core/style/layout_input.h"

namespace opweave {
namespace {

std::vector<std::int32_t> repeated_blocks(const Graph& graph, const Repeats& repeats) {
  constexpr int kFewestOps = 12;
  std::vector<std::int32_t> block_at(repeats.sequence.size(), kNone), block(graph.node_count(), kNone);
  std::int32_t blocks = 0;
  for (const Repeat& repeat : repeats.list)
    for (int i = 0; i < repeat.count && repeat.parent == kNone && repeat.period >= kFewestOps; ++i)
      std::fill_n(block_at.begin() + repeat.start + i * repeat.period, repeat.period, blocks++);
  for_each_index(graph.node_count(), [&](NodeId v) {
    if (const std::int32_t position = repeats.sequence.position[v]; position != kNone)
      block[v] = block_at[position];
  });
  return block;
}

}  // namespace

void add_layout_hints(const Analyses& analyses, Method method, LayoutInput& input) {
  // A layered drawing of a small graph is not wrapped, so it has no use for blocks.
  constexpr NodeId kFewestToWrap = 48;
  const Graph& graph = analyses.graph();
  if (method == Method::kForce) return read_force_attrs(graph, input);
  if ((method == Method::kHybrid || graph.node_count() >= kFewestToWrap) && lacks_groups(graph))
    input.block = repeated_blocks(graph, analyses.plain_repeats());
}

bool lacks_groups(const Graph& graph) {
  return 2 * (graph.node_count() - std::ranges::count(graph.group, kNone)) < graph.node_count();
}

Layout arrange(const Analyses& analyses, const Styled& styled, const Arrangement& arrangement,
               const Progress& progress, const std::function<void(LayoutInput&, LayoutOptions&)>& adjust) {
  const Graph& graph = analyses.graph();
  LayoutOptions options = arrangement.options;
  options.progress = progress;
  // An overview reads from top to bottom. It has been sized for one column, or for several.
  if (is_overview(graph)) {
    const bool wraps = graph.attr(graph.graph_attrs, "overview") == "wrapped";
    if (options.fold == Choice::kAuto) options.fold = Choice::kOff;
    if (options.wrap == Choice::kAuto) options.wrap = wraps ? Choice::kOn : Choice::kOff;
  }
  LayoutInput input = make_layout_input(graph, styled);
  if (arrangement.given_positions == 0) add_layout_hints(analyses, options.method, input);
  if (adjust) adjust(input, options);
  if (arrangement.given_positions > 0)
    return given_layout(graph, input, options, arrangement.given_positions > 1);
  Layout layout = lay_out_as_written(graph, std::move(input),
                                     [&](const LayoutInput& written) { return lay_out(written, options); });
  end_edges_on_polygons(graph, styled, layout);
  return layout;
}

}  // namespace opweave
