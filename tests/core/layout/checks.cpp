#include "tests/core/layout/checks.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

namespace opweave::test {
namespace {

void require(bool holds, const char* what, std::size_t index) {
  if (!holds) throw std::logic_error(std::string(what) + " (number " + std::to_string(index) + ")");
}

Box box_at(Point centre, Size size) {
  return {{centre.x - size.width / 2, centre.y - size.height / 2},
          {centre.x + size.width / 2, centre.y + size.height / 2}};
}
Box grown(Box box, Length x, Length y) {
  return {{box.low.x - x, box.low.y - y}, {box.high.x + x, box.high.y + y}};
}
bool overlap(Box a, Box b) {
  return a.low.x < b.high.x && b.low.x < a.high.x && a.low.y < b.high.y && b.low.y < a.high.y;
}
bool holds(Box outer, Box inner) {
  return outer.low.x <= inner.low.x && outer.low.y <= inner.low.y && inner.high.x <= outer.high.x &&
         inner.high.y <= outer.high.y;
}
bool holds(Box box, Point p) { return holds(box, Box{p, p}); }
Box bounds(Segment s) {
  return {{std::min(s.from.x, s.to.x), std::min(s.from.y, s.to.y)},
          {std::max(s.from.x, s.to.x), std::max(s.from.y, s.to.y)}};
}

// Finds the boxes that overlap a given one.
class BoxSet {
 public:
  explicit BoxSet(std::vector<Box> boxes) : boxes_(std::move(boxes)) {
    for (std::size_t i = 0; i < boxes_.size(); ++i)
      for (int column = boxes_[i].low.x / kCell; column <= boxes_[i].high.x / kCell; ++column)
        for (int row = boxes_[i].low.y / kCell; row <= boxes_[i].high.y / kCell; ++row)
          cells_[{column, row}].push_back(i);
  }

  template <class Visit>
  void each_overlapping(Box box, Visit visit) const {
    for (int column = box.low.x / kCell; column <= box.high.x / kCell; ++column) {
      const auto end = cells_.upper_bound({column, box.high.y / kCell});
      for (auto cell = cells_.lower_bound({column, box.low.y / kCell}); cell != end; ++cell)
        for (const std::size_t i : cell->second)
          if (overlap(box, boxes_[i])) visit(i);
    }
  }
  [[nodiscard]] const std::vector<Box>& boxes() const { return boxes_; }

