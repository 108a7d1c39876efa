#include "core/dot/as_written.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "core/dot/attrs.h"
#include "core/query/fields.h"

namespace opweave {
namespace {

// Height over width, or NaN.
double wanted_ratio(const DotAttrs& attrs) {
  if (attrs.text("ratio") != "fill") return parse_number(attrs.text("ratio"));
  const std::string_view size = attrs.text("size").substr(0, attrs.text("size").find('!'));
  return parse_number(size.substr(size.find(',') + 1)) / parse_number(size.substr(0, size.find(',')));
}

// As in Graphviz, the drawing only ever grows, and its nodes keep their size.
Layout stretched(Layout layout, LayoutInput& input, double ratio,
                 const std::function<Layout(const LayoutInput&)>& lay_out) {
  constexpr double kWidestGap = 8 * kInch;
  const bool taller = layout.extent.height < ratio * layout.extent.width;
  const bool layers_stack = input.direction == Direction::kDown || input.direction == Direction::kUp;
  Length& gap = taller == layers_stack ? input.layer_gap : input.node_gap;
  const auto extent = [&](const Layout& of) { return taller ? of.extent.height : of.extent.width; };
  const double wanted = taller ? ratio * layout.extent.width : layout.extent.height / ratio;
  if (wanted < 1.05 * extent(layout) || layout.columns.size() > 1) return layout;
  const Length first = gap;
  gap = 2 * first;
  const double gain = 1.0 * (extent(lay_out(input)) - extent(layout)) / first;
  if (gain < 0.5) return layout;
  gap = static_cast<Length>(
      std::min(first + (wanted - extent(layout)) / gain, std::max<double>(first, kWidestGap)));
  return lay_out(input);
}

struct Stretch {
  std::array<Point, 4> points;  // A line's controls are its ends.
  std::uint8_t step;
};

bool holds(const Box& box, Point p) {
  return p.x > box.low.x && p.x < box.high.x && p.y > box.low.y && p.y < box.high.y;
}

// From the start to `t`, by de Casteljau's construction.
std::array<Point, 4> first_part(const std::array<Point, 4>& p, double t) {
  const auto between = [t](Point a, Point b) {
    return Point{static_cast<Length>(std::lround(std::lerp(a.x, b.x, t))),
                 static_cast<Length>(std::lround(std::lerp(a.y, b.y, t)))};
  };
  const Point a = between(p[0], p[1]), b = between(p[1], p[2]), ab = between(a, b);
  return {p[0], a, ab, between(ab, between(b, between(p[2], p[3])))};
}

void end_at(std::vector<Stretch>& path, const Box& box) {
  if (path.empty() || holds(box, path.front().points[0]) || !holds(box, path.back().points[3])) return;
  while (holds(box, path.back().points[0]) && (path.back().step & kStepMask) != kJump) path.pop_back();
  if ((path.back().step & kStepMask) == kJump) return;
  double t = 0.5;
  for (int halving = 2; halving < 24; ++halving)
    t += (holds(box, first_part(path.back().points, t)[3]) ? -1.0 : 1.0) / (1 << halving);
  path.back().points = first_part(path.back().points, t);
}

void reverse(std::vector<Stretch>& path) {
  std::reverse(path.begin(), path.end());
  for (Stretch& stretch : path) std::reverse(stretch.points.begin(), stretch.points.end());
}

std::vector<Stretch> path_of(const Layout& layout, EdgeId e) {
  std::vector<Stretch> path;
  for (std::uint32_t from = layout.first_point[e], to = 0; from + 1 < layout.first_point[e + 1]; from = to) {
    const std::uint32_t controls = (layout.step[from + 1] & kStepMask) == kControl ? 1 : 0;
    to = from + 1 + 2 * controls;
    path.push_back({{layout.points[from], layout.points[from + controls], layout.points[to - controls],
                     layout.points[to]},
                    layout.step[to]});
  }
  return path;
}

void clip_compound_edges(const Graph& graph, Layout& layout) {
  std::unordered_multimap<std::string_view, Box> boxes;
  for (const GroupBox& box : layout.group_boxes)
    boxes.emplace(graph.strings[graph.group_name[box.group]], box.box);
  std::vector<std::uint32_t> first_point{0};
  std::vector<Point> points;
  std::vector<std::uint8_t> steps;
  const auto add = [&](Point point, int step) {
    points.push_back(point);
    steps.push_back(static_cast<std::uint8_t>(step));
  };
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    std::vector<Stretch> path = path_of(layout, e);
    for (const char* key : {"lhead", "ltail"}) {
      for (auto [box, end] = boxes.equal_range(graph.attr(graph.edge_attrs[e], key)); box != end; ++box)
        end_at(path, box->second);
      reverse(path);
    }
    if (!path.empty()) add(path[0].points[0], kStart);
    for (const Stretch& stretch : path) {
      for (int i = 1; i < 3 && (stretch.step & kStepMask) == kCurve; ++i)
        add(stretch.points[i], kControl | (stretch.step & kShared));
      add(stretch.points[3], stretch.step);
    }
    first_point.push_back(static_cast<std::uint32_t>(points.size()));
  }
  layout.first_point = std::move(first_point);
  layout.points = std::move(points);
  layout.step = std::move(steps);
}

}  // namespace

Layout lay_out_as_written(const Graph& graph, LayoutInput input,
                          const std::function<Layout(const LayoutInput&)>& lay_out) {
  const DotAttrs attrs(graph, graph.graph_attrs);
  const bool compound = attrs.flag("compound").value_or(false) && graph.group_count() > 0;
  // An edge that is cut short must not be the one that inks a trunk for others.
  if (compound) input.trunk_class.resize(graph.edge_count());
  for (EdgeId e = 0; compound && e < graph.edge_count(); ++e)
    if (!graph.attr(graph.edge_attrs[e], "lhead").empty() ||
        !graph.attr(graph.edge_attrs[e], "ltail").empty())
      input.trunk_class[e] = INT32_MAX - e;
  Layout layout = lay_out(input);
  if (const double ratio = wanted_ratio(attrs); ratio > 0 && std::isfinite(ratio))
    layout = stretched(std::move(layout), input, ratio, lay_out);
  if (compound) clip_compound_edges(graph, layout);
  return layout;
}

}  // namespace opweave
