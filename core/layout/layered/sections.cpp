// A fold needs no method of its own for its layers. With the edges of the returning half turned round, both
// halves flow down, and each rung draws its head to the layer below its tail.
#include "core/layout/layered/sections.h"

#include <algorithm>
#include <utility>

#include "core/layout/layered/contracts.h"

namespace opweave::layered {
namespace {

// The graph in which everything flows down.
struct Mirrored {
  LayoutInput input;
  std::vector<std::uint8_t> is_rung;
  std::vector<Half> half;
  NodeId barrier = kNone;
};

// Empty if nothing is folded.
std::vector<Half> halves_of(const std::vector<Section>& section) {
  const auto half_of = [](Section own) {
    return own == Section::kBoth ? Half::kEither : own == Section::kReturn ? Half::kRight : Half::kLeft;
  };
  if (std::ranges::all_of(section, [&](Section own) { return half_of(own) == Half::kLeft; })) return {};
  std::vector<Half> half(section.size());
  std::ranges::transform(section, half.begin(), half_of);
  return half;
}

// A rung keeps its head below its tail, and with it all that lies below that head. One from the turn to the
// top of the returning half, as from a tied embedding's first gradient to its sum, would so put one half
// below the other. Such rungs are left out of the choice of layers. They are known by the lengths of the
// halves that they line up.
void release_slanting_rungs(Mirrored& mirrored) {
  LayoutInput& input = mirrored.input;
  const int nodes = count_of(input.size), edges = count_of(input.tail);
  const Array<EdgeId> rungs = select(edges, [&](EdgeId e) { return mirrored.is_rung[e] != 0; });
  if (rungs.empty()) return;
  Array<Precedence> rules = collect<Precedence>(edges, [&](EdgeId e, std::vector<Precedence>& found) {
    if (!mirrored.is_rung[e] && input.tail[e] != input.head[e] && value_or(input.constraint, e, 1))
      found.push_back({.from = input.tail[e], .to = input.head[e], .length = 1, .weight = 0});
  });
  break_cycles(nodes, rules);
  const Schedule schedule(nodes, rules);
  const Array<int> above = schedule.earliest(filled(nodes, 0)), below = schedule.latest(filled(nodes, 0));
  const double left = 1 + greatest_of(count_of(rungs), [&](int i) { return above[input.tail[rungs[i]]]; });
  const double right = 1 + greatest_of(count_of(rungs), [&](int i) { return -below[input.head[rungs[i]]]; });
  const auto length = [&](EdgeId e) { return above[input.tail[e]] / left - below[input.head[e]] / right; };
  Array<double> lengths = tabulate(count_of(rungs), [&](int i) { return length(rungs[i]); });
  const auto usual = lengths.begin() + std::ssize(lengths) * 9 / 10;
  std::ranges::nth_element(lengths, usual);
  const double longest = std::max(*usual, 1.0) + std::max(0.05, 4 / std::max(left, right));
  for (const EdgeId e : rungs) {
    if (length(e) <= longest) continue;
    input.constraint.resize(edges, 1);
    input.constraint[e] = 0;
  }
}

// Adds a node that lies below both halves and above all that follows them.
void add_barrier(const std::vector<Section>& section, Mirrored& mirrored) {
  LayoutInput& input = mirrored.input;
  const NodeId barrier = mirrored.barrier = count_of(input.size);
  const auto is_after = [&](NodeId v) { return section[v] == Section::kAfter; };
  // A node needs no edge of its own to the barrier if a neighbour already keeps it on its side.
  std::vector<std::uint8_t> is_held(barrier);
  for (EdgeId e = 0; e < count_of(input.tail); ++e)
    if (const NodeId tail = input.tail[e], head = input.head[e];
        tail != head && is_after(tail) == is_after(head) && value_or(input.constraint, e, 1))
      is_held[is_after(head) ? head : tail] = 1;
  input.size.emplace_back();
  if (!input.group.empty()) input.group.push_back(kNone);
  input.weight.resize(input.tail.size(), 1);
  for (NodeId v = 0; v < barrier; ++v) {
    if (is_held[v]) continue;
    input.tail.push_back(is_after(v) ? barrier : v);
    input.head.push_back(is_after(v) ? v : barrier);
  }
  const std::size_t edges = input.tail.size();
  input.weight.resize(edges, 0);
  if (!input.min_length.empty()) input.min_length.resize(edges, 1);
  if (!input.constraint.empty()) input.constraint.resize(edges, 1);
  mirrored.is_rung.resize(edges, 1);
}

// Gives a group one part for each section that it reaches, since its parts are boxes of their own.
void split_groups(const LayoutInput& input, const std::vector<Section>& section, LayoutInput& mirror) {
  constexpr int kSections = 4;
  std::vector<GroupId> part(input.group_parent.size() * kSections, kNone), missing;
  mirror.group.assign(input.group.size(), kNone);
  for (NodeId v = 0; v < count_of(input.group); ++v) {
    const auto part_of = [&](GroupId g) -> GroupId& {
      return part[g * kSections + static_cast<int>(section[v])];
    };
    GroupId g = input.group[v];
    for (; g != kNone && part_of(g) == kNone; g = input.group_parent[g]) missing.push_back(g);
    GroupId inner = g == kNone ? kNone : part_of(g);
    for (; !missing.empty(); missing.pop_back()) {
      mirror.group_parent.push_back(inner);
      mirror.group_title.push_back(value_or(input.group_title, missing.back(), {}));
      inner = part_of(missing.back()) = count_of(mirror.group_parent) - 1;
    }
    mirror.group[v] = inner;
  }
}

Mirrored mirror(const LayoutInput& input, const Bearings& bearings) {
  Mirrored mirrored;
  LayoutInput& mirror = mirrored.input;
  mirror.size = input.size;
  mirror.tail = input.tail;
  mirror.head = input.head;
  mirror.weight = input.weight;
  mirror.min_length = input.min_length;
  mirror.constraint = input.constraint;
  mirror.rank_sets = input.rank_sets;
  mirror.stack_groups = input.stack_groups;
  mirror.direction = input.direction;
  mirror.node_gap = input.node_gap;
  mirror.layer_gap = input.layer_gap;
  split_groups(input, bearings.section, mirror);
  mirrored.half = halves_of(bearings.section);
  mirrored.is_rung.resize(input.tail.size());
  for_each_index(count_of(input.tail), [&](EdgeId e) {
    if (bearings.climbs[e]) std::swap(mirror.tail[e], mirror.head[e]);
    mirrored.is_rung[e] = bearings.section[input.tail[e]] == Section::kFirst &&
                          bearings.section[input.head[e]] == Section::kReturn;
  });
  release_slanting_rungs(mirrored);
  const auto after = std::ranges::count(bearings.section, Section::kAfter);
  if (after > 0 && after < std::ssize(input.size)) add_barrier(bearings.section, mirrored);
  return mirrored;
}

Layering flow_down(const LayoutInput& input, const Degrees& degrees, const Mirrored& marks,
                   const LayerGoal& goal) {
  Ranking ranking = rank_nodes(input, degrees, goal.effort, marks.is_rung);
  narrow_wide_layers(input, goal, marks.half, marks.barrier, ranking);
  Layering layering = assign_layers(ranking);
  pack_components(input, goal.aspect, layering);
  return layering;
}

// Removes the barrier, and with it its layer, which holds nothing else.
void drop_barrier(Layering& layering) {
  const int barrier = layering.layer.back();
  layering.layer.pop_back();
  layering.component.pop_back();
  if (std::ranges::find(layering.layer, barrier) != layering.layer.end()) return;
  for (int& layer : layering.layer) layer -= layer > barrier;
  layering.normalise();
}

void move_gates_out(const Bearings& bearings, Layering& layering) {
  if (bearings.gates[kAbove].empty() && bearings.gates[kBelow].empty()) return;
  // For a moment the gates join another node's layer, so that the extremes are those of the other nodes.
  std::vector<std::uint8_t> is_gate(layering.layer.size());
  for (const std::vector<NodeId>& gates : bearings.gates)
    for (const NodeId v : gates) is_gate[v] = 1;
  const int inner = layering.layer[std::ranges::find(is_gate, 0) - is_gate.begin()];
  for (NodeId v = 0; v < count_of(is_gate); ++v)
    if (is_gate[v]) layering.layer[v] = inner;
  layering.normalise();
  for (const NodeId v : bearings.gates[kAbove]) layering.layer[v] = -1;
  for (const NodeId v : bearings.gates[kBelow]) layering.layer[v] = layering.layer_count;
  layering.normalise();
}

}  // namespace

Bearings bearings_of(const LayoutInput& input, std::vector<Section> section) {
  Bearings bearings{.section = std::move(section), .climbs = {}, .gates = {}};
  bearings.climbs.resize(bearings.section.empty() ? 0 : input.tail.size());
  for_each_index(count_of(bearings.climbs), [&](EdgeId e) {
    bearings.climbs[e] = bearings.section[input.tail[e]] == Section::kReturn &&
                         bearings.section[input.head[e]] == Section::kReturn;
  });
  return bearings;
}

Layering layer_sections(const LayoutInput& input, const Degrees& degrees, const Bearings& bearings,
                        const LayerGoal& goal) {
  const std::vector<Section>& section = bearings.section;

  Layering layering;
  if (std::ranges::all_of(section, [](Section s) { return s == Section::kFirst; })) {
    layering = flow_down(input, degrees, {}, goal);
  } else {
    const Mirrored mirrored = mirror(input, bearings);
    layering = flow_down(mirrored.input, Degrees(mirrored.input), mirrored, goal);
    if (mirrored.barrier != kNone) drop_barrier(layering);
  }
  layering.half = halves_of(section);
  move_gates_out(bearings, layering);
  assert(edges_follow_bearings(input, bearings, layering));
  return layering;
}

}  // namespace opweave::layered
