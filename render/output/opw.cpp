#include "render/output/opw.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.h"
#include "render/output/opw_graph.h"
#include "render/output/opw_layout.h"

namespace opweave {
namespace {

using namespace opw;

// These are stored as they lie in memory. A change to one needs a new version of the format.
static_assert(sizeof(Point) == 8 && sizeof(Size) == 8 && sizeof(Box) == 16 && sizeof(GroupBox) == 20);
static_assert(sizeof(SavedBox) == 16 && sizeof(SavedRepeat) == 12);

constexpr std::string_view kSourcePrefix = "source/";

void check_sizes(const SectionReader& in, const SavedDrawing& saved) {
  const auto is_size = [](Size size) {
    return size.width >= 0 && size.height >= 0 && size.width < 1 << 28 && size.height < 1 << 28;
  };
  in.require(saved.size.size() == saved.graph.op.size() &&
                 std::all_of(saved.size.begin(), saved.size.end(), is_size),
             "node.size");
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
  add_layout(out, drawing.layout);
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
  check_sizes(in, saved);
  check_layout(in, saved.layout, saved.graph.op.size(), saved.graph.tail.size(), saved.graph.group_count());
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
