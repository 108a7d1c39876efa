// The viewer's panels. Each is a function that shows part of the workspace and acts on it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "viewer/model/cost_list.h"
#include "viewer/model/workspace.h"
#include "viewer/panels/input.h"
#include "viewer/panels/look.h"

namespace opweave {

class Texture;

enum class Tab : std::uint8_t { kInspector, kResults, kOutline, kCosts, kMemory, kStyle };
enum class Dialog : std::uint8_t {
  kNone,
  kOpen,
  kOpenData,
  kOpenProfile,
  kOpenStyle,
  kExport,
  kSave,
  kSaveStyle,
  kHelp,
  kQuit
};

struct FileChooser {
  struct Entry {
    std::string name;
    bool is_folder = false;
    std::uintmax_t size = 0;
  };
  std::string path;  // As typed.
  std::optional<std::string> listed_folder;
  std::vector<Entry> entries;
  std::string confirmed;  // A file that the user has been told exists.
  bool whole = false, wants_focus = false, caret_placed = false;
};

struct StyleEditor {
  StyleSource source;  // As it was last handed to or taken from the workspace.
  std::string text, problem;
  std::optional<double> apply_at;
  bool unsaved = false;
};

enum class Leap : std::uint8_t { kBack, kForward, kToggleOverview };

// What the panels keep from frame to frame.
struct PanelState {
  bool side_panel = true;
  double side_width = 400;  // In the interface's pixels.
  std::optional<Tab> wanted_tab;
  Tab tab = Tab::kInspector;
  Dialog dialog = Dialog::kNone;
  FileChooser chooser;
  StyleEditor editor;
  bool focus_search = false, quitting = false;
  std::int64_t scrolled_to = kNone;
  Item menu_item;  // What the context menu is about.
  Vec dragged_to, dragged_by;
  NodeId dragged_node = kNone;
  bool second_click = false;
  Rect map_px, minimap_px;
  Vec zoomed_at{-1, -1};  // Where the pointer was as the camera moved. Nothing is hovered until it moves too.
  std::optional<double> notice_ends_at;
  // These replace the document at once, so they wait until the frame that draws it has ended.
  std::vector<Leap> leaps;

  CostList::Settings cost_settings;
  CostList cost_list;
  std::optional<MemoryCurve> memory_curve;

  // Made once for each document.
  std::vector<std::string> numeric_fields, cost_fields;
  std::optional<bool> has_parts;
  std::set<BoxKey> unfolded;        // In the outline.
  std::int32_t unusual_of = kNone;  // The repeat whose unusual instances these are.
  std::vector<std::int32_t> unusual;
  int minimap_version = kNone;
  std::vector<Vec> minimap_marks;
};

// What a browser does in place of the panels. Its files are in memory.
struct Browser {
  // Lets the user choose files for a dialog that opens them, and passes them to `use_files`.
  std::function<void(Dialog)> choose_files;
  // Where written files go. It hands them to the user from there.
  std::string downloads;
  // Both are empty unless the browser keeps the history.
  std::function<void(bool back)> go;
  std::function<bool(bool back)> can_go;
  Remote remote;
};

struct Ui {
  Workspace& workspace;
  PanelState& state;
  PanelLook& look;
  const FrameInput& input;
  double now, density;
  const Browser* browser;  // Null on a desktop.

  // Only while a document is open.
  [[nodiscard]] const Scene& scene() const { return workspace.document()->scene; }
  [[nodiscard]] Explorer& explorer() const { return *workspace.explorer(); }
};

// Returns its height.
double show_toolbar(const Ui& ui);
// Below `top`, if there is a timeline. Returns where it ends.
double show_timeline(const Ui& ui, double top);
// Over the top of the map: the open boxes around the selection. A click on one closes what is open within it.
void show_breadcrumb(const Ui& ui);
// Takes the pointer's input over PanelState::map_px.
void show_map(const Ui& ui);
void show_minimap(const Ui& ui, const Texture& overview, const Rect& overview_world);
void show_side_panel(const Ui& ui, const Rect& area_px);
void show_inspector(const Ui& ui);
// What can be done to the box of a group or a repeat, or to the node that stands for one.
void show_box_controls(const Ui& ui, Item item);
void show_outline(const Ui& ui);
void show_costs(const Ui& ui);
void show_memory(const Ui& ui);
// Lights up what stands for a node of the source, as if the pointer were on it.
void point_at(const Ui& ui, NodeId source);
void show_style_editor(const Ui& ui);
// Keeps the editor and the workspace in step, whether or not the editor is in view.
void sync_style_editor(const Ui& ui);
void save_style(const Ui& ui, const std::string& path);
void show_bundling_slider(const Ui& ui);
void show_arranging(const Ui& ui);
void show_status(const Ui& ui);
void open_dialog(const Ui& ui, Dialog dialog);
void show_dialog(const Ui& ui);
// Opens what was chosen in a dialog, or dropped.
void use_files(Workspace& workspace, PanelState& state, Dialog dialog, const std::vector<std::string>& paths);

}  // namespace opweave
