// OpenGL without a display.
#pragma once

#include <string>

namespace opweave {

// Does the slow part of making the first context, on any thread. A failure shows when one is made.
void load_opengl_driver();
void load_opengl_driver_for(int device);

// Throws MachineError unless CUDA or EGL has a GPU with that number. It accepts -1, which chooses none.
void require_device(int device);

// A context on a GPU if there is one, else on Mesa's software rasteriser, with a framebuffer of its own.
// It is current on the thread that made it for as long as it lives.
class HeadlessContext {
 public:
  // Throws MachineError without OpenGL 3.3.
  HeadlessContext();
  // On the GPU that has this number in LayoutOptions::device, or on Mesa if EGL cannot reach that one. Throws
  // MachineError if there is no such GPU.
  explicit HeadlessContext(int device);
  ~HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;

  [[nodiscard]] const std::string& renderer() const { return renderer_; }
  [[nodiscard]] int largest_side() const { return largest_side_; }
  // Throws MachineError if there is no memory for it.
  void resize(int width, int height) const;

 private:
  bool open(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
  unsigned framebuffer_ = 0, pixels_ = 0;
  std::string renderer_;
  int largest_side_ = 0;
};

}  // namespace opweave
