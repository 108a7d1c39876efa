#include "render/output/opw_layout.h"

#include <array>

#include "render/output/opw_graph.h"

namespace opweave::opw {
namespace {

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

}  // namespace

void add_layout(SectionWriter& out, const Layout& layout) {
  layout_columns(layout, [&](std::string_view name, const auto& column) { out.add(name, column); });
  out.add("layout.bundled", std::string(layout.bundled ? 1 : 0, '\1'));
  out.add("layout.extent", std::array{layout.extent});
  std::vector<ConnectorWords> connectors;
  for (const Connector& c : layout.connectors)
    connectors.push_back(
        {c.box.low.x, c.box.low.y, c.box.high.x, c.box.high.y, c.node, c.edge, c.tag, c.outgoing});
  out.add("layout.connectors", connectors);
  std::vector<std::int32_t> bus_counts;
  for (const Connector& c : layout.connectors) bus_counts.push_back(c.bus_count);
  if (std::ranges::any_of(bus_counts, std::identity{})) out.add("layout.bus_counts", bus_counts);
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

void check_layout(const SectionReader& in, const Layout& layout, std::size_t nodes, std::size_t edges,
                  GroupId groups) {
  const auto is_box = [](const Box& box) { return box.low.x <= box.high.x && box.low.y <= box.high.y; };
  in.require(layout.centre.size() == nodes, "layout.centre");
  in.require(layout.returns.empty() || layout.returns.size() == nodes, "layout.returns");
  in.require(layout.first_point.size() == edges + 1, "layout.first_point");
  in.require(layout.label_centre.empty() || layout.label_centre.size() == edges, "layout.label_centre");
  for (const GroupBox& box : layout.group_boxes)
    in.require(box.group >= 0 && box.group < groups && is_box(box.box), "layout.group_boxes");
  for (const Connector& c : layout.connectors)
    in.require(c.node >= 0 && c.node < nodes && c.edge >= 0 && c.edge < edges && is_box(c.box),
               "layout.connectors");
}

}  // namespace opweave::opw
