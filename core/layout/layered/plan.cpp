// Divides crossing reduction and coordinate assignment into strips of layers. The division depends only on
// the graph and the effort, never on the machine, so that every back end reaches the same result.
#include "core/layout/layered/plan.h"

#include <algorithm>

#include "core/error.h"

namespace opweave::layered {
namespace {

// The layers of a strip, whose length is a GPU's time. Under a fixed budget, strips of 128 would save at most
// 3% of the crossings on the large twins, `nas` and `short`.
constexpr int kOrderingStrip = 192, kBudgetedOrderingStrip = 32;
// One task orders layers of up to this many vertices, and gaps of as many links. If most vertices are in
// wider layers, it takes only much narrower ones, or a GPU would wait for the one thread that sifts them.
constexpr int kWidestForTask = 1024, kWidestAmongWide = 256;
// The exact solver takes layers of up to this many vertices. Wider ones would each be a strip, and half of
// them would be placed blind: on 100,000 nodes in small components, that is 5 times the ink and 10 times the
// time.
constexpr int kWidestForSolver = 256;
// Lanes that never bent would make a deep strip ever wider, and each bend takes tracks. On a power-law graph
// of 10,000 nodes, 4, 16 and unlimited layers between bends show the nodes 0.77, 1.37 and 0.65 pixels tall at
// 4K. A tree's lanes do not cross, so they need few tracks, and may bend in every gap.
constexpr int kStraightLayers = 16;

// The segments of a strip that is placed under a fixed budget. More give no smaller drawings. Boxes that
// reach into several strips need the longer ones: with 48, moe24x32_train takes 30% more area.
constexpr int kBudgetedStrip = 32, kBudgetedStripAmongBoxes = 96;
// One warp takes too long over more than this.
constexpr int kLargestStripForWarp = 400;
constexpr std::int64_t kVisitsPerNode = 33;

bool has_fixed_budget(const SparseGraph& sparse, Effort effort) {
  return effort != Effort::kBest && (sparse.is_in_large || sparse.first_connector >= kNodesForFixedBudget);
}

// Whether the borders of boxes have many times as many vertices as there are nodes. They leave little to
// choose, so a fixed budget then buys one sweep a round, and the exact solver only for narrow layers.
bool is_mostly_borders(const SparseGraph& sparse, Effort effort) {
  constexpr std::int64_t kLayersPerNode = 3;
  std::int64_t layers = 0;
  for (const LayeredBox& box : sparse.boxes) layers += box.last_layer - box.first_layer + 1;
  return has_fixed_budget(sparse, effort) && layers > kLayersPerNode * sparse.first_connector;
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
        largest.links, proper.first_link[strip.last + 1] - proper.first_link[std::max(strip.first - 1, 0)]);
    int begun = 0;
    for (int l = strip.first; l <= strip.last; ++l) {
      largest.width = std::max(largest.width, proper.first_vertex[l + 1] - proper.first_vertex[l]);
      begun += proper.segments_begun[l];
    }
    largest.segments = std::max(largest.segments, begun);
  }
}

// The runs of layers with too many vertices, and of gaps with too many links. A run ends in a narrow layer,
// or with its column. A small graph has none, since its size bounds the work of the better methods.
std::vector<Strip> find_wide_strips(const SparseGraph& sparse, const ProperGraph& proper, int most_vertices,
                                    int most_links) {
  constexpr int kLongestLull = 4;
  std::vector<Strip> strips;
  if (sparse.is_small) return strips;
  const auto is_wide = [&](int l) {
    return proper.first_vertex[l + 1] - proper.first_vertex[l] > most_vertices;
  };
  const Array<int> wide_layers = select(sparse.layer_count, [&](int l) {
    return is_wide(l) || proper.first_link[l + 1] - proper.first_link[l] > most_links;
  });
  for (const int l : wide_layers) {
    const auto next_column = std::ranges::upper_bound(sparse.column_start, l);
    const int top = next_column[-1], first = std::max(l - is_wide(l), top);
    if (strips.empty() || strips.back().last < std::max(first - kLongestLull, top))
      strips.push_back({.first = first, .last = first, .is_wide = true});
    strips.back().last = std::min(l + 1, *next_column - 1);
  }
  return strips;
}

int widest_layer(const ProperGraph& proper, std::span<const Strip> strips) {
  StripSize largest;
  measure(proper, strips, largest);
  return largest.width;
}

// The wide strips and the stretches of narrow layers between them, column by column. A narrow stretch has a
// fixed end towards each wide neighbour, but does not hold that neighbour's layer.
std::vector<Strip> split_at_wide_strips(const SparseGraph& sparse, const std::vector<Strip>& wide) {
  std::vector<Strip> stretches;
  auto next = wide.begin();
  for (int c = 0; c < sparse.column_count(); ++c) {
    const int top = sparse.column_start[c], end = sparse.column_start[c + 1];
    int first = top;
    for (; next != wide.end() && next->first < end; first = next++->last + 1) {
      if (first < next->first)
        stretches.push_back(
            {.first = first, .last = next->first - 1, .first_fixed = first > top, .last_fixed = true});
      stretches.push_back(*next);
    }
    if (first < end) stretches.push_back({.first = first, .last = end - 1, .first_fixed = first > top});
  }
  return stretches;
}

