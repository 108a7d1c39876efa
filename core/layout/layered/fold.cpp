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
#include "core/layout/layered/layers.h"

namespace opweave::layered {
namespace {

// The layers at the two ends of an edge.
struct Rung {
  int upper, lower;
};

// How far the ends of a rung may drift apart before one half waits for the other.
constexpr int kDrift = 3;
// A value with more users than this says nothing about what belongs side by side.
constexpr int kHubUsers = 8;
// What `auto` asks of a fold.
constexpr int kFewestLayers = 48, kFewestRungs = 3;
constexpr double kHeightLeft = 0.9, kLengthLeft = 0.75;

// The chain of strictly nested edges with the greatest sum of squared spans within `range`, innermost first.
std::vector<Rung> find_rungs(const LayoutInput& input, const Layering& layering, NodeId component,
                             Rung range) {
  const std::vector<int>& layer = layering.layer;
  std::vector<int> users(layer.size());
  for (const NodeId tail : input.tail) ++users[tail];
  std::vector<std::uint8_t> is_computed(layer.size());
  for (const NodeId head : input.head) is_computed[head] = 1;
  const Buckets by_upper(layering.layer_count, count_of(input.tail), [&](EdgeId e) {
    const int upper = layer[input.tail[e]], lower = layer[input.head[e]];
    const bool fits = lower - upper > 2 && is_computed[input.tail[e]] && users[input.tail[e]] <= kHubUsers &&
                      upper >= range.upper && lower <= range.lower;
    return fits && layering.component[input.tail[e]] == component ? upper : kNone;
  });
  // A Fenwick tree over the lower ends, from the bottom, gives the best chain so far round a given edge.
  struct Nest {
    double worth = 0;
    int innermost = kNone;
  };
  std::vector<Nest> tree(layering.layer_count + 1), pending;
  std::vector<Rung> rungs;
  std::vector<int> outer;
  Nest best;
  for (int upper = 0; upper < layering.layer_count; ++upper) {
    pending.clear();
    for (const EdgeId e : by_upper[upper]) {
      const int lower = layer[input.head[e]];
      Nest round;
      for (int i = layering.layer_count - lower - 1; i > 0; i &= i - 1)
        if (tree[i].worth > round.worth) round = tree[i];
      pending.push_back({round.worth + 1.0 * (lower - upper) * (lower - upper), count_of(rungs)});
      outer.push_back(round.innermost);
      rungs.push_back({upper, lower});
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
  for (EdgeId e = 0; e < count_of(input.tail); ++e) {
    const int upper = layering.layer[input.tail[e]], lower = layering.layer[input.head[e]];
    if (lower - upper <= kLocalSpan) edges.add(upper, lower);
  }
  return edges.totals();
}

// Per layer: its height above the turn, which is in gap `turn`. A half that runs ahead of the other is
// stretched at its thinnest gap since the previous rung.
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

struct Trunks {
  double length = 0;  // In layers.
  int long_ones = 0;
};

Trunks measure_trunks(const LayoutInput& input, const std::vector<int>& layer, int unfolded_layers) {
  const int long_span = std::max(unfolded_layers / 32, 12);
  std::vector<int> reach(layer.size());
  for (EdgeId e = 0; e < count_of(input.tail); ++e)
    reach[input.tail[e]] =
        std::max(reach[input.tail[e]], std::abs(layer[input.head[e]] - layer[input.tail[e]]));
  return {std::accumulate(reach.begin(), reach.end(), 0.0),
          static_cast<int>(std::ranges::count_if(reach, [&](int span) { return span >= long_span; }))};
}

// An optimiser's long edges stay long, and may outweigh all that a fold saves. It still counts if it
// makes many trunks short.
bool clearly_helps(const LayoutInput& input, const Layering& straight, const Layering& folded) {
  if (folded.layer_count > kHeightLeft * straight.layer_count) return false;
  const Trunks before = measure_trunks(input, straight.layer, straight.layer_count);
  const Trunks after = measure_trunks(input, folded.layer, straight.layer_count);
  return after.length <= kLengthLeft * before.length || after.long_ones < kLengthLeft * before.long_ones;
}

// The innermost few rungs may be a block's own skip connections, which lie anywhere within the true ones.
void drop_stray_rungs(std::vector<Rung>& rungs) {
  constexpr int kMostStrays = 4;
  const auto span = [&](int k) { return rungs[k].lower - rungs[k].upper; };
  for (int k = std::min(kMostStrays, count_of(rungs) - 1); k > 0; --k) {
    if (2 * span(k) <= 5 * span(k - 1)) continue;
    rungs.erase(rungs.begin(), rungs.begin() + k);
    return;
  }
}

// The gap near the middle of `rung` that severs least.
int choose_turn(const LayoutInput& input, const Layering& layering, Rung rung) {
  const int middle = (rung.upper + rung.lower - 1) / 2, freedom = (rung.lower - rung.upper) / 5;
  if (freedom == 0) return middle;
  const std::vector<int> severed = survey_layers(input, layering).severed;
  const auto cost = [&](int l) { return std::pair{severed[l + 1], std::abs(l - middle)}; };
  int best = middle;
  for (int l = middle - freedom; l <= middle + freedom; ++l)
    if (cost(l) < cost(best)) best = l;
  return best;
}

struct Crease {
  int turn = kNone;         // The last layer of the first half.
  std::vector<int> height;  // Per layer.
};

// A training step nests twice: activations round the loss, and gradients round the start of the
// optimiser. Each side of the first nest found is searched for another, and the fewest long trunks win.
Crease find_crease(const LayoutInput& input, const Layering& layering, NodeId component) {
  const int layer_count = layering.layer_count;
  const std::vector<int> local_edges = count_local_edges(input, layering);
  std::vector<Crease> creases;
  const auto search = [&](Rung range) {
    const auto is_deep = [&](Rung rung) { return 5 * (rung.lower - rung.upper) > layer_count; };
    if (!is_deep(range)) return;
    std::vector<Rung> rungs = find_rungs(input, layering, component, range);
    if (count_of(rungs) < kFewestRungs || !is_deep(rungs.back())) return;
    drop_stray_rungs(rungs);
    const int turn = choose_turn(input, layering, rungs.front());
    creases.push_back({turn, align_halves(rungs, local_edges, turn)});
  };
  search({0, layer_count - 1});
  if (creases.empty()) return {};
  search({0, creases.front().turn});
  search({creases.front().turn + 1, layer_count - 1});
  if (creases.size() == 1) return std::move(creases.front());

  std::vector<int> height(layering.layer.size());
  return std::ranges::min(creases, {}, [&](const Crease& crease) {
    for (std::size_t v = 0; v < height.size(); ++v) height[v] = crease.height[layering.layer[v]];
    return measure_trunks(input, height, layer_count).long_ones;
  });
}

// Solves the constraints again along the folded line, on which layer `turn` is the last of the first half.
// The longest paths, the spine, keep the places that the rungs gave them. Everything else finds its
// half, and in the second half goes level with what it takes from the first.
class Refolding {
 public:
  Refolding(const Schedule& schedule, const std::vector<int>& stretched, int turn)
      : schedule_(schedule),
        turn_(turn),
        floor_(schedule_.size()),
        ceiling_(schedule_.size(), INT_MAX / 2),
        returns_(schedule_.size()) {
    const std::vector<int> first = schedule_.earliest(floor_);
    const std::vector<int> last =
        schedule_.latest(std::vector<int>(schedule_.size(), std::ranges::max(first)));
    for (int v = 0; v < schedule_.size(); ++v)
      if (first[v] == last[v]) floor_[v] = ceiling_[v] = stretched[v];
  }

  // Per variable: its place on the line.
  std::vector<int> solve(const std::vector<int>& variable_of_node) {
    find_halves(variable_of_node);
    for (int v = 0; v < schedule_.size(); ++v)
      returns_[v] ? floor_[v] = std::max(floor_[v], turn_ + 1) : ceiling_[v] = std::min(ceiling_[v], turn_);
    ceiling_ = schedule_.latest(std::move(ceiling_));
    const std::vector<int> place = schedule_.settle(schedule_.earliest(floor_), ceiling_, returns_);

    std::vector<int> level(schedule_.size(), INT_MAX);
    for (int v = 0; v < schedule_.size(); ++v) {
      if (returns_[v] || schedule_.rules_from(v).size() > kHubUsers) continue;
      for (const Precedence& rule : schedule_.rules_from(v))
        if (returns_[rule.to] && rule.weight > 0)
          level[rule.to] = std::min(level[rule.to], 2 * (turn_ + 1) - place[v]);
    }
    // What is nearly level already is left as it is, tight against its other inputs.
    constexpr int kNearlyLevel = 12;
    for (int v = 0; v < schedule_.size(); ++v)
      if (level[v] != INT_MAX && level[v] > place[v] + kNearlyLevel)
        floor_[v] = std::max(floor_[v], std::min(level[v], ceiling_[v]));
    return schedule_.settle(schedule_.earliest(floor_), ceiling_, returns_);
  }

  [[nodiscard]] bool returns(int variable) const { return returns_[variable] != 0; }

 private:
  // What could be in either half goes by source order, and parameters go with their users.
  void find_halves(const std::vector<int>& variable_of_node) {
    const std::vector<int> first = schedule_.earliest(floor_), last = schedule_.latest(ceiling_);
    int last_of_first_half = 0;
    for (const int v : variable_of_node)
      if (ceiling_[v] <= turn_) last_of_first_half = std::max(last_of_first_half, v);
    std::vector<std::uint8_t> hangs_from_spine(schedule_.size());
    for (const int v : schedule_.order()) {
      returns_[v] |= first[v] > turn_ || (v > last_of_first_half && last[v] > turn_);
      hangs_from_spine[v] |= floor_[v] == ceiling_[v];
      for (const Precedence& rule : schedule_.rules_from(v)) {
        returns_[rule.to] |= returns_[v];
        hangs_from_spine[rule.to] |= hangs_from_spine[v] && rule.weight > 0;
      }
    }
    for (auto v = schedule_.order().rbegin(); v != schedule_.order().rend(); ++v) {
      const auto rules = schedule_.rules_from(*v);
      returns_[*v] |= !hangs_from_spine[*v] && last[*v] > turn_ && !rules.empty() &&
                      std::ranges::all_of(rules, [&](const Precedence& rule) { return returns_[rule.to]; });
    }
  }

  const Schedule& schedule_;
  int turn_;
  std::vector<int> floor_, ceiling_;
  std::vector<std::uint8_t> returns_;
};

// Folds the component of `lowest`, a node of the last layer.
Layering fold_at(const Crease& crease, const Ranking& ranking, const Layering& layering, NodeId lowest) {
  const auto& [turn, height] = crease;
  const int layer_count = layering.layer_count;
  const NodeId component = layering.component[lowest];
  // The variables of other components may lie beyond the layers of this one.
  const int bottom = height.front(),
            origin = ranking.layer[ranking.variable_of_node[lowest]] - (layer_count - 1);
  std::vector<int> stretched(ranking.layer.size());
  for (std::size_t v = 0; v < stretched.size(); ++v) {
    const int l = ranking.layer[v] - origin, inside = std::clamp(l, 0, layer_count - 1);
    stretched[v] = origin + bottom + (inside <= turn ? -height[inside] : height[inside]) + l - inside;
  }
  Refolding refolding(ranking.schedule, stretched, origin + bottom - 1);
  const std::vector<int> place = refolding.solve(ranking.variable_of_node);

  Layering folded = layering;
  folded.returns.resize(layering.layer.size());
  int top = INT_MAX;
  for (NodeId v = 0; v < count_of(layering.layer); ++v) {
    if (layering.component[v] != component) continue;
    const int variable = ranking.variable_of_node[v], below_turn = place[variable] - origin - bottom;
    folded.returns[v] = refolding.returns(variable);
    top = std::min(top, folded.layer[v] = folded.returns[v] ? -below_turn : below_turn);
  }
  for (NodeId v = 0; v < count_of(layering.layer); ++v)
    if (layering.component[v] == component) folded.layer[v] -= top;
  folded.normalise();
  return folded;
}

}  // namespace

void fold(const LayoutInput& input, const Ranking& ranking, Choice choice, Layering& layering) {
  const int layer_count = layering.layer_count;
  const bool by_merit = choice == Choice::kAuto;
  if (choice == Choice::kOff || layer_count < (by_merit ? kFewestLayers : 3)) return;
  if (by_merit && !input.rank_sets.empty()) return;

  const auto lowest = static_cast<NodeId>(std::ranges::max_element(layering.layer) - layering.layer.begin());
  const NodeId component = layering.component[lowest];
  const Crease crease = find_crease(input, layering, component);
  if (crease.turn != kNone) {
    Layering folded = fold_at(crease, ranking, layering, lowest);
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
