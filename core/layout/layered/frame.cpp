#include "core/layout/layered/frame.h"

#include <algorithm>
#include <utility>

#include "core/layout/boxes.h"

namespace opweave::layered {
namespace {

constexpr Length kArrowRoom = 130, kTrackPitch = 45, kLeastZone = 100;
constexpr double kMostStretch = 1.3;

// What a layer and the gap below it must make room for.
struct Demand {
  Length height = 0;
  Length margin[2] = {0, 0};        // Per way: of the boxes that end here.
  std::uint8_t arrows[2] = {0, 0};  // Per way: edges arrive on that side.
};

std::vector<Demand> find_demands(const LayoutInput& input, const Chart& chart) {
  std::vector<Demand> demands(chart.layer_count);
  for (int l = 0; l < chart.layer_count; ++l) demands[l].height = chart.height[l];
  const auto widen = [&](int layer, int way, Length margin) {
    shared::raise(demands[layer].margin[way], margin);
  };
  for (const Enclosure& box : chart.boxes) {
    widen(box.first_layer, kAbove, box.head_room);
    widen(box.last_layer, kBelow, box.foot_room);
  }
  for_each_index(count_of(chart.legs), [&](int i) {
    const Leg& leg = chart.legs[i];
    const int from = chart.layer_of(leg.block[0]), to = chart.layer_of(leg.block[1]);
    if (leg.block[0] != leg.block[1]) {
      if (chart.blocks[leg.block[1]].part != Part::kLabel) shared::set(demands[to].arrows[from >= to]);
    } else if (has_label(input, leg.edge)) {
      shared::raise(demands[to].height, upright(input.label_size[leg.edge], input.direction).height);
    }
    for (const int end : {0, 1})
      if (leg.berth[end] != kNone && chart.berths[leg.berth[end]].approach == Berth::kRoundTheBack)
        for (const int way : {kAbove, kBelow}) widen(end == 0 ? from : to, way, kArrowRoom + 50);
  });
  return demands;
}

// Returns the column's height.
Length stack_layers(const LayoutInput& input, const Chart& chart, const std::vector<Demand>& demands,
                    const std::vector<int>& tracks, int column, Length extra_gap, Frame& frame) {
  const int first = chart.column_start[column], end = chart.column_start[column + 1];
  std::int64_t y = demands[first].margin[kAbove];
  for (int l = first; l < end; ++l) {
    const Demand& demand = demands[l];
    const Length half = frame.half_height[l] = (demand.height + 1) / 2;
    Row& row = frame.rows[l];
    row.centre = static_cast<Length>(y + half);
    y += std::int64_t{2} * half + demand.margin[kBelow];
    if (l + 1 == end) break;

    const Demand& next = demands[l + 1];
    const bool is_spare = demand.height == 0 && l == first, next_is_spare = next.height == 0 && l + 2 == end;
    const bool halved = chart.is_label_layer[l] || chart.is_label_layer[l + 1] || is_spare || next_is_spare;
    const Length nominal = halved ? (input.layer_gap + 1) / 2 : input.layer_gap;
    const Length free =
        std::max(nominal - (demand.margin[kBelow] + next.margin[kAbove]), (input.layer_gap + 1) / 2);
    const Length above = demand.arrows[kBelow] ? std::max(kArrowRoom - demand.margin[kBelow], 0) : 0;
    const Length below = next.arrows[kAbove] ? std::max(kArrowRoom - next.margin[kAbove], 0) : 0;
    const Length zone =
        std::max({free + extra_gap - above - below, (tracks[l] + 1) * kTrackPitch, kLeastZone});
    row.zone[0] = static_cast<Length>(y + above);
    row.zone[1] = static_cast<Length>(y + above + zone);
    y += above + zone + below + next.margin[kAbove];
    if (y > std::int64_t{4} * kWidest) throw_too_large();
  }
  return static_cast<Length>(y);
}

Box turned(const Turning& turning, Box box) {
  const Point a = turning(box.low), b = turning(box.high);
  return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
}

}  // namespace

std::vector<Length> pin_borders(const Plan& plan, const std::vector<Length>& shared_x) {
  const PlacementWork& work = plan.placement;
  const auto block_of = [&](int i) { return plan.lattice.block_of[work.shared_items[i]]; };
  std::vector<int> knot_of(plan.chart.blocks.size());
  std::vector<Knot> knots(1);
  std::vector<Spring> springs;
  for (int i = 0; i < count_of(shared_x); ++i) {
    int& k = knot_of[block_of(i)];
    if (k == 0) {
      k = count_of(knots);
      knots.emplace_back().x = shared_x[i];
      springs.push_back({0, k, 0, 1, 1});
    }
    const bool is_left = plan.chart.blocks[block_of(i)].part == Part::kOpen;
    knots[k].x = is_left ? std::min(knots[k].x, shared_x[i]) : std::max(knots[k].x, shared_x[i]);
  }
  std::vector<std::pair<Length, int>> borders;
  std::vector<int> layers;
  for (std::size_t s = 0; s < work.strips.size(); ++s) {
    borders.clear();
    for (int i = work.first_shared[s]; i < work.first_shared[s + 1]; ++i)
      borders.emplace_back(shared_x[i], block_of(i));
    std::ranges::sort(borders);
    // Borders become neighbours only in a layer where one begins.
    layers.clear();
    for (const auto& [x, b] : borders)
      layers.push_back(std::max(plan.chart.blocks[b].first_layer, work.strips[s].first));
    std::ranges::sort(layers);
    layers.erase(std::unique(layers.begin(), layers.end()), layers.end());
    for (const int layer : layers) {
      const std::pair<Length, int>* left = nullptr;
      for (const auto& border : borders) {
        const Block& block = plan.chart.blocks[border.second];
        if (layer < block.first_layer || layer > block.last_layer) continue;
        if (left != nullptr)
          springs.push_back(
              {knot_of[left->second], knot_of[border.second], border.first - left->first, 0, kRigid});
        left = &border;
      }
    }
  }
  SpringSystem{knots.data(), count_of(knots), springs.data(), count_of(springs)}.separate();
  std::vector<Length> pin(knot_of.size(), kUnpinned);
  for (int i = 0; i < count_of(shared_x); ++i) pin[block_of(i)] = knots[knot_of[block_of(i)]].x;
  return pin;
}

void span_columns(const Chart& chart, std::vector<Span>& span) {
  for (int c = 0; c < chart.column_count(); ++c) {
    const std::span layers(span.data() + chart.column_start[c], span.data() + chart.column_start[c + 1]);
    const Span whole{std::ranges::min(layers, {}, &Span::left).left,
                     std::ranges::max(layers, {}, &Span::right).right};
    std::ranges::fill(layers, whole.left <= whole.right ? whole : Span{0, 0});
  }
}

Frame make_frame(const LayoutInput& input, const Chart& chart, const std::vector<Span>& column_span,
                 const std::vector<int>& tracks, Size aspect) {
  const std::vector<Demand> demands = find_demands(input, chart);
  const int columns = chart.column_count();
  Frame frame{std::vector<Row>(chart.layer_count),
              std::vector<Length>(chart.layer_count),
              std::vector<Box>(columns),
              {}};
  const auto arrange = [&](Length gutter, Length extra_gap) {
    std::int64_t x = 0;
    for (int c = 0; c < columns; ++c) {
      const Span span = column_span[chart.column_start[c]];
      const std::int64_t width =
          std::int64_t{span.right} + chart.outside[1][c] - span.left + chart.outside[0][c];
      if (x + width > std::int64_t{2} * kWidest) throw_too_large();
      frame.columns[c] = {{static_cast<Length>(x), 0}, {static_cast<Length>(x + width), 0}};
      x += width + gutter;
    }
    for_each_index(
        columns,
        [&](int c) {
          const Length shift =
              frame.columns[c].low.x - (column_span[chart.column_start[c]].left - chart.outside[0][c]);
          for (int l = chart.column_start[c]; l < chart.column_start[c + 1]; ++l) frame.rows[l].shift = shift;
          frame.columns[c].high.y = stack_layers(input, chart, demands, tracks, c, extra_gap, frame);
        },
        coarse_grain(chart.layer_count));
    frame.extent = {frame.columns.back().high.x,
                    greatest_of(columns, [&](int c) { return frame.columns[c].high.y; })};
  };
  arrange(kGutter, 0);
  if (columns == 1) return frame;
  const double width = frame.extent.width, height = frame.extent.height;
  const double wanted = height * aspect.width / aspect.height / width;
  if (wanted > 1) {
    arrange(kGutter + static_cast<Length>(width * (std::min(wanted, kMostStretch) - 1) / (columns - 1)), 0);
  } else {
    arrange(kGutter, static_cast<Length>(height * (std::min(1 / wanted, kMostStretch) - 1) * columns /
                                         chart.layer_count));
  }
  return frame;
}

void describe(const LayoutInput& input, const Chart& chart, const Frame& frame, std::vector<Point> centre,
              Layout& layout) {
  const Turning turning{input.direction, frame.extent.height};
  const bool sideways = is_sideways(input.direction);
  const auto across = [&](int block) -> Length& { return sideways ? centre[block].y : centre[block].x; };
  const auto beside = [&](int block, Length distance) {
    const Point p = centre[block];
    return sideways ? Point{p.x, p.y + distance} : Point{p.x + distance, p.y};
  };
  layout.extent = upright(frame.extent, input.direction);
  for (const Box& column : frame.columns) layout.columns.push_back(turned(turning, column));
  for (const Enclosure& box : chart.boxes) {
    const Length top =
        frame.rows[box.first_layer].centre - frame.half_height[box.first_layer] - box.head_room;
    const Length bottom =
        frame.rows[box.last_layer].centre + frame.half_height[box.last_layer] + box.foot_room;
    layout.group_boxes.push_back(
        {box.group, turned(turning, {{across(box.open), top}, {across(box.open + 1), bottom}})});
  }
  layout.connectors = chart.connectors;
  for (int i = 0; i < count_of(layout.connectors); ++i) {
    const int b = chart.first_connector + i;
    layout.connectors[i].box = box_around(centre[b], upright(chart.blocks[b].size, input.direction));
  }
  layout.label_centre.resize(chart.label_block.size());
  for (EdgeId e = 0; e < count_of(chart.label_block); ++e) {
    if (!has_label(input, e)) continue;
    const Length half = upright(input.label_size[e], input.direction).width / 2;
    if (const int b = chart.label_block[e]; b != kNone) {
      layout.label_centre[e] = beside(b, chart.blocks[b].part == Part::kLabel ? kLabelGap + half : 0);
    } else {
      const Leg& loop = chart.legs[chart.itinerary[chart.first_leg[e]]];
      layout.label_centre[e] =
          beside(input.tail[e], chart.blocks[input.tail[e]].size.width / 2 + loop.offset + kLabelGap + half);
    }
  }
  centre.resize(input.size.size());
  layout.centre = std::move(centre);
}

}  // namespace opweave::layered
