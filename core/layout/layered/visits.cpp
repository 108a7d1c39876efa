#include "core/layout/layered/visits.h"

#include <algorithm>

namespace opweave::layered {
namespace {

constexpr int kLongestPause = 2;
// Deeper groups are left as they are, which bounds the cost.
constexpr int kDeepest = 32;

}  // namespace

std::optional<Visits> split_into_visits(const LayoutInput& input, const Layering& layering) {
  const Nesting nesting(input.group_parent);
  if (input.group.empty() ||
      greatest_of(nesting.size(), [&](GroupId g) { return nesting.depth(g); }) > kDeepest)
    return {};
  struct State {
    int visit = kNone, last_layer = 0;
    int last_layer_of_child = kNone;
  };
  // Per group and half. The first two entries are for the whole graph.
  std::vector<State> states(std::size_t{2} * (nesting.size() + 1));
  std::vector<GroupId> visit_of_node(input.group.size()), parent, source_group, path;
  bool is_any_split = false;
  const Buckets by_layer(layering.layer_count, count_of(input.group),
                         [&](NodeId v) { return layering.layer[v]; });
  for (const NodeId v : by_layer.members()) {
    const int layer = layering.layer[v], half = value_or(layering.half, v, Half::kLeft) == Half::kRight;
    for (GroupId g = input.group[v]; g != kNone; g = nesting.parent(g)) path.push_back(g);
    State* outer = &states[half];
    for (; !path.empty(); path.pop_back()) {
      State& state = states[2 * (path.back() + 1) + half];
      if (state.visit == kNone || parent[state.visit] != outer->visit ||
          (layer - state.last_layer > kLongestPause + 1 && outer->last_layer_of_child > state.last_layer)) {
        is_any_split |= state.visit != kNone;
        state.visit = count_of(parent);
        parent.push_back(outer->visit);
        source_group.push_back(path.back());
      }
      state.last_layer = outer->last_layer_of_child = layer;
      outer = &state;
    }
    visit_of_node[v] = outer->visit;
  }
  if (!is_any_split) return {};
  Visits visits{.input = input, .source_group = std::move(source_group)};
  visits.input.group = std::move(visit_of_node);
  visits.input.group_parent = std::move(parent);
  visits.input.group_title.clear();
  for (const GroupId g : visits.source_group)
    visits.input.group_title.push_back(value_or(input.group_title, g, {}));
  return visits;
}

}  // namespace opweave::layered
