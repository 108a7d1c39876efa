#include "core/types/element_type.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace opweave {
namespace {

using Kind = ElementType::Kind;

struct Named {
  std::string_view spelling, name;
  Kind kind;
  int bits;
};

// Types whose spelling does not give their width. Spellings are in lower case, without underscores.
constexpr auto kNamed = std::to_array<Named>({
    {"bool", "bool", Kind::kBool, 8},
    {"pred", "bool", Kind::kBool, 8},
    {"i1", "bool", Kind::kBool, 8},
    {"index", "index", Kind::kSigned, 64},
    {"half", "f16", Kind::kFloat, 16},
    {"double", "f64", Kind::kFloat, 64},
    {"complex<f16>", "c32", Kind::kComplex, 32},
    {"complex<f32>", "c64", Kind::kComplex, 64},
    {"complex<f64>", "c128", Kind::kComplex, 128},
    // ONNX leaves out the suffixes.
    {"f4e2m1", "f4e2m1fn", Kind::kFloat, 4},
    {"f8e8m0", "f8e8m0fnu", Kind::kFloat, 8},
    // PyTorch counts a packed pair as one element.
    {"f4e2m1fnx2", "f4e2m1fnx2", Kind::kFloat, 8},
    // JAX's random keys are two or four 32-bit words.
    {"key<fry>", "key<fry>", Kind::kOther, 64},
    {"key<rbg>", "key<rbg>", Kind::kOther, 128},
    {"key<urbg>", "key<urbg>", Kind::kOther, 128},
});

struct Family {
  std::string_view spelling, name;
  Kind kind;
};

// Types that are spelled as letters and then a width.
constexpr auto kFamilies = std::to_array<Family>({
    {"f", "f", Kind::kFloat},         {"float", "f", Kind::kFloat},     {"bf", "bf", Kind::kFloat},
    {"bfloat", "bf", Kind::kFloat},   {"tf", "tf", Kind::kFloat},       {"i", "i", Kind::kSigned},
    {"s", "i", Kind::kSigned},        {"si", "i", Kind::kSigned},       {"int", "i", Kind::kSigned},
    {"u", "u", Kind::kUnsigned},      {"ui", "u", Kind::kUnsigned},     {"uint", "u", Kind::kUnsigned},
    {"c", "c", Kind::kComplex},       {"complex", "c", Kind::kComplex}, {"qi", "qi", Kind::kSigned},
    {"qint", "qi", Kind::kSigned},    {"qu", "qu", Kind::kUnsigned},    {"qui", "qu", Kind::kUnsigned},
    {"quint", "qu", Kind::kUnsigned},
});

std::string normalised(std::string_view spelling) {
  // A quantised type is as wide as its storage, which comes first: `!quant.uniform<i8:f32, 0.5>`.
  if (const std::size_t open = spelling.find('<'); spelling.starts_with("!quant.") && open < spelling.size())
    return "q" + std::string(spelling.substr(open + 1, spelling.find_first_of(":<>", open + 1) - open - 1));
  for (const std::string_view prefix : {"!torch.", "torch.", "tf."})
    if (spelling.starts_with(prefix)) spelling.remove_prefix(prefix.size());
  std::string plain;
  for (const unsigned char c : spelling)
    if (c != '_') plain += static_cast<char>(std::tolower(c));
  return plain;
}

std::optional<ElementType> by_name(std::string_view plain) {
  const auto named = std::ranges::find(kNamed, plain, &Named::spelling);
  if (named == kNamed.end()) return std::nullopt;
  return ElementType{std::string(named->name), named->kind, named->bits};
}

std::optional<ElementType> by_width(std::string_view plain) {
  const std::size_t letters = std::min(plain.find_first_of("0123456789"), plain.size());
  const auto family = std::ranges::find(kFamilies, plain.substr(0, letters), &Family::spelling);
  int bits = 0;
  const auto read = std::from_chars(plain.data() + letters, plain.data() + plain.size(), bits);
  if (family == kFamilies.end() || read.ec != std::errc()) return std::nullopt;
  const std::string name = std::string(family->name).append(plain.substr(letters));
  if (const auto named = by_name(name); named && named->kind == family->kind) return named;
  // Only a small float's exponent and mantissa may follow. `float32x4` is four numbers, not one.
  const std::string_view suffix = plain.substr(read.ptr - plain.data());
  if (!suffix.empty() && !(family->kind == Kind::kFloat && suffix.starts_with('e') &&
                           suffix.find('x') == std::string_view::npos))
    return std::nullopt;
  return ElementType{name, family->kind, bits};
}

}  // namespace

ElementType parse_element_type(std::string_view spelling) {
  if (spelling == "?" || spelling == "unk" || spelling == "void") return {};
  const std::string plain = normalised(spelling);
  if (const auto named = by_name(plain)) return *named;
  return by_width(plain).value_or(ElementType{std::string(spelling)});
}

}  // namespace opweave
