// A private X server, with a user's hands and eyes on it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "core/style/color.h"
#include "render/scene/camera.h"

namespace opweave::testing {

// Starts Xvfb and points DISPLAY at it. Throws if it cannot.
class Desktop {
 public:
  Desktop();
  ~Desktop();
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;

  // Runs xdotool with these arguments, as a shell splits them.
  static void act(const std::string& arguments);
  [[nodiscard]] Color pixel(Vec at) const;
  [[nodiscard]] int count(Color color, const Rect& area) const;
  // Drops a file on the window under the pointer, as a file manager does. `pump` lets that window answer.
  void drop(const std::string& path, const std::function<void()>& pump) const;

 private:
  pid_t server_ = 0;
  void* display_ = nullptr;
};

}  // namespace opweave::testing
