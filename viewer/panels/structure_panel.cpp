// Controls for groups, repeats and the timeline.
#include "core/views/roll.h"
#include "engine/timeline.h"
#include "viewer/model/restructure.h"
#include "viewer/panels/panels.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

// Two arrows and a slider, counting from 1. Returns the chosen index, from 0.
int show_stepper(int index, int count, float width) {
  int chosen = index + 1;
  if (ImGui::ArrowButton("previous", ImGuiDir_Left)) --chosen;
  ImGui::SameLine();
  if (ImGui::ArrowButton("next", ImGuiDir_Right)) ++chosen;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(width);
  ImGui::SliderInt("##index", &chosen, 1, count, ("%d of " + with_commas(count)).c_str());
  return std::clamp(chosen, 1, count) - 1;
}

void show_repeat(const Ui& ui, std::int32_t repeat) {
  constexpr std::size_t kMostListed = 40;
  const Exhibit& exhibit = *ui.workspace.document();
  const std::int32_t instance = shown_instance(ui.workspace, repeat);
  if (instance == kUnrolled) return;
  heading("Instance of the repeat");
  show_instance(ui.workspace, repeat, show_stepper(instance, exhibit.repeats().list[repeat].count, -1));
  if (ImGui::Button("Write out all instances")) show_instance(ui.workspace, repeat, kUnrolled);
  if (std::exchange(ui.state.unusual_of, repeat) != repeat)
    ui.state.unusual = unusual_instances(exhibit, repeat);
  const std::vector<std::int32_t>& unusual = ui.state.unusual;
  dim_text(unusual.empty() ? "None stands out from the rest." : "With other attributes than most:");
  for (std::size_t i = 0; i < std::min(unusual.size(), kMostListed); ++i) {
    const std::string number = with_commas(unusual[i] + 1);
    flow(number.c_str());
    if (ImGui::SmallButton(number.c_str())) show_instance(ui.workspace, repeat, unusual[i]);
  }
  if (unusual.size() > kMostListed)
    dim_text("and " + with_commas(static_cast<double>(unusual.size() - kMostListed)) + " more");
  ImGui::Separator();
}

}  // namespace

void show_box_controls(const Ui& ui, Item item) {
  if (is_collapsed(ui.workspace, item) && ImGui::Button("Expand")) expand(ui.workspace, item);
  if (item.kind == Item::Kind::kGroupBox && ImGui::Button("Collapse")) collapse(ui.workspace, item);
  if (const std::int32_t repeat = repeat_around(ui.workspace, item); repeat != kNone) show_repeat(ui, repeat);
}

void show_breadcrumb(const Ui& ui) {
  const std::vector<GroupId> groups = breadcrumb(ui.workspace);
  if (groups.empty() || !ui.workspace.structure().has(ViewStep::Kind::kOverview)) return;
  const Graph& graph = ui.scene().graph;
  ImGui::SetNextWindowPos(to_imgui(ui.state.map_px.low + Vec{em(0.5F), em(0.5F)}));
  ImGui::Begin("breadcrumb", nullptr, kFixedWindow | ImGuiWindowFlags_AlwaysAutoResize);
  if (ImGui::SmallButton("model")) close_below(ui.workspace, kNone);
  for (const GroupId g : groups) {
    ImGui::SameLine();
    dim_text(">");
    ImGui::SameLine();
    plain_text(graph.strings[graph.group_name[g]]);
    if (g == groups.back()) continue;
    hint("Close what is open in this box");
    if (ImGui::IsItemClicked()) close_below(ui.workspace, g);
  }
  ImGui::End();
}

double show_timeline(const Ui& ui, double top) {
  const Recipe& recipe = ui.workspace.recipe();
  if (recipe.timeline.empty()) return top;
  const float margin = ImGui::GetStyle().FramePadding.y, height = ImGui::GetFrameHeight() + 2 * margin;
  ImGui::SetNextWindowPos({0, static_cast<float>(top)});
  ImGui::SetNextWindowSize({ImGui::GetIO().DisplaySize.x, height});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {2 * margin, margin});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
  ImGui::Begin("timeline", nullptr, kFixedWindow | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar(2);
  const int pass =
      show_stepper(static_cast<int>(ui.workspace.pass()), static_cast<int>(recipe.timeline.size()), em(16));
  bool with_changes = ui.workspace.shows_changes();
  ImGui::SameLine();
  ImGui::Checkbox("Changes", &with_changes);
  ui.workspace.show_pass(pass, with_changes);
  ImGui::SameLine();
  plain_text(step_name(recipe.timeline, recipe.input.path));
  if (const auto& document = ui.workspace.document();
      document && document->recipe.input.path == recipe.input.path && document->source->comparison) {
    for (std::size_t change = 0; change < kChangeNames.size(); ++change) {
      ImGui::SameLine(0, em(1.2F));
      dim_text(with_commas(static_cast<double>(document->source->comparison->counts[change])) + " " +
               std::string(kChangeNames[change]));
    }
  }
  ImGui::End();
  return top + height;
}

}  // namespace opweave
