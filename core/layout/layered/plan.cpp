// Divides crossing reduction and coordinate assignment into strips of layers. The division depends only on
// the graph and the effort, never on the machine, so that every back end reaches the same result.
#include "core/layout/layered/plan.h"

#include <algorithm>

#include "core/error.h"

namespace opweave::layered {
namespace {

constexpr int kOrderingStrip = 192;

// From this many nodes up, the usual effort gives each node a fixed amount of work. Several times as much
// work changes crossings, ink and area by a few per cent, and as often for the worse as for the better.
constexpr int kNodesForFixedBudget = 20'000, kLargestBudgetedStrip = 400;
constexpr std::int64_t kVisitsPerNode = 33;

bool has_fixed_budget(const SparseGraph& sparse, Effort effort) {
  return effort != Effort::kBest && sparse.first_connector >= kNodesForFixedBudget;
}

template <class T>
T by_effort(Effort effort, T fast, T normal, T best) {
  return effort == Effort::kFast ? fast : effort == Effort::kNormal ? normal : best;
}

void measure(const ProperGraph& proper, std::span<const Strip> strips, StripSize& largest) {
  for (const Strip& strip : strips) {
    largest.layers = std::max(largest.layers, strip.last - strip.first + 1);
    largest.vertices =
        std::max(largest.vertices, proper.first_vertex[strip.last + 1] - proper.first_vertex[strip.first]);
    largest.links = std::max(
        largest.links, proper.first_link(strip.last + 1) - proper.first_link(std::max(strip.first - 1, 0)));
    int begun = 0;
    for (int l = strip.first; l <= strip.last; ++l) {
      largest.width = std::max(largest.width, proper.first_vertex[l + 1] - proper.first_vertex[l]);
      begun += proper.segments_begun[l];
    }
    largest.segments = std::max(largest.segments, begun);
  }
}

// Cuts each column into strips of about `length` layers. The first strip of a column is shorter by the
// fraction `shift`, which moves all of the cuts.
std::vector<Strip> ordering_strips(const SparseGraph& sparse, int length, double shift) {
  std::vector<Strip> strips;
  for (int c = 0; c < sparse.column_count(); ++c) {
    const int top = sparse.column_start[c], bottom = sparse.column_start[c + 1] - 1;
    int first = top;
    for (int last = top + static_cast<int>(length * (1 - shift)); last + length / 4 < bottom;
         last += length) {
      strips.push_back({.first = first, .last = last, .first_fixed = first > top, .last_fixed = true});
      first = last;
    }
    strips.push_back({.first = first, .last = bottom, .first_fixed = first > top});
  }
  return strips;
}

// Cuts columns into pairs of strips of about `target` segments each, at gaps that few links and borders
// cross. Whether a gap ends a pair depends only on the layers near it. The repeated blocks of a network are
// therefore cut alike, and then placed alike.
class StripCutter {
 public:
  StripCutter(const SparseGraph& sparse, const ProperGraph& proper, int target)
      : target_(target), segments_above_(sparse.layer_count + 1), cost_(sparse.layer_count) {
    Coverage<> borders(sparse.layer_count);
    for (const LayeredBox& box : sparse.boxes) borders.add(box.first_layer, box.last_layer, 8);
    std::partial_sum(proper.segments_begun.begin(), proper.segments_begun.end(), segments_above_.begin() + 1);
    const std::vector<int> crossed = borders.totals();
    for_each_index(sparse.layer_count, [&](int l) {
      std::uint32_t signature = 0;
      for (int k = std::max(l - 3, 0); k < std::min(l + 4, sparse.layer_count); ++k)
        signature = scramble(signature, held(k, k));
      cost_[l] = {crossed[l] + proper.first_link(l + 1) - proper.first_link(l), signature};
    });
  }

