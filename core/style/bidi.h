// The order in which text of both directions is shown (Unicode's UAX #9), with FriBidi.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace opweave {

// Bytes of a text that run in one direction.
struct BidiRun {
  std::size_t from = 0, to = 0;
  bool right_to_left = false;
  bool operator==(const BidiRun&) const = default;
};

// Whether anything in the text can change its order: a letter or digit of Hebrew, Arabic or the like, or a
// control that sets a direction.
bool has_right_to_left(std::string_view text);

// Whether the line as a whole runs from right to left, which its first letter decides.
bool starts_right_to_left(std::string_view line);

// The runs of one line from left to right. Together they hold each of its bytes once.
std::vector<BidiRun> visual_runs(std::string_view line);

}  // namespace opweave
