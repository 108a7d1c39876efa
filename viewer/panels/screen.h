// The whole viewer in one OpenGL context: the map and the panels. A window or a page feeds it input and time.
#pragma once

#include <memory>
#include <string>

#include "render/gl/map_renderer.h"
#include "viewer/panels/panels.h"

namespace opweave {

class Screen {
 public:
  // The OpenGL context must be current for as long as this lives. `wake` is called from another thread when
  // there is something to collect. `browser` is null on a desktop.
  Screen(std::function<void()> wake, const Browser* browser);

  void start(Recipe recipe);
  // Collects finished work. Returns whether a frame is due. Times are seconds.
  bool update(double now, bool damaged);
  // `density` is the number of pixels to one of the interface's. Returns false if a page's last frame stands.
  bool draw(Vec size_px, double density, double now);
  // Opens what `start` was given before any frame is painted, if that needs no answer from elsewhere.
  void load_unseen(Vec size_px, double density, double now);
  // When the next frame is due if nothing else happens.
  [[nodiscard]] double due() const;
  // Nothing is loading, moving or waiting to be drawn.
  [[nodiscard]] bool at_rest() const;
  // Whether the last frame showed the open document.
  [[nodiscard]] bool shows_document() const { return shown_ && shown_ == workspace.document(); }
  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::int64_t frames_drawn() const { return frames_drawn_; }

  InputQueue input;
  Workspace workspace;
  PanelState panels;

 private:
  // Dear ImGui's context, and what it keeps in OpenGL.
  struct Gui {
    Gui();
    ~Gui();
    Gui(const Gui&) = delete;
    Gui& operator=(const Gui&) = delete;
  };

  // All that decides a frame's pixels while nothing arrives and nothing moves.
  struct Still {
    std::uint64_t panels_hash = 0;
    Camera camera;
    Item hovered, selected;
    int results_version = 0;
    const Selection* lit = nullptr;
    bool operator==(const Still&) const = default;
  };

  void compose(Vec size_px, double density, double now);
  [[nodiscard]] Still still() const;
  void show_document();
  void lay_out_panels(const Ui& ui, Vec size_px);
  void draw_map(double now);
  void take_leaps();

  const Browser* browser_;
  Gui gui_;
  Fonts fonts_;
  MapRenderer map_;
  PanelLook look_;
  std::shared_ptr<const Exhibit> shown_;
  int frames_owed_;
  std::int64_t frames_drawn_ = 0;
  double drawn_at_ = 0;
  std::optional<Still> painted_;  // In a page, until something changes.
  bool is_behind_ = false;        // The last frame left input in the queue.
};

}  // namespace opweave
