// Warnings and progress on standard error.
#pragma once

#include <string>
#include <string_view>

namespace opweave {

class Console {
 public:
  explicit Console(bool quiet);
  ~Console() { clear_progress(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void warn(const std::string& message);
  // One line that is rewritten, and only on a terminal.
  void show_progress(std::string_view step, double fraction);
  void clear_progress();

 private:
  bool quiet_;
  bool on_terminal_;
  std::string shown_;
};

}  // namespace opweave
