// The panel's frame and tabs, and the list of search results.
#include "viewer/model/restructure.h"
#include "viewer/panels/panels.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

void show_sort_order(const Ui& ui) {
  Explorer& explorer = ui.explorer();
  const std::string sorted_by = explorer.search().sorted_by;
  ImGui::SetNextItemWidth(-1);
  if (!ImGui::BeginCombo(
          "##sort", sorted_by.empty() ? "In the graph's order" : ("Highest " + sorted_by + " first").c_str()))
    return;
  if (text_row(-1, "In the graph's order", "", sorted_by.empty())) explorer.sort_results("");
  int id = 0;
  for (const std::string& field : ui.state.numeric_fields)
    if (text_row(id++, "Highest " + field + " first", "", field == sorted_by)) explorer.sort_results(field);
  ImGui::EndCombo();
}

void show_results(const Ui& ui) {
  Explorer& explorer = ui.explorer();
  const Search& search = explorer.search();
  if (search.text.empty()) {
    paragraph("Type / and a word or a query. To rank all nodes:");
    int id = 0;
    for (const std::string& field : ui.state.numeric_fields) {
      if (!text_row(id++, "Highest " + field + " first", "")) continue;
      explorer.run_search("*");
      explorer.sort_results(field);
    }
    return;
  }
  if (!search.problem.empty()) paragraph(search.problem, to_imgui(kWarningColor));
  show_sort_order(ui);
  ImGui::BeginChild("rows");
  const float row_height = ImGui::GetTextLineHeightWithSpacing(),
              top = row_height * static_cast<float>(search.current);
  if (std::exchange(ui.state.scrolled_to, search.current) != search.current &&
      (top < ImGui::GetScrollY() || top + row_height > ImGui::GetScrollY() + ImGui::GetWindowHeight()))
    ImGui::SetScrollY(top - ImGui::GetWindowHeight() / 2);
  // Sizes are best read from the types.
  const FieldRef shown = explorer.fields().find(search.sorted_by == "elements" ? "" : search.sorted_by);
  long_list(search.count(), [&](int at) {
    if (at < std::ssize(search.groups)) {
      if (text_row(at, group_path(ui.scene().graph, search.groups[at]), "group", at == search.current))
        explorer.visit_result(at);
      return;
    }
    const NodeId v = search.results[at - search.groups.size()];
    if (node_row(at, ui.scene(), v, v == explorer.selected_node(), "", explorer.fields().text(shown, v))) {
      explorer.visit_result(at);
      open_to_match(ui.workspace);
    }
  });
  ImGui::EndChild();
}

void show_splitter(const Ui& ui, const Rect& area_px) {
  const ImVec2 cursor = ImGui::GetCursorScreenPos();
  ImGui::PushClipRect(to_imgui(area_px.low), to_imgui(area_px.high), false);
  ImGui::SetCursorScreenPos(to_imgui(area_px.low));
  ImGui::InvisibleButton(
      "splitter", {em(0.45F), static_cast<float>(area_px.height()) - 2 * ImGui::GetStyle().WindowPadding.y});
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left))
    ui.state.side_width = std::max(220.0, (area_px.high.x - ImGui::GetIO().MousePos.x) / ui.density);
  ImGui::PopClipRect();
  ImGui::SetCursorScreenPos(cursor);
}

}  // namespace

void show_side_panel(const Ui& ui, const Rect& area_px) {
  struct Page {
    Tab tab;
    const char* name;
    void (*show)(const Ui&);
  };
  ImGui::SetNextWindowPos(to_imgui(area_px.low));
  ImGui::SetNextWindowSize(to_imgui(area_px.high - area_px.low));
  ImGui::Begin("side", nullptr,
               kFixedWindow | ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoScrollWithMouse);
  show_splitter(ui, area_px);
  const std::optional<Tab> wanted = std::exchange(ui.state.wanted_tab, std::nullopt);
  if (ImGui::BeginTabBar("tabs")) {
    for (const Page& page :
         {Page{Tab::kInspector, "Inspector", show_inspector}, Page{Tab::kResults, "Results", show_results},
          Page{Tab::kOutline, "Outline", show_outline}, Page{Tab::kCosts, "Costs", show_costs},
          Page{Tab::kMemory, "Memory", show_memory}, Page{Tab::kStyle, "Style", show_style_editor}}) {
      if (!ImGui::BeginTabItem(page.name, nullptr, wanted == page.tab ? ImGuiTabItemFlags_SetSelected : 0))
        continue;
      ui.state.tab = page.tab;
      ImGui::BeginChild("page");
      page.show(ui);
      ImGui::EndChild();
      ImGui::EndTabItem();
    }
    ImGui::EndTabBar();
  }
  ImGui::End();
}

}  // namespace opweave
