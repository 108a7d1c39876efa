// The hybrid layout: blocks drawn in layers, and placed by force.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/layout/force/force.h"
#include "core/layout/force/overlaps.h"
#include "core/layout/indexing.h"

namespace opweave::force {
namespace {

// A group smaller than this is a detail of a block, not a block.
constexpr int kSmallestBlock = 8;

// Per node: the outermost group round it that has the size for a block, or kNone.
std::vector<GroupId> find_block_groups(const LayoutInput& input, int largest) {
  const int groups = count_of(input.group_parent);
  std::vector<int> members(groups);
  for (const GroupId g : input.group)
    if (g != kNone) ++members[g];
  for (GroupId g = groups - 1; g >= 0; --g)
    if (input.group_parent[g] != kNone) members[input.group_parent[g]] += members[g];
  // In a small graph any group will do.
  const int smallest = std::min(kSmallestBlock, count_of(input.size) / 32);
  std::vector<GroupId> outermost(groups), of_node(input.size.size(), kNone);
  for (GroupId g = 0; g < groups; ++g) {
    const GroupId inherited = input.group_parent[g] == kNone ? kNone : outermost[input.group_parent[g]];
    outermost[g] = inherited != kNone                                ? inherited
                   : members[g] >= smallest && members[g] <= largest ? g
                                                                     : kNone;
  }
  for (std::size_t v = 0; v < input.group.size(); ++v)
    if (input.group[v] != kNone) of_node[v] = outermost[input.group[v]];
  return of_node;
}

// Per node, from 0: the caller's block, else its group, else a run of nodes in source order. A source
// with none of these joins its first user.
std::vector<int> choose_blocks(const LayoutInput& input) {
  const int nodes = count_of(input.size), run_length = std::max(24, static_cast<int>(std::sqrt(nodes)));
  const std::vector<GroupId> group = find_block_groups(input, std::max(64, nodes / 6));
  std::vector<NodeId> first_user(nodes, kNone);
  for (EdgeId e = count_of(input.tail) - 1; e >= 0; --e) first_user[input.tail[e]] = input.head[e];
  for (const NodeId v : input.head) first_user[v] = kNone;

  std::unordered_map<std::int64_t, int> number;
  std::vector<int> block(nodes, kNone);
  for (NodeId v = 0, run_start = 0, run = 0; v < nodes; ++v) {
    const int given = value_or(input.block, v, kNone);
    if (given == kNone && group[v] == kNone && first_user[v] != kNone) continue;
    if (given != kNone || group[v] != kNone) {
      run = 0;
    } else if (run++ % run_length == 0) {
      run_start = v;
    }
    const std::int64_t key = given != kNone ? std::int64_t{3} * given
                             : run == 0     ? std::int64_t{3} * group[v] + 1
                                            : std::int64_t{3} * run_start + 2;
    block[v] = number.try_emplace(key, count_of(number)).first->second;
  }
  for (NodeId v = 0; v < nodes; ++v)
    if (block[v] == kNone) block[v] = block[first_user[v]];
  return block;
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

// `index` holds each node's place in its block.
Part extract(const LayoutInput& whole, std::span<const NodeId> nodes, std::span<const EdgeId> edges,
             const std::vector<int>& index) {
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

  std::unordered_map<GroupId, GroupId> local{{kNone, kNone}};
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

Layout place_blocks(const LayoutInput& input, const LayoutOptions& options, BackendChoice& backend,
                    Stopwatch& stopwatch) {
  stopwatch.begin("blocks", 0);
  const int nodes = count_of(input.size), edges = count_of(input.tail);
  const std::vector<int> block = choose_blocks(input);
  const int blocks = std::ranges::max(block) + 1;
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
    parts[b] = extract(input, members[b], inner_edges[b], index);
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
  outer.node_gap = 3 * kInch;
  LayoutOptions between = options;
  between.watch = nullptr;
  const std::vector<Point> centre = place_by_force(outer, between, backend, stopwatch);
  const auto shift = [&](int b) {
    return centre[b] + Point{-outer.size[b].width / 2, -outer.size[b].height / 2};
  };

  Layout layout;
  for (NodeId v = 0; v < nodes; ++v)
    layout.centre.push_back(parts[block[v]].layout.centre[index[v]] + shift(block[v]));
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
