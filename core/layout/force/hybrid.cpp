// The hybrid layout: blocks drawn in layers, and placed by force.
#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <unordered_map>

#include "core/layout/force/force.h"
#include "core/layout/force/groups.h"
#include "core/layout/indexing.h"

namespace opweave::force {
namespace {

struct Blocks {
  std::vector<int> of_node;        // From 0.
  std::vector<GroupId> container;  // Per block: the innermost one round its nodes, or kNone.
};

// A node's block is the caller's, else its group, else a run of the nodes of its container in source order.
// A source with none of these joins its first user there. Those without any edge share a block.
Blocks choose_blocks(const LayoutInput& input, const std::vector<GroupRole>& roles) {
  const int nodes = count_of(input.size), run_length = std::max(24, static_cast<int>(std::sqrt(nodes)));
  const std::vector<GroupId> group = innermost_groups(input, roles, GroupRole::kBlock),
                             container = innermost_groups(input, roles, GroupRole::kContainer);
  std::vector<NodeId> first_user(nodes, kNone);
  std::vector<std::uint8_t> has_edge(nodes);
  for (EdgeId e = count_of(input.tail) - 1; e >= 0; --e) {
    if (container[input.tail[e]] == container[input.head[e]]) first_user[input.tail[e]] = input.head[e];
    has_edge[input.tail[e]] = has_edge[input.head[e]] = 1;
  }
  for (const NodeId v : input.head) first_user[v] = kNone;

  enum class By : std::uint8_t { kCaller, kGroup, kNoEdge, kRun };
  struct Run {
    NodeId start = kNone;
    int length = 0;
  };
  std::vector<Run> runs(roles.size() + 1);  // Per container, after the whole graph's.
  std::map<std::tuple<By, int, GroupId>, int> number;
  Blocks blocks{std::vector<int>(nodes, kNone), {}};
  for (NodeId v = 0; v < nodes; ++v) {
    const int given = value_or(input.block, v, kNone);
    const By by = given != kNone             ? By::kCaller
                  : group[v] != container[v] ? By::kGroup
                  : has_edge[v]              ? By::kRun
                                             : By::kNoEdge;
    if (by == By::kRun && first_user[v] != kNone) continue;
    Run& run = runs[container[v] + 1];
    if (by == By::kCaller || by == By::kGroup) run.length = 0;
    if (by == By::kRun && run.length++ % run_length == 0) run.start = v;
    const int name = by == By::kCaller ? given : by == By::kRun ? run.start : group[v];
    const auto [known, is_new] = number.try_emplace({by, name, container[v]}, count_of(number));
    if (is_new) blocks.container.push_back(container[v]);
    blocks.of_node[v] = known->second;
  }
  for (NodeId v = 0; v < nodes; ++v)
    if (blocks.of_node[v] == kNone) blocks.of_node[v] = blocks.of_node[first_user[v]];
  return blocks;
}

template <class T>
std::vector<T> pick(const std::vector<T>& column, std::span<const int> rows) {
  std::vector<T> picked;
  for (std::size_t i = 0; i < rows.size() && !column.empty(); ++i) picked.push_back(column[rows[i]]);
  return picked;
}

struct Part {
  LayoutInput input;
  std::vector<GroupId> groups;  // Per group of `input`: the whole's.
  Layout layout;
};

// `index` holds each node's place in its block. The part has the groups within its `container`.
Part extract(const LayoutInput& whole, std::span<const NodeId> nodes, std::span<const EdgeId> edges,
             const std::vector<int>& index, GroupId container) {
  Part part;
  LayoutInput& input = part.input;
  input.size = pick(whole.size, nodes);
  input.outline = pick(whole.outline, nodes);
  input.ordering = pick(whole.ordering, nodes);
  input.tail = pick(index, pick(whole.tail, edges));
  input.head = pick(index, pick(whole.head, edges));
  input.trunk_class = pick(whole.trunk_class, edges);
  input.weight = pick(whole.weight, edges);
  input.min_length = pick(whole.min_length, edges);
  input.constraint = pick(whole.constraint, edges);
  input.sequence = pick(whole.sequence, edges);
  input.label_size = pick(whole.label_size, edges);
  input.tail_port = pick(whole.tail_port, edges);
  input.head_port = pick(whole.head_port, edges);
  input.stack_groups = whole.stack_groups;
  input.titles_on_left = whole.titles_on_left;
  input.direction = whole.direction;
  input.edge_shape = whole.edge_shape;
  input.node_gap = whole.node_gap;
  input.layer_gap = whole.layer_gap;

  std::unordered_map<GroupId, GroupId> local{{container, kNone}};
  for (const GroupId group : pick(whole.group, nodes))
    for (GroupId g = group; local.try_emplace(g).second; g = whole.group_parent[g]) part.groups.push_back(g);
  std::ranges::sort(part.groups);
  for (GroupId g = 0; g < count_of(part.groups); ++g) local[part.groups[g]] = g;
  for (const GroupId group : pick(whole.group, nodes)) input.group.push_back(local[group]);
  for (const GroupId parent : pick(whole.group_parent, part.groups))
    input.group_parent.push_back(local[parent]);
  input.group_title = pick(whole.group_title, part.groups);
  return part;
}

Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }

}  // namespace

