// Draws lists and images with OpenGL 3.3, in a window or headless. Needs a current context throughout.
#pragma once

#include <memory>
#include <span>

#include "render/scene/backdrop.h"
#include "render/scene/draw_list.h"

namespace opweave {

class Texture {
 public:
  Texture();
  ~Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  // To be drawn pixel for pixel.
  void upload(const Backdrop& image);
  // To be drawn at any size.
  void upload(const Overview& levels);
  [[nodiscard]] unsigned id() const { return id_; }

 private:
  unsigned id_ = 0;
  int width_ = 0, height_ = 0;
};

class Renderer {
 public:
  // Throws MachineError if a shader does not compile.
  Renderer();
  ~Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  // Draws from now on into the corner of the bound framebuffer, at the size of `list`'s clip.
  void begin(const DrawList& list);
  static void clear(Color color);
  // `area_px` is where all of the texture goes.
  void draw_image(const Texture& texture, const Rect& area_px);
  void draw(const DrawList& list);
  // Waits until all that was drawn has arrived.
  static void finish();
  // The frame as RGB, from the top, with `stride` pixels from one row to the next.
  void read(std::uint8_t* rgb, std::size_t stride);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opweave
