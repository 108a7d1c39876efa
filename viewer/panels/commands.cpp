#include "viewer/panels/commands.h"

#include <cstring>

#include "render/scene/describe.h"
#include "viewer/model/restructure.h"

namespace opweave {
namespace {

using U = const Ui&;
using namespace keys;

void zoom(U ui, double factor) {
  ui.workspace.navigator.zoom_at(ui.workspace.navigator.camera().size_px * 0.5, factor);
}

void glide(U ui, Vec direction) { ui.workspace.navigator.glide(direction * (140 * ui.density)); }

void flip(U ui, bool ViewerSettings::*setting) {
  ui.workspace.settings.*setting = !(ui.workspace.settings.*setting);
  ui.workspace.settings.save();
}

void open_tab(U ui, Tab tab) {
  ui.state.side_panel = true;
  ui.state.wanted_tab = tab;
}

void step_pass(U ui, int by) {
  ui.workspace.show_pass(ui.workspace.pass() + by, ui.workspace.shows_changes());
}

void escape(U ui) {
  if (ui.workspace.progress())
    ui.workspace.cancel();
  else if (!ui.workspace.notices.empty())
    ui.workspace.notices.clear();
  else if (ui.workspace.document())
    ui.explorer().clear_one();
}

void quit(U ui) { ui.state.quitting = true; }

void copy_name(U ui) {
  if (const NodeId v = ui.explorer().selected_node(); v != kNone)
    ImGui::SetClipboardText(std::string(node_name(ui.scene().graph, v)).c_str());
}

template <Highlight Kind>
constexpr ViewerCommand highlight_command(const char* label, const char* keys, const char* characters) {
  return {"Find",
          label,
          keys,
          characters,
          {},
          {},
          true,
          [](U ui) { toggle_highlight(ui, Kind); },
          [](U ui) { return ui.workspace.document() && ui.explorer().highlight() == Kind; }};
}

template <Method Kind>
constexpr ViewerCommand method_command(const char* label, const char* key) {
  return {"Layout",
          label,
          key,
          key,
          {},
          {},
          true,
          [](U ui) {
            ui.workspace.rearrange([](Arrangement& arrangement) { arrangement.options.method = Kind; });
          },
          [](U ui) { return ui.workspace.arrangement().options.method == Kind; }};
}

void toggle_pin(U ui) {
  const NodeId v = ui.explorer().selected_node();
  if (v == kNone || ui.workspace.arrangement().options.method != Method::kForce)
    return ui.workspace.notify(Notice::Kind::kDone, "Select a node of a force layout to pin it");
  const NodeId source = ui.workspace.document()->shown->origin[v];
  ui.workspace.rearrange([&](Arrangement& arrangement) {
    if (arrangement.pinned.erase(source) == 0) arrangement.pinned.insert(source);
  });
}

void toggle_bundling(U ui) {
  ui.workspace.rearrange([](Arrangement& arrangement) {
    arrangement.options.bundling = arrangement.options.bundling > 0 ? 0 : kUsualBundling;
  });
}

// clang-format off
const std::vector<ViewerCommand> kCommands{
  {"File", "Open…", "Ctrl+O", "", {'O', kCtrl}, {}, false, [](U ui) { open_dialog(ui, Dialog::kOpen); }},
  {"File", "Open data…", "", "", {}, {}, true, [](U ui) { open_dialog(ui, Dialog::kOpenData); }},
  {"File", "Open profile…", "", "", {}, {}, true, [](U ui) { open_dialog(ui, Dialog::kOpenProfile); }},
  {"File", "Open style…", "", "", {}, {}, true, [](U ui) { open_dialog(ui, Dialog::kOpenStyle); }},
  {"File", "Reload", "F5", "", {kF5}, {'R', kCtrl}, true, [](U ui) { ui.workspace.reload(); }},
  {"File", "Export picture…", "Ctrl+E", "", {'E', kCtrl}, {}, true,
   [](U ui) { open_dialog(ui, Dialog::kExport); }},
  {"File", "Save as .opw…", "Ctrl+S", "", {'S', kCtrl}, {}, true,
   [](U ui) { open_dialog(ui, Dialog::kSave); }},
  {"File", "Quit", "Ctrl+Q", "", {'Q', kCtrl}, {}, false, quit},

  {"View", "Fit", "F", "f", {kHome}, {}, true, [](U ui) { ui.workspace.navigator.fit(); }},
  {"View", "Actual size", "1", "1", {}, {}, true,
   [](U ui) { ui.workspace.navigator.jump(ui.workspace.navigator.goal().centre, 1); }},
  {"View", "Zoom in", "+", "+=", {}, {}, true, [](U ui) { zoom(ui, 1.6); }},
  {"View", "Zoom out", "-", "-", {}, {}, true, [](U ui) { zoom(ui, 1 / 1.6); }},
  {"View", "Back", "Alt+Left", "", {kLeft, kAlt}, {kBackspace}, true,
   [](U ui) { ui.state.leaps.push_back(Leap::kBack); }},
  {"View", "Forward", "Alt+Right", "", {kRight, kAlt}, {kBackspace, kShift}, true,
   [](U ui) { ui.state.leaps.push_back(Leap::kForward); }},
  {"View", "Dark theme", "T", "t", {}, {}, false, [](U ui) { ui.workspace.set_dark(!ui.workspace.settings.dark); },
   [](U ui) { return ui.workspace.settings.dark; }},
  {"View", "Minimap", "M", "m", {}, {}, false, [](U ui) { flip(ui, &ViewerSettings::minimap); },
   [](U ui) { return ui.workspace.settings.minimap; }},
  {"View", "Legend", "G", "g", {}, {}, false, [](U ui) { flip(ui, &ViewerSettings::legend); },
   [](U ui) { return ui.workspace.settings.legend; }},
  {"View", "Side panel", "P", "p", {}, {}, false, [](U ui) { ui.state.side_panel = !ui.state.side_panel; },
   [](U ui) { return ui.state.side_panel; }},
  {"View", "Inspector", "I", "i", {}, {}, true, [](U ui) { open_tab(ui, Tab::kInspector); }},
  {"View", "Outline", "O", "o", {}, {}, true, [](U ui) { open_tab(ui, Tab::kOutline); }},
  {"View", "Costs", "Shift+T", "T", {}, {}, true, [](U ui) { open_tab(ui, Tab::kCosts); }},
  {"View", "Memory", "Shift+M", "M", {}, {}, true, [](U ui) { open_tab(ui, Tab::kMemory); }},
  {"View", "Style rules", "S", "s", {}, {}, true, [](U ui) { open_tab(ui, Tab::kStyle); }},
  {"", "Pan", "Arrows", "", {kLeft}, {}, true, [](U ui) { glide(ui, {1, 0}); }},
  {"", "", "", "", {kRight}, {}, true, [](U ui) { glide(ui, {-1, 0}); }},
  {"", "", "", "", {kUp}, {}, true, [](U ui) { glide(ui, {0, 1}); }},
  {"", "", "", "", {kDown}, {}, true, [](U ui) { glide(ui, {0, -1}); }},
  {"", "", "", "", {kPageUp}, {}, true, [](U ui) { glide(ui, {0, 5}); }},
  {"", "", "", "", {kPageDown}, {}, true, [](U ui) { glide(ui, {0, -5}); }},

  {"Find", "Search", "/", "/", {'F', kCtrl}, {}, true, [](U ui) { ui.state.focus_search = true; }},
  {"Find", "Next result", "N", "n", {kF3}, {}, true, [](U ui) { ui.explorer().visit_next_result(1); }},
  {"Find", "Previous result", "Shift+N", "N", {kF3, kShift}, {}, true,
   [](U ui) { ui.explorer().visit_next_result(-1); }},
  {"Find", "The first NaN", "!", "!", {}, {}, true, [](U ui) { go_to_first_nan(ui.workspace); }},
  highlight_command<Highlight::kUpstream>("Highlight upstream", "U", "u"),
  highlight_command<Highlight::kDownstream>("Highlight downstream", "D", "d"),
  highlight_command<Highlight::kUsers>("Highlight users", "V", "v"),
  {"Find", "Fit the highlight", "Shift+F", "F", {}, {}, true, [](U ui) { ui.explorer().reveal_highlight(); }},
  {"Find", "Go to an operand", "K", "k", {}, {}, true, [](U ui) { ui.explorer().step(Along::kUpstream); }},
  {"Find", "Go to a user", "J", "j", {}, {}, true, [](U ui) { ui.explorer().step(Along::kDownstream); }},
  {"", "The next operand or user instead", "H, L", "l", {}, {}, true, [](U ui) { ui.explorer().step_sideways(1); }},
  {"", "", "", "h", {}, {}, true, [](U ui) { ui.explorer().step_sideways(-1); }},
  {"Find", "Go to the selection", "Enter", "", {kEnter}, {}, true,
   [](U ui) {
     ui.explorer().follow(ui.explorer().selected(), ui.workspace.navigator.goal().centre);
     if (!ui.explorer().search().text.empty()) open_to_match(ui.workspace);
   }},
  {"Find", "Copy its name", "Ctrl+C", "", {'C', kCtrl}, {}, true, copy_name},
  {"", "Cancel or clear", "Esc", "", {kEscape}, {}, false, escape},

  {"Structure", "Overview or whole map", "0", "0", {}, {}, true, [](U ui) { ui.state.leaps.push_back(Leap::kToggleOverview); },
   [](U ui) { return ui.workspace.structure().has(ViewStep::Kind::kOverview); }},
  {"Structure", "Roll up repeats", "R", "r", {}, {}, true, [](U ui) { toggle_rolled(ui.workspace); },
   [](U ui) { return ui.workspace.structure().is_rolled(); }},
  {"Structure", "Next instance", ".", ".", {}, {}, true, [](U ui) { step_instance(ui.workspace, 1); }},
  {"Structure", "Previous instance", ",", ",", {}, {}, true, [](U ui) { step_instance(ui.workspace, -1); }},
  {"Structure", "Collapse the group", "C", "c", {}, {}, true,
   [](U ui) { collapse(ui.workspace, ui.explorer().selected()); }},
  {"Structure", "Expand the group", "X", "x", {}, {}, true, [](U ui) { expand(ui.workspace, ui.explorer().selected()); }},
  {"Structure", "Collapse all", "Shift+C", "C", {}, {}, true, [](U ui) { set_depth(ui.workspace, 1); }},
  {"Structure", "Expand one level", "Shift+X", "X", {}, {}, true, [](U ui) { expand_one_level(ui.workspace); }},
  {"Structure", "Hide weights and constants", "W", "w", {}, {}, true,
   [](U ui) { hide_matches(ui.workspace, "class:parameter or class:constant"); }},
  {"Structure", "Hide the search results", "Del", "", {kDelete}, {}, true,
   [](U ui) { hide_matches(ui.workspace, ui.explorer().search().text); }},
  {"Structure", "Only the neighbourhood", "Z", "z", {}, {}, true,
   [](U ui) { focus_on(ui.workspace, ui.explorer().selected_node()); }},
  {"Structure", "Show everything", "A", "a", {}, {}, true,
   [](U ui) { ui.workspace.restructure([](Structure& structure) { structure = {}; }); }},
  {"Structure", "Next pass", "]", "]", {}, {}, true, [](U ui) { step_pass(ui, 1); }},
  {"Structure", "Previous pass", "[", "[", {}, {}, true, [](U ui) { step_pass(ui, -1); }},

  method_command<Method::kLayered>("Layered", "7"),
  method_command<Method::kForce>("Force", "8"),
  method_command<Method::kHybrid>("Hybrid", "9"),
  {"Layout", "Pin the node", "Shift+P", "P", {}, {}, true, toggle_pin},
  {"Layout", "Settle around the pins", "E", "e", {}, {}, true,
   [](U ui) { ui.workspace.rearrange([](Arrangement& arrangement) { arrangement.settle_again = true; }); }},
  {"Layout", "Bundle edges", "B", "b", {}, {}, true, toggle_bundling,
   [](U ui) { return ui.workspace.arrangement().options.bundling > 0; }},

  {"Help", "Keys and queries", "?", "?", {kF1}, {}, false, [](U ui) { open_dialog(ui, Dialog::kHelp); }},
};
// clang-format on

}  // namespace

std::span<const ViewerCommand> viewer_commands() { return kCommands; }

bool is_offered(const Ui& ui, const ViewerCommand& command) {
  return ui.browser == nullptr || command.run != quit;
}

void toggle_highlight(const Ui& ui, Highlight highlight) {
  Explorer& explorer = ui.explorer();
  const bool on = explorer.highlight() == highlight && explorer.highlight_root() == explorer.selected_node();
  explorer.set_highlight(on ? Highlight::kNone : highlight);
}

void take_keys(const Ui& ui) {
  if (ui.state.dialog != Dialog::kNone || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return;
  const bool typing = ImGui::GetIO().WantTextInput;
  for (const ViewerCommand& command : kCommands) {
    if ((command.needs_document && !ui.workspace.document()) || !is_offered(ui, command)) continue;
    for (const KeyPress press : ui.input.keys) {
      const auto is = [&](KeyPress key) {
        return key.key == press.key && key.modifiers == (press.modifiers & (kCtrl | kAlt | kShift));
      };
      const bool edits_text = press.key == 'C' || (press.key >= kEscape && press.key < kF1);
      if ((is(command.key) || is(command.other_key)) && !(typing && edits_text)) command.run(ui);
    }
    for (const unsigned character : ui.input.characters)
      if (!typing && character < 0x80 &&
          std::strchr(command.characters, static_cast<int>(character)) != nullptr)
        command.run(ui);
  }
}

}  // namespace opweave
