// Keys and the pointer, on their way from a window or a page to Dear ImGui and the panels.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "render/scene/camera.h"

namespace opweave {

// A letter's key is its capital in ASCII. The numbers are those that GLFW uses.
namespace keys {
inline constexpr int kEscape = 256, kEnter = 257, kTab = 258, kBackspace = 259, kInsert = 260, kDelete = 261,
                     kRight = 262, kLeft = 263, kDown = 264, kUp = 265, kPageUp = 266, kPageDown = 267,
                     kHome = 268, kEnd = 269, kF1 = 290, kF3 = 292, kF5 = 294, kPadEnter = 335,
                     kLeftShift = 340, kRightShift = 344, kLast = 348;
inline constexpr int kShift = 1, kCtrl = 2, kAlt = 4;
}  // namespace keys

struct KeyPress {
  int key = 0, modifiers = 0;
};

// What arrived for one frame, beside what ImGui keeps.
struct FrameInput {
  std::vector<KeyPress> keys;
  std::vector<unsigned> characters;
  std::vector<std::string> dropped;
};

// Places are in the framebuffer's pixels.
class InputQueue {
 public:
  static constexpr Vec kNowhere{-1e6, -1e6};

  void move(Vec to) { events_.push_back({.amount = to}); }
  void button(int button, bool down, int modifiers) {
    events_.push_back({Kind::kButton, button, down, modifiers});
  }
  // In notches of a wheel, up and to the left.
  void scroll(Vec by) { events_.push_back({.kind = Kind::kScroll, .amount = by}); }
  void key(int key, bool down, int modifiers) { events_.push_back({Kind::kKey, key, down, modifiers}); }
  void character(unsigned code) { events_.push_back({Kind::kCharacter, static_cast<int>(code)}); }
  void drop(std::vector<std::string> paths) { dropped_ = std::move(paths); }

  [[nodiscard]] bool empty() const { return events_.empty() && dropped_.empty(); }
  // Keeps input back for the two frames that ImGui takes to move the focus into a text field.
  void hold() { frames_held_ = 2; }
  // Hands ImGui as much as it can take in one frame.
  FrameInput deliver();
  // Tells the current ImGui context which key is which.
  static void name_keys();

 private:
  enum class Kind : std::uint8_t { kMove, kButton, kScroll, kKey, kCharacter };
  struct Event {
    Kind kind = Kind::kMove;
    int code = 0;
    bool down = false;
    int modifiers = 0;
    Vec amount{};
  };

  void deliver(const Event& event, FrameInput& input);

  std::deque<Event> events_;
  std::vector<std::string> dropped_;
  Vec pointer_ = kNowhere;
  int frames_held_ = 0;
};

}  // namespace opweave
