// A GLFW window with Dear ImGui in it. Both count in the framebuffer's pixels.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "render/scene/camera.h"

struct GLFWwindow;

namespace opweave {

struct KeyPress {
  int key = 0, modifiers = 0;  // GLFW's.
};

// What arrived for one frame, beside what ImGui keeps.
struct FrameInput {
  std::vector<KeyPress> keys;
  std::vector<unsigned> characters;
  std::vector<std::string> dropped;
};

class Window {
 public:
  // Throws MachineError without a display or OpenGL 3.3. A size of zero suits the screen.
  Window(int width, int height);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  // Returns whether there is input to handle or damage to repair.
  bool wait(double seconds);
  // Ends a wait, from any thread.
  static void wake();
  [[nodiscard]] static double now();

  // Keeps input back for the two frames that ImGui takes to move the focus into a text field.
  void hold_input() { frames_held_ = 2; }
  FrameInput begin_frame();
  // Draws ImGui's part over whatever was drawn since `begin_frame`, and shows the result.
  void end_frame();
  // Call after changing ImGui's fonts.
  static void upload_fonts();

  [[nodiscard]] Vec size_px() const;
  // Pixels to one of the interface's. OPWEAVE_SCALE overrides what the desktop says.
  [[nodiscard]] double density() const;
  void set_title(const std::string& title);
  [[nodiscard]] bool closing() const;
  void set_closing(bool closing);

 private:
  struct Event {
    enum class Kind : std::uint8_t { kMove, kButton, kScroll, kKey, kCharacter };
    Kind kind = Kind::kMove;
    int code = 0, scancode = 0, action = 0, modifiers = 0;
    Vec amount{};
  };

  void listen();
  void deliver(const Event& event, FrameInput& input);

  GLFWwindow* window_ = nullptr;
  std::string title_;
  std::deque<Event> events_;
  std::vector<std::string> dropped_;
  bool damaged_ = true;
  Vec pointer_{-1e6, -1e6};
  int frames_held_ = 0;
  unsigned buttons_ = 0;
};

}  // namespace opweave
