// The interactive viewer. See docs/viewer.md.
#pragma once

#include <cstdint>
#include <memory>

#include "viewer/model/workspace.h"

namespace opweave {

class Viewer {
 public:
  // Without an input, the window opens empty. It has the size of the recipe's picture, if that has one.
  // Throws MachineError without a display.
  explicit Viewer(Recipe recipe);
  ~Viewer();
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  // Waits at most `seconds` for something to happen, and draws a frame if anything did.
  // Returns false once the user has quit.
  bool step(double seconds);

  Workspace& workspace();
  [[nodiscard]] std::int64_t frames_drawn() const;
  // Where they are in the window. The minimap has no area while it is hidden.
  [[nodiscard]] Rect map_px() const;
  [[nodiscard]] Rect minimap_px() const;
  // Nothing is loading, moving or waiting to be drawn.
  [[nodiscard]] bool at_rest() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opweave
