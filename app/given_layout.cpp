#include "app/given_layout.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "core/error.h"
#include "importers/text/scanner.h"
#include "importers/text/strings.h"

namespace opweave {
namespace {

constexpr double kFarthest = 500'000.0 * kInch;
constexpr Length kMargin = kInch / 9;

// "x,y", perhaps with more behind it.
std::optional<Point> read_point(std::string_view text) {
  std::array<double, 2> xy{};
  for (double& value : xy) {
    text = trim(text);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    value *= kInch / 72.0;
    if (error != std::errc() || !(std::abs(value) < kFarthest)) return std::nullopt;
    text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  }
  return Point{static_cast<Length>(std::lround(xy[0])), static_cast<Length>(std::lround(-xy[1]))};
}

// "[s,x,y] [e,x,y] x,y x,y x,y x,y ...": Bezier points, whose ends move to the arrows' tips. Empty if it is
// not.
std::vector<Point> read_spline(std::string_view text) {
  static constexpr CharSet kToken = kSpace.complement();
  std::vector<Point> points;
  std::optional<Point> start, end;
  for (Scanner in({"", text.substr(0, text.find(';'))}, {}); in.next() != '\0';) {
    const std::string_view token = in.take(kToken);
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

Point moved(Point from, double dx, double dy) {
  return {from.x + static_cast<Length>(std::lround(dx)), from.y + static_cast<Length>(std::lround(dy))};
}

Box box_around(Point centre, Size size) {
  return {moved(centre, -size.width / 2.0, -size.height / 2.0),
          moved(centre, size.width / 2.0, size.height / 2.0)};
}

void include(std::optional<Box>& bounds, const Box& box) {
  const Box old = bounds.value_or(box);
  bounds = Box{{std::min(old.low.x, box.low.x), std::min(old.low.y, box.low.y)},
               {std::max(old.high.x, box.high.x), std::max(old.high.y, box.high.y)}};
}

class Placer {
 public:
  Placer(const Graph& graph, const LayoutInput& input) : graph_(graph), input_(input) {}

  Layout place(bool keep_edges) && {
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      const std::optional<Point> centre = read_point(graph_.attr(graph_.node_attrs[v], "pos"));
      if (!centre)
        throw InputError("the node " + quoted(graph_.strings[graph_.name[v]]) +
                         " has no usable pos=\"x,y\"; give it one, or leave out -n");
      include(bounds_, box_around(layout_.centre.emplace_back(*centre), input_.size[v]));
    }
    for (EdgeId e = 0; e < graph_.edge_count(); ++e) {
      const std::vector<Point> given =
          read_spline(keep_edges ? graph_.attr(graph_.edge_attrs[e], "pos") : "");
      add_edge(e, given.empty() ? direct_path(input_.tail[e], input_.head[e]) : given);
    }
    add_group_boxes();
    move_to_origin();
    layout_.report.backend = "cpu";
    return std::move(layout_);
  }

 private:
  [[nodiscard]] Point on_outline(NodeId v, Point towards) const {
    const Point centre = layout_.centre[v];
    const double dx = towards.x - centre.x, dy = towards.y - centre.y;
    const double across = 2 * std::abs(dx) / std::max(input_.size[v].width, 1),
                 down = 2 * std::abs(dy) / std::max(input_.size[v].height, 1);
    const Outline outline = input_.outline.empty() ? Outline::kBox : input_.outline[v];
    const double outside = outline == Outline::kBox       ? std::max(across, down)
                           : outline == Outline::kEllipse ? std::hypot(across, down)
                                                          : across + down;
    return outside == 0 ? centre : moved(centre, dx / outside, dy / outside);
  }

  // Further edges between the same two nodes bow out, to either side in turn.
  std::vector<Point> direct_path(NodeId tail, NodeId head) {
    constexpr int kMostBows = 200;
    const int earlier = edges_between_[std::minmax(tail, head)]++ % kMostBows;
    const Point from = layout_.centre[tail], to = layout_.centre[head];
    const double dx = to.x - from.x, dy = to.y - from.y;
    const int turn = (earlier + 1) / 2 * ((earlier % 2 == 0) == (tail < head) ? 1 : -1);
    const double bow = turn * kInch / 4.0 / std::max(std::hypot(dx, dy), 1.0);
    Point first = moved(from, dx / 3 - dy * bow, dy / 3 + dx * bow), second = moved(first, dx / 3, dy / 3);
    if (tail == head) {
      const double reach = input_.size[tail].width / 2.0 + (earlier + 2) * kInch / 5.0;
      first = moved(from, reach, -input_.size[tail].height / 2.0);
      second = moved(from, reach, input_.size[tail].height / 2.0);
    }
    if (tail != head && earlier == 0) return {on_outline(tail, to), on_outline(head, from)};
    return {on_outline(tail, first), first, second, on_outline(head, second)};
  }

  void add_edge(EdgeId e, const std::vector<Point>& path) {
    for (std::size_t i = 0; i < path.size(); ++i) {
      layout_.step.push_back(i == 0 ? kStart : path.size() == 2 ? kLine : i % 3 == 0 ? kCurve : kControl);
      include(bounds_, box_around(layout_.points.emplace_back(path[i]), {}));
    }
    layout_.first_point.push_back(static_cast<std::uint32_t>(layout_.points.size()));
    if (input_.label_size.empty()) return;
    const Point a = path[(path.size() - 1) / 2], b = path[path.size() / 2];
    const Point beside = moved(a, (b.x - a.x + input_.label_size[e].width) / 2.0, (b.y - a.y) / 2.0);
    include(bounds_, box_around(layout_.label_centre.emplace_back(beside), input_.label_size[e]));
  }

  void add_group_boxes() {
    std::vector<std::optional<Box>> content(input_.group_parent.size());
    for (NodeId v = 0; v < std::ssize(input_.group); ++v)
      if (input_.group[v] != kNone)
        include(content[input_.group[v]], box_around(layout_.centre[v], input_.size[v]));
    for (auto g = static_cast<GroupId>(content.size()); g-- > 0;) {
      if (!content[g]) continue;
      const Box box{moved(content[g]->low, -kMargin, -kMargin - input_.group_title[g].height),
                    moved(content[g]->high, kMargin, kMargin)};
      include(input_.group_parent[g] == kNone ? bounds_ : content[input_.group_parent[g]], box);
      layout_.group_boxes.push_back({g, box});
    }
    std::ranges::reverse(layout_.group_boxes);
  }

  void move_to_origin() {
    const Box bounds = bounds_.value_or(Box{});
    const auto shift = [&](Point& point) { point = moved(point, -bounds.low.x, -bounds.low.y); };
    for (std::vector<Point>* points : {&layout_.centre, &layout_.points, &layout_.label_centre})
      std::ranges::for_each(*points, shift);
    for (GroupBox& group : layout_.group_boxes) shift(group.box.low), shift(group.box.high);
    layout_.extent = {bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y};
    layout_.columns = {{{}, {layout_.extent.width, layout_.extent.height}}};
  }

  const Graph& graph_;
  const LayoutInput& input_;
  Layout layout_;
  std::optional<Box> bounds_;
  std::map<std::pair<NodeId, NodeId>, int> edges_between_;
};

}  // namespace

Layout given_layout(const Graph& graph, const LayoutInput& input, bool keep_edges) {
  return Placer(graph, input).place(keep_edges);
}

}  // namespace opweave
