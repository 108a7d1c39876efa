// A backward pass, like the rising side of a U-Net, uses values in the reverse of the order in which
// they were made, so the edges that carry them nest. The longest nested chain of edges shows both where
// the drawing turns and which layers of the two halves belong side by side.
//
//      0 a ------+                      0 a -- f
//      1 b ---+  |                      1 b -- e
//      2 c    |  |            =>        2 c -- d
//      3 d    |  |
//      4 e <--+  |
//      5 f <-----+
#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "core/layout/indexing.h"
#include "core/layout/layers.h"

namespace opweave::layered {
namespace {

// The layers at the two ends of an edge.
struct Rung {
  int upper, lower;
};

// How far the ends of a rung may drift apart before one half waits for the other.
constexpr int kDrift = 3;
// What `auto` asks of a fold.
constexpr int kFewestLayers = 48, kFewestRungs = 3;
constexpr double kHeightLeft = 0.8, kLengthLeft = 0.75;

// The longest chain of strictly nested edges, innermost first.
std::vector<Rung> find_rungs(const LayoutInput& input, const Layering& layering, NodeId component) {
  const std::vector<int>& layer = layering.layer;
  const Buckets by_upper(layering.layer_count, count_of(input.tail), [&](EdgeId e) {
    const int upper = layer[input.tail[e]];
    return layer[input.head[e]] - upper > 2 && layering.component[input.tail[e]] == component ? upper : kNone;
  });
  // Patience sorting: ends[k] is the lowest end that the innermost of k + 1 nested edges can have.
  std::vector<Rung> rungs;
  std::vector<int> outer, ends, last, lowers;
  for (int upper = 0; upper < layering.layer_count; ++upper) {
    lowers.clear();
    for (const EdgeId e : by_upper[upper]) lowers.push_back(layer[input.head[e]]);
    std::ranges::sort(lowers);
    for (const int lower : lowers) {
      const auto k = std::ranges::lower_bound(ends, lower, std::greater{}) - ends.begin();
      if (k == count_of(ends)) {
        ends.emplace_back();
        last.emplace_back();
      }
      outer.push_back(k == 0 ? kNone : last[k - 1]);
      ends[k] = lower;
      last[k] = count_of(rungs);
      rungs.push_back({upper, lower});
    }
  }
  std::vector<Rung> chain;
  for (int r = last.empty() ? kNone : last.back(); r != kNone; r = outer[r]) chain.push_back(rungs[r]);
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

// The layers that each node's trunks span, summed.
double trunk_length(const LayoutInput& input, const std::vector<int>& layer) {
  std::vector<int> reach(layer.size());
  for (EdgeId e = 0; e < count_of(input.tail); ++e)
    reach[input.tail[e]] =
        std::max(reach[input.tail[e]], std::abs(layer[input.head[e]] - layer[input.tail[e]]));
  return std::accumulate(reach.begin(), reach.end(), 0.0);
}

NodeId largest_component(const Layering& layering) {
  std::vector<int> size(layering.layer.size());
  for (const NodeId first : layering.component) ++size[first];
  return static_cast<NodeId>(std::ranges::max_element(size) - size.begin());
}

// Stretching can part a leaf from its one neighbour; this puts it back.
void reattach_leaves(const LayoutInput& input, const Layering& before, Layering& after) {
  std::vector<int> degree(before.layer.size());
  for (EdgeId e = 0; e < count_of(input.tail); ++e) ++degree[input.tail[e]], ++degree[input.head[e]];
  for (const RankSet& set : input.rank_sets)
    for (const NodeId v : set.nodes) ++degree[v];
  for (EdgeId e = 0; e < count_of(input.tail); ++e) {
    const bool tail_is_leaf = degree[input.tail[e]] == 1;
    const NodeId leaf = tail_is_leaf ? input.tail[e] : input.head[e];
    const NodeId other = tail_is_leaf ? input.head[e] : input.tail[e];
    if (degree[leaf] != 1 || after.returns[leaf] != after.returns[other]) continue;
    const int offset = before.layer[leaf] - before.layer[other];
    after.layer[leaf] = after.layer[other] + (after.returns[leaf] ? -offset : offset);
  }
}

}  // namespace

void fold(const LayoutInput& input, Choice choice, Layering& layering) {
  const int layer_count = layering.layer_count;
  const bool by_merit = choice == Choice::kAuto;
  if (choice == Choice::kOff || layer_count < (by_merit ? kFewestLayers : 3)) return;
  if (by_merit && !input.rank_sets.empty()) return;

  const NodeId component = largest_component(layering);
  std::vector<Rung> rungs = find_rungs(input, layering, component);
  const bool nests =
      count_of(rungs) >= kFewestRungs && 3 * (rungs.back().lower - rungs.back().upper) > layer_count;
  if (!nests && by_merit) return;
  if (!nests) rungs.clear();
  const int turn = nests ? (rungs.front().upper + rungs.front().lower - 1) / 2 : (layer_count - 2) / 2;
  const std::vector<int> height = align_halves(rungs, count_local_edges(input, layering), turn);

  const int top = std::max(height.front(), height.back());
  Layering folded = layering;
  folded.returns.resize(layering.layer.size());
  for (NodeId v = 0; v < count_of(layering.layer); ++v) {
    if (layering.component[v] != component) continue;
    folded.layer[v] = top - height[layering.layer[v]];
    folded.returns[v] = layering.layer[v] > turn;
  }
  reattach_leaves(input, layering, folded);
  folded.normalise();
  if (by_merit && (folded.layer_count > kHeightLeft * layer_count ||
                   trunk_length(input, folded.layer) > kLengthLeft * trunk_length(input, layering.layer)))
    return;
  layering = std::move(folded);
}

}  // namespace opweave::layered
