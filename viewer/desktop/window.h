// A window with an OpenGL context, from GLFW, which is loaded by the first one.
#pragma once

#include <map>
#include <string>

#include "viewer/panels/input.h"

struct GLFWcursor;
struct GLFWwindow;

namespace opweave {

class Window {
 public:
  // Throws MachineError without a display or OpenGL 3.3. A size of zero suits the screen.
  Window(int width, int height, bool visible = true);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  // From now on, keys and the pointer go to `input`, and the current ImGui context has the clipboard.
  void feed(InputQueue& input);
  // Returns whether there is damage to repair.
  bool wait(double seconds);
  // Ends a wait, from any thread.
  static void wake();
  [[nodiscard]] static double now();

  // Shows what has been drawn, and the pointer's shape that ImGui asks for.
  void present(const std::string& title);

  [[nodiscard]] Vec size_px() const;
  // Pixels to one of the interface's. OPWEAVE_SCALE overrides what the desktop says.
  [[nodiscard]] double density() const;
  // Whether the user has asked to close the window since the last call.
  bool take_closing();

 private:
  void move_pointer(Vec to);

  GLFWwindow* window_ = nullptr;
  InputQueue* input_ = nullptr;
  std::map<int, GLFWcursor*> cursors_;  // By GLFW's number for their shape.
  std::string title_;
  bool damaged_ = true;
};

}  // namespace opweave
