#include "core/json_writer.h"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace opweave {

void JsonWriter::break_line() { buffer_.append("\n").append(2 * static_cast<std::size_t>(depth_), ' '); }

void JsonWriter::separate() {
  if (std::exchange(after_key_, false) || depth_ == 0) return;
  if (!first_item_) buffer_ += ',';
  if (depth_ <= line_depth_) {
    break_line();
  } else if (!first_item_) {
    buffer_ += ' ';
  }
  first_item_ = false;
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  buffer_ += bracket;
  ++depth_;
  first_item_ = true;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  constexpr std::size_t kPieceBytes = 1 << 18;
  if (depth_-- <= line_depth_ && !first_item_) break_line();
  buffer_ += bracket;
  first_item_ = false;
  if (depth_ == 0) buffer_ += '\n';
  if (depth_ == 0 || buffer_.size() > kPieceBytes) {
    sink_(buffer_);
    buffer_.clear();
  }
  return *this;
}

JsonWriter& JsonWriter::literal(std::string_view text) {
  separate();
  buffer_ += text;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  buffer_ += ": ";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  literal("\"");
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      buffer_ += {'\\', c};
    } else if (c == '\n') {
      buffer_ += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ') {
      buffer_ += {'\\', 'u', '0', '0', kHex[c >> 4], kHex[c & 15]};
    } else {
      buffer_ += c;
    }
  }
  buffer_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return null();
  std::array<char, 32> digits{};
  return literal({digits.data(),
                  std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 6).ptr});
}

}  // namespace opweave