// Cuts each narrow stretch into strips of about `length` layers. The first strip of a stretch is shorter by
// the fraction `shift`, which moves all of the cuts.
std::vector<Strip> ordering_strips(const std::vector<Strip>& stretches, int length, double shift) {
  std::vector<Strip> strips;
  for (const Strip& stretch : stretches) {
    if (stretch.is_wide) continue;
    Strip rest = stretch;
    rest.first -= rest.first_fixed;
    rest.last += rest.last_fixed;
    for (int last = rest.first + static_cast<int>(length * (1 - shift)); last + length / 4 < rest.last;
         last += length) {
      strips.push_back(
          {.first = rest.first, .last = last, .first_fixed = rest.first_fixed, .last_fixed = true});
      rest.first = last;
      rest.first_fixed = true;
    }
    strips.push_back(rest);
  }
  return strips;
}

// Cuts columns into pairs of strips of about `target` segments each, at gaps that few links and borders
// cross. Whether a gap ends a pair depends only on the layers near it. The repeated blocks of a network are
// therefore cut alike, and then placed alike.
class StripCutter {
 public:
  StripCutter(const SparseGraph& sparse, const ProperGraph& proper, int target, bool counts_bends)
      : target_(target), segments_above_(sparse.layer_count + 1), cost_(sparse.layer_count) {
    Coverage<> borders(sparse.layer_count);
    for (const LayeredBox& box : sparse.boxes) borders.add(box.first_layer, box.last_layer, 8);
    // Where links far outnumber the vertices, they decide the solver's work.
    constexpr int kLinksPerSegment = 4;
    for (int l = 0; l < sparse.layer_count; ++l) {
      const int spare_links = proper.first_link[l + 1] - proper.first_link[l] -
                              (proper.first_vertex[l + 1] - proper.first_vertex[l]) -
                              kLinksPerSegment * proper.segments_begun[l];
      // Each place where a lane may bend is as much work as a segment.
      const int passing = proper.first_vertex[l + 1] - proper.first_vertex[l] - proper.segments_begun[l];
      segments_above_[l + 1] = segments_above_[l] + proper.segments_begun[l] +
                               std::max(spare_links, 0) / kLinksPerSegment +
                               (counts_bends ? passing / (sparse.is_tight ? 2 : 8) : 0);
    }
    const std::vector<int> crossed = borders.totals();
    for_each_index(sparse.layer_count, [&](int l) {
      std::uint32_t signature = 0;
      for (int k = std::max(l - 3, 0); k < std::min(l + 4, sparse.layer_count); ++k)
        signature = scramble(signature, held(k, k));
      cost_[l] = {crossed[l] + proper.first_link[l + 1] - proper.first_link[l], signature};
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

// Within a wide strip, the distances between borders only grow. So one in which many boxes begin is cut
// short, and fix_borders() packs them. Uncut, llama31_8b without wrapping is 2.3 times as wide.
void cut_wide_strip(const ProperGraph& proper, Strip strip, std::vector<Strip>& strips) {
  constexpr int kLayersAmongBoxes = 4, kFewBoxes = 4, kLayersPerBox = 64;
  const int layers = strip.last - strip.first + 1, first = proper.first_vertex[strip.first];
  const int begun = sum_of(proper.first_vertex[strip.last + 1] - first, [&](int i) -> int {
    return proper.trait[first + i].kind() == SegmentKind::kLeftBorder &&
           !proper.trait[first + i].continues(kAbove);
  });
  const int length = begun > kFewBoxes + layers / kLayersPerBox ? kLayersAmongBoxes : layers;
  for (int l = strip.first; l <= strip.last; l += length)
    strips.push_back({.first = l, .last = std::min(l + length - 1, strip.last), .is_wide = true});
}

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
// nothing. Throws if a narrow strip could be too wide.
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
  if (width > kWidest && !strip.is_wide) throw_too_large();
  if (!shares) borders.clear();
  return borders;
}

OrderingWork divide_ordering(const SparseGraph& sparse, const ProperGraph& proper, Effort effort) {
  // The links that all sweeps together may visit.
  auto budget =
      static_cast<std::int64_t>(sparse.share_of_effort * by_effort(effort, 300'000, 4'000'000, 80'000'000));
  if (has_fixed_budget(sparse, effort)) budget = std::min(budget, kVisitsPerNode * sparse.first_connector);
  const auto sweeps = static_cast<int>(budget / (proper.first_link.back() + std::ssize(sparse.segments) * 2));
  OrderingWork work;
  if (sparse.is_small) {
    work.rounds = {{{0, sparse.layer_count - 1}}};
    work.starts = std::clamp(sweeps / 8, 1, by_effort(effort, 2, 24, 128));
    work.sweeps = std::clamp(sweeps / work.starts, 4, by_effort(effort, 4, 12, 24));
    work.patience = 8;
  } else {
    const int rounds = std::clamp(sweeps / 4, by_effort(effort, 2, 2, 4), 6) & ~1;
    work.sweeps =
        is_mostly_borders(sparse, effort) ? 1 : std::clamp(sweeps / rounds, by_effort(effort, 1, 2, 4), 8);
    work.wide_strips = find_wide_strips(sparse, proper, kWidestForTask, kWidestForTask);
    int in_wide = 0;
    for (const Strip& strip : work.wide_strips)
      in_wide += proper.first_vertex[strip.last + 1] - proper.first_vertex[strip.first];
    if (in_wide > proper.first_vertex.back() / 2)
      work.wide_strips = find_wide_strips(sparse, proper, kWidestAmongWide, kWidestAmongWide);
    work.widest_layer = widest_layer(proper, work.wide_strips);
    const std::vector<Strip> stretches = split_at_wide_strips(sparse, work.wide_strips);
    const int length = has_fixed_budget(sparse, effort) ? kBudgetedOrderingStrip : kOrderingStrip;
    for (int r = 0; r < rounds; ++r)
      work.rounds.push_back(ordering_strips(stretches, length, 0.5 * (r % 2) + 0.15 * (r >> 1)));
  }
  for (const std::vector<Strip>& strips : work.rounds) measure(proper, strips, work.largest);
  return work;
}

PlacementWork divide_placement(const SparseGraph& sparse, const ProperGraph& proper, Effort effort) {
  // The solver's work on a strip grows with the square of its segments.
  const auto budget = static_cast<int>(std::max(sparse.share_of_effort, 0.1) *
                                       by_effort(effort, 4'000'000, 40'000'000, 800'000'000));
  const bool is_fixed = has_fixed_budget(sparse, effort);
  const int target =
      is_fixed ? (sparse.boxes.empty() ? kBudgetedStrip : kBudgetedStripAmongBoxes)
               : std::clamp(budget / count_of(sparse.segments), by_effort(effort, 64, 96, 512), 8000);
  PlacementWork work;
  const std::vector<Strip> stretches = split_at_wide_strips(
      sparse, find_wide_strips(sparse, proper,
                               is_mostly_borders(sparse, effort) ? kWidestForSolver / 8 : kWidestForSolver,
                               kWidestForTask));
  const StripCutter cutter(sparse, proper, target, is_fixed);
  const int grain = count_of(sparse.segments) < kGrain ? kGrain : 1;
  work.strips = collect<Strip>(
      count_of(stretches),
      [&](int s, std::vector<Strip>& strips) {
        stretches[s].is_wide ? cut_wide_strip(proper, stretches[s], strips)
                             : cutter.cut_column(stretches[s].first, stretches[s].last, strips);
      },
      grain);
  work.steps_per_arc = by_effort(effort, 500, 8000, 40'000);
  for (const Strip& strip : work.strips)
    if (!strip.is_wide) measure(proper, {&strip, 1}, work.largest);

  work.needs_fast_threads = target > kLargestStripForWarp && work.largest.segments > kWidestForTask;

  const std::vector<std::int64_t> packed = packed_widths(sparse);
  const std::vector<int> column = sparse.column_of_layer();
  std::vector<std::vector<int>> shared_vertices(work.strips.size());
  for_each_index(
      count_of(work.strips),
      [&](int s) { shared_vertices[s] = find_shared_vertices(sparse, proper, work.strips[s]); }, 16 * grain);
  for (int s = 0; s < count_of(work.strips); ++s) {
    work.room.push_back(with_slack(packed[column[work.strips[s].first]], sparse.is_tight));
    work.first_shared.push_back(work.first_shared.back() + count_of(shared_vertices[s]));
    if (!work.strips[s].is_wide) continue;
    const int width = widest_layer(proper, {&work.strips[s], 1});
    work.widest_layer = std::max(work.widest_layer, width);
    // A tree that is pressed together needs long buses: 5 times the ink for a binary one of 10,000 nodes.
    work.wide_tasks.push_back(
        {.strip = work.strips[s],
         .room = sparse.root_way == kNone ? work.room.back() : std::min(2 * work.room.back(), kWidest),
         .straight_layers = sparse.root_way == kNone ? kStraightLayers : 1,
         .takes_machine = width > kWidestForWorkgroup});
  }
  work.shared_vertices = concatenate(shared_vertices);
  return work;
}

}  // namespace

Plan make_plan(const LayoutInput& input, const Degrees& degrees, SparseGraph sparse, Effort effort) {
  Plan plan{std::move(sparse), {}, {}, {}};
  plan.proper = make_proper_graph(input, degrees, plan.sparse);
  divide_work(input, effort, plan);
  return plan;
}

void divide_work(const LayoutInput& input, Effort effort, Plan& plan) {
  if (plan.sparse.root_way == kNone) {
    plan.ordering = divide_ordering(plan.sparse, plan.proper, effort);
  } else {
    plan.ordering.known = order_tree(input, plan.sparse, plan.proper);
  }
  plan.placement = divide_placement(plan.sparse, plan.proper, effort);
}

void throw_too_large() {
  throw InputError(
      "the drawing would be too large for its coordinates (over 500,000 inches across); "
      "use --wrap on if it is off, smaller nodes and gaps, or --collapse");
}

}  // namespace opweave::layered
