// An optimiser step updates a thousand parameters side by side, in layers far wider than the rest of the
// drawing. Without its hubs, such a *wide run* of layers falls into unconnected *pieces*. This pass groups
// the pieces into *tiers* of a moderate width, and puts each tier below the one before.
#include <climits>
#include <numeric>

#include "core/layout/layered/layer_widths.h"

namespace opweave::layered {
namespace {

// A layer narrower than this is never rearranged.
constexpr double kEasyLayer = 60.0 * kInch;
constexpr int kHubDegree = 16;

// Per layer: the first layer of its wide run, or kNone. A wide run is a run of layers wider than `wide`, with
// short interruptions, of which at least one is wider than `outsize`.
std::vector<int> find_wide_runs(const std::vector<double>& width, double wide, double outsize) {
  constexpr int kLongestLull = 3;
  std::vector<int> wide_run(width.size(), kNone);
  for (int first = 0, last = 0; first < count_of(width); first = last + 1) {
    bool is_outsize = false;
    last = first;
    for (int l = first; l < count_of(width) && l <= last + kLongestLull && width[first] > wide; ++l) {
      if (width[l] > wide) last = l;
      is_outsize |= width[l] > outsize;
    }
    if (is_outsize) std::fill(wide_run.begin() + first, wide_run.begin() + last + 1, first);
  }
  return wide_run;
}

// Per variable: the first variable of its piece, or kNone if it is a hub or in no wide run. `stage` gets the
// number of hubs in series between the top of the wide run and each variable. Since no path leads from one
// piece to another but through a hub, pieces can be stacked in the order of their stages.
std::vector<int> find_pieces(const Schedule& schedule, const std::vector<int>& wide_run,
                             std::vector<int>& stage) {
  std::vector<int> degree(schedule.size());
  for (const Precedence& rule : schedule.rules()) ++degree[rule.from], ++degree[rule.to];
  stage.assign(schedule.size(), 0);
  for (const int v : schedule.order())
    for (const Precedence& rule : schedule.rules_from(v))
      if (wide_run[v] != kNone && wide_run[rule.to] == wide_run[v])
        stage[rule.to] = std::max(stage[rule.to], stage[v] + (degree[v] > kHubDegree));
  // A variable whose successors are all in later stages moves to the earliest of those.
  for (auto v = schedule.order().rbegin(); v != schedule.order().rend(); ++v) {
    int latest = INT_MAX;
    for (const Precedence& rule : schedule.rules_from(*v))
      if (wide_run[*v] != kNone && wide_run[rule.to] == wide_run[*v])
        latest = std::min(latest, stage[rule.to]);
    if (latest != INT_MAX) stage[*v] = latest - (degree[*v] > kHubDegree);
  }
  const auto is_loose = [&](int v) { return wide_run[v] != kNone && degree[v] <= kHubDegree; };
  DisjointSets sets(schedule.size());
  for (const Precedence& rule : schedule.rules())
    if (is_loose(rule.from) && is_loose(rule.to) && wide_run[rule.from] == wide_run[rule.to] &&
        stage[rule.from] == stage[rule.to])
      sets.join(rule.from, rule.to);
  std::vector<int> piece(schedule.size());
  for (int v = 0; v < schedule.size(); ++v) piece[v] = is_loose(v) ? sets.find(v) : kNone;
  return piece;
}

}  // namespace

void narrow_wide_layers(const LayoutInput& input, Size aspect, Ranking& ranking) {
  if (!input.rank_sets.empty()) return;
  const int nodes = count_of(input.size), variables = ranking.schedule.size();
  const auto layer_of = [&](NodeId v) { return ranking.layer[ranking.variable_of_node[v]]; };
  std::vector<std::int64_t> sums(greatest_of(variables, [&](int v) { return ranking.layer[v]; }) + 1);
  for_each_index(nodes, [&](NodeId v) { shared::add(sums[layer_of(v)], width_of(input, v)); });
  const std::vector<double> width(sums.begin(), sums.end());
  const double row_widths = std::accumulate(width.begin(), width.end(), 0.0);
  const double mean = row_widths / count_of(width), ideal = ideal_width(input, aspect, row_widths);
  const double outsize = std::max(kEasyLayer, std::min(8 * mean, 2 * ideal));
  const double tier_width = std::max(kEasyLayer / 2, std::min(3 * mean, ideal));
  if (std::ranges::max(width) <= outsize) return;

  const std::vector<int> wide_run_of_layer = find_wide_runs(width, tier_width, outsize);
  std::vector<int> wide_run(variables), stage, pieces;
  for (int v = 0; v < variables; ++v) wide_run[v] = wide_run_of_layer[ranking.layer[v]];
  const std::vector<int> piece = find_pieces(ranking.schedule, wide_run, stage);
  WidestRows widest(variables);
  const Buckets by_layer(count_of(width), nodes, layer_of);
  for (const NodeId v : by_layer.members())
    if (const int p = piece[ranking.variable_of_node[v]]; p != kNone)
      widest.add(p, layer_of(v), width_of(input, v));
  for (int v = 0; v < variables; ++v)
    if (piece[v] == v) pieces.push_back(v);
  std::ranges::stable_sort(pieces, {}, [&](int p) { return std::pair{wide_run[p], stage[p]}; });

  // A new variable lies between each tier and the next.
  std::vector<int> above(variables, kNone), below(variables, kNone);
  int count = variables;
  for (std::size_t first = 0, end = 0; first < pieces.size(); first = end) {
    double used = widest[pieces[first]];
    const auto in_wide_run = [&] {
      return end < pieces.size() && wide_run[pieces[end]] == wide_run[pieces[first]];
    };
    for (end = first + 1; in_wide_run() && (used += widest[pieces[end]]) <= tier_width;) ++end;
    const bool follows = first > 0 && wide_run[pieces[first - 1]] == wide_run[pieces[first]];
    for (std::size_t i = first; i < end; ++i) {
      if (follows) above[pieces[i]] = count - 1;
      if (in_wide_run()) below[pieces[i]] = count;
    }
    count += in_wide_run();
  }
  Array<Precedence> rules = ranking.schedule.rules();
  for (int v = 0; v < variables; ++v) {
    if (piece[v] == kNone) continue;
    if (above[piece[v]] != kNone) rules.push_back({above[piece[v]], v, 1, 0});
    if (below[piece[v]] != kNone) rules.push_back({v, below[piece[v]], 0, 0});
  }
  ranking.schedule = Schedule(count, rules);
  ranking.layer = ranking.schedule.shortest(0);
}

}  // namespace opweave::layered
