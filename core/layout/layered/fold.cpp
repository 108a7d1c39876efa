// Decides whether a half of the graph runs back, and which nodes belong to it.
//
// The input may name the phases of a training step. Otherwise the edges tell: a backward pass, like the
// rising side of a U-Net, uses values in the reverse of the order in which they were made, so the edges that
// carry them nest.
//
//      0 a ------+                      0 a -- f
//      1 b ---+  |                      1 b -- e
//      2 c    |  |            =>        2 c -- d
//      3 d    |  |
//      4 e <--+  |
//      5 f <-----+
#include <algorithm>
#include <climits>
#include <cstdlib>
#include <functional>

#include "core/layout/layered/sections.h"

namespace opweave::layered {
namespace {

// Choice::kAuto folds only a graph with this many layers.
constexpr int kFewestLayers = 48;
// A value with more users than this says nothing about what belongs side by side.
constexpr int kHubUsers = 8;

// The first and the last layer that each node could have, by the edges alone.
struct Depths {
  explicit Depths(const LayoutInput& input) : from(input.tail), to(input.head) {
    const int nodes = count_of(input.size);
    if (holds_for_any(edges(), [&](EdgeId e) {
          return from[e] >= to[e] || to[e] < to[std::max(e - 1, 0)] || !value_or(input.constraint, e, 1);
        }))
      sort_edges(input);
    first = filled(nodes, 0);
    last = filled(nodes, 0);
    concurrently(
        nodes,
        [&] {
          for (int i = 0; i < edges(); ++i) first[to[i]] = std::max(first[to[i]], first[from[i]] + 1);
        },
        [&] {
          for (int i = edges() - 1; i >= 0; --i) last[from[i]] = std::min(last[from[i]], last[to[i]] - 1);
        });
    layers = greatest_of(nodes, [&](NodeId v) { return first[v]; }) + 1;
    for_each_index(nodes, [&](NodeId v) { last[v] += layers - 1; });
  }

  // The *spine* is the nodes of the longest paths. A mask, a table or a weight is not on it.
  [[nodiscard]] bool on_spine(NodeId v) const { return first[v] == last[v]; }

  [[nodiscard]] int edges() const { return count_of(from); }

  // The ends of the edges that decide the layers, without cycles. All edges into a node come before those out
  // of it, as they do in most inputs.
  std::span<const NodeId> from, to;
  Array<int> first, last;
  int layers = 0;

 private:
  void sort_edges(const LayoutInput& input) {
    Array<Precedence> rules = collect<Precedence>(edges(), [&](EdgeId e, std::vector<Precedence>& found) {
      if (from[e] != to[e] && value_or(input.constraint, e, 1))
        found.push_back({.from = from[e], .to = to[e], .length = 1, .weight = 1});
    });
    break_cycles(count_of(input.size), rules);
    const Schedule schedule(count_of(input.size), rules);
    from = sorted_[0] = tabulate(count_of(rules), [&](int r) { return schedule.rules()[r].from; });
    to = sorted_[1] = tabulate(count_of(rules), [&](int r) { return schedule.rules()[r].to; });
  }