  void cut_column(int first, int last, std::vector<Strip>& strips) const {
    if (held(first, last) <= target_ + target_ / 2) return strips.push_back({first, last});
    for (int top = first, l = first; l <= last; ++l) {
      if (l < last && (held(top, l) < target_ || !is_cheapest_nearby(l, first, last))) continue;
      cut_evenly(top, l, strips);
      top = l + 1;
    }
  }

 private:
  // The number of segments that begin in those layers.
  [[nodiscard]] int held(int first, int last) const {
    return segments_above_[last + 1] - segments_above_[first];
  }

  [[nodiscard]] bool is_cheapest_nearby(int gap, int first, int last) const {
    for (int distance = 1, sides = 2; sides > 0 && distance < target_; ++distance) {
      sides = 0;
      for (const int l : {gap - distance, gap + distance}) {
        if (l < first || l >= last || held(std::min(l, gap) + 1, std::max(l, gap)) > target_) continue;
        if (cost_[l] < cost_[gap]) return false;
        ++sides;
      }
    }
    return true;
  }

  void cut_evenly(int first, int last, std::vector<Strip>& strips) const {
    for (int left = 2 * std::max(1, (held(first, last) + target_) / (2 * target_)); left > 1 && first < last;
         --left) {
      const int share = held(first, last) / left;
      int best = first;
      while (best + 1 < last && held(first, best) < share * 3 / 4) ++best;
      for (int l = best + 1; l < last && held(first, l) <= share * 5 / 4; ++l)
        if (cost_[l] < cost_[best]) best = l;
      strips.push_back({first, best});
      first = best + 1;
    }
    strips.push_back({first, last});
  }

