#include "app/layout_hints.h"

#include <algorithm>

#include "app/given_layout.h"
#include "core/parallel.h"
#include "core/repeats/repeats.h"
#include "core/style/dot_attrs.h"

namespace opweave {
namespace {

std::vector<std::int32_t> repeated_blocks(const Graph& graph) {
  constexpr int kFewestOps = 12;
  const Repeats repeats = find_repeats(graph);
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

void add_layout_hints(const Graph& graph, Method method, LayoutInput& input) {
  if (method == Method::kForce && graph.format == "dot") {
    input.may_overlap = DotAttrs(graph, graph.graph_attrs).flag("overlap") == true;
    read_pins(graph, input);
  }
  const auto grouped = std::ranges::count_if(input.group, [](GroupId g) { return g != kNone; });
  // A layered drawing of a small graph is not wrapped, so it has no use for them.
  constexpr NodeId kFewestToWrap = 48;
  const bool wants_blocks =
      method == Method::kHybrid || (method == Method::kLayered && graph.node_count() >= kFewestToWrap);
  if (wants_blocks && 2 * grouped < graph.node_count()) input.block = repeated_blocks(graph);
}

}  // namespace opweave
