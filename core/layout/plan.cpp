// Divides the ordering and the placement into strips of layers. The division depends on the graph and
// the effort alone, never on the machine, so that every back end reaches the same result.
#include "core/layout/plan.h"

#include <algorithm>

#include "core/error.h"

namespace opweave::layered {
namespace {

constexpr int kOrderingStrip = 192;

template <class T>
T by_effort(Effort effort, T fast, T normal, T best) {
  return effort == Effort::kFast ? fast : effort == Effort::kNormal ? normal : best;
}

void measure(const Lattice& lattice, const std::vector<Strip>& strips, StripSize& largest) {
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

// Cuts after about `target` blocks, at the gap nearby that has the fewest links and box borders.
std::vector<Strip> placement_strips(const Chart& chart, const Lattice& lattice, int target) {
  std::vector<int> blocks_above(chart.layer_count + 1);
  Coverage<> borders(chart.layer_count);
  for (const Block& block : chart.blocks) {
    ++blocks_above[block.first_layer + 1];
    if (block.part == Part::kOpen) borders.add(block.first_layer, block.last_layer, 8);
  }
  std::partial_sum(blocks_above.begin(), blocks_above.end(), blocks_above.begin());
  std::vector<int> cost = borders.totals();
  for (int l = 0; l < chart.layer_count; ++l) cost[l] += lattice.first_link(l + 1) - lattice.first_link(l);

  std::vector<Strip> strips;
  for (int c = 0; c < chart.column_count(); ++c) {
    const int end = chart.column_start[c + 1];
    for (int first = chart.column_start[c]; first < end; first = strips.back().last + 1) {
      const auto held = [&](int last) { return blocks_above[last + 1] - blocks_above[first]; };
      int last = end - 1;
      if (held(last) > target + target / 2) {
        for (last = first; held(last) < target / 2 && held(last + 1) <= 2 * target;) ++last;
        for (int l = last + 1; l < end && held(l) <= target + target / 4; ++l)
          if (cost[l] <= cost[last]) last = l;
      }
      strips.push_back({first, last});
    }
  }
  return strips;
}

// Per column: the width of its fullest layer.
std::vector<std::int64_t> packed_widths(const Chart& chart) {
  Coverage<std::int64_t> coverage(chart.layer_count);
  for (const Block& block : chart.blocks)
    coverage.add(block.first_layer, block.last_layer + 1, block.left + block.right);
  const std::vector<std::int64_t> width = coverage.totals();
  std::vector<std::int64_t> widest(chart.column_count());
  for (int c = 0; c < chart.column_count(); ++c)
    widest[c] =
        *std::max_element(width.begin() + chart.column_start[c], width.begin() + chart.column_start[c + 1]);
  return widest;
}

Length with_slack(std::int64_t packed) {
  return static_cast<Length>(std::min<std::int64_t>(packed * 9 / 8 + 3 * kInch, kWidest));
}

}  // namespace

OrderingWork divide_ordering(const Chart& chart, const Lattice& lattice, Effort effort) {
  // The links that all sweeps together may visit.
  const std::int64_t budget = by_effort(effort, 300'000, 4'000'000, 80'000'000);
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
  const int target = std::clamp(budget / count_of(chart.blocks), by_effort(effort, 64, 96, 512), 8000);
  PlacementWork work;
  work.strips = placement_strips(chart, lattice, target);
  work.steps_per_spring = by_effort(effort, 500, 8000, 40'000);
  measure(lattice, work.strips, work.largest);

  const std::vector<std::int64_t> packed = packed_widths(chart);
  const std::vector<int> column = chart.column_of_layer();
  for (const Strip& strip : work.strips) {
    work.room.push_back(with_slack(packed[column[strip.first]]));
    std::int64_t width = 0;
    const int second_layer = lattice.first_item[strip.first + 1], last_layer = lattice.first_item[strip.last];
    for (int item = lattice.first_item[strip.first]; item < lattice.first_item[strip.last + 1]; ++item) {
      const Trait trait = lattice.trait[item];
      if (trait.continues(kAbove) && item >= second_layer && !trait.is_border()) continue;
      const Block& block = chart.blocks[lattice.block_of[item]];
      if (!trait.continues(kAbove) || item < second_layer)
        width += block.left + block.right + (trait.is_border() ? block.size.width : 0);
      const bool enters = block.first_layer<strip.first, leaves = block.last_layer> strip.last;
      if (trait.is_border() && (enters ? item < second_layer : leaves && item >= last_layer))
        work.shared_items.push_back(item);
    }
    if (width > kWidest) throw_too_large();
    work.first_shared.push_back(count_of(work.shared_items));
  }
  return work;
}

Plan make_plan(const LayoutInput& input, const Layering& layering, const std::vector<int>& column_firsts,
               Effort effort) {
  Plan plan{chart_nodes(input, layering, column_firsts), {}, {}, {}};
  Chart& chart = plan.chart;
  add_boxes(input, chart);
  add_legs(input, add_connectors(input, chart), chart);
  add_lanes(input, chart);
  add_borders(input, chart);
  plan.lattice = build_lattice(input, chart);
  plan.ordering = divide_ordering(chart, plan.lattice, effort);
  plan.placement = divide_placement(chart, plan.lattice, effort);
  return plan;
}

Length expected_width(const Plan& plan) {
  const Chart& chart = plan.chart;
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
