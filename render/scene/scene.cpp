#include "render/scene/scene.h"

#include <algorithm>

#include "core/layout/boxes.h"
#include "core/parallel.h"
#include "render/scene/beside_edges.h"
#include "render/scene/canvas.h"
#include "render/scene/path.h"

namespace opweave {
namespace {

constexpr double kMargin = 0.11 * kInch, kPickPx = 5, kBundledOpacity = 0.5;
// A longer step is a strand of its own, so that the box round a strand is mostly ink.
constexpr Length kLongStep = 4 * kInch;

template <class Visit>
void for_each_strand(const Layout& layout, EdgeId e, const Visit& visit) {
  bool open = false;
  Strand strand;
  for (std::uint32_t from = layout.first_point[e], to = 0; from + 1 < layout.first_point[e + 1]; from = to) {
    to = from + ((layout.step[from + 1] & kStepMask) == kControl ? 3 : 1);
    if ((layout.step[to] & kShared) != 0 || (layout.step[to] & kStepMask) == kJump) {
      open = false;
      continue;
    }
    const Point a = layout.points[from], b = layout.points[to];
    const bool is_long = std::abs(a.x - b.x) > kLongStep || std::abs(a.y - b.y) > kLongStep;
    const bool is_last = to + 1 == layout.first_point[e + 1];
    if (!open || (is_long && !is_last)) {
      if (strand.edge != kNone) visit(strand);
      strand = {e, from, to};
    }
    strand.last = to;
    // The last step stays with the one before it, since an arrowhead may reach into that.
    open = !is_long || to + 2 == layout.first_point[e + 1];
  }
  if (strand.edge != kNone) visit(strand);
}

void index_strands(Scene& scene) {
  const Layout& layout = scene.layout;
  const Offsets<int> places(scene.graph.edge_count(), 0, [&](EdgeId e) {
    int strands = 0;
    for_each_strand(layout, e, [&](const Strand& /*strand*/) { ++strands; });
    return strands;
  });
  std::vector<Box> boxes;
  resize_on_all_threads(scene.strands, places.end());
  resize_on_all_threads(boxes, places.end());
  places.for_each([&](EdgeId e, int& id) {
    for_each_strand(layout, e, [&](const Strand& strand) {
      Box hull{layout.points[strand.first], layout.points[strand.first]};
      for (std::uint32_t at = strand.first + 1; at <= strand.last; ++at)
        hull = joined(hull, layout.points[at]);
      scene.strands[id] = strand;
      boxes[id++] = hull;
    });
  });
  scene.strand_index = BoxIndex(boxes);
}

void index_nodes(Scene& scene) {
  std::vector<Box> boxes(scene.graph.node_count());
  std::vector<Length> heights;
  const NodeId stride = scene.graph.node_count() / 1000 + 1;
  for (NodeId v = 0; v < scene.graph.node_count(); ++v) {
    boxes[v] = box_around(scene.layout.centre[v], scene.styled.size[v]);
    if (v % stride == 0) heights.push_back(scene.styled.size[v].height);
  }
  scene.node_index = BoxIndex(boxes);
  if (heights.empty()) return;
  std::sort(heights.begin(), heights.end());
  scene.node_height = std::max(heights[heights.size() / 2], kInch / 4);
}

void index_the_rest(Scene& scene) {
  const Layout& layout = scene.layout;
  const Styled& styled = scene.styled;
  std::vector<Box> labels, groups, connectors;
  for (EdgeId e = 0; e < layout.label_centre.size(); ++e) {
    Size size;
    for (const ZoomBand& band : styled.bands)
      if (const Size own = styled.labels[band.edge_label[e]].size; own.width > size.width) size = own;
    if (size.width == 0) continue;
    scene.labelled_edges.push_back(e);
    labels.push_back(box_around(layout.label_centre[e], size));
  }
  for (const GroupBox& group : layout.group_boxes) {
    groups.push_back(group.box);
    const std::vector<TextRun>& title = styled.labels[styled.group_label[group.group]].runs;
    if (!title.empty() && styled.node_looks[styled.group_look[group.group]].visible)
      scene.landmarks.push_back({group.box, std::string(styled.strings[title[0].text]), title[0].size});
  }
  for (const Connector& connector : layout.connectors) connectors.push_back(connector.box);
  scene.label_index = BoxIndex(labels);
  scene.group_index = BoxIndex(groups);
  scene.connector_index = BoxIndex(connectors);
}

// Of a few places around its node or its end of an edge, the first that covers no node, or else the first.
Vec place_side_label(const Scene& scene, const SideLabel& side, Vec half) {
  std::vector<Vec> places;
  if (side.place == SideLabel::Place::kNode) {
    const Rect node = scene.node_rect(side.id);
    for (const Vec corner : {node.low, Vec{node.high.x, node.low.y}, Vec{node.low.x, node.high.y}, node.high})
      places.push_back(
          corner + Vec{corner.x == node.low.x ? -half.x : half.x, corner.y == node.low.y ? -half.y : half.y});
  } else {
    Path path;
    path.trace(scene.layout, side.id, {});
    if (path.pieces.empty()) return to_vec(scene.layout.centre[scene.graph.tail[side.id]]);
    const Piece end =
        side.place == SideLabel::Place::kTail ? path.pieces.front() : path.pieces.back().reversed();
    const Vec step = end.at(0.3) - end.from, away = step * (1 / std::max(length(step), 1e-9)),
              across{away.y, -away.x};
    const auto reach = [&](Vec towards) {
      return towards * (std::abs(towards.x) * half.x + std::abs(towards.y) * half.y + 0.06 * kInch);
    };
    places = {end.from + reach(away) + reach(across), end.from + reach(away) - reach(across)};
  }
  const auto is_free = [&](Vec place) {
    return scene.node_index.find(rect_around(place, half * 0.9), 1).empty();
  };
  const auto free = std::find_if(places.begin(), places.end(), is_free);
  return free == places.end() ? places[0] : *free;
}

void index_side_labels(Scene& scene) {
  std::vector<Box> boxes;
  for (const SideLabel& side : scene.styled.side_labels) {
    const Size size = scene.styled.labels[side.label].size;
    const Vec centre = scene.side_label_centres.emplace_back(
        place_side_label(scene, side, {size.width / 2.0, size.height / 2.0}));
    boxes.push_back(box_around({static_cast<Length>(centre.x), static_cast<Length>(centre.y)}, size));
    scene.bounds = scene.bounds.joined(to_rect(boxes.back()));
  }
  scene.side_label_index = BoxIndex(boxes);
}

void index_edge_counts(Scene& scene) {
  scene.edge_counts = count_hidden_edges(scene.graph, scene.styled, scene.layout);
  std::vector<Box> boxes;
  for (const EdgeCount& count : scene.edge_counts) {
    const double height = kCountPoints * kPoint,
                 width = 0.6 * height * (2 + std::floor(std::log10(count.count)));
    const Vec centre = count.at + Vec{width / 2 - anchor_offset(count.align, width), -kCountBaseline};
    boxes.push_back(box_around({static_cast<Length>(centre.x), static_cast<Length>(centre.y)},
                               Size{static_cast<Length>(width), static_cast<Length>(height)}));
    scene.bounds = scene.bounds.joined(to_rect(boxes.back()));
  }
  scene.edge_count_index = BoxIndex(boxes);
}

double distance_to_segment(Vec point, Vec a, Vec b) {
  const double t = std::clamp(dot(point - a, b - a) / std::max(dot(b - a, b - a), 1e-9), 0.0, 1.0);
  return length(a + (b - a) * t - point);
}

double distance_to_path(Vec point, const Path& path) {
  double nearest = HUGE_VAL;
  for (const Piece& piece : path.pieces) {
    const int parts = piece.step == kCurve ? 16 : 1;
    for (int i = 0; i < parts; ++i)
      nearest = std::min(nearest,
                         distance_to_segment(point, piece.at(1.0 * i / parts), piece.at((i + 1.0) / parts)));
  }
  return nearest;
}

double distance_to_rect(Vec point, const Rect& rect) {
  return length(point - Vec{std::clamp(point.x, rect.low.x, rect.high.x),
                            std::clamp(point.y, rect.low.y, rect.high.y)});
}

}  // namespace

Scene::Scene(const Graph& graph, const Styled& styled, const Layout& layout)
    : graph(graph), styled(styled), layout(layout) {
  if (layout.bundled) edge_opacity = kBundledOpacity;
  concurrently(
      graph.edge_count(), [&] { index_strands(*this); }, [&] { index_nodes(*this); },
      [&] { index_the_rest(*this); });

  bounds = {{0, 0}, {1.0 * layout.extent.width, 1.0 * layout.extent.height}};
  index_side_labels(*this);
  index_edge_counts(*this);
  if (styled.caption != 0) {
    const Size size = styled.labels[styled.caption].size;
    const double away = kMargin + size.height / 2.0;
    caption_centre = {bounds.centre().x, styled.caption_on_top ? bounds.low.y - away : bounds.high.y + away};
    bounds = bounds.joined(rect_around(caption_centre, {size.width / 2.0, size.height / 2.0}));
  }
  bounds = bounds.grown(kMargin);
}

std::vector<LegendEntry> Scene::legend_at(double scale) const {
  using Kind = LegendEntry::Kind;
  const Theme& theme = styled.theme;
  std::vector<LegendEntry> legend = styled.legend;
  if (layout.returns.empty()) return legend;
  const auto add = [&](Kind kind, const char* text, Color color) {
    legend.push_back({kind, text, {color, color}, "", ""});
  };
  if (share_of_halves(scale) > 0.5 &&
      std::erase_if(legend, [](const LegendEntry& entry) { return entry.of_default_style; }) > 0) {
    add(Kind::kSwatch, "first half, downwards", theme.first_half);
    add(Kind::kSwatch, "second half, upwards", theme.return_edge);
  } else if (theme.edge != theme.return_edge &&
             std::any_of(styled.edge_looks.begin(), styled.edge_looks.end(),
                         [](const EdgeLook& look) { return !look.own_color; })) {
    add(Kind::kLine, "across the fold", theme.fold_edge);
    add(Kind::kLine, "second half, upwards", theme.return_edge);
  }
  return legend;
}

NodeId Scene::nearest_node(Vec world, const std::function<bool(NodeId)>& counts) const {
  NodeId nearest = kNone;
  double least = HUGE_VAL;
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const Vec away = to_vec(layout.centre[v]) - world;
    if (dot(away, away) >= least || (counts && !counts(v))) continue;
    least = dot(away, away);
    nearest = v;
  }
  return nearest;
}

