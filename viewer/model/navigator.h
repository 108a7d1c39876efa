// The camera of a window: panning, zooming, and animated jumps. Times are seconds.
#pragma once

#include <optional>

#include "render/scene/camera.h"

namespace opweave {

class Navigator {
 public:
  [[nodiscard]] const Camera& camera() const { return camera_; }
  // Where the camera comes to rest.
  [[nodiscard]] const Camera& goal() const { return move_ ? move_->to : camera_; }
  [[nodiscard]] bool moving() const { return move_.has_value(); }
  [[nodiscard]] bool shows_whole() const { return whole_; }

  // The camera that shows all of the drawing.
  [[nodiscard]] Camera whole() const;

  // A camera that shows the whole drawing goes on doing so.
  void resize(Vec size_px, double density);
  // Shows the whole.
  void set_world(const Rect& world);
  void place(Vec centre, double zoom);

  void pan(Vec by_px);
  void glide(Vec by_px);
  // What lies under `screen` stays there.
  void zoom_at(Vec screen, double factor);
  // The same at once, as fingers do it.
  void stretch(Vec screen, double factor);

  // Each of these is a step in the history.
  void fit();
  void jump(Vec centre, double zoom);
  // Zooms out if `world` does not fit, and in if it would be too small to read.
  void reveal(const Rect& world);

  [[nodiscard]] int jumps() const { return jumps_; }
  // Flies to a place in the history.
  void return_to(const Camera& camera);

  void advance(double now);

 private:
  struct Move {
    Camera from, to;
    double seconds = 0;
    std::optional<double> start;
  };

  [[nodiscard]] double allowed_scale(double scale) const;
  [[nodiscard]] Camera kept_near(Camera camera) const;
  void move_to(const Camera& to, double seconds);
  void jump_to(const Camera& to);

  Camera camera_;
  Rect world_{{0, 0}, {kInch, kInch}};
  bool whole_ = true;
  std::optional<Move> move_;
  int jumps_ = 0;
};

}  // namespace opweave
