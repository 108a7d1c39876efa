// The viewer without its window: the open document, the work under way, and what to tell the user.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "viewer/model/bookmark.h"
#include "viewer/model/explorer.h"
#include "viewer/model/file_watch.h"
#include "viewer/model/history.h"
#include "viewer/model/loading.h"
#include "viewer/model/settings.h"

namespace opweave {

struct Notice {
  enum class Kind : std::uint8_t { kDone, kWarning, kError };
  Kind kind = Kind::kDone;
  std::string text;
};

// From the last document to the open one, while their nodes glide from one place to the other.
struct Transition {
  std::shared_ptr<const Exhibit> from;
  Camera camera;
  std::optional<double> start;
};

// A change that fails or is cancelled leaves the open document as it was.
class Workspace {
 public:
  // `wake` is called from another thread when `poll` has something to collect. Only a page has a `remote`.
  explicit Workspace(std::function<void()> wake, Remote remote = {});
  // Lets files that are being written finish.
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Null until a file has been opened.
  [[nodiscard]] const std::shared_ptr<const Exhibit>& document() const { return document_; }
  [[nodiscard]] Explorer* explorer() const { return explorer_.get(); }
  // Of the document that is being made, else of the open one.
  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  // The same, with what the recipe leaves to the open file filled in.
  [[nodiscard]] const Structure& structure() const;
  [[nodiscard]] const Arrangement& arrangement() const;
  [[nodiscard]] std::vector<StyleSource> styles() const;
  // The input's place in the timeline, and whether a pass is compared with the one before it.
  [[nodiscard]] std::size_t pass() const;
  [[nodiscard]] bool shows_changes() const { return shows_changes_; }
  [[nodiscard]] std::optional<TaskProgress> progress() const;

  void start(Recipe recipe);
  // A graph, a .toml style or a .csv of data, by its extension.
  void open(const std::string& path);
  // Folders, or several files: one dump for each pass.
  void open_timeline(const std::vector<std::string>& paths);
  void show_pass(std::size_t pass, bool with_changes);
  // Node `anchor` keeps its place on the screen, and the box `select` becomes the selection.
  void restructure(const std::function<void(Structure&)>& change, NodeId anchor = kNone,
                   std::optional<BoxKey> select = {});
  // After a change of structure, this node of the source is selected and brought into view.
  void select_next(NodeId source) { wanted_node_ = source; }
  // Between the overview, as it was left, and the map of all ops.
  void toggle_overview();
  [[nodiscard]] bool can_go(bool back) const { return history_.can_go(back); }
  // One step back or forward in the history.
  void go(bool back);
  // Grows with every step that Back could retrace.
  [[nodiscard]] int steps_taken() const { return history_.steps(); }
  // Empty until a file has been opened.
  [[nodiscard]] std::vector<Setting> bookmark() const;
  // Goes there over the next polls, once a document is open.
  void restore(const std::vector<Setting>& bookmark);
  [[nodiscard]] bool is_restoring() const { return pursuit_ && (document_ || loading_); }
  // The source's node that the selected node is about, or kNone.
  [[nodiscard]] NodeId selected_source() const;
  void rearrange(const std::function<void(Arrangement&)>& change);
  // In a force layout: puts a node elsewhere, and pins it there.
  void move_node(NodeId v, Vec to);
  // Null unless a force layout is settling.
  [[nodiscard]] std::shared_ptr<const Sketch> sketch() const {
    return loading_ ? loading_->sketch() : nullptr;
  }
  void open_data(const std::string& path);
  void open_profile(const std::string& path);
  void show_run(std::int32_t run);  // Of the profile, from 1; 0 is the mean of all.
  void open_style(const std::string& name_or_path);
  void set_styles(std::vector<StyleSource> styles);
  // Empty text takes the heat scale away.
  void set_color_by(const std::string& field);
  void set_dark(bool dark);
  void reload();
  // From now on, a change to this style file reloads it.
  void watch(const std::string& path) { watch_.note(path); }
  // In the format of its extension. A picture shows the camera's view, unless it is to be `whole`.
  void export_to(const std::string& path, bool whole);
  void set_drawn_only(bool drawn_only) { recipe_.picture.drawn_only = drawn_only; }
  void cancel();

  // Collects finished work and looks at the files. Returns whether anything changed.
  bool poll(double now);
  void notify(Notice::Kind kind, std::string text);

  Navigator navigator;
  ViewerSettings settings;
  std::vector<Notice> notices;
  std::optional<Transition> transition;

 private:
  struct Pursuit {
    Bookmark mark;
    bool has_tried_pass = false, has_tried_look = false;
  };

  void rebuild(Redo redo);
  void adopt(std::shared_ptr<const Exhibit> document);
  void return_to(const Exhibit& earlier);
  void select_box(BoxKey wanted);
  bool pursue_bookmark();
  void forget_graph();
  // The open document's node for one of the last.
  [[nodiscard]] NodeId counterpart(const Exhibit& from, NodeId v) const;
  [[nodiscard]] Place place() const;
  void note_place();
  void abandon_loading();
  void carry_on(const std::shared_ptr<const Exhibit>& last, const Explorer& before);
  void keep_place(const Exhibit& from, const Explorer& explorer, const Camera& camera);
  bool look_at_files();
  // Turns what `work` throws into a notice. Returns whether it got through.
  bool attempt(const std::function<void()>& work);

  std::function<void()> wake_;
  Remote remote_;
  Recipe recipe_;
  std::shared_ptr<const Exhibit> document_;
  std::unique_ptr<Explorer> explorer_;
  bool shows_changes_ = true;
  NodeId anchor_ = kNone;
  std::optional<BoxKey> wanted_box_;
  NodeId wanted_node_ = kNone;
  // The source's node that the user chose last. It is remembered while the selection only stands for it.
  NodeId focus_ = kNone;
  History history_;
  std::optional<Structure> other_side_;  // What `toggle_overview` returns to.
  std::optional<Pursuit> pursuit_;
  FileWatch watch_;
  double next_look_ = 0;
  Redo redoing_ = Redo::kStyle;
  std::unique_ptr<Loading> loading_;
  std::vector<std::unique_ptr<Loading>> abandoned_;
  std::vector<std::unique_ptr<Task<std::vector<Notice>>>> exports_;
};

}  // namespace opweave
