// Choosing a file, the help, and the question before quitting.
#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "core/style/rich_text.h"
#include "viewer/panels/commands.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

namespace fs = std::filesystem;

struct DialogText {
  const char* title;
  const char* extension;  // Of the name that is offered. Null unless a file is written.
};

// In the order of Dialog.
constexpr std::array<DialogText, 10> kDialogs{{{"", nullptr},
                                               {"Open a graph", nullptr},
                                               {"Open data: CSV or JSON, keyed by node name", nullptr},
                                               {"Open a profiler's trace", nullptr},
                                               {"Open style rules", nullptr},
                                               {"Export as .png, .svg, .pdf or .html", ".png"},
                                               {"Save graph, layout and view", ".opw"},
                                               {"Save style rules", ".toml"},
                                               {"Keys and queries", nullptr},
                                               {"Unsaved style rules", nullptr}}};

const DialogText& text_of(Dialog dialog) { return kDialogs[static_cast<std::size_t>(dialog)]; }

std::string expanded(const std::string& path) {
  const char* home = std::getenv("HOME");
  return home != nullptr && path.starts_with("~/") ? home + path.substr(1) : path;
}

void list_folder(const Ui& ui, const std::string& folder) {
  FileChooser& chooser = ui.state.chooser;
  if (std::exchange(chooser.listed_folder, folder) == folder) return;
  chooser.entries = {{"..", true, 0}};
  std::error_code error, ignored;
  for (fs::directory_iterator entry(folder.empty() ? "." : expanded(folder), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.'))
      chooser.entries.push_back({name, entry->is_directory(ignored),
                                 entry->is_regular_file(ignored) ? entry->file_size(ignored) : 0});
    ui.look.need(name);
  }
  std::sort(chooser.entries.begin() + 1, chooser.entries.end(), [](const auto& a, const auto& b) {
    return std::tie(b.is_folder, a.name) < std::tie(a.is_folder, b.name);
  });
}

// Returns whether a file was double-clicked.
bool show_folder(const Ui& ui, bool writing) {
  FileChooser& chooser = ui.state.chooser;
  const std::string folder = chooser.path.substr(0, chooser.path.rfind('/') + 1),
                    typed = chooser.path.substr(folder.size());
  list_folder(ui, folder);
  const bool whole_name = std::any_of(chooser.entries.begin(), chooser.entries.end(),
                                      [&](const auto& entry) { return entry.name == typed; });
  std::vector<const FileChooser::Entry*> shown;
  for (const FileChooser::Entry& entry : chooser.entries)
    if (writing || whole_name || lowered(entry.name).find(lowered(typed)) != std::string::npos)
      shown.push_back(&entry);
  bool chosen = false;
  ImGui::BeginChild("folder", {0, std::min(em(20), ImGui::GetIO().DisplaySize.y / 2)}, true);
  long_list(shown.size(), [&](int at) {
    const FileChooser::Entry& entry = *shown[at];
    const bool clicked = text_row(at, entry.name + (entry.is_folder ? "/" : ""),
                                  entry.is_folder ? "" : short_number(static_cast<double>(entry.size)) + "B",
                                  entry.name == typed);
    if (clicked)
      chooser.path = entry.is_folder ? fs::path(folder + entry.name + "/").lexically_normal().string() +
                                           (writing ? typed : "")
                                     : folder + entry.name;
    chosen |=
        entry.name == typed && ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  });
  ImGui::EndChild();
  return chosen;
}

void use_file(const Ui& ui, const std::string& path) {
  const Dialog dialog = std::exchange(ui.state.dialog, Dialog::kNone);
  if (dialog == Dialog::kSaveStyle)
    save_style(ui, path);
  else if (text_of(dialog).extension != nullptr)
    ui.workspace.export_to(path, ui.state.chooser.whole);
  else
    use_files(ui.workspace, ui.state, dialog, {path});
}

void show_chooser(const Ui& ui) {
  FileChooser& chooser = ui.state.chooser;
  const bool writing = text_of(ui.state.dialog).extension != nullptr;
  if (std::exchange(chooser.wants_focus, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-1);
  // Taking the focus selects all of the text; the user more often wants to add to it.
  const auto keep_caret_at_end = [](ImGuiInputTextCallbackData* data) {
    if (std::exchange(*static_cast<bool*>(data->UserData), true)) return 0;
    data->CursorPos = data->SelectionStart = data->SelectionEnd = data->BufTextLen;
    return 0;
  };
  ImGui::InputText("##path", &chooser.path, ImGuiInputTextFlags_CallbackAlways, keep_caret_at_end,
                   &chooser.caret_placed);
  bool chosen = was_entered();
  if (ui.browser == nullptr) chosen |= show_folder(ui, writing);
  if (ui.state.dialog == Dialog::kExport)
    ImGui::Checkbox("The whole drawing, not only this view", &chooser.whole);
  if (bool drawn_only = ui.workspace.recipe().picture.drawn_only;
      ui.state.dialog == Dialog::kSave &&
      ImGui::Checkbox("Leave out what is collapsed or rolled up", &drawn_only))
    ui.workspace.set_drawn_only(drawn_only);
  const std::string path = ui.browser == nullptr
                               ? expanded(chooser.path)
                               : ui.browser->downloads + fs::path(chooser.path).filename().string();
  const bool replacing = writing && chooser.confirmed == path;
  if (replacing) paragraph("This file exists. Choose it again to replace it.", to_imgui(kWarningColor));
  chosen |= ImGui::Button(replacing               ? "Replace"
                          : !writing              ? "Open"
                          : ui.browser == nullptr ? "Write"
                                                  : "Download");
  ImGui::SameLine();
  if (ImGui::Button("Cancel")) ui.state.dialog = Dialog::kNone;
  if (ui.state.dialog == Dialog::kOpen && path.ends_with('/')) {
    ImGui::SameLine();
    if (ImGui::Button("Open this folder as a timeline")) use_file(ui, path);
  }
  if (!chosen || path.empty() || ui.state.dialog == Dialog::kNone) return;

  std::error_code ignored;
  if (fs::is_directory(path, ignored) && !path.ends_with('/'))
    chooser.path += '/';
  else if (fs::is_directory(path, ignored))
    chooser.listed_folder.reset();
  else if (writing && !replacing && fs::exists(path, ignored))
    chooser.confirmed = path;
  else
    use_file(ui, path);
  chooser.wants_focus = ui.state.dialog != Dialog::kNone;
  chooser.caret_placed = false;
}

void help_line(const char* keys, const char* meaning, float column) {
  const float start = ImGui::GetCursorPosX();
  ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "%s", keys);
  ImGui::SameLine();
  ImGui::SetCursorPosX(start + em(column));
  plain_text(meaning);
}

void show_help(const Ui& ui) {
  if (!ImGui::BeginTable(
          "help", 4,
          ImGuiTableFlags_SizingFixedFit | ImGuiTableFlags_BordersInnerV | ImGuiTableFlags_PadOuterX))
    return;
  ImGui::TableNextColumn();
  for (const ViewerCommand& command : viewer_commands()) {
    if (std::string_view(command.label) == "Search" ||
        std::string_view(command.label) == "Overview or whole map")
      ImGui::TableNextColumn();
    if (*command.keys != '\0' && is_offered(ui, command)) help_line(command.keys, command.label, 5);
  }
  ImGui::TableNextColumn();
  for (const auto& [keys, meaning] : {std::pair{"Drag", "Pan"},
                                      {"Wheel", "Zoom at the pointer"},
                                      {"Shift+wheel", "Scroll"},
                                      {"Click", "Select, or follow a connector"},
                                      {"Double-click", "Follow, expand, or collapse by title"},
                                      {"Shift+click", "Paths from the selection"},
                                      {"Right-click", "More"},
                                      {"", ""},
                                      {"conv", "In an op, name, type or group"},
                                      {"op:Conv", "Exactly this op"},
                                      {"name:*attn*", "A glob"},
                                      {"name:/^l[0-9]/", "A regular expression"},
                                      {"group:encoder", "Also kind:, class:, type:"},
                                      {"elements > 1M", "Also degree, attrs and data"},
                                      {"a or not (b c)", "Also and"},
                                      {"upstream(q, 2)", "Also downstream, between, first"}})
    help_line(keys, meaning, 7.5);
  ImGui::Spacing();
  if (ImGui::Button("Close")) ui.state.dialog = Dialog::kNone;
  ImGui::EndTable();
}

void show_quit_question(const Ui& ui) {
  paragraph("The style rules have changes that are not saved.");
  if (ImGui::Button("Save as…")) open_dialog(ui, Dialog::kSaveStyle);
  ImGui::SameLine();
  if (ImGui::Button("Quit anyway")) {
    ui.state.editor.unsaved = false;
    ui.state.quitting = true;
  }
  ImGui::SameLine();
  if (ImGui::Button("Cancel")) ui.state.dialog = Dialog::kNone;
}

}  // namespace

