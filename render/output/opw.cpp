#include "render/output/opw.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.h"
#include "render/output/opw_graph.h"

namespace opweave {
namespace {

using namespace opw;

// These are stored as they lie in memory. A change to one needs a new version of the format.
static_assert(sizeof(Point) == 8 && sizeof(Size) == 8 && sizeof(Box) == 16 && sizeof(GroupBox) == 20);
static_assert(sizeof(SavedBox) == 16 && sizeof(SavedRepeat) == 12);

constexpr std::string_view kSourcePrefix = "source/";

using ConnectorWords = std::array<std::int32_t, 8>;

template <class AnyLayout, class Visit>
void layout_columns(AnyLayout& layout, Visit visit) {
  visit("layout.centre", layout.centre);
  visit("layout.returns", layout.returns);
  visit("layout.first_point", layout.first_point);
  visit("layout.points", layout.points);
  visit("layout.step", layout.step);
  visit("layout.label_centre", layout.label_centre);
  visit("layout.group_boxes", layout.group_boxes);
  visit("layout.columns", layout.columns);
}

// Each curve must have its two control points and its end within its edge.
bool are_paths(const Layout& layout) {
  for (std::size_t e = 0; e + 1 < layout.first_point.size(); ++e) {
    const std::uint32_t end = layout.first_point[e + 1];
    for (std::uint32_t at = layout.first_point[e] + 1; at < end; ++at) {
      const int step = layout.step[at] & kStepMask;
      if (step == kControl) at += 2;
      if (step == kControl ? at >= end || (layout.step[at] & kStepMask) != kCurve
                           : step != kLine && step != kJump)
        return false;
    }
  }
  return true;
}

Layout read_layout(const SectionReader& in) {
  Layout layout;
  layout_columns(layout, [&](std::string_view name, auto& column) { in.read(name, column); });
  std::vector<Size> extent;
  in.read("layout.extent", extent);
  in.require(extent.size() == 1 && extent[0].width >= 0 && extent[0].height >= 0, "layout.extent");
  layout.extent = extent[0];
  std::string bundled;
  in.read("layout.bundled", bundled);
  layout.bundled = !bundled.empty();
  std::vector<ConnectorWords> connectors;
  in.read("layout.connectors", connectors);
  for (const ConnectorWords& c : connectors)
    layout.connectors.push_back({{{c[0], c[1]}, {c[2], c[3]}}, c[4], c[5], c[6], c[7] != 0});
  std::vector<std::int32_t> bus_counts;
  in.read("layout.bus_counts", bus_counts);
  in.require(bus_counts.empty() || bus_counts.size() == connectors.size(), "layout.bus_counts");
  for (std::size_t i = 0; i < bus_counts.size(); ++i) layout.connectors[i].bus_count = bus_counts[i];
  in.require(are_runs(layout.first_point, layout.points.size()), "layout.first_point");
  in.require(layout.step.size() == layout.points.size() && are_paths(layout), "layout.step");
  layout.report.backend = "none";
  return layout;
}

void check_layout(const SectionReader& in, const SavedDrawing& saved) {
  const Layout& layout = saved.layout;
  const std::size_t nodes = saved.graph.op.size(), edges = saved.graph.tail.size();
  const auto is_size = [](Size size) {
    return size.width >= 0 && size.height >= 0 && size.width < 1 << 28 && size.height < 1 << 28;
  };
  const auto is_box = [](const Box& box) { return box.low.x <= box.high.x && box.low.y <= box.high.y; };
  in.require(saved.size.size() == nodes && std::all_of(saved.size.begin(), saved.size.end(), is_size),
             "node.size");
  in.require(layout.centre.size() == nodes, "layout.centre");
  in.require(layout.returns.empty() || layout.returns.size() == nodes, "layout.returns");
  in.require(layout.first_point.size() == edges + 1, "layout.first_point");
  in.require(layout.label_centre.empty() || layout.label_centre.size() == edges, "layout.label_centre");
  for (const GroupBox& box : layout.group_boxes)
    in.require(box.group >= 0 && box.group < saved.graph.group_count() && is_box(box.box),
               "layout.group_boxes");
  for (const Connector& c : layout.connectors)
    in.require(c.node >= 0 && c.node < nodes && c.edge >= 0 && c.edge < edges && is_box(c.box),
               "layout.connectors");
}

std::optional<SavedView> read_view(const SectionReader& in, NodeId nodes) {
  std::vector<double> view;
  in.read("view", view);
  if (view.empty()) return std::nullopt;
  in.require(view.size() >= 4 && std::abs(view[0]) < 1e12 && std::abs(view[1]) < 1e12 && view[2] > 1e-9 &&
                 view[2] < 1e3 && view[3] >= kNone && view[3] < nodes,
             "view");
  return SavedView{{view[0], view[1]}, view[2], static_cast<NodeId>(view[3])};
}

// For styles and settings, which are each a name and a text.
template <class Pair>
void add_pairs(SectionWriter& out, const std::string& name, const std::vector<Pair>& pairs) {
  add_texts(out, name, 2 * pairs.size(), [&](std::size_t i) -> std::string_view {
    const auto& [first, second] = pairs[i / 2];
    return i % 2 == 0 ? first : second;
  });
}

template <class Pair>
void read_pairs(const SectionReader& in, const std::string& name, std::vector<Pair>& pairs) {
  bool is_first = true;
  read_texts(in, name, [&](std::string_view text) {
    auto& [first, second] = is_first ? pairs.emplace_back() : pairs.back();
    (is_first ? first : second) = text;
    is_first = !is_first;
  });
}

template <class AnySource, class Visit>
void source_columns(AnySource& source, Visit visit) {
  visit("node_of", source.node_of);
  visit("origin", source.origin);
  visit("boxes.groups", source.groups);
  visit("boxes.collapsed", source.collapsed);
  visit("boxes.opened", source.opened);
  visit("boxes.closed", source.closed);
  visit("repeats", source.repeats);
  visit("overview.hash", source.parts_hash);
  visit("overview.stacks", source.stacks);
}

void add_source(SectionWriter& out, const SavedSource& source) {
  out.set_prefix(kSourcePrefix);
  add_graph(out, source.graph);
  add_data(out, source.data);
  add_pairs(out, "views", source.views);
  source_columns(source, [&](std::string_view name, const auto& column) { out.add(name, column); });
  out.set_prefix("");
}

std::optional<SavedSource> read_source(const SectionReader& in, const Graph& drawn) {
  if (in.names().empty()) return std::nullopt;
  SavedSource source;
  source.graph = read_graph(in);
  source.data = read_data(in, source.graph);
  read_pairs(in, "views", source.views);
  source_columns(source, [&](std::string_view name, auto& column) { in.read(name, column); });
  const std::size_t nodes = source.graph.op.size();
  in.require(source.node_of.size() == nodes && all_within(source.node_of, kNone, drawn.op.size()), "node_of");
  in.require(source.origin.size() == drawn.op.size() && all_within(source.origin, 0, nodes), "origin");
  const auto check_boxes = [&](std::string_view name, const std::vector<SavedBox>& boxes, std::int32_t end) {
    for (const SavedBox& box : boxes)
      in.require(box.drawn_as >= kNone && box.drawn_as < end && box.group >= kNone &&
                     box.group < source.graph.group_count() && box.repeat >= kNone &&
                     box.repeat < std::ssize(source.repeats) && (box.drawn_as != kNone || end == 0),
                 name);
  };
  check_boxes("boxes.groups", source.groups, drawn.group_count());
  check_boxes("boxes.collapsed", source.collapsed, drawn.node_count());
  check_boxes("boxes.opened", source.opened, 0);
  check_boxes("boxes.closed", source.closed, 0);
  for (const SavedRepeat& repeat : source.repeats)
    in.require(repeat.node >= kNone && repeat.node < source.graph.node_count() && repeat.instance >= -1 &&
                   repeat.instance < repeat.count,
               "repeats");
  return source;
}

}  // namespace

void write_opw(const DrawingToSave& drawing, const Sink& sink) {
  SectionWriter out;
  add_graph(out, drawing.graph);
  out.add("node.size", drawing.size);
  layout_columns(drawing.layout, [&](std::string_view name, const auto& column) { out.add(name, column); });
  out.add("layout.bundled", std::string(drawing.layout.bundled ? 1 : 0, '\1'));
  out.add("layout.extent", std::array{drawing.layout.extent});
  std::vector<ConnectorWords> connectors;
  for (const Connector& c : drawing.layout.connectors)
    connectors.push_back(
        {c.box.low.x, c.box.low.y, c.box.high.x, c.box.high.y, c.node, c.edge, c.tag, c.outgoing});
  out.add("layout.connectors", connectors);
  std::vector<std::int32_t> bus_counts;
  for (const Connector& c : drawing.layout.connectors) bus_counts.push_back(c.bus_count);
  if (std::ranges::any_of(bus_counts, std::identity{})) out.add("layout.bus_counts", bus_counts);
  add_pairs(out, "styles", drawing.styles);
  add_pairs(out, "layout.options", drawing.layout_options);
  out.add("layout.pinned", drawing.pinned);
  if (drawing.source != nullptr) add_source(out, *drawing.source);
  if (drawing.data != nullptr) add_data(out, *drawing.data);
  if (const auto& view = drawing.view)
    out.add("view", std::array<double, 4>{view->centre.x, view->centre.y, view->zoom, 1.0 * view->selected});
  out.finish(kOpwVersion, sink);
}

bool is_opw(std::string_view bytes) {
  return bytes.size() >= 2 && kOpwSignature.starts_with(bytes.substr(0, 4));
}

SavedDrawing read_opw(std::string_view bytes, const std::string& file) {
  const SectionReader in(bytes, file, kOpwVersion);
  SavedDrawing saved;
  concurrently(
      bytes.size(), [&] { saved.graph = read_graph(in); }, [&] { saved.layout = read_layout(in); });
  in.read("node.size", saved.size);
  check_layout(in, saved);
  read_pairs(in, "styles", saved.styles);
  saved.data = read_data(in, saved.graph);
  saved.source = read_source(in.within(kSourcePrefix), saved.graph);
  read_pairs(in, "layout.options", saved.layout_options);
  in.read("layout.pinned", saved.pinned);
  in.require(all_within(saved.pinned, 0, saved.size.size()), "layout.pinned");
  saved.view = read_view(in, saved.graph.node_count());
  return saved;
}

}  // namespace opweave
