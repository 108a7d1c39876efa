// Edits the last of the styles, and applies it whenever the typing pauses on valid rules.
#include <imgui.h>
#include <imgui_stdlib.h>

#include "core/output_file.h"
#include "viewer/panels/panels.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

constexpr double kPauseSeconds = 0.35;
constexpr std::string_view kUnnamed = "rules";

bool has_file(const StyleSource& source) {
  return source.name != kUnnamed && find_built_in_style(source.name) == nullptr;
}

StyleSource last_style(const Workspace& workspace) {
  const std::vector<StyleSource> styles = workspace.styles();
  return styles.empty() ? StyleSource{std::string(kUnnamed), ""} : styles.back();
}

void apply_rules(const Ui& ui, const std::string& name) {
  StyleEditor& editor = ui.state.editor;
  editor.apply_at.reset();
  editor.problem.clear();
  try {
    parse_style_sheet(editor.text, name);
  } catch (const InputError& error) {
    editor.problem = error.what();
    return;
  }
  std::vector<StyleSource> styles = ui.workspace.styles();
  if (!styles.empty()) styles.pop_back();
  editor.source = styles.emplace_back(StyleSource{name, editor.text});
  ui.workspace.set_styles(std::move(styles));
}

void add_rule(const Ui& ui, const std::string& body) {
  StyleEditor& editor = ui.state.editor;
  editor.text += (editor.text.empty() ? "[[rule]]\n" : "\n[[rule]]\n") + body;
  editor.unsaved = true;
  editor.apply_at = ui.now;
}

// Whether a field's values are positive and span so many powers of ten that a linear scale would show little.
bool suits_logarithm(NodeFields& fields, const std::string& name) {
  const FieldRef field = fields.find(name);
  double low = HUGE_VAL, high = 0;
  for (NodeId v = 0; v < fields.graph().node_count(); ++v) {
    low = std::fmin(low, fields.number(field, v));
    high = std::fmax(high, fields.number(field, v));
  }
  return low > 0 && high > 1000 * low;
}

void show_rule_menu(const Ui& ui) {
  if (ImGui::Button("Add rule")) ImGui::OpenPopup("add");
  if (!ImGui::BeginPopup("add")) return;
  ImGui::Dummy({em(16), 0});
  const std::string& query = ui.explorer().search().text;
  int id = 0;
  if (text_row(id++, query.empty() ? "Colour one kind of op" : "Colour the search results", ""))
    add_rule(ui,
             "match = " + query_literal(query.empty() ? "class:linear" : query) + "\nfill = \"#12ab34\"\n");
  for (const std::string& field : ui.state.numeric_fields)
    if (text_row(id++, "Colour by " + field, ""))
      add_rule(ui, "fill = \"#8893a330\"\n\n[[rule]]\nfill_by = " + query_literal(field) +
                       (suits_logarithm(ui.explorer().fields(), field) ? "\nlog = true\n" : "\n"));
  if (text_row(id++, "Label ops with their names", ""))
    add_rule(ui, "match = \"kind:op\"\nlabel = \"{op}\\n{name}\"\n");
  ImGui::EndPopup();
}

void show_style_menu(const Ui& ui) {
  if (ImGui::Button("Load")) ImGui::OpenPopup("load");
  if (!ImGui::BeginPopup("load")) return;
  if (ui.state.editor.unsaved) dim_text("This discards your unsaved rules.");
  for (const BuiltInStyle& style : built_in_styles()) {
    if (!ImGui::MenuItem(std::string(style.name).c_str())) continue;
    ui.state.editor = {};
    ui.workspace.open_style(std::string(style.name));
  }
  if (ImGui::MenuItem("From a file…")) open_dialog(ui, Dialog::kOpenStyle);
  ImGui::EndPopup();
}

}  // namespace

void sync_style_editor(const Ui& ui) {
  StyleEditor& editor = ui.state.editor;
  if (editor.apply_at && ui.now >= *editor.apply_at) apply_rules(ui, editor.source.name);
  const StyleSource current = last_style(ui.workspace);
  // Unsaved text outlives rules that failed, a cancelled load and a change to the file.
  if (current == editor.source ||
      (editor.unsaved && (current.name == editor.source.name || current.name == kUnnamed)))
    return;
  editor = {current, current.text, "", std::nullopt, false};
}

void save_style(const Ui& ui, const std::string& path) {
  try {
    OutputFile file(path);
    file.write(ui.state.editor.text);
    file.commit();
    ui.state.editor.unsaved = false;
    ui.workspace.notify(Notice::Kind::kDone, "Wrote " + path);
    apply_rules(ui, path);
    ui.workspace.watch(path);
  } catch (const std::runtime_error& error) {
    ui.workspace.notify(Notice::Kind::kError, error.what());
  }
}

void show_style_editor(const Ui& ui) {
  StyleEditor& editor = ui.state.editor;
  show_rule_menu(ui);
  flow("Load");
  show_style_menu(ui);
  flow("Save");
  ImGui::BeginDisabled(!editor.unsaved || !has_file(editor.source));
  if (ImGui::Button("Save")) save_style(ui, std::string(editor.source.name));
  ImGui::EndDisabled();
  flow("Save as…");
  if (ImGui::Button("Save as…")) open_dialog(ui, Dialog::kSaveStyle);
  text_row(0, editor.source.name, editor.unsaved ? "not saved" : "");

  ImGui::PushFont(ui.look.mono);
  if (ImGui::InputTextMultiline("##rules", &editor.text, {-1, -em(5)})) {
    editor.unsaved = true;
    editor.apply_at = ui.now + kPauseSeconds;
  }
  ImGui::PopFont();
  if (!editor.problem.empty())
    paragraph(editor.problem, to_imgui(kErrorColor));
  else
    paragraph(
        "Rules apply as you type. Keys: match, fill, border, dash, shape, font, label, edge_color, "
        "edge_width, visible, fill_by, min_zoom…",
        ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
}

}  // namespace opweave