Item Scene::pick(const Camera& camera, Vec screen) const {
  const Vec point = camera.to_world(screen);
  const double reach = kPickPx * camera.density / camera.scale;
  const Rect near = rect_around(point, {reach, reach});
  const ZoomBand& band = styled.band_at(camera.zoom());
  Item best;
  double least = reach;
  const auto offer = [&](Item::Kind kind, std::int32_t id, double distance) {
    if (distance >= least) return;
    best = {kind, id};
    least = distance;
  };
  for (const NodeId v : node_index.find(near))
    if (styled.node_looks[band.node_look[v]].visible)
      offer(Item::Kind::kNode, v, distance_to_rect(point, node_rect(v)));
  for (const std::int32_t id : connector_index.find(near))
    offer(Item::Kind::kConnector, id, distance_to_rect(point, to_rect(layout.connectors[id].box)));
  // From afar edges cannot be told apart, and would only be in the way.
  if (node_height > reach) {
    Path path;
    for (const std::int32_t id : strand_index.find(near)) {
      const Strand& strand = strands[id];
      if (!styled.edge_looks[band.edge_look[strand.edge]].visible) continue;
      path.trace(layout, strand.edge, strand.first, strand.last, {});
      offer(Item::Kind::kEdge, strand.edge, distance_to_path(point, path));
    }
  }
  if (best.kind != Item::Kind::kNothing) return best;
  for (const std::int32_t id : group_index.find({point, point}))
    best = {Item::Kind::kGroupBox, std::max(id, best.id)};
  return best;
}

}  // namespace opweave
