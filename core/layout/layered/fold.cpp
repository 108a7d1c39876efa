// A backward pass, like the rising side of a U-Net, uses values in the reverse of the order in which
// they were made, so the edges that carry them nest. The weightiest nested chain of edges shows both where
// the drawing turns and which layers of the two halves belong side by side.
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

#include "core/layout/indexing.h"
#include "core/layout/layered/columns.h"
#include "core/layout/layered/contracts.h"

namespace opweave::layered {
namespace {

// One of the nested edges, given by the layers of its ends. After the fold it runs across between the two
// halves, like the rung of a ladder.
struct Rung {
  int upper, lower;
};

// The ends of a rung may be this many layers apart after the fold. Beyond that, one half is stretched.
constexpr int kDrift = 3;
// A value with more users than this says nothing about what belongs side by side.
constexpr int kHubUsers = 8;
// Choice::kAuto folds only with this many layers and rungs, and only if at most these shares of the height
// and of the trunks' length remain.
constexpr int kFewestLayers = 48, kFewestRungs = 3;
constexpr double kHeightLeft = 0.9, kLengthLeft = 0.75;

// The chain of strictly nested edges with the greatest sum of squared spans within `range`, innermost first.
std::vector<Rung> find_rungs(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                             NodeId component, Rung range) {
  const Array<int>& layer = layering.layer;
  const Buckets by_upper(layering.layer_count, count_of(input.tail), [&](EdgeId e) {
    const int upper = layer[input.tail[e]], lower = layer[input.head[e]];
    const bool fits = lower - upper > 2 && upper >= range.upper && lower <= range.lower &&
                      degrees.in[input.tail[e]] > 0 && degrees.out[input.tail[e]] <= kHubUsers;
    return fits && layering.component[input.tail[e]] == component ? upper : kNone;
  });
  if (by_upper.members().empty()) return {};
  // A Fenwick tree over the lower ends, from the bottom, gives the best chain so far round a given edge.
  struct Nest {
    double worth = 0;
    int innermost = kNone;
  };
  const Array<Rung> rungs = tabulate(count_of(by_upper.members()), [&](int r) {
    const EdgeId e = by_upper.members()[r];
    return Rung{layer[input.tail[e]], layer[input.head[e]]};
  });
  std::vector<Nest> tree(layering.layer_count + 1), pending;
  Array<int> outer(rungs.size());
  Nest best;
  for (int upper = 0; upper < layering.layer_count; ++upper) {
    pending.clear();
    for (int r = by_upper.first(upper); r < by_upper.first(upper + 1); ++r) {
      const int lower = rungs[r].lower;
      Nest round;
      for (int i = layering.layer_count - lower - 1; i > 0; i &= i - 1)
        if (tree[i].worth > round.worth) round = tree[i];
      pending.push_back({round.worth + 1.0 * (lower - upper) * (lower - upper), r});
      outer[r] = round.innermost;
    }
    for (const Nest& nest : pending) {
      if (nest.worth > best.worth) best = nest;
      for (int i = layering.layer_count - rungs[nest.innermost].lower;
           i < count_of(tree) && tree[i].worth < nest.worth; i += i & -i)
        tree[i] = nest;
    }
  }
  std::vector<Rung> chain;
  for (int r = best.innermost; r != kNone; r = outer[r]) chain.push_back(rungs[r]);
  return chain;
}

// Per gap (gap g lies below layer g): the edges in it that are short enough to belong to one half.
std::vector<int> count_local_edges(const LayoutInput& input, const Layering& layering) {
  constexpr int kLocalSpan = 8;
  Coverage<> edges(layering.layer_count);
  for_each_index(count_of(input.tail), [&](EdgeId e) {
    const int upper = layering.layer[input.tail[e]], lower = layering.layer[input.head[e]];
    if (lower - upper <= kLocalSpan) edges.add(upper, lower);
  });
  return edges.totals();
}

// Returns each layer's height above the turn, which is in the gap below layer `turn`. If one half has fewer
// layers between two rungs than the other, it is stretched at the gap that the fewest edges cross.
std::vector<int> align_halves(const std::vector<Rung>& rungs, const std::vector<int>& local_edges, int turn) {
  const int layer_count = count_of(local_edges);
  std::vector<int> stretch(layer_count);
  const auto thinnest = [&](int first, int end) {
    return std::min_element(local_edges.begin() + first, local_edges.begin() + end) - local_edges.begin();
  };
  Rung previous{turn, turn + 1};
  int drift = -1;  // The second half starts one layer below the end of the first.
  for (const Rung& rung : rungs) {
    drift += (rung.lower - previous.lower) - (previous.upper - rung.upper);
    const int excess = drift - std::clamp(drift, -kDrift, kDrift);
    if (excess > 0 && rung.upper < previous.upper) {
      stretch[thinnest(rung.upper, previous.upper)] += excess;
      drift -= excess;
    } else if (excess < 0 && previous.lower < rung.lower) {
      stretch[thinnest(previous.lower, rung.lower)] -= excess;
      drift -= excess;
    }
    previous = rung;
  }
  std::vector<int> height(layer_count);
  height[turn] = 1;
  for (int l = turn - 1; l >= 0; --l) height[l] = height[l + 1] + 1 + stretch[l];
  for (int l = turn + 2; l < layer_count; ++l) height[l] = height[l - 1] + 1 + stretch[l - 1];
  return height;
}

// The sum of the trunks' lengths in layers, and how many of them are long.
struct TrunkLengths {
  std::int64_t length = 0;
  int long_ones = 0;