 private:
  static constexpr Length kCell = 4 * kInch;
  std::vector<Box> boxes_;
  std::map<std::pair<int, int>, std::vector<std::size_t>> cells_;
};

// The nodes, then the connectors, then the labels.
BoxSet solid_things(const LayoutInput& input, const Layout& layout) {
  std::vector<Box> boxes;
  for (NodeId v = 0; v < static_cast<NodeId>(input.size.size()); ++v)
    boxes.push_back(node_box(input, layout, v));
  for (const Connector& connector : layout.connectors) boxes.push_back(connector.box);
  for (std::size_t e = 0; e < input.label_size.size(); ++e)
    if (input.label_size[e].width > 0) boxes.push_back(box_at(layout.label_centre[e], input.label_size[e]));
  return BoxSet(std::move(boxes));
}

void check_spacing(const LayoutInput& input, const Layout& layout, const BoxSet& solids) {
  const bool sideways = input.direction == Direction::kRight || input.direction == Direction::kLeft;
  const Length across = input.node_gap - 2, along = input.layer_gap - 2;
  for (std::size_t i = 0; i < solids.boxes().size(); ++i) {
    const Box box = solids.boxes()[i];
    require(holds({{}, {layout.extent.width, layout.extent.height}}, box),
            "something lies outside the extent", i);
    solids.each_overlapping(box, [&](std::size_t other) { require(other == i, "two things overlap", i); });
    if (i >= input.size.size()) continue;
    solids.each_overlapping(sideways ? grown(box, along, across) : grown(box, across, along),
                            [&](std::size_t other) {
                              require(other == i || other >= input.size.size(), "two nodes are too close", i);
                            });
  }
}

void check_ends(const LayoutInput& input, const Layout& layout, EdgeId e) {
  const std::uint32_t first = layout.first_point[e], last = layout.first_point[e + 1] - 1;
  require(first < last && (layout.step[first] & kStepMask) == kStart, "an edge has no path", e);
  require(holds(grown(node_box(input, layout, input.tail[e]), 1, 1), layout.points[first]),
          "an edge misses its tail", e);
  require(holds(grown(node_box(input, layout, input.head[e]), 1, 1), layout.points[last]),
          "an edge misses its head", e);
}

void check_paths(const LayoutInput& input, const Layout& layout, const BoxSet& solids) {
  const auto tag_at = [&](Point p, bool outgoing) {
    int tag = 0;
    solids.each_overlapping(grown({p, p}, 1, 1), [&](std::size_t i) {
      i -= input.size.size();
      if (i < layout.connectors.size() && layout.connectors[i].outgoing == outgoing)
        tag = layout.connectors[i].tag;
    });
    return tag;
  };
  for (EdgeId e = 0; e < static_cast<EdgeId>(input.tail.size()); ++e) {
    check_ends(input, layout, e);
    const std::uint32_t first = layout.first_point[e], last = layout.first_point[e + 1] - 1;
    for (std::uint32_t i = first + 1; i <= last; ++i) {
      require(holds({{}, {layout.extent.width, layout.extent.height}}, layout.points[i]),
              "an edge leaves the extent", e);
      if ((layout.step[i] & kStepMask) != kJump) continue;
      const int tag = tag_at(layout.points[i - 1], true);
      require(tag > 0 && tag == tag_at(layout.points[i], false), "an edge jumps between unmatched connectors",
              e);
    }
    for (const Segment segment : segments_of(layout, e))
      solids.each_overlapping(grown(bounds(segment), -2, -2), [&](std::size_t i) {
        const std::size_t connector = i - input.size.size();
        const bool is_bus =
            connector < layout.connectors.size() && layout.connectors[connector].bus_count > 0;
        require(is_bus || i == static_cast<std::size_t>(input.tail[e]) ||
                    i == static_cast<std::size_t>(input.head[e]),
                "an edge runs through something", e);
      });
  }
}

void check_groups(const LayoutInput& input, const Layout& layout) {
  const auto is_within = [&](GroupId group, GroupId outer) {
    while (group > outer) group = input.group_parent[group];
    return group == outer;
  };
  std::vector<Box> boxes;
  for (const GroupBox& box : layout.group_boxes) boxes.push_back(box.box);
  const BoxSet set(boxes);
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    const GroupId group = layout.group_boxes[b].group;
    require(boxes[b].high.x - boxes[b].low.x >= input.group_title[group].width,
            "a box is narrower than its title", b);
    set.each_overlapping(boxes[b], [&](std::size_t other) {
      const GroupId outer = layout.group_boxes[other].group;
      const bool is_inner =
          other < b && outer != group && is_within(group, outer) && holds(boxes[other], boxes[b]);
      require(other >= b || is_inner, "two boxes overlap", b);
    });
  }
  for (NodeId v = 0; v < static_cast<NodeId>(input.group.size()); ++v) {
    const Box node = node_box(input, layout, v);
    bool is_held = input.group[v] == kNone;
    set.each_overlapping(grown(node, 1, 1), [&](std::size_t b) {
      const GroupId group = layout.group_boxes[b].group;
      Box below_title = boxes[b];
      below_title.low.y += input.group_title[group].height;
      require(is_within(input.group[v], group) && holds(below_title, node),
              "a node is in a foreign box or a title", v);
      is_held |= group == input.group[v];
    });
    require(is_held, "a node is outside its box", v);
  }
}

bool cross(Segment a, Segment b) {
  const auto side = [](Segment s, Point p) {
    const std::int64_t area = std::int64_t{s.to.x - s.from.x} * (p.y - s.from.y) -
                              std::int64_t{s.to.y - s.from.y} * (p.x - s.from.x);
    return area > 0;
  };
  return side(a, b.from) != side(a, b.to) && side(b, a.from) != side(b, a.to);
}

}  // namespace

Box node_box(const LayoutInput& input, const Layout& layout, NodeId v) {
  return box_at(layout.centre[v], input.size[v]);
}