  Array<NodeId> sorted_[2];
};

// A long edge from the spine back to it, given by the layers of its ends. After the fold it runs across
// between the two halves, like the rung of a ladder.
struct Rung {
  int upper, lower;
  [[nodiscard]] int span() const { return lower - upper; }
};

// Sorted by their upper ends. A rung may pass through one node on its way, such as a lateral convolution.
Array<Rung> find_rungs(const Depths& depths) {
  const int nodes = count_of(depths.first);
  const Buckets uses(nodes, depths.edges(), [&](int i) { return depths.from[i]; });
  const Array<Rung> rungs = collect<Rung>(nodes, [&](NodeId v, std::vector<Rung>& found) {
    if (!depths.on_spine(v) || depths.first[v] == 0 || uses[v].size() > kHubUsers) return;
    const auto reach = [&](NodeId user) {
      if (depths.on_spine(user) && depths.first[user] > depths.first[v] + 2)
        found.push_back({depths.first[v], depths.first[user]});
    };
    for (const int use : uses[v]) {
      const NodeId user = depths.to[use];
      reach(user);
      if (depths.on_spine(user) || depths.first[user] > depths.first[v] + 1 || uses[user].size() > kHubUsers)
        continue;
      for (const int onward : uses[user]) reach(depths.to[onward]);
    }
  });
  const Buckets by_upper(depths.layers, count_of(rungs), [&](int r) { return rungs[r].upper; });
  return tabulate(count_of(rungs), [&](int i) { return rungs[by_upper.members()[i]]; });
}

// The chain of strictly nested rungs with the greatest sum of squared spans above layer `end`, innermost
// first.
std::vector<Rung> find_ladder(const Array<Rung>& rungs, int end) {
  // A Fenwick tree over the lower ends, from the bottom, gives the best chain so far round a given rung.
  struct Nest {
    double worth = 0;
    int innermost = kNone;
  };
  std::vector<Nest> tree(end + 1), pending;
  Array<int> outer(rungs.size());
  Nest best;
  for (int r = 0; r < count_of(rungs);) {
    pending.clear();
    for (const int upper = rungs[r].upper; r < count_of(rungs) && rungs[r].upper == upper; ++r) {
      if (rungs[r].lower >= end) continue;
      Nest round;
      for (int i = end - rungs[r].lower - 1; i > 0; i &= i - 1)
        if (tree[i].worth > round.worth) round = tree[i];
      pending.push_back({round.worth + 1.0 * rungs[r].span() * rungs[r].span(), r});
      outer[r] = round.innermost;
    }
    for (const Nest& nest : pending) {
      if (nest.worth > best.worth) best = nest;
      for (int i = end - rungs[nest.innermost].lower; i <= end && tree[i].worth < nest.worth; i += i & -i)
        tree[i] = nest;
    }
  }
  std::vector<Rung> ladder;
  for (int r = best.innermost; r != kNone; r = outer[r]) ladder.push_back(rungs[r]);

  // The innermost few may be the skip connections of a single block, which say nothing about where the turn
  // is. They are much shorter than the next rung.
  constexpr int kMostStrays = 4;
  int strays = std::min(kMostStrays, count_of(ladder) - 1);
  while (strays > 0 && 2 * ladder[strays].span() <= 5 * ladder[strays - 1].span()) --strays;
  ladder.erase(ladder.begin(), ladder.begin() + std::max(strays, 0));
  return ladder;
}

// Whether the ladder is the shape of the graph, and not an accident. Any block with a residual connection has
// two or three nested edges, and any graph with many long edges has some that nest.
bool runs_back(const std::vector<Rung>& ladder, const Array<Rung>& rungs, int layers) {
  constexpr int kFewestRungs = 3, kManyRungs = 12;
  if (count_of(ladder) < kFewestRungs) return false;
  const int whole = ladder.back().span();
  if (whole * (count_of(ladder) < kManyRungs ? 2 : 8) < layers ||
      6 * ladder.end()[-kFewestRungs].span() < whole)
    return false;
  // Most of the rungs that pass the turn must end near where the ladder says.
  int near = 0, far = 0;
  for (const Rung& rung : rungs) {
    if (rung.upper > ladder.front().upper || rung.lower < ladder.front().lower) continue;
    const auto outer =
        std::ranges::lower_bound(ladder.begin(), ladder.end() - 1, rung.upper, std::greater{}, &Rung::upper);
    const auto inner = outer == ladder.begin() ? outer : outer - 1;
    ++(rung.lower >= inner->lower - whole / 16 && rung.lower <= outer->lower + whole / 16 ? near : far);
  }
  return near > 2 * far;
}

// The last layer of the first half: the gap within `rung` that the fewest groups and short edges cross.
int choose_turn(const LayoutInput& input, const Depths& depths, Rung rung) {
  constexpr int kLocalSpan = 16, kGroupWorth = 2;
  Coverage<> severed(depths.layers);
  for_each_index(depths.edges(), [&](int i) {
    const int upper = depths.first[depths.from[i]], lower = depths.first[depths.to[i]];
    // Only the gaps within the rung are candidates.
    if (lower > rung.upper && upper < rung.lower && lower - upper <= kLocalSpan &&
        depths.on_spine(depths.from[i]))
      severed.add(upper, lower);
  });
  std::vector<Rung> span(input.group_parent.size(), {INT_MAX, 0});
  const auto extend = [&](GroupId g, Rung by) {
    if (g != kNone) span[g] = {std::min(span[g].upper, by.upper), std::max(span[g].lower, by.lower)};
  };
  for (NodeId v = 0; v < count_of(input.group); ++v)
    if (depths.on_spine(v)) extend(input.group[v], {depths.first[v], depths.first[v]});
  for (GroupId g = count_of(span) - 1; g >= 0; --g) {
    extend(input.group_parent[g], span[g]);
    severed.add(span[g].upper, span[g].lower, kGroupWorth);
  }
  const std::vector<int> totals = severed.totals();
  const auto cost = [&](int l) {
    return std::pair{totals[l], std::abs(2 * l + 1 - rung.upper - rung.lower)};
  };
  int best = rung.upper;
  for (int l = best; l < rung.lower; ++l)
    if (cost(l) < cost(best)) best = l;
  return best;
}

// No node lies in an earlier section than its operands. One that does not descend from the spine, as a weight
// or a constant does not, joins its earliest user.
void follow_edges(const Depths& depths, std::vector<Section>& section) {
  Array<std::uint8_t> descends =
      tabulate(count_of(section), [&](NodeId v) -> std::uint8_t { return depths.on_spine(v); });
  // Most nodes have an operand on the spine, and most graphs need no change of section. All threads find that
  // out, which leaves few edges for the one that follows them in order.
  const bool sections_fall = reduce(
      depths.edges(), false,
      [&](int i) {
        if (depths.on_spine(depths.from[i])) shared::set(descends[depths.to[i]]);
        return section[depths.to[i]] < section[depths.from[i]];
      },
      std::bit_or{});
  for (int i = 0; sections_fall && i < depths.edges(); ++i)
    section[depths.to[i]] = std::max(section[depths.to[i]], section[depths.from[i]]);
  for (const int i : select(depths.edges(), [&](int k) { return descends[depths.to[k]] == 0; }))
    descends[depths.to[i]] |= descends[depths.from[i]];
  const Array<int> loose = select(depths.edges(), [&](int i) { return descends[depths.from[i]] == 0; });
  for (const int i : loose) section[depths.from[i]] = Section::kAfter;
  for (auto i = loose.rbegin(); i != loose.rend(); ++i)
    section[depths.from[*i]] = std::min(section[depths.from[*i]], section[depths.to[*i]]);
}

// Puts what lies below layer `last` into the section `next`. At the turn, a node that could lie on either
// side goes by source order.
void cut_below(const Depths& depths, int last, Section next, std::vector<Section>& section) {
  const NodeId last_above =
      greatest_of(count_of(section), [&](NodeId v) { return depths.last[v] <= last ? v : 0; });
  for_each_index(count_of(section), [&](NodeId v) {
    if (depths.first[v] > last || (next == Section::kReturn && v > last_above && depths.last[v] > last))
      section[v] = next;
  });
  follow_edges(depths, section);
}

std::vector<Section> sections_by_edges(const LayoutInput& input, const Depths& depths, bool must_fold) {
  const Array<Rung> rungs = find_rungs(depths);
  std::vector<Rung> ladder = find_ladder(rungs, depths.layers);
  // A training step has a second ladder, of the gradients round the start of the optimiser.
  if (!ladder.empty())
    if (std::vector<Rung> above = find_ladder(rungs, ladder.front().lower);
        above.size() > ladder.size() / 2 && runs_back(above, rungs, depths.layers))
      ladder = std::move(above);
  const bool has_ladder = runs_back(ladder, rungs, depths.layers);
  if (!has_ladder && !must_fold) return {};

  std::vector<Section> section(input.size.size(), Section::kFirst);
  cut_below(depths, has_ladder ? choose_turn(input, depths, ladder.front()) : (depths.layers - 2) / 2,
            Section::kReturn, section);
  if (!has_ladder) return section;
  // Much that goes on beyond the ladder's end would stand above the start of the drawing.
  const int end = ladder.back().lower + std::min(ladder.back().upper, kFewestLayers);
  if (8 * sum_of(count_of(section), [&](NodeId v) -> int { return depths.first[v] > end; }) >
      count_of(section))
    cut_below(depths, end, Section::kAfter, section);
  return section;
}

// Per node: the outermost body round it that holds less than half of the graph, or kNone.
Array<GroupId> find_minor_bodies(const LayoutInput& input) {
  const int nodes = count_of(input.size);
  if (input.is_body.empty() || input.group.empty()) return filled(nodes, kNone);
  const std::vector<int> size = count_members(input.group, input.group_parent);
  std::vector<GroupId> body(size.size());
  for (GroupId g = 0; g < count_of(body); ++g) {
    const GroupId outer = input.group_parent[g] == kNone ? kNone : body[input.group_parent[g]];
    body[g] = outer == kNone && input.is_body[g] && 2 * size[g] < nodes ? g : outer;
  }
  return tabulate(nodes, [&](NodeId v) { return input.group[v] == kNone ? kNone : body[input.group[v]]; });
}

// A forward pass that is mostly one loop has no rungs to lay across, but only the loop's results.
bool is_forward_pass_rolled(const LayoutInput& input, const Array<GroupId>& body) {
  if (input.is_body.empty()) return false;
  std::vector<int> forward_in(input.group_parent.size() + 1);
  for (NodeId v = 0; v < count_of(body); ++v) forward_in[body[v] + 1] += input.phase[v] == 0;
  return forward_in.size() > 1 &&
         4 * *std::max_element(forward_in.begin() + 1, forward_in.end()) > std::ranges::count(input.phase, 0);
}

std::vector<Section> sections_by_phases(const LayoutInput& input, const Depths& depths, Choice fold,
                                        bool wraps) {
  const Array<GroupId> body = find_minor_bodies(input);
  const auto has_phase = [&](int phase) {
    return holds_for_any(count_of(input.phase), [&](NodeId v) { return input.phase[v] == phase; });
  };
  const bool has_halves = has_phase(0) && has_phase(1);
  const bool folds =
      has_halves && (fold == Choice::kOn || (fold == Choice::kAuto && depths.layers >= kFewestLayers &&
                                             !is_forward_pass_rolled(input, body)));
  if (!folds && !wraps) return {};
  std::vector<Section> section(input.size.size()), of_body(input.group_parent.size());
  // What the forward pass computes only for the backward pass stays where it was written.
  const NodeId last_saved = greatest_of(count_of(input.tail), [&](EdgeId e) {
    return depths.on_spine(input.tail[e]) && input.phase[input.tail[e]] == 0 &&
                   input.phase[input.head[e]] == 1
               ? input.tail[e]
               : 0;
  });
  for_each_index(count_of(section), [&](NodeId v) {
    const bool returns = folds && input.phase[v] == 1 && v > last_saved;
    section[v] = input.phase[v] > 1 ? Section::kAfter : returns ? Section::kReturn : Section::kFirst;
    if (body[v] != kNone) shared::raise(of_body[body[v]], section[v]);
  });
  // A body stays in one section, as far as its operands allow.
  for_each_index(count_of(section), [&](NodeId v) {
    if (body[v] != kNone) section[v] = of_body[body[v]];
  });
  follow_edges(depths, section);
  if (!holds_for_any(count_of(section), [&](NodeId v) { return section[v] != section[0]; })) return {};
  return section;
}

}  // namespace

std::vector<Section> find_sections(const LayoutInput& input, Choice fold, bool wraps) {
  const bool is_forced = fold == Choice::kOn;
  if (!is_forced && (!input.rank_sets.empty() || (fold == Choice::kOff && input.phase.empty()))) return {};
  const Depths depths(input);
  if (!input.phase.empty()) {
    std::vector<Section> section = sections_by_phases(input, depths, fold, wraps);
    if (!is_forced || std::ranges::count(section, Section::kReturn) > 0) return section;
  }
  if (depths.layers < (is_forced ? 3 : kFewestLayers)) return {};
  std::vector<Section> section = sections_by_edges(input, depths, is_forced);
  // The nodes of a rank set share a layer, and so a half.
  for (const RankSet& set : input.rank_sets)
    for (const NodeId v : set.nodes) section[v] = section[set.nodes.front()];
  return section;
}

}  // namespace opweave::layered