  TrunkLengths operator+(const TrunkLengths& other) const {
    return {length + other.length, long_ones + other.long_ones};
  }
};

TrunkLengths measure_trunks(const LayoutInput& input, const Array<int>& layer, int unfolded_layers) {
  const int long_span = std::max(unfolded_layers / 32, 12);
  Array<int> reach = filled(layer.size(), 0);
  for_each_index(count_of(input.tail), [&](EdgeId e) {
    shared::raise(reach[input.tail[e]], std::abs(layer[input.head[e]] - layer[input.tail[e]]));
  });
  return sum_of(count_of(reach), [&](NodeId v) { return TrunkLengths{reach[v], reach[v] >= long_span}; });
}

// The edges into an optimiser stay long, and can outweigh all the length that a fold saves. So a fold also
// counts as a gain if it makes many long trunks short.
bool clearly_helps(const LayoutInput& input, const Layering& straight, const Layering& folded) {
  if (folded.layer_count > kHeightLeft * straight.layer_count) return false;
  const TrunkLengths before = measure_trunks(input, straight.layer, straight.layer_count);
  const TrunkLengths after = measure_trunks(input, folded.layer, straight.layer_count);
  return static_cast<double>(after.length) <= kLengthLeft * static_cast<double>(before.length) ||
         after.long_ones < kLengthLeft * before.long_ones;
}

// The innermost few rungs may be the skip connections of a single block, which say nothing about where the
// turn is. They are recognised by being much shorter than the next rung.
void drop_stray_rungs(std::vector<Rung>& rungs) {
  constexpr int kMostStrays = 4;
  const auto span = [&](int k) { return rungs[k].lower - rungs[k].upper; };
  for (int k = std::min(kMostStrays, count_of(rungs) - 1); k > 0; --k) {
    if (2 * span(k) <= 5 * span(k - 1)) continue;
    rungs.erase(rungs.begin(), rungs.begin() + k);
    return;
  }
}

// Returns the gap near the middle of `rung` that the fewest trunks and boxes cross.
int choose_turn(const std::vector<int>& severed, Rung rung) {
  const int middle = (rung.upper + rung.lower - 1) / 2, freedom = (rung.lower - rung.upper) / 5;
  const auto cost = [&](int l) { return std::pair{severed[l + 1], std::abs(l - middle)}; };
  int best = middle;
  for (int l = middle - freedom; l <= middle + freedom; ++l)
    if (cost(l) < cost(best)) best = l;
  return best;
}

struct FoldLine {
  int turn = kNone;         // The last layer of the first half.
  std::vector<int> height;  // Per layer.
};

// A training step has two sets of nested edges: the activations round the loss, and the gradients round the
// start of the optimiser. So both sides of the first turn that is found are searched for another, and the
// candidate that leaves the fewest long trunks is taken.
FoldLine find_fold_line(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                        NodeId component) {
  const int layer_count = layering.layer_count, nodes = count_of(layering.layer);
  const auto search = [&](Rung range) -> std::vector<Rung> {
    const auto is_deep = [&](Rung rung) { return 5 * (rung.lower - rung.upper) > layer_count; };
    if (!is_deep(range)) return {};
    std::vector<Rung> rungs = find_rungs(input, degrees, layering, component, range);
    if (count_of(rungs) < kFewestRungs || !is_deep(rungs.back())) return {};
    drop_stray_rungs(rungs);
    return rungs;
  };
  const std::vector<Rung> whole = search({0, layer_count - 1});
  if (whole.empty()) return {};
  const std::vector<int> local_edges = count_local_edges(input, layering);
  const std::vector<int> severed = survey_layers(input, degrees, layering).severed;
  std::vector<FoldLine> lines;
  const auto propose = [&](const std::vector<Rung>& rungs) {
    if (rungs.empty()) return;
    const int turn = choose_turn(severed, rungs.front());
    lines.push_back({turn, align_halves(rungs, local_edges, turn)});
  };
  propose(whole);
  const int turn = lines.front().turn;
  std::vector<Rung> above, below;
  concurrently(
      nodes,
      [&] {
        above = search({0, turn});
      },
      [&] {
        below = search({turn + 1, layer_count - 1});
      });
  propose(above);
  propose(below);
  if (lines.size() == 1) return std::move(lines.front());

  std::vector<int> long_trunks;
  for (const FoldLine& line : lines) {
    const Array<int> height = tabulate(nodes, [&](NodeId v) { return line.height[layering.layer[v]]; });
    long_trunks.push_back(measure_trunks(input, height, layer_count).long_ones);
  }
  return std::move(lines[std::ranges::min_element(long_trunks) - long_trunks.begin()]);
}

// Assigns layers again for a folded drawing. It works along the unfolded line, on which layer `turn` is the
// last of the first half.
//
// The variables on the longest paths, called the *spine*, keep the places that the rungs gave them. Every
// other variable is assigned to a half. One in the second half then moves level with the value that it takes
// from the first.
class Refolding {
 public:
  Refolding(const Schedule& schedule, const Array<int>& stretched, int turn)
      : schedule_(schedule),
        size_(schedule.size()),
        turn_(turn),
        floor_(filled(size_, 0)),
        ceiling_(filled(size_, 0)),
        returns_(size_) {
    const Bounds bounds = find_bounds();
    const int bottom = greatest_of(size_, [&](int v) { return bounds.first[v]; });
    for_each_index(size_, [&](int v) {
      const bool on_spine = bounds.first[v] == bottom + bounds.last[v];
      floor_[v] = on_spine ? stretched[v] : 0;
      ceiling_[v] = on_spine ? stretched[v] : INT_MAX / 2;
    });
  }

