#include "app/console.h"

#include <unistd.h>

#include <cstdio>

namespace opweave {

Console::Console(bool quiet) : quiet_(quiet), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::warn(const std::string& message) {
  if (quiet_) return;
  clear_progress();
  std::fprintf(stderr, "opweave: warning: %s\n", message.c_str());
}

void Console::show_progress(std::string_view step, double fraction) {
  if (quiet_ || !on_terminal_) return;
  std::string line = "opweave: " + std::string(step);
  if (fraction > 0) line += " " + std::to_string(static_cast<int>(100 * fraction)) + "%";
  if (line == shown_) return;
  std::fprintf(stderr, "\r%-*s", static_cast<int>(shown_.size()), line.c_str());
  shown_ = line;
}

void Console::clear_progress() {
  if (!shown_.empty()) std::fprintf(stderr, "\r%*s\r", static_cast<int>(shown_.size()), "");
  shown_.clear();
}

}  // namespace opweave
