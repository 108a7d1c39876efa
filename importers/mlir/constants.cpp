#include "importers/mlir/constants.h"

#include <bit>
#include <charconv>
#include <cstdint>
#include <optional>

#include "core/real_number.h"
#include "importers/text/numbers.h"
#include "importers/text/scanner.h"

namespace opweave::mlir {
namespace {

template <typename Number, typename... Base>
std::optional<Number> parse(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = number_from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// MLIR prints the bits of an infinity, of a NaN, and of a number that its decimals would not give back.
std::optional<double> from_bits(std::string_view digits, std::string_view type) {
  const std::optional<std::uint64_t> bits = parse<std::uint64_t>(digits, 16);
  if (!bits) return std::nullopt;
  const auto low = static_cast<std::uint32_t>(*bits);
  if (type.ends_with("f64")) return std::bit_cast<double>(*bits);
  if (type.ends_with("f32")) return std::bit_cast<float>(low);
  if (type.ends_with("bf16")) return from_bfloat16(low);
  return type.ends_with("f16") ? std::optional(from_half(low)) : std::nullopt;
}

}  // namespace

std::string plain_number(std::string_view value, std::string_view type) {
  static constexpr CharSet kNumber = kWord.with(".+-");
  Scanner in({"", value}, {});
  const bool is_dense = in.accept("dense<");
  const std::string_view text = in.take(kNumber);
  if (text.empty() || (is_dense && !in.take('>')) || !(in.at_end() || in.accept(':')))
    return std::string(value);
  if (type.ends_with('>')) type.remove_suffix(1);
  std::optional<double> number;
  if (text.starts_with("0x")) {
    number = from_bits(text.substr(2), type);
  } else if (text.find('.') != std::string_view::npos && type.ends_with("f32")) {
    number = parse<float>(text);
  } else if (text.find('.') != std::string_view::npos) {
    number = parse<double>(text);
  }
  return number ? spell(*number) : std::string(text);
}

}  // namespace opweave::mlir