  // Per variable: its place on the line.
  Array<int> solve(const Array<int>& variable_of_node) {
    find_halves(variable_of_node);
    for_each_index(size_, [&](int v) {
      returns_[v] ? floor_[v] = std::max(floor_[v], turn_ + 1) : ceiling_[v] = std::min(ceiling_[v], turn_);
    });
    Bounds bounds = find_bounds();
    const Array<int> place = schedule_.settle(std::move(bounds.first), bounds.last, returns_);

    Array<int> level = filled(size_, INT_MAX);
    for_each_index(size_, [&](int v) {
      if (returns_[v] || schedule_.rules_from(v).size() > kHubUsers) return;
      for (const Precedence& rule : schedule_.rules_from(v))
        if (returns_[rule.to] && rule.weight > 0) shared::lower(level[rule.to], 2 * (turn_ + 1) - place[v]);
    });
    // A variable that is nearly level already stays where it is, close to its other inputs.
    constexpr int kNearlyLevel = 12;
    for_each_index(size_, [&](int v) {
      if (level[v] != INT_MAX && level[v] > place[v] + kNearlyLevel)
        floor_[v] = std::max(floor_[v], std::min(level[v], bounds.last[v]));
    });
    return schedule_.settle(schedule_.earliest(std::move(floor_)), bounds.last, returns_);
  }

  [[nodiscard]] bool returns(int variable) const { return returns_[variable] != 0; }

 private:
  struct Bounds {
    Array<int> first, last;
  };

  [[nodiscard]] Bounds find_bounds() const {
    Bounds bounds;
    concurrently(
        size_, [&] { bounds.first = schedule_.earliest(tabulate(size_, [&](int v) { return floor_[v]; })); },
        [&] { bounds.last = schedule_.latest(tabulate(size_, [&](int v) { return ceiling_[v]; })); });
    return bounds;
  }

