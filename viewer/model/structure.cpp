#include "viewer/model/structure.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/style/numbers.h"
#include "core/views/collapse.h"
#include "core/views/roll.h"

namespace opweave {
namespace {

// Makes `view` of the shown graph the shown graph.
void descend(ShownGraph& shown, View view) {
  for (std::vector<NodeId>* map : {&shown.node_of, &shown.node_of_filtered})
    for (NodeId& v : *map) v = v == kNone ? kNone : view.node_of[v];
  shown.data = std::make_shared<const DataTable>(data_for_view(*shown.data, view));
  shown.key_of_collapsed.clear();
  for (NodeId v = 0; v < view.origin.size(); ++v) {
    view.origin[v] = shown.origin[view.origin[v]];
    if (view.collapsed_group[v] != kNone)
      shown.key_of_collapsed[v] = shown.key_of_group[view.collapsed_group[v]];
  }
  std::vector<BoxKey> keys;
  for (const GroupId g : view.group_origin) keys.push_back(g == kNone ? BoxKey{} : shown.key_of_group[g]);
  shown.key_of_group = std::move(keys);
  shown.origin = std::move(view.origin);
  shown.graph = std::make_shared<const Graph>(std::move(view.graph));
}

std::vector<NodeId> identity(const Graph& graph) {
  std::vector<NodeId> nodes(graph.node_count());
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

void roll(ShownGraph& shown, const Structure& structure) {
  std::vector<std::int32_t> instances(shown.repeats->list.size());
  for (const auto& [repeat, instance] : structure.instance_of_repeat)
    if (repeat < instances.size()) instances[repeat] = instance;
  View view = roll_repeats(*shown.graph, *shown.repeats, instances);
  const std::vector<GroupId> origin = view.group_origin;
  descend(shown, std::move(view));
  for (GroupId g = 0; g < origin.size(); ++g)
    if (origin[g] == kNone)
      shown.key_of_group[g].repeat =
          std::stoi(std::string(shown.graph->attr(shown.graph->group_attrs[g], "repeat")));
}

void collapse(ShownGraph& shown, const Structure& structure) {
  const Graph& graph = *shown.graph;
  NodeFields fields(graph, shown.data.get());
  GroupSelection groups = structure.collapse ? groups_within(graph, select_nodes(*structure.collapse, fields))
                                             : GroupSelection(graph.group_count());
  std::vector<int> depth(graph.group_count());
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    depth[g] = graph.group_parent[g] == kNone ? 1 : depth[graph.group_parent[g]] + 1;
    groups[g] |= structure.depth > 0 && depth[g] >= structure.depth ? 1 : 0;
    if (const auto chosen = structure.collapsed.find(shown.key_of_group[g]);
        chosen != structure.collapsed.end())
      groups[g] = chosen->second ? 1 : 0;
  }
  if (std::find(groups.begin(), groups.end(), 1) != groups.end())
    descend(shown, collapse_groups(graph, groups));
}

// The box of those of a block's nodes that lie in one column with its middle node.
Box block_box(const ShownGraph& shown, const Scene& scene, std::span<const NodeId> block,
              const Rect& column) {
  Rect all = scene.node_rect(shown.node_of_filtered[block[block.size() / 2]]);
  for (const NodeId v : block)
    if (const Rect rect = scene.node_rect(shown.node_of_filtered[v]); column.contains(rect.centre()))
      all = all.joined(rect);
  const auto point = [](Vec at) { return Point{static_cast<Length>(at.x), static_cast<Length>(at.y)}; };
  return {point(all.low), point(all.high)};
}

}  // namespace

Structure Structure::of(std::vector<ViewStep> steps) {
  using Kind = ViewStep::Kind;
  Structure structure;
  const auto take = [&](Kind kind) -> std::optional<ViewStep> {
    if (steps.empty() || steps.back().kind != kind) return std::nullopt;
    ViewStep step = std::move(steps.back());
    steps.pop_back();
    return step;
  };
  if (const auto step = take(Kind::kCollapseGroups))
    structure.collapse = step->query;
  else if (const auto deep = take(Kind::kCollapseDepth))
    structure.depth = std::max(deep->number, 1);
  structure.rolled = take(Kind::kRollRepeats).has_value();
  structure.steps = std::move(steps);
  return structure;
}

void Structure::add_step(ViewStep step) {
  steps.push_back(std::move(step));
  instance_of_repeat.clear();
  std::erase_if(collapsed, [](const auto& entry) { return entry.first.repeat != kNone; });
}

ShownGraph show_structure(std::shared_ptr<const Graph> source, std::shared_ptr<const DataTable> data,
                          const Structure& structure, const std::function<void(const std::string&)>& warn) {
  ShownGraph shown;
  shown.graph = std::move(source);
  shown.data = std::move(data);
  shown.node_of = shown.origin = identity(*shown.graph);
  for (GroupId g = 0; g < shown.graph->group_count(); ++g) shown.key_of_group.push_back({g});
  if (!structure.steps.empty()) descend(shown, make_view(*shown.graph, *shown.data, structure.steps, warn));
  shown.key_of_collapsed.clear();
  shown.filtered = shown.graph;
  shown.repeats = std::make_shared<const Repeats>(find_repeats(*shown.graph));
  shown.node_of_filtered = identity(*shown.graph);
  if (structure.rolled && shown.repeats->list.empty())
    warn("nothing repeats in this graph");
  else if (structure.rolled)
    roll(shown, structure);
  collapse(shown, structure);
  return shown;
}

std::vector<std::int32_t> unusual_instances(const ShownGraph& shown, std::int32_t index) {
  const Repeat& repeat = shown.repeats->list[index];
  std::vector<std::uint8_t> unusual(repeat.count);
  for (std::int32_t at = 0; at < repeat.period; ++at) {
    const auto attrs = [&](std::int32_t instance) {
      return shown.filtered->node_attrs[shown.repeats->block(repeat, instance)[at]];
    };
    // Boyer and Moore's vote finds the only list that can have a majority.
    AttrListId usual = 0;
    std::int32_t lead = 0, agreeing = 0;
    for (std::int32_t i = 0; i < repeat.count; ++i) {
      if (lead == 0) usual = attrs(i);
      lead += attrs(i) == usual ? 1 : -1;
    }
    for (std::int32_t i = 0; i < repeat.count; ++i) agreeing += attrs(i) == usual ? 1 : 0;
    for (std::int32_t i = 0; 2 * agreeing > repeat.count && i < repeat.count; ++i)
      unusual[i] |= attrs(i) != usual ? 1 : 0;
  }
  return nodes_of(unusual);
}

void add_step_landmarks(const ShownGraph& shown, const Structure& structure, Scene& scene) {
  constexpr std::int32_t kFewestOps = 12, kFewestBlocks = 3;
  const std::vector<Box>& columns = scene.layout.columns;
  std::vector<Landmark> runs, blocks;
  for (std::int32_t r = 0; r < shown.repeats->list.size() && shown.key_of_collapsed.empty(); ++r) {
    const Repeat& repeat = shown.repeats->list[r];
    const auto chosen = structure.instance_of_repeat.find(r);
    const auto middle = [&](std::int32_t i) {
      return shown.node_of_filtered[shown.repeats->block(repeat, i)[repeat.period / 2]];
    };
    if ((structure.rolled && (chosen == structure.instance_of_repeat.end() || chosen->second != kUnrolled)) ||
        repeat.parent != kNone || repeat.period < kFewestOps || repeat.count < kFewestBlocks ||
        scene.graph.group[middle(0)] != scene.graph.group[middle(1)])
      continue;
    const std::string word = !scene.layout.returns.empty() && scene.layout.returns[middle(repeat.count / 2)]
                                 ? "back step"
                                 : "step";
    auto last_column = columns.end();
    for (std::int32_t i = 0, run_start = 0; i < repeat.count; ++i) {
      const auto column = std::find_if(columns.begin(), columns.end(), [&](const Box& box) {
        return to_rect(box).contains(to_vec(scene.layout.centre[middle(i)]));
      });
      if (column == columns.end()) continue;
      blocks.push_back({block_box(shown, scene, shown.repeats->block(repeat, i), to_rect(*column)),
                        word + " " + with_commas(i + 1)});
      if (word != "step" || columns.size() == 1 || repeat.count < 4 * columns.size()) continue;
      if (std::exchange(last_column, column) != column) {
        run_start = i;
        runs.push_back({*column, ""});
      }
      runs.back().name = with_commas(run_start + 1) + "–" + with_commas(i + 1);
    }
  }
  scene.landmarks.insert(scene.landmarks.begin(), runs.begin(), runs.end());
  scene.landmarks.insert(scene.landmarks.begin() + std::ssize(runs), blocks.begin(), blocks.end());
}

}  // namespace opweave
