#include "viewer/panels/input.h"

#include <imgui.h>

#include <utility>

namespace opweave {
namespace {

using namespace keys;

// The bit that a key such as Shift stands for, or 0.
int modifier_of(int key) {
  const int place = key - (key >= kRightShift ? kRightShift : kLeftShift);
  return place >= 0 && place < 3 ? 1 << place : 0;
}

void set_modifiers(int modifiers) {
  ImGuiIO& io = ImGui::GetIO();
  io.KeyShift = (modifiers & kShift) != 0;
  io.KeyCtrl = (modifiers & kCtrl) != 0;
  io.KeyAlt = (modifiers & kAlt) != 0;
}

}  // namespace

void InputQueue::name_keys() {
  const std::initializer_list<std::pair<ImGuiKey, int>> names{{ImGuiKey_Tab, kTab},
                                                              {ImGuiKey_LeftArrow, kLeft},
                                                              {ImGuiKey_RightArrow, kRight},
                                                              {ImGuiKey_UpArrow, kUp},
                                                              {ImGuiKey_DownArrow, kDown},
                                                              {ImGuiKey_PageUp, kPageUp},
                                                              {ImGuiKey_PageDown, kPageDown},
                                                              {ImGuiKey_Home, kHome},
                                                              {ImGuiKey_End, kEnd},
                                                              {ImGuiKey_Insert, kInsert},
                                                              {ImGuiKey_Delete, kDelete},
                                                              {ImGuiKey_Backspace, kBackspace},
                                                              {ImGuiKey_Space, ' '},
                                                              {ImGuiKey_Enter, kEnter},
                                                              {ImGuiKey_Escape, kEscape},
                                                              {ImGuiKey_KeyPadEnter, kPadEnter},
                                                              {ImGuiKey_A, 'A'},
                                                              {ImGuiKey_C, 'C'},
                                                              {ImGuiKey_V, 'V'},
                                                              {ImGuiKey_X, 'X'},
                                                              {ImGuiKey_Y, 'Y'},
                                                              {ImGuiKey_Z, 'Z'}};
  for (const auto& [name, key] : names) ImGui::GetIO().KeyMap[name] = key;
}

void InputQueue::deliver(const Event& event, FrameInput& input) {
  ImGuiIO& io = ImGui::GetIO();
  switch (event.kind) {
    case Kind::kMove:
      pointer_ = event.amount;
      break;
    case Kind::kButton:
      set_modifiers(event.modifiers);
      if (event.code >= 0 && event.code < ImGuiMouseButton_COUNT) io.MouseDown[event.code] = event.down;
      break;
    case Kind::kScroll:
      io.MouseWheelH += static_cast<float>(event.amount.x);
      io.MouseWheel += static_cast<float>(event.amount.y);
      break;
    case Kind::kKey:
      // X11 reports the modifiers as they were before the key.
      set_modifiers(event.down ? event.modifiers | modifier_of(event.code)
                               : event.modifiers & ~modifier_of(event.code));
      if (event.code <= 0 || event.code > kLast) break;
      io.KeysDown[event.code] = event.down;
      if (event.down) input.keys.push_back({event.code, event.modifiers});
      break;
    case Kind::kCharacter:
      io.AddInputCharacter(event.code);
      input.characters.push_back(event.code);
  }
}

FrameInput InputQueue::deliver() {
  FrameInput input;
  input.dropped = std::exchange(dropped_, {});
  // ImGui sees only the state at each frame, so a click or a keystroke that is quicker than a frame must be
  // spread over several. Within a text field, plain typing need not be.
  const bool typing = ImGui::GetIO().WantTextInput;
  const bool held = frames_held_ > 0;
  frames_held_ -= held ? 1 : 0;
  for (bool first = true; !held && !events_.empty(); first = false) {
    const Event event = events_.front();
    const bool is_command = event.kind == Kind::kKey && event.down && event.code != kLeftShift &&
                            (event.code >= kEscape || (event.modifiers & (kCtrl | kAlt)) != 0);
    const bool alone = is_command || event.kind == Kind::kButton;
    if (alone && !first) break;
    events_.pop_front();
    deliver(event, input);
    if (alone || (event.kind == Kind::kCharacter && !typing)) break;
  }
  ImGui::GetIO().MousePos = {static_cast<float>(pointer_.x), static_cast<float>(pointer_.y)};
  return input;
}

}  // namespace opweave
