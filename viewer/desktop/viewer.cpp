#include "viewer/desktop/viewer.h"

#include "viewer/desktop/window.h"
#include "viewer/panels/screen.h"

namespace opweave {

struct Viewer::State {
  explicit State(Recipe recipe) : window(recipe.picture.size.width, recipe.picture.size.height) {
    window.feed(screen.input);
    screen.start(std::move(recipe));
  }

  // The window outlives all that draws in it or wakes it.
  Window window;
  Screen screen{Window::wake, nullptr};
};

Viewer::Viewer(Recipe recipe) : state_(std::make_unique<State>(std::move(recipe))) {}
Viewer::~Viewer() = default;

bool Viewer::step(double seconds) {
  Window& window = state_->window;
  Screen& screen = state_->screen;
  const bool damaged = window.wait(std::min(seconds, screen.due() - Window::now()));
  screen.panels.quitting |= window.take_closing();
  if (!screen.update(Window::now(), damaged)) return true;
  screen.draw(window.size_px(), window.density(), Window::now());
  window.present(screen.title());
  return !screen.panels.quitting;
}

Workspace& Viewer::workspace() { return state_->screen.workspace; }
std::int64_t Viewer::frames_drawn() const { return state_->screen.frames_drawn(); }
Rect Viewer::map_px() const { return state_->screen.panels.map_px; }
Rect Viewer::minimap_px() const { return state_->screen.panels.minimap_px; }
bool Viewer::at_rest() const { return state_->screen.at_rest(); }

}  // namespace opweave
