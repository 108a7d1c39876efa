// Collects text and hands it to a sink in large pieces.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "render/output/sink.h"

namespace opweave {

// With at most three decimals.
inline void append_decimal(std::string& text, double value) {
  std::array<char, 32> digits{};
  char* end = digits.data();
  if (value <= -0.0005) *end++ = '-';
  const std::uint64_t thousandths = (static_cast<std::uint64_t>(std::abs(value) * 2000) + 1) / 2;
  end = std::to_chars(end, end + 20, thousandths / 1000).ptr;
  unsigned rest = thousandths % 1000;
  if (rest != 0) *end++ = '.';
  for (; rest != 0; rest = rest % 100 * 10) *end++ = static_cast<char>('0' + rest / 100);
  text.append(digits.data(), end - digits.data());
}

class TextBuffer {
 public:
  explicit TextBuffer(const Sink& sink) : sink_(sink) {}

  // Appends text, characters, integers, and doubles.
  template <class... Parts>
  void operator()(const Parts&... parts) {
    (put(parts), ...);
    if (text_.size() > kPieceBytes) flush();
  }
  void flush() {
    sink_(text_);
    text_.clear();
  }

 private:
  static constexpr std::size_t kPieceBytes = std::size_t{1} << 18;

  void put(std::string_view text) { text_ += text; }
  void put(char c) { text_ += c; }
  template <std::integral Integer>
  void put(Integer value) {
    std::array<char, 24> digits{};
    text_.append(digits.data(),
                 std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr - digits.data());
  }
  void put(double value) { append_decimal(text_, value); }

  const Sink& sink_;
  std::string text_;
};

}  // namespace opweave