Layout place_blocks(const LayoutInput& input, const LayoutOptions& options, const Supervisor& supervisor) {
  supervisor.stopwatch.begin("blocks", 0);
  const int nodes = count_of(input.size), edges = count_of(input.tail);
  const Blocks chosen = choose_blocks(input, find_group_roles(input, Method::kHybrid));
  const std::vector<int>& block = chosen.of_node;
  const int blocks = count_of(chosen.container);
  const auto block_of_edge = [&](EdgeId e) {
    return block[input.tail[e]] == block[input.head[e]] ? block[input.tail[e]] : kNone;
  };
  const Buckets members(blocks, nodes, [&](NodeId v) { return block[v]; }),
      inner_edges(blocks, edges, block_of_edge);
  std::vector<int> index(nodes);
  for (int b = 0; b < blocks; ++b)
    for (int i = 0; i < count_of(members[b]); ++i) index[members[b][i]] = i;

  LayoutOptions inside;
  inside.fold = inside.wrap = Choice::kOff;
  inside.backend = Backend::kCpu;
  inside.seed = options.seed;
  inside.effort = nodes > 5000 && options.effort != Effort::kBest ? Effort::kFast
                                                                  : std::min(options.effort, Effort::kNormal);
  std::vector<Part> parts(blocks);
  for_each_task(blocks, [&](int b) {
    parts[b] = extract(input, members[b], inner_edges[b], index, chosen.container[b]);
    parts[b].layout = layered_layout(parts[b].input, inside);
    parts[b].input = {};
  });

  LayoutInput outer;
  for (const Part& part : parts) outer.size.push_back(part.layout.extent);
  std::vector<std::pair<int, int>> pairs;
  for (EdgeId e = 0; e < edges; ++e)
    if (block_of_edge(e) == kNone) pairs.emplace_back(block[input.tail[e]], block[input.head[e]]);
  std::ranges::sort(pairs);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (i == 0 || pairs[i] != pairs[i - 1]) {
      outer.tail.push_back(pairs[i].first);
      outer.head.push_back(pairs[i].second);
    }
  }
  outer.direction = input.direction;
  outer.group = chosen.container;
  outer.group_parent = input.group_parent;
  outer.group_title = input.group_title;
  outer.node_gap = kInch;
  const auto corner = [&](const std::vector<Point>& centres, int b) {
    return centres[b] + Point{-outer.size[b].width / 2, -outer.size[b].height / 2};
  };
  const auto node_centres = [&](const std::vector<Point>& of_blocks) {
    std::vector<Point> centres(nodes);
    for_each_index(nodes, [&](NodeId v) {
      centres[v] = parts[block[v]].layout.centre[index[v]] + corner(of_blocks, block[v]);
    });
    return centres;
  };
  LayoutOptions between = options;
  // The blocks settle in steps that cost far less than moving all their nodes.
  constexpr int kNodesPerStep = 10'000;
  if (options.watch)
    between.watch = [&, step = 0](const std::vector<Point>& of_blocks) mutable {
      if (step++ % (nodes / kNodesPerStep + 1) == 0) options.watch(node_centres(of_blocks));
    };
  Layout placed = place_nested(outer, between, true, supervisor);
  const auto shift = [&](int b) { return corner(placed.centre, b); };

  Layout layout;
  layout.group_boxes = std::move(placed.group_boxes);
  layout.centre = node_centres(placed.centre);
  layout.label_centre.resize(input.label_size.size());
  std::vector<int> edges_done(blocks);
  for (EdgeId e = 0; e < edges; ++e) {
    if (const int b = block_of_edge(e); b != kNone) {
      const Layout& part = parts[b].layout;
      const int local = edges_done[b]++;
      for (std::uint32_t i = part.first_point[local]; i < part.first_point[local + 1]; ++i) {
        layout.points.push_back(part.points[i] + shift(b));
        layout.step.push_back(part.step[i]);
      }
      if (!layout.label_centre.empty()) layout.label_centre[e] = part.label_centre[local] + shift(b);
    }
    layout.first_point.push_back(static_cast<std::uint32_t>(layout.points.size()));
  }
  for (int b = 0; b < blocks; ++b)
    for (const auto& [group, box] : parts[b].layout.group_boxes)
      layout.group_boxes.push_back({parts[b].groups[group], {box.low + shift(b), box.high + shift(b)}});
  return layout;
}

}  // namespace opweave::force
