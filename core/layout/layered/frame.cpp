#include "core/layout/layered/frame.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/layout/boxes.h"
#include "core/layout/layered/contracts.h"

namespace opweave::layered {
namespace {

constexpr Length kArrowRoom = 130, kTrackPitch = 45, kLeastChannel = 100;
// Gaps stretch a wrapped drawing by the first factor to reach its aspect, and by up to the second to come
// near it.
constexpr double kEasyStretch = 1.3, kMostStretch = 2, kNearEnough = 1.2;

// What a layer and the gap below it must make room for.
struct Demand {
  Length height = 0;
  Length margin[2] = {0, 0};        // Per way: of the boxes that end here.
  std::uint8_t arrows[2] = {0, 0};  // Per way: edges arrive on that side.
};

std::vector<Demand> find_demands(const LayoutInput& input, const SparseGraph& sparse,
                                 const std::vector<Length>& head_room) {
  std::vector<Demand> demands(sparse.layer_count);
  for (int l = 0; l < sparse.layer_count; ++l) demands[l].height = sparse.height[l];
  const auto widen = [&](int layer, int way, Length margin) {
    shared::raise(demands[layer].margin[way], margin);
  };
  for (int b = 0; b < count_of(sparse.boxes); ++b) {
    const LayeredBox& box = sparse.boxes[b];
    widen(box.first_layer, kAbove, head_room[b] + sparse.rim_of(box).head_room);
    widen(box.last_layer, kBelow, box.foot_room + sparse.rim_of(box).foot_room);
  }
  for_each_index(count_of(sparse.legs), [&](int i) {
    const Leg& leg = sparse.legs[i];
    const int from = sparse.layer_of(leg.segment[0]), to = sparse.layer_of(leg.segment[1]);
    if (leg.segment[0] != leg.segment[1]) {
      if (sparse.segments[leg.segment[1]].kind != SegmentKind::kLabel)
        shared::set(demands[to].arrows[from >= to]);
    } else if (leg.is_port_loop) {
      shared::raise(demands[to].height, sparse.port_loops[leg.offset].height);
    } else if (has_label(input, leg.edge)) {
      shared::raise(demands[to].height, upright(input.label_size[leg.edge], input.direction).height);
    }
    for (const int end : {0, 1})
      if (leg.port_end[end] != kNone &&
          sparse.port_ends[leg.port_end[end]].approach == PortEnd::kRoundTheBack)
        for (const int way : {kAbove, kBelow}) widen(end == 0 ? from : to, way, kArrowRoom + 50);
  });
  return demands;
}

// Returns the column's height.
Length stack_layers(const LayoutInput& input, const SparseGraph& sparse, const std::vector<Demand>& demands,
                    const std::vector<int>& tracks, int column, Length extra_gap, Frame& frame) {
  const int first = sparse.column_start[column], end = sparse.column_start[column + 1];
  std::int64_t y = demands[first].margin[kAbove];
  for (int l = first; l < end; ++l) {
    const Demand& demand = demands[l];
    const Length half_size = frame.half_height[l] = (demand.height + 1) / 2;
    Row& row = frame.rows[l];
    row.centre = static_cast<Length>(y + half_size);
    y += std::int64_t{2} * half_size + demand.margin[kBelow];
    if (l + 1 == end) break;

    const Demand& next = demands[l + 1];
    const bool is_spare = demand.height == 0 && l == first, next_is_spare = next.height == 0 && l + 2 == end;
    const bool halved = sparse.is_label_layer[l] || sparse.is_label_layer[l + 1] || is_spare || next_is_spare;
    const Length nominal = halved ? (input.layer_gap + 1) / 2 : input.layer_gap;
    const Length free =
        std::max(nominal - (demand.margin[kBelow] + next.margin[kAbove]), (input.layer_gap + 1) / 2);
    const Length above = demand.arrows[kBelow] ? std::max(kArrowRoom - demand.margin[kBelow], 0) : 0;
    const Length below = next.arrows[kAbove] ? std::max(kArrowRoom - next.margin[kAbove], 0) : 0;
    const Length channel =
        std::max({free + extra_gap - above - below, (tracks[l] + 1) * kTrackPitch, kLeastChannel});
    row.channel[0] = static_cast<Length>(y + above);
    row.channel[1] = static_cast<Length>(y + above + channel);
    y += above + channel + below + next.margin[kAbove];
    if (y > std::int64_t{4} * kWidest) throw_too_large();
  }
  return static_cast<Length>(y);
}

Box oriented(const Orientation& orientation, Box box) {
  const Point a = orientation(box.low), b = orientation(box.high);
  return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
}

}  // namespace

std::vector<Length> fix_borders(const Plan& plan, const std::vector<Length>& shared_x) {
  const PlacementWork& work = plan.placement;
  const auto segment_of_vertex = [&](int i) {
    return plan.proper.segment_of_vertex[work.shared_vertices[i]];
  };
  std::vector<int> variable_of(plan.sparse.segments.size());
  std::vector<Variable> variables(1);
  std::vector<Arc> arcs;
  for (int i = 0; i < count_of(shared_x); ++i) {
    int& k = variable_of[segment_of_vertex(i)];
    if (k == 0) {
      k = count_of(variables);
      variables.emplace_back().x = shared_x[i];
      arcs.push_back({.from = kOrigin, .to = k, .stretch_cost = 1, .squeeze_cost = 1});
    }
    const bool is_left = plan.sparse.segments[segment_of_vertex(i)].kind == SegmentKind::kLeftBorder;
    variables[k].x = is_left ? std::min(variables[k].x, shared_x[i]) : std::max(variables[k].x, shared_x[i]);
  }
  // Borders become neighbours only in a layer where one begins, and the distances between any others follow.
  const Array<Arc> distances = collect<Arc>(
      count_of(work.strips),
      [&](int s, std::vector<Arc>& part) {
        using Border = std::pair<Length, int>;  // Its x and its segment.
        const auto segment = [&](const Border& border) -> const Segment& {
          return plan.sparse.segments[border.second];
        };
        const auto keep = [&](const Border& left, const Border& right) {
          part.push_back({.from = variable_of[left.second],
                          .to = variable_of[right.second],
                          .length = right.first - left.first,
                          .squeeze_cost = kInfinite});
        };
        std::vector<Border> begun;
        for (int i = work.first_shared[s]; i < work.first_shared[s + 1]; ++i)
          begun.emplace_back(shared_x[i], segment_of_vertex(i));
        std::vector<Border> ending = begun;
        std::ranges::stable_sort(ending, {},
                                 [&](const Border& border) { return segment(border).last_layer; });
        std::set<Border> open;
        auto next_to_end = ending.begin();
        for (const Border& border : begun) {
          for (; segment(*next_to_end).last_layer < segment(border).first_layer; ++next_to_end)
            open.erase(*next_to_end);
          const auto at = open.insert(border).first;
          if (at != open.begin()) keep(*std::prev(at), border);
          if (std::next(at) != open.end()) keep(border, *std::next(at));
        }
      },
      16);
  arcs.insert(arcs.end(), distances.begin(), distances.end());
  NetworkSimplex{.variables = variables,
                 .variable_count = count_of(variables),
                 .arcs = arcs,
                 .arc_count = count_of(arcs)}
      .separate();
  std::vector<Length> fixed_x(variable_of.size(), kNotFixed);
  for (int i = 0; i < count_of(shared_x); ++i)
    fixed_x[segment_of_vertex(i)] = variables[variable_of[segment_of_vertex(i)]].x;
  assert(borders_keep_their_distances(plan, shared_x, fixed_x));
  return fixed_x;
}

void widen_to_columns(const SparseGraph& sparse, std::vector<Interval>& extent) {
  for (int c = 0; c < sparse.column_count(); ++c) {
    const std::span layers(extent.data() + sparse.column_start[c],
                           extent.data() + sparse.column_start[c + 1]);
    const Interval whole{std::ranges::min(layers, {}, &Interval::left).left,
                         std::ranges::max(layers, {}, &Interval::right).right};
    std::ranges::fill(layers, whole.left <= whole.right ? whole : Interval{0, 0});
  }
}

Frame make_frame(const LayoutInput& input, const SparseGraph& sparse,
                 const std::vector<Interval>& column_extent, const std::vector<int>& tracks,
                 std::vector<Length> head_room, Size aspect) {
  const std::vector<Demand> demands = find_demands(input, sparse, head_room);
  const int columns = sparse.column_count();
  Frame frame{std::vector<Row>(sparse.layer_count),
              std::vector<Length>(sparse.layer_count),
              std::move(head_room),
              std::vector<Box>(columns),
              {}};
  const auto arrange = [&](Length gutter, Length extra_gap) {
    std::int64_t x = 0;
    for (int c = 0; c < columns; ++c) {
      const Interval extent = column_extent[sparse.column_start[c]];
      const std::int64_t width =
          std::int64_t{extent.right} + sparse.outside[1][c] - extent.left + sparse.outside[0][c];
      if (x + width > std::int64_t{2} * kWidest) throw_too_large();
      frame.columns[c] = {{static_cast<Length>(x), 0}, {static_cast<Length>(x + width), 0}};
      x += width + gutter;
    }
    for_each_index(
        columns,
        [&](int c) {
          const Length shift =
              frame.columns[c].low.x - (column_extent[sparse.column_start[c]].left - sparse.outside[0][c]);
          for (int l = sparse.column_start[c]; l < sparse.column_start[c + 1]; ++l)
            frame.rows[l].shift = shift;
          frame.columns[c].high.y = stack_layers(input, sparse, demands, tracks, c, extra_gap, frame);
        },
        coarse_grain(sparse.layer_count));
    frame.extent = {frame.columns.back().high.x,
                    greatest_of(columns, [&](int c) { return frame.columns[c].high.y; })};
  };
  arrange(kGutter, 0);
  if (columns == 1 || aspect == Size{}) return frame;
  const double width = frame.extent.width, height = frame.extent.height;
  const double wanted = height * aspect.width / aspect.height / width;
  const auto growth = [](double lack) {
    return std::clamp(lack / kNearEnough, std::min(lack, kEasyStretch), kMostStretch) - 1;
  };
  if (wanted > 1) {
    arrange(kGutter + static_cast<Length>(width * growth(wanted) / (columns - 1)), 0);
  } else {
    const auto tallest =
        std::ranges::max_element(frame.columns, {}, [](const Box& box) { return box.high.y; }) -
        frame.columns.begin();
    const int gaps = std::max(1, sparse.column_start[tallest + 1] - sparse.column_start[tallest] - 1);
    const auto extra = [&] { return height * growth(1 / wanted); };
    // Columns with more layers grow faster, so the first guess is scaled back by what it gave.
    const double guess = extra() / gaps;
    arrange(kGutter, static_cast<Length>(guess));
    if (const double grown = frame.extent.height - height; grown > 1.1 * extra())
      arrange(kGutter, static_cast<Length>(guess * extra() / grown));
  }
  return frame;
}

void fill_layout(const LayoutInput& input, const SparseGraph& sparse, const Frame& frame,
                 std::vector<Point> centre, Layout& layout) {
  const Orientation orientation{input.direction, frame.extent.height};
  const bool sideways = is_sideways(input.direction);
  const auto across = [&](int segment) -> Length& {
    return sideways ? centre[segment].y : centre[segment].x;
  };
  const auto beside = [&](int segment, Length distance) {
    const Point p = centre[segment];
    return sideways ? Point{p.x, p.y + distance} : Point{p.x + distance, p.y};
  };
  layout.extent = upright(frame.extent, input.direction);
  for (const Box& column : frame.columns) layout.columns.push_back(oriented(orientation, column));
  for (int b = 0; b < count_of(sparse.boxes); ++b) {
    const LayeredBox& box = sparse.boxes[b];
    const Length top =
        frame.rows[box.first_layer].centre - frame.half_height[box.first_layer] - frame.head_room[b];
    const Length bottom =
        frame.rows[box.last_layer].centre + frame.half_height[box.last_layer] + box.foot_room;
    const auto add = [&](const Wrapper& rim) {
      layout.group_boxes.push_back(
          {rim.group, oriented(orientation,
                               {{across(box.left_border) - rim.side_room[0], top - rim.head_room},
                                {across(box.left_border + 1) + rim.side_room[1], bottom + rim.foot_room}})});
    };
    for (int w = box.end_wrapper - 1; w >= box.first_wrapper; --w) add(sparse.wrappers[w]);
    add({.group = box.group});
  }
  layout.connectors = sparse.connectors;
  for (int i = 0; i < count_of(layout.connectors); ++i) {
    const int b = sparse.first_connector + i;
    layout.connectors[i].box = box_around(centre[b], upright(sparse.segments[b].size, input.direction));
  }
  layout.label_centre.resize(sparse.label_segment.size());
  for (EdgeId e = 0; e < count_of(sparse.label_segment); ++e) {
    if (!has_label(input, e)) continue;
    const Length half_size = upright(input.label_size[e], input.direction).width / 2;
    if (const int b = sparse.label_segment[e]; b != kNone) {
      layout.label_centre[e] =
          beside(b, sparse.segments[b].kind == SegmentKind::kLabel ? kLabelGap + half_size : 0);
    } else {
      const Leg& loop = sparse.legs[sparse.itinerary[sparse.first_leg[e]]];
      const NodeId v = input.tail[e];
      const Point offset =
          loop.is_port_loop
              ? sparse.port_loops[loop.offset].label
              : Point{sparse.segments[v].size.width / 2 + loop.offset + kLabelGap + half_size, 0};
      layout.label_centre[e] =
          orientation({across(v) + offset.x, frame.rows[sparse.layer_of(v)].centre + offset.y});
    }
  }
  centre.resize(input.size.size());
  layout.centre = std::move(centre);
}

}  // namespace opweave::layered
