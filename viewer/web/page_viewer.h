// The viewer as TypeScript sees it. engine.ts declares the same, and says what the host must do.
#pragma once

#include <emscripten/val.h>

#include <map>

#include "viewer/panels/screen.h"

namespace opweave {

using emscripten::val;

// A copy that belongs to JavaScript.
val to_bytes(std::string_view bytes);

// What `work` returns, or a text if it throws.
template <class Work>
val or_problem(Work work) {
  try {
    return val(work());
  } catch (const std::bad_alloc&) {
    return val(std::string("Out of memory"));
  } catch (const std::exception& error) {
    return val(std::string(error.what()));
  }
}

class PageViewer {
 public:
  explicit PageViewer(val host);
  ~PageViewer();
  PageViewer(const PageViewer&) = delete;
  PageViewer& operator=(const PageViewer&) = delete;

  // `graph` is an .opw file, or empty.
  void start(const std::string& name, const std::string& graph, bool is_served, const val& options);
  // Returns whether a frame is due.
  bool update(double now, bool damaged);
  bool draw(double width_px, double height_px, double density, double now);
  void load_unseen(double width_px, double height_px, double density, double now);
  void use_files(int dialog, const val& paths);
  void set_dark(bool dark);
  void reload();
  void warn(const std::string& message) { screen_.workspace.notify(Notice::Kind::kError, message); }

  void move(double x, double y) { screen_.input.move({x, y}); }
  void button(int button, bool down, int modifiers) { screen_.input.button(button, down, modifiers); }
  void scroll(double x, double y) { screen_.input.scroll({x, y}); }
  void key(int key, bool down, int modifiers) { screen_.input.key(key, down, modifiers); }
  void character(unsigned code) { screen_.input.character(code); }
  void paste(const std::string& text);
  // Fingers move the map directly, if they are on it.
  void pinch(double x, double y, double by_x, double by_y, double factor);

  void report(int question, const std::string& step, double fraction);
  void answer(int question, const std::string& bytes, const std::string& error);

  // What the page needs after each frame, and all that `window.opweave.state()` tells.
  [[nodiscard]] val status() const;
  [[nodiscard]] val state() const;
  [[nodiscard]] val bookmark() const;
  void restore(const val& bookmark);
  // These three return a text if something is wrong.
  [[nodiscard]] val count_matches(const std::string& query) const;
  [[nodiscard]] val locate(const std::string& query) const;
  [[nodiscard]] val write(const std::string& format) const;
  // By the name of a node of the source. Empty text selects nothing.
  void select(const std::string& name);

 private:
  Browser make_browser();
  std::shared_ptr<const Reply> ask(const Question& question);
  [[nodiscard]] const Exhibit& document() const;
  [[nodiscard]] val selection() const;

  val host_;
  std::map<int, Reply*> open_questions_;
  int questions_ = 0;
  std::string clipboard_;
  Browser browser_;
  Screen screen_;
  // Dear ImGui's, which is one of several on a page with many widgets.
  ImGuiContext* gui_;
  val status_of_gui_ = val::object();
};

}  // namespace opweave
