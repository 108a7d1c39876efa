// Pieces of a line. Each is a part of the text that was given.
#pragma once

#include <algorithm>
#include <string_view>

#include "importers/text/scanner.h"

namespace opweave::torch {

inline constexpr std::size_t kNowhere = std::string_view::npos;

// The run of `members` with which `text` begins.
inline std::string_view leading(std::string_view text, const CharSet& members) {
  std::size_t length = 0;
  while (length < text.size() && members(text[length])) ++length;
  return text.substr(0, length);
}

// What precedes the first `mark`, or all.
inline std::string_view up_to(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

// What follows the first `mark`, or nothing.
inline std::string_view after(std::string_view text, std::string_view mark) {
  return text.substr(std::min(up_to(text, mark).size() + mark.size(), text.size()));
}

}  // namespace opweave::torch
