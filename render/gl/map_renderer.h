// Draws frame after frame of one scene, keeping what the next frame can use again.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "render/gl/renderer.h"
#include "render/scene/frame.h"
#include "render/task.h"

namespace opweave {

class MapRenderer {
 public:
  // `wake` is called from another thread when the next frame would look better.
  MapRenderer(Fonts& fonts, std::function<void()> wake)
      : atlas_(fonts), list_(atlas_), wake_(std::move(wake)) {}

  void show(std::shared_ptr<const Scene> scene, const Overview& overview);
  // Starts and collects work in the background. Returns whether the picture changed.
  bool refine(const Emphasis& emphasis, bool wait = false);

  // Chooses the frame's quads; the caller may add its own to the list before `draw`.
  DrawList& select(const Camera& camera, const FrameOptions& options);
  // Into the lower left corner of the bound framebuffer.
  void draw();

  [[nodiscard]] const DrawList& list() const { return list_; }
  [[nodiscard]] Ground ground() const { return ground_; }
  // Of the whole drawing, without any highlight.
  [[nodiscard]] const Texture& plain_overview() const { return first_; }
  [[nodiscard]] const Rect& plain_overview_world() const { return first_world_; }

 private:
  struct Subject {
    std::shared_ptr<const Scene> scene;
    std::shared_ptr<const Selection> lit;
    bool operator==(const Subject&) const = default;
  };

  Renderer renderer_;
  GlyphAtlas atlas_;
  DrawList list_;
  std::function<void()> wake_;
  Subject subject_;
  Camera camera_;
  Ground ground_ = Ground::kPlain;

  Backdrop backdrop_;
  Texture backdrop_texture_;
  Subject backdrop_subject_;
  Camera backdrop_camera_;

  Texture first_, fine_;
  Rect first_world_, fine_world_;
  Subject fine_subject_, pending_subject_;
  std::unique_ptr<Task<Overview>> pending_;
};

}  // namespace opweave
