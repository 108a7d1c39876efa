#include "core/dot/positions.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <sstream>

#include "core/dot/attrs.h"
#include "core/error.h"
#include "core/layout/group_boxes.h"
#include "core/real_number.h"
#include "core/style/rich_text.h"

namespace opweave {
namespace {

constexpr double kFarthest = 500'000.0 * kInch;
constexpr std::string_view kBlanks = " \t\r\n";

// "x,y", perhaps with more behind it.
std::optional<Point> read_point(std::string_view text, double unit = kInch / 72.0) {
  std::array<double, 2> xy{};
  for (double& value : xy) {
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    const auto [end, error] = real_from_chars(text.data(), text.data() + text.size(), value);
    value *= unit;
    if (error != std::errc() || !(std::abs(value) < kFarthest)) return std::nullopt;
    text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  }
  return Point{static_cast<Length>(std::lround(xy[0])), static_cast<Length>(std::lround(-xy[1]))};
}

// "[s,x,y] [e,x,y] x,y x,y x,y x,y ...": Bezier points, whose ends move to the arrows' tips. Empty if it is
// not.
std::vector<Point> read_spline(std::string_view text) {
  std::vector<Point> points;
  std::optional<Point> start, end;
  std::istringstream in{std::string(text.substr(0, text.find(';')))};
  for (std::string word; in >> word;) {
    const std::string_view token = word;
    const bool is_tip = token.starts_with("s,") || token.starts_with("e,");
    const std::optional<Point> point = read_point(token.substr(is_tip ? 2 : 0));
    if (!point) return {};
    if (is_tip) (token[0] == 's' ? start : end) = point;
    if (!is_tip) points.push_back(*point);
  }
  if (points.size() < 4 || points.size() % 3 != 1) return {};
  points.front() = start.value_or(points.front());
  points.back() = end.value_or(points.back());
  return points;
}

std::string quoted_name(const Graph& graph, NodeId v) {
  return "'" + shortened(graph.strings[graph.name[v]], 80) + "'";
}

Point moved(Point from, double dx, double dy) {
  return {from.x + static_cast<Length>(std::lround(dx)), from.y + static_cast<Length>(std::lround(dy))};
}

class Placer {
 public:
  Placer(const Graph& graph, const LayoutInput& input) : graph_(graph), input_(input) {}

  Layout place(bool keep_edges) && {
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      const std::optional<Point> centre = read_point(graph_.attr(graph_.node_attrs[v], "pos"));
      if (!centre)
        throw InputError("the node " + quoted_name(graph_, v) +
                         " has no usable pos=\"x,y\"; give it one, or leave out -n");
      layout_.centre.push_back(*centre);
    }
    layout_.label_centre.resize(input_.label_size.size());
    for (EdgeId e = 0; e < graph_.edge_count(); ++e)
      add_edge(e, read_spline(keep_edges ? graph_.attr(graph_.edge_attrs[e], "pos") : ""));
    layout_.group_boxes = frame_groups(input_, layout_.centre);
    return std::move(layout_);
  }

 private:
  void add_edge(EdgeId e, const std::vector<Point>& path) {
    layout_.points.insert(layout_.points.end(), path.begin(), path.end());
    for (std::size_t i = 0; i < path.size(); ++i)
      layout_.step.push_back(i == 0 ? kStart : i % 3 == 0 ? kCurve : kControl);
    layout_.first_point.push_back(static_cast<std::uint32_t>(layout_.points.size()));
    if (path.empty() || input_.label_size.empty()) return;
    const Point a = path[(path.size() - 1) / 2], b = path[path.size() / 2];
    layout_.label_centre[e] = moved(a, (b.x - a.x + input_.label_size[e].width) / 2.0, (b.y - a.y) / 2.0);
  }

  const Graph& graph_;
  const LayoutInput& input_;
  Layout layout_;
};

void read_lengths(const Graph& graph, LayoutInput& input) {
  if (graph.strings.find("len") == kEmptyString) return;
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    const double inches = DotAttrs(graph, graph.edge_attrs[e]).number("len", 0, 1000).value_or(0);
    if (inches == 0) continue;
    input.length.resize(graph.edge_count());
    input.length[e] = static_cast<Length>(std::ceil(inches * kInch));
  }
}

}  // namespace

Layout given_layout(const Graph& graph, const LayoutInput& input, const LayoutOptions& options,
                    bool keep_edges) {
  return complete_layout(input, options, Placer(graph, input).place(keep_edges));
}

void read_force_attrs(const Graph& graph, LayoutInput& input) {
  input.may_overlap = DotAttrs(graph, graph.graph_attrs).flag("overlap") == true;
  if (graph.format != "dot") return;
  input.box_every_group = true;
  read_lengths(graph, input);
  if (graph.strings.find("pos") == kEmptyString) return;
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    std::string_view text = graph.attr(graph.node_attrs[v], "pos");
    text = text.substr(0, text.find_last_not_of(kBlanks) + 1);
    if (!text.ends_with('!') && DotAttrs(graph, graph.node_attrs[v]).flag("pin") != true) continue;
    const std::optional<Point> position = read_point(text, kInch);
    if (!position)
      throw InputError("the pinned node " + quoted_name(graph, v) + " has no usable pos=\"x,y\"");
    input.position.resize(input.size.size());
    input.pinned.resize(input.size.size());
    input.position[v] = *position;
    input.pinned[v] = 1;
  }
}

}  // namespace opweave