std::vector<Segment> segments_of(const Layout& layout, EdgeId e) {
  constexpr int kPieces = 4;
  std::vector<Segment> segments;
  for (std::uint32_t i = layout.first_point[e] + 1; i < layout.first_point[e + 1]; ++i) {
    const int step = layout.step[i] & kStepMask;
    if (step == kLine) segments.push_back({layout.points[i - 1], layout.points[i]});
    if (step != kCurve) continue;
    const Point* const p = &layout.points[i - 3];
    const auto at = [&](std::int64_t t) {
      const std::int64_t u = kPieces - t;
      const auto mix = [&](Length Point::*c) {
        const std::int64_t sum =
            u * u * u * p[0].*c + 3 * u * u * t * p[1].*c + 3 * u * t * t * p[2].*c + t * t * t * p[3].*c;
        return static_cast<Length>(sum / kPieces / kPieces / kPieces);
      };
      return Point{mix(&Point::x), mix(&Point::y)};
    };
    for (int t = 0; t < kPieces; ++t) segments.push_back({at(t), at(t + 1)});
  }
  return segments;
}

::testing::AssertionResult is_valid(const LayoutInput& input, const Layout& layout) {
  try {
    require(layout.centre.size() == input.size.size() && layout.first_point.size() == input.tail.size() + 1,
            "nodes or edges are missing", 0);
    const BoxSet solids = solid_things(input, layout);
    check_spacing(input, layout, solids);
    check_paths(input, layout, solids);
    check_groups(input, layout);
  } catch (const std::logic_error& error) {
    return ::testing::AssertionFailure() << error.what();
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult is_valid_free_layout(const LayoutInput& input, const Layout& layout) {
  try {
    const Box extent{{}, {layout.extent.width, layout.extent.height}};
    const BoxSet solids = solid_things(input, layout);
    for (std::size_t v = 0; v < input.size.size(); ++v) {
      require(holds(extent, solids.boxes()[v]), "a node lies outside the extent", v);
      solids.each_overlapping(solids.boxes()[v], [&](std::size_t other) {
        require(other == v || other >= input.size.size(), "two nodes overlap", v);
      });
    }
    for (EdgeId e = 0; e < static_cast<EdgeId>(input.tail.size()); ++e) check_ends(input, layout, e);
    for (std::size_t i = 0; i < layout.points.size(); ++i)
      require(holds(extent, layout.points[i]), "a point lies outside the extent", i);
  } catch (const std::logic_error& error) {
    return ::testing::AssertionFailure() << error.what();
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult has_valid_boxes(const LayoutInput& input, const Layout& layout) {
  try {
    check_groups(input, layout);
  } catch (const std::logic_error& error) {
    return ::testing::AssertionFailure() << error.what();
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult same_geometry(const Layout& a, const Layout& b) {
  if (a.centre != b.centre) return ::testing::AssertionFailure() << "the nodes differ";
  if (a.first_point != b.first_point || a.points != b.points || a.step != b.step)
    return ::testing::AssertionFailure() << "the paths differ";
  if (a.extent != b.extent || a.label_centre != b.label_centre || a.columns != b.columns ||
      !std::ranges::equal(a.group_boxes, b.group_boxes, {}, &GroupBox::box, &GroupBox::box) ||
      !std::ranges::equal(a.connectors, b.connectors, {}, &Connector::box, &Connector::box))
    return ::testing::AssertionFailure() << "the labels, boxes or columns differ";
  return ::testing::AssertionSuccess();
}

int crossing_pairs(const LayoutInput& input, const Layout& layout) {
  std::vector<std::vector<Segment>> paths;
  int pairs = 0;
  for (EdgeId e = 0; e < static_cast<EdgeId>(input.tail.size()); ++e) {
    paths.push_back(segments_of(layout, e));
    for (EdgeId f = 0; f < e; ++f) {
      const auto touches = [&](NodeId v) { return v == input.tail[f] || v == input.head[f]; };
      if (touches(input.tail[e]) || touches(input.head[e])) continue;
      pairs += std::ranges::any_of(paths[e], [&](Segment a) {
        return std::ranges::any_of(paths[f], [&](Segment b) { return cross(a, b); });
      });
    }
  }
  return pairs;
}

}  // namespace opweave::test