  int target_;
  std::vector<int> segments_above_;
  // Per gap: what a cut there severs, and a hash of the layers round it that decides between equal gaps.
  std::vector<std::pair<int, std::uint32_t>> cost_;
};

// Per column: the width of its fullest layer.
std::vector<std::int64_t> packed_widths(const SparseGraph& sparse) {
  const std::vector<std::int64_t>& width = sparse.width;
  std::vector<std::int64_t> widest(sparse.column_count());
  for (int c = 0; c < sparse.column_count(); ++c)
    widest[c] =
        *std::max_element(width.begin() + sparse.column_start[c], width.begin() + sparse.column_start[c + 1]);
  return widest;
}

Length with_slack(std::int64_t packed, bool is_tight) {
  return static_cast<Length>(
      std::min<std::int64_t>(packed * 9 / 8 + (is_tight ? kInch / 2 : 3 * kInch), kWidest));
}

// Returns one vertex of each border in the strip if any border reaches beyond the strip, and otherwise
// nothing. Throws if the strip could be too wide.
std::vector<int> find_shared_vertices(const SparseGraph& sparse, const ProperGraph& proper, Strip strip) {
  std::vector<int> borders;
  std::int64_t width = 0;
  bool shares = false;
  for (int vertex = proper.first_vertex[strip.first]; vertex < proper.first_vertex[strip.last + 1];
       ++vertex) {
    const Trait trait = proper.trait[vertex];
    if (trait.continues(kAbove) && vertex >= proper.first_vertex[strip.first + 1]) continue;
    const Segment& segment = sparse.segments[proper.segment_of_vertex[vertex]];
    width += segment.left + segment.right;
    if (!trait.is_border()) continue;
    width += segment.size.width;
    shares |= segment.first_layer < strip.first || segment.last_layer > strip.last;
    borders.push_back(vertex);
  }
  if (width > kWidest) throw_too_large();
  if (!shares) borders.clear();
  return borders;
}

OrderingWork divide_ordering(const SparseGraph& sparse, const ProperGraph& proper, Effort effort) {
  // The links that all sweeps together may visit.
  std::int64_t budget = by_effort(effort, 300'000, 4'000'000, 80'000'000);
  if (has_fixed_budget(sparse, effort)) budget = std::min(budget, kVisitsPerNode * sparse.first_connector);
  const auto sweeps =
      static_cast<int>(budget / (std::ssize(proper.half_links[kBelow]) + std::ssize(sparse.segments) * 2));
  OrderingWork work;
  if (sparse.is_small) {
    work.rounds = {{{0, sparse.layer_count - 1}}};
    work.starts = std::clamp(sweeps / 8, 1, by_effort(effort, 2, 24, 128));
    work.sweeps = std::clamp(sweeps / work.starts, 4, by_effort(effort, 4, 12, 24));
    work.patience = 8;
  } else {
    const int rounds = std::clamp(sweeps / 4, by_effort(effort, 2, 2, 4), 6) & ~1;
    work.sweeps = std::clamp(sweeps / rounds, by_effort(effort, 1, 2, 4), 8);
    for (int r = 0; r < rounds; ++r)
      work.rounds.push_back(ordering_strips(sparse, kOrderingStrip, 0.5 * (r % 2) + 0.15 * (r >> 1)));
  }
  for (const std::vector<Strip>& strips : work.rounds) measure(proper, strips, work.largest);
  return work;
}

PlacementWork divide_placement(const SparseGraph& sparse, const ProperGraph& proper, Effort effort) {
  // The solver's work on a strip grows with the square of its segments.
  const int budget = by_effort(effort, 4'000'000, 40'000'000, 800'000'000);
  const int target = std::clamp(budget / count_of(sparse.segments), by_effort(effort, 64, 96, 512),
                                has_fixed_budget(sparse, effort) ? kLargestBudgetedStrip : 8000);
  PlacementWork work;
  const StripCutter cutter(sparse, proper, target);
  const int grain = count_of(sparse.segments) < kGrain ? kGrain : 1;
  work.strips = collect<Strip>(
      sparse.column_count(),
      [&](int c, std::vector<Strip>& strips) {
        cutter.cut_column(sparse.column_start[c], sparse.column_start[c + 1] - 1, strips);
      },
      grain);
  work.steps_per_arc = by_effort(effort, 500, 8000, 40'000);
  measure(proper, work.strips, work.largest);

  const std::vector<std::int64_t> packed = packed_widths(sparse);
  const std::vector<int> column = sparse.column_of_layer();
  std::vector<std::vector<int>> shared_vertices(work.strips.size());
  for_each_index(
      count_of(work.strips),
      [&](int s) { shared_vertices[s] = find_shared_vertices(sparse, proper, work.strips[s]); }, 16 * grain);
  for (int s = 0; s < count_of(work.strips); ++s) {
    work.room.push_back(with_slack(packed[column[work.strips[s].first]], sparse.is_tight));
    work.first_shared.push_back(work.first_shared.back() + count_of(shared_vertices[s]));
  }
  work.shared_vertices = concatenate(shared_vertices);
  return work;
}

}  // namespace

// The solver's work grows with the square of a strip's size, and one GPU thread is some tens of times slower
// than a core. A strip of 13,652 vertices (moe24x32_train without wrapping) takes a core 1.3 s. As a kernel
// that would be about a minute, which cannot be cancelled and which a display's watchdog ends.
bool PlacementWork::has_large_strip() const {
  constexpr int kMostSegments = 1000, kMostVertices = 8000;
  return largest.segments > kMostSegments || largest.vertices > kMostVertices;
}

Plan make_plan(const LayoutInput& input, const Degrees& degrees, SparseGraph sparse, Effort effort) {
  Plan plan{std::move(sparse), {}, {}, {}};
  plan.proper = make_proper_graph(input, degrees, plan.sparse);
  plan.ordering = divide_ordering(plan.sparse, plan.proper, effort);
  plan.placement = divide_placement(plan.sparse, plan.proper, effort);
  return plan;
}

void throw_too_large() {
  throw InputError(
      "the drawing would be too large for its coordinates (over 500,000 inches across); "
      "use --wrap on, or smaller nodes and gaps");
}

}  // namespace opweave::layered
