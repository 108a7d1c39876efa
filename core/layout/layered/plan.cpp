// Divides the ordering and the placement into strips of layers. The division depends on the graph and
// the effort alone, never on the machine, so that every back end reaches the same result.
#include "core/layout/layered/plan.h"

#include <algorithm>

#include "core/error.h"

namespace opweave::layered {
namespace {

constexpr int kOrderingStrip = 192;

// From this size up, the usual effort grows with the graph. Several times as much changes crossings, ink and
// area by a few per cent, and as often for the worse as for the better.
constexpr int kHurriedNodes = 20'000, kLargestHurriedStrip = 400;
constexpr std::int64_t kVisitsPerNode = 33;

bool is_hurried(const Chart& chart, Effort effort) {
  return effort != Effort::kBest && chart.first_connector >= kHurriedNodes;
}

template <class T>
T by_effort(Effort effort, T fast, T normal, T best) {
  return effort == Effort::kFast ? fast : effort == Effort::kNormal ? normal : best;
}

void measure(const Lattice& lattice, std::span<const Strip> strips, StripSize& largest) {
  for (const Strip& strip : strips) {
    largest.layers = std::max(largest.layers, strip.last - strip.first + 1);
    largest.items =
        std::max(largest.items, lattice.first_item[strip.last + 1] - lattice.first_item[strip.first]);
    largest.links = std::max(
        largest.links, lattice.first_link(strip.last + 1) - lattice.first_link(std::max(strip.first - 1, 0)));
    for (int l = strip.first; l <= strip.last; ++l)
      largest.width = std::max(largest.width, lattice.first_item[l + 1] - lattice.first_item[l]);
  }
}

// Strips of about `length` layers, the first of each column shortened by `shift` of that.
std::vector<Strip> ordering_strips(const Chart& chart, int length, double shift) {
  std::vector<Strip> strips;
  for (int c = 0; c < chart.column_count(); ++c) {
    const int top = chart.column_start[c], bottom = chart.column_start[c + 1] - 1;
    int first = top;
    for (int last = top + static_cast<int>(length * (1 - shift)); last + length / 4 < bottom;
         last += length) {
      strips.push_back({first, last, first > top, true});
      first = last;
    }
    strips.push_back({first, bottom, first > top, false});
  }
  return strips;
}

// Cuts columns into pairs of strips of about `target` blocks each, where few links and borders cross.
// Whether a gap ends a pair depends only on the layers near it, so equal blocks of a network are cut
// alike, and then placed alike.
class StripCutter {
 public:
  StripCutter(const Chart& chart, const Lattice& lattice, int target)
      : target_(target), blocks_above_(chart.layer_count + 1), cost_(chart.layer_count) {
    Coverage<> borders(chart.layer_count);
    for (const Enclosure& box : chart.boxes) borders.add(box.first_layer, box.last_layer, 8);
    std::partial_sum(lattice.blocks_begun.begin(), lattice.blocks_begun.end(), blocks_above_.begin() + 1);
    const std::vector<int> crossed = borders.totals();
    for_each_index(chart.layer_count, [&](int l) {
      std::uint32_t look = 0;
      for (int k = std::max(l - 3, 0); k < std::min(l + 4, chart.layer_count); ++k)
        look = scramble(look, held(k, k));
      cost_[l] = {crossed[l] + lattice.first_link(l + 1) - lattice.first_link(l), look};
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
  [[nodiscard]] int held(int first, int last) const { return blocks_above_[last + 1] - blocks_above_[first]; }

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
  std::vector<int> blocks_above_;
  std::vector<std::pair<int, std::uint32_t>>
      cost_;  // Per gap. The second breaks ties by the layers round it.
};

// Per column: the width of its fullest layer.
std::vector<std::int64_t> packed_widths(const Chart& chart) {
  const std::vector<std::int64_t>& width = chart.width;
  std::vector<std::int64_t> widest(chart.column_count());
  for (int c = 0; c < chart.column_count(); ++c)
    widest[c] =
        *std::max_element(width.begin() + chart.column_start[c], width.begin() + chart.column_start[c + 1]);
  return widest;
}

Length with_slack(std::int64_t packed) {
  return static_cast<Length>(std::min<std::int64_t>(packed * 9 / 8 + 3 * kInch, kWidest));
}

// An item of each box border in the strip, if any of those reaches beyond it. Throws if the strip is too
// wide.
std::vector<int> find_shared_items(const Chart& chart, const Lattice& lattice, Strip strip) {
  std::vector<int> borders;
  std::int64_t width = 0;
  bool shares = false;
  for (int item = lattice.first_item[strip.first]; item < lattice.first_item[strip.last + 1]; ++item) {
    const Trait trait = lattice.trait[item];
    if (trait.continues(kAbove) && item >= lattice.first_item[strip.first + 1]) continue;
    const Block& block = chart.blocks[lattice.block_of[item]];
    width += block.left + block.right;
    if (!trait.is_border()) continue;
    width += block.size.width;
    shares |= block.first_layer < strip.first || block.last_layer > strip.last;
    borders.push_back(item);
  }
  if (width > kWidest) throw_too_large();
  if (!shares) borders.clear();
  return borders;
}

}  // namespace

OrderingWork divide_ordering(const Chart& chart, const Lattice& lattice, Effort effort) {
  // The links that all sweeps together may visit.
  std::int64_t budget = by_effort(effort, 300'000, 4'000'000, 80'000'000);
  if (is_hurried(chart, effort)) budget = std::min(budget, kVisitsPerNode * chart.first_connector);
  const auto sweeps =
      static_cast<int>(budget / (std::ssize(lattice.ties[kBelow]) + std::ssize(chart.blocks) * 2));
  OrderingWork work;
  if (chart.is_small) {
    work.rounds = {{{0, chart.layer_count - 1}}};
    work.starts = std::clamp(sweeps / 8, 1, by_effort(effort, 2, 24, 128));
    work.sweeps = std::clamp(sweeps / work.starts, 4, by_effort(effort, 4, 12, 24));
    work.patience = 8;
  } else {
    const int rounds = std::clamp(sweeps / 4, by_effort(effort, 2, 2, 4), 6) & ~1;
    work.sweeps = std::clamp(sweeps / rounds, by_effort(effort, 1, 2, 4), 8);
    for (int r = 0; r < rounds; ++r)
      work.rounds.push_back(ordering_strips(chart, kOrderingStrip, 0.5 * (r % 2) + 0.15 * (r >> 1)));
  }
  for (const std::vector<Strip>& strips : work.rounds) measure(lattice, strips, work.largest);
  return work;
}

PlacementWork divide_placement(const Chart& chart, const Lattice& lattice, Effort effort) {
  // The solver's work on a strip grows with the square of its blocks.
  const int budget = by_effort(effort, 4'000'000, 40'000'000, 800'000'000);
  const int target = std::clamp(budget / count_of(chart.blocks), by_effort(effort, 64, 96, 512),
                                is_hurried(chart, effort) ? kLargestHurriedStrip : 8000);
  PlacementWork work;
  const StripCutter cutter(chart, lattice, target);
  const int grain = count_of(chart.blocks) < kGrain ? kGrain : 1;
  work.strips = collect<Strip>(
      chart.column_count(),
      [&](int c, std::vector<Strip>& strips) {
        cutter.cut_column(chart.column_start[c], chart.column_start[c + 1] - 1, strips);
      },
      grain);
  work.steps_per_spring = by_effort(effort, 500, 8000, 40'000);
  measure(lattice, work.strips, work.largest);

  const std::vector<std::int64_t> packed = packed_widths(chart);
  const std::vector<int> column = chart.column_of_layer();
  std::vector<std::vector<int>> shared_items(work.strips.size());
  for_each_index(
      count_of(work.strips),
      [&](int s) { shared_items[s] = find_shared_items(chart, lattice, work.strips[s]); }, 16 * grain);
  for (int s = 0; s < count_of(work.strips); ++s) {
    work.room.push_back(with_slack(packed[column[work.strips[s].first]]));
    work.first_shared.push_back(work.first_shared.back() + count_of(shared_items[s]));
  }
  work.shared_items = concatenate(shared_items);
  return work;
}

Plan make_plan(const LayoutInput& input, const Degrees& degrees, Chart chart, Effort effort) {
  Plan plan{std::move(chart), {}, {}, {}};
  plan.lattice = build_lattice(input, degrees, plan.chart);
  plan.ordering = divide_ordering(plan.chart, plan.lattice, effort);
  plan.placement = divide_placement(plan.chart, plan.lattice, effort);
  return plan;
}

Length expected_width(const Chart& chart) {
  const std::vector<std::int64_t> packed = packed_widths(chart);
  std::int64_t width = -kGutter;
  for (int c = 0; c < chart.column_count(); ++c)
    width += with_slack(packed[c]) + chart.outside[0][c] + chart.outside[1][c] + kGutter;
  return static_cast<Length>(std::min<std::int64_t>(width, kWidest));
}

void throw_too_large() {
  throw InputError(
      "the drawing would be too large for its coordinates (over 500,000 inches across); "
      "use --wrap on, or smaller nodes and gaps");
}

}  // namespace opweave::layered
