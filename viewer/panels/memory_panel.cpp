// The curve of live memory, and what is live at its peak.
#include <algorithm>
#include <cmath>

#include "core/style/rich_text.h"
#include "render/scene/describe.h"
#include "viewer/model/restructure.h"
#include "viewer/panels/panels.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

void show_curve(const Ui& ui, const MemoryCurve& curve) {
  const Vec corner = to_vec(ImGui::GetCursorScreenPos()),
            size{std::max(ImGui::GetContentRegionAvail().x, 1.0F), em(7)};
  const bool is_clicked = ImGui::InvisibleButton("curve", to_imgui(size));
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const auto at = [&](double place, double bytes) {
    return to_imgui(corner + Vec{size.x * place, size.y * (1 - bytes / curve.peak.bytes)});
  };
  const auto mark = [&](NodeId source, ImU32 color) {
    draw.AddLine(at(curve.place_of(source), 0), at(curve.place_of(source), curve.peak.bytes), color,
                 em(0.12F));
  };
  draw.AddRectFilled(at(0, curve.peak.bytes), at(1, 0), ImGui::GetColorU32(ImGuiCol_FrameBg));
  for (std::size_t i = 0; i < curve.points.size(); ++i) {
    const double from = i == 0 ? 0 : curve.place_of(curve.points[i].node),
                 to = i + 1 == curve.points.size() ? 1 : curve.place_of(curve.points[i + 1].node);
    draw.AddRectFilled(at(from, curve.points[i].bytes), at(to, 0), packed(kHeatColor));
  }
  mark(curve.peak.node, packed(rgb(0x991429)));
  if (const NodeId v = ui.explorer().selected_node(); v != kNone)
    mark(ui.workspace.document()->shown->origin[v], packed(ui.scene().styled.theme.highlight));
  if (!ImGui::IsItemHovered()) return;
  const double place = (ImGui::GetIO().MousePos.x - corner.x) / size.x;
  const MemoryCurve::Point point = std::ranges::min(curve.points, {}, [&](const MemoryCurve::Point& p) {
    return std::abs(curve.place_of(p.node) - place);
  });
  mark(point.node, ImGui::GetColorU32(ImGuiCol_Text));
  point_at(ui, point.node);
  hint(amount_text(point.bytes, Unit::kBytes) + " at " +
       shortened(node_name(curve.whole->graph(), point.node), 60));
  if (is_clicked) open_to(ui.workspace, point.node);
}

void show_link(const Ui& ui, int id, NodeId source) {
  ImGui::TableNextColumn();
  if (source == kNone) return;
  const Graph& graph = ui.workspace.document()->whole->graph();
  if (text_row(id, node_name(graph, source), "")) open_to(ui.workspace, source);
  if (ImGui::IsItemHovered()) point_at(ui, source);
  hint(shortened(graph.strings[graph.op[source]], 60) + "  " + shortened(node_name(graph, source), 120) +
       "\n" + shortened(graph.strings[graph.type[source]], 120));
}

}  // namespace

void show_memory(const Ui& ui) {
  const Exhibit& document = *ui.workspace.document();
  std::optional<MemoryCurve>& known = ui.state.memory_curve;
  if (!known || known->whole != document.whole) known.emplace(document);
  const MemoryCurve& curve = *known;
  if (curve.points.empty())
    return paragraph(
        "The sizes of most values are unknown. If they are symbolic, fix them with --dim NAME=N.");
  dim_text("Live values, in the file's order");
  show_curve(ui, curve);
  if (text_row(-1, "Peak: " + amount_text(curve.peak.bytes, Unit::kBytes),
               node_name(document.whole->graph(), curve.peak.node)))
    open_to(ui.workspace, curve.peak.node);
  if (curve.at_peak.empty() || !ImGui::BeginTable("peak", 3, ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg))
    return;
  ImGui::TableSetupColumn("size", ImGuiTableColumnFlags_WidthFixed, em(3.8F));
  ImGui::TableSetupColumn("made by", ImGuiTableColumnFlags_WidthStretch);
  ImGui::TableSetupColumn("last used by", ImGuiTableColumnFlags_WidthStretch);
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableHeadersRow();
  ImGuiListClipper clipper;
  for (clipper.Begin(static_cast<int>(curve.at_peak.size())); clipper.Step();) {
    for (int at = clipper.DisplayStart; at < clipper.DisplayEnd; ++at) {
      ImGui::TableNextRow();
      ImGui::TableNextColumn();
      right_aligned(amount_text(curve.at_peak[at].bytes, Unit::kBytes));
      show_link(ui, 2 * at, curve.at_peak[at].maker);
      show_link(ui, 2 * at + 1, curve.at_peak[at].last_user);
    }
  }
  ImGui::EndTable();
}

}  // namespace opweave