  // A variable that could be in either half is assigned by source order. One that does not descend from the
  // spine, such as a parameter, goes into the half of its users.
  void find_halves(const Array<int>& variable_of_node) {
    const Bounds bounds = find_bounds();
    const int last_of_first_half = greatest_of(count_of(variable_of_node), [&](NodeId v) {
      return ceiling_[variable_of_node[v]] <= turn_ ? variable_of_node[v] : 0;
    });
    Array<std::uint8_t> hangs_from_spine(size_);
    for_each_index(size_, [&](int v) {
      returns_[v] = bounds.first[v] > turn_ || (v > last_of_first_half && bounds.last[v] > turn_);
      hangs_from_spine[v] = floor_[v] == ceiling_[v];
    });
    for (const Precedence& rule : schedule_.rules()) {
      returns_[rule.to] |= returns_[rule.from];
      hangs_from_spine[rule.to] |= hangs_from_spine[rule.from] & (rule.weight > 0);
    }
    const Array<int>& order = schedule_.order();
    const Array<int> free = select(size_, [&](int place) {
      return !hangs_from_spine[order[place]] && bounds.last[order[place]] > turn_;
    });
    for (auto place = free.rbegin(); place != free.rend(); ++place) {
      const auto rules = schedule_.rules_from(order[*place]);
      returns_[order[*place]] |= !rules.empty() && std::ranges::all_of(rules, [&](const Precedence& rule) {
        return returns_[rule.to];
      });
    }
  }

  const Schedule& schedule_;
  int size_, turn_;
  Array<int> floor_, ceiling_;
  Array<std::uint8_t> returns_;
};

// Folds the component of `lowest`, a node of the last layer.
Layering fold_at(const FoldLine& line, const Ranking& ranking, const Layering& layering, NodeId lowest) {
  const std::vector<int>& height = line.height;
  const int layer_count = layering.layer_count, nodes = count_of(layering.layer);
  const NodeId component = layering.component[lowest];
  // The variables of other components may lie beyond the layers of this one.
  const int bottom = height.front(),
            origin = ranking.layer[ranking.variable_of_node[lowest]] - (layer_count - 1);
  const Array<int> stretched = tabulate(count_of(ranking.layer), [&](int v) {
    const int l = ranking.layer[v] - origin, inside = std::clamp(l, 0, layer_count - 1);
    return origin + bottom + (inside <= line.turn ? -height[inside] : height[inside]) + l - inside;
  });
  Refolding refolding(ranking.schedule, stretched, origin + bottom - 1);
  const Array<int> place = refolding.solve(ranking.variable_of_node);

  Layering folded{Array<int>(nodes), std::vector<std::uint8_t>(nodes),
                  tabulate(nodes, [&](NodeId v) { return layering.component[v]; })};
  const int lift = greatest_of(nodes, [&](NodeId v) {
    if (layering.component[v] != component) return INT_MIN;
    const int variable = ranking.variable_of_node[v], below_turn = place[variable] - origin - bottom;
    folded.returns[v] = refolding.returns(variable);
    folded.layer[v] = folded.returns[v] ? -below_turn : below_turn;
    return -folded.layer[v];
  });
  for_each_index(nodes, [&](NodeId v) {
    folded.layer[v] = layering.component[v] == component ? folded.layer[v] + lift : layering.layer[v];
  });
  folded.normalise();
  assert(halves_obey_rules(ranking, folded));
  return folded;
}

}  // namespace

void fold(const LayoutInput& input, const Degrees& degrees, const Ranking& ranking, Choice choice,
          Layering& layering) {
  const int layer_count = layering.layer_count;
  const bool by_merit = choice == Choice::kAuto;
  if (choice == Choice::kOff || layer_count < (by_merit ? kFewestLayers : 3)) return;
  if (by_merit && !input.rank_sets.empty()) return;

  const NodeId lowest =
      select(count_of(layering.layer), [&](NodeId v) { return layering.layer[v] == layer_count - 1; })[0];
  const NodeId component = layering.component[lowest];
  const FoldLine line = find_fold_line(input, degrees, layering, component);
  if (line.turn != kNone) {
    Layering folded = fold_at(line, ranking, layering, lowest);
    if (clearly_helps(input, layering, folded)) {
      layering = std::move(folded);
      return;
    }
  }
  if (by_merit) return;
  const int middle = (layer_count - 2) / 2;
  layering =
      fold_at({middle, align_halves({}, std::vector<int>(layer_count), middle)}, ranking, layering, lowest);
}

}  // namespace opweave::layered
