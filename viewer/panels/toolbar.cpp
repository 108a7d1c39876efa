#include <imgui.h>
#include <imgui_stdlib.h>

#include "viewer/model/restructure.h"
#include "viewer/panels/commands.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

void show_recent_files(const Ui& ui) {
  const std::vector<std::string>& recent = ui.workspace.settings.recent;
  if (!ImGui::BeginMenu("Open recent", !recent.empty())) return;
  ImGui::Dummy({em(32), 0});
  for (int i = 0; i < recent.size(); ++i)
    if (text_row(i, recent[i], "")) ui.workspace.open(recent[i]);
  ImGui::EndMenu();
}

void show_menu(const Ui& ui, const char* name) {
  if (!ImGui::BeginMenu(name)) return;
  close_on_escape();
  for (const ViewerCommand& command : viewer_commands()) {
    if (std::string_view(command.menu) != name || !is_offered(ui, command)) continue;
    if (ImGui::MenuItem(command.label, command.keys, command.is_on != nullptr && command.is_on(ui),
                        !command.needs_document || ui.workspace.document()))
      command.run(ui);
    if (&command == viewer_commands().data() && ui.browser == nullptr) show_recent_files(ui);
  }
  if (std::string_view(name) == "Layout" && ui.workspace.document()) show_bundling_slider(ui);
  ImGui::EndMenu();
}

void show_history(const Ui& ui) {
  Workspace& workspace = ui.workspace;
  const auto can_go = [&](bool back) {
    return ui.browser != nullptr && ui.browser->can_go ? ui.browser->can_go(back) : workspace.can_go(back);
  };
  ImGui::BeginDisabled(!can_go(true));
  if (ImGui::ArrowButton("back", ImGuiDir_Left)) ui.state.leaps.push_back(Leap::kBack);
  hint("Back (Alt+Left)");
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(!can_go(false));
  if (ImGui::ArrowButton("forward", ImGuiDir_Right)) ui.state.leaps.push_back(Leap::kForward);
  hint("Forward (Alt+Right)");
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (ImGui::Button("Fit")) workspace.navigator.fit();
  ImGui::SameLine();
  if (toggle_button("Overview", workspace.structure().has(ViewStep::Kind::kOverview)))
    ui.state.leaps.push_back(Leap::kToggleOverview);
  hint("The architecture, or the map of all ops (0)");
  ImGui::SameLine();
}

void show_search_box(const Ui& ui) {
  Explorer& explorer = ui.explorer();
  std::string query = explorer.search().text;
  if (std::exchange(ui.state.focus_search, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(std::clamp(ImGui::GetContentRegionAvail().x - em(24), em(9), em(34)));
  if (ImGui::InputTextWithHint("##search", "Search: conv, op:add, elements > 1M   ( / )", &query,
                               ImGuiInputTextFlags_AutoSelectAll)) {
    explorer.run_search(query);
    ui.state.wanted_tab = Tab::kResults;
  }
  if (was_entered()) {
    explorer.visit_next_result(1);
    open_to_match(ui.workspace);
  }
  const Search& search = explorer.search();
  if (search.text.empty()) return;
  ImGui::SameLine();
  dim_text((search.current == kNone ? "" : with_commas(static_cast<double>(search.current + 1)) + " of ") +
           with_commas(static_cast<double>(search.count())) + (search.current == kNone ? " found" : ""));
}

void show_totals(const Ui& ui) {
  const Graph& graph = ui.scene().graph;
  const double percent = 100 * ui.workspace.navigator.camera().zoom();
  const std::string text =
      counted(graph.node_count(), "node") + "   " + counted(graph.edge_count(), "edge") + "   " +
      (percent < 9.95 ? std::to_string(percent + 0.05).substr(0, 3) : with_commas(percent + 0.5)) + "%";
  ImGui::SameLine();
  const float spare = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(text.c_str()).x - em(0.5F);
  if (spare < 0) return;
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + spare);
  dim_text(text);
}

}  // namespace

double show_toolbar(const Ui& ui) {
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  const float margin = std::round(padding.y * 0.8F);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {padding.x, padding.y + margin});
  const float height = ImGui::GetFrameHeight();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({ImGui::GetIO().DisplaySize.x, height});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
  ImGui::Begin("menus", nullptr,
               kFixedWindow | ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_NoBringToFrontOnFocus);
  const bool open = ImGui::BeginMenuBar();
  ImGui::PopStyleVar(2);
  for (const char* menu : {"File", "View", "Find", "Structure", "Layout", "Help"})
    if (open) show_menu(ui, menu);
  const float left = ImGui::GetCursorPosX();
  if (open) ImGui::EndMenuBar();
  ImGui::End();
  if (!ui.workspace.document()) return height;

  // A window of its own, since the keyboard's focus cannot be sent into a menu bar.
  ImGui::SetNextWindowPos({left, 0});
  ImGui::SetNextWindowSize({ImGui::GetIO().DisplaySize.x - left, height});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {padding.x, margin});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
  ImGui::Begin("tools", nullptr,
               kFixedWindow | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar(2);
  show_history(ui);
  show_search_box(ui);
  show_totals(ui);
  ImGui::End();
  return height;
}

}  // namespace opweave