void use_files(Workspace& workspace, PanelState& state, Dialog dialog,
               const std::vector<std::string>& paths) {
  if (paths.empty()) return;
  if (dialog == Dialog::kOpenData) return workspace.open_data(paths[0]);
  if (dialog == Dialog::kOpenProfile) return workspace.open_profile(paths[0]);
  if (dialog == Dialog::kOpenStyle) {
    state.editor = {};
    return workspace.open_style(paths[0]);
  }
  paths.size() == 1 ? workspace.open(paths[0]) : workspace.open_timeline(paths);
}

void open_dialog(const Ui& ui, Dialog dialog) {
  if (ui.browser != nullptr && dialog >= Dialog::kOpen && dialog <= Dialog::kOpenStyle)
    return ui.browser->choose_files(dialog);
  ui.state.dialog = dialog;
  FileChooser& chooser = ui.state.chooser = {};
  chooser.wants_focus = dialog != Dialog::kHelp && dialog != Dialog::kQuit;
  const fs::path open = ui.workspace.recipe().input.path;
  const char* extension = text_of(dialog).extension;
  std::error_code ignored;
  const std::string name = open == "-" ? "graph" : open.filename().string();
  chooser.path = extension != nullptr
                     ? fs::current_path(ignored) / (name.substr(0, name.find('.')) + extension)
                     : fs::absolute(open.empty() ? "." : open, ignored).remove_filename();
  if (ui.browser != nullptr) chooser.path = fs::path(chooser.path).filename();
  ui.look.need(chooser.path);
}

void show_dialog(const Ui& ui) {
  const Dialog dialog = ui.state.dialog;
  if (dialog == Dialog::kNone) return;
  const char* title = text_of(dialog).title;
  const Vec screen = to_vec(ImGui::GetIO().DisplaySize);
  if (!ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
  ImGui::SetNextWindowPos(to_imgui(screen * 0.5), ImGuiCond_Always, {0.5, 0.5});
  if (dialog != Dialog::kHelp) ImGui::SetNextWindowSize({std::min(em(42), static_cast<float>(screen.x)), 0});
  if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove))
    return;
  if (dialog == Dialog::kHelp)
    show_help(ui);
  else if (dialog == Dialog::kQuit)
    show_quit_question(ui);
  else
    show_chooser(ui);
  if (ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) ui.state.dialog = Dialog::kNone;
  if (ui.state.dialog != dialog) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace opweave
