// Progress, notices, and the page that an empty window shows.
#include "core/style/rich_text.h"
#include "viewer/panels/panels.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

constexpr double kNoticeSeconds = 4;

void begin_card(const char* name, Vec at, Vec pivot, double width) {
  ImGui::SetNextWindowPos(to_imgui(at), ImGuiCond_Always, to_imgui(pivot));
  ImGui::SetNextWindowSize({static_cast<float>(width), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.4F));
  ImGui::Begin(name, nullptr, kFixedWindow);
  ImGui::PopStyleVar();
}

void show_welcome(const Ui& ui) {
  begin_card("welcome", ui.state.map_px.centre(), {0.5, 0.5},
             std::min<double>(em(36), ui.state.map_px.width()));
  paragraph(
      "opweave shows a neural network from ONNX, jaxpr, StableHLO, XLA HLO, torch.export, LiteRT, DOT and "
      "more.");
  paragraph("Drop a file on this window, or");
  ImGui::SameLine();
  if (ImGui::SmallButton("open a file")) open_dialog(ui, Dialog::kOpen);
  if (ui.browser != nullptr) paragraph("It is read in this browser, and sent nowhere.");
  const std::vector<std::string> recent =
      ui.browser == nullptr ? ui.workspace.settings.recent : std::vector<std::string>{};
  if (!recent.empty()) heading("Recent");
  for (int i = 0; i < recent.size(); ++i) {
    const std::size_t slash = recent[i].rfind('/');
    if (text_row(i, recent[i].substr(slash + 1), recent[i].substr(0, slash))) ui.workspace.open(recent[i]);
  }
  ImGui::End();
}

void expire_notices(const Ui& ui) {
  const auto is_passing = [](const Notice& notice) { return notice.kind == Notice::Kind::kDone; };
  std::optional<double>& ends_at = ui.state.notice_ends_at;
  if (ends_at && ui.now >= *ends_at) std::erase_if(ui.workspace.notices, is_passing);
  if (std::none_of(ui.workspace.notices.begin(), ui.workspace.notices.end(), is_passing))
    ends_at.reset();
  else if (!ends_at)
    ends_at = ui.now + kNoticeSeconds;
}

}  // namespace

void show_status(const Ui& ui) {
  Workspace& workspace = ui.workspace;
  const std::optional<TaskProgress> progress = workspace.progress();
  if (!workspace.document() && !progress) show_welcome(ui);
  expire_notices(ui);
  if (!progress && workspace.notices.empty()) return;

  const Rect& map = ui.state.map_px;
  begin_card("status", {map.centre().x, map.low.y + em(1)}, {0.5, 0},
             std::min<double>(em(workspace.notices.empty() ? 24 : 40), map.width()));
  if (progress) {
    ImGui::ProgressBar(static_cast<float>(progress->fraction), {-em(5), 0}, progress->step.c_str());
    ImGui::SameLine();
    if (ImGui::Button("Cancel")) workspace.cancel();
  }
  for (const Notice& notice : workspace.notices) {
    ui.look.need(notice.text);
    paragraph(notice.text, to_imgui(notice.kind == Notice::Kind::kError     ? kErrorColor
                                    : notice.kind == Notice::Kind::kWarning ? kWarningColor
                                                                            : kDoneColor));
  }
  if (!workspace.notices.empty() && !ui.state.notice_ends_at) {
    if (ImGui::SmallButton("Copy")) ImGui::SetClipboardText(workspace.notices.back().text.c_str());
    ImGui::SameLine();
    if (ImGui::SmallButton("Dismiss")) workspace.notices.clear();
  }
  ImGui::End();
}

}  // namespace opweave
