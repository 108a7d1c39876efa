#include "core/types/parse_type.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace opweave {
namespace {

using Form = ValueType::Form;
constexpr std::size_t kNowhere = std::string_view::npos;
// A type that is nested more deeply is unknown. Each level scans its text again.
constexpr int kDeepestType = 32;
constexpr std::size_t kHighestRank = 1000;

std::string_view trimmed(std::string_view text, std::string_view unwanted = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::string_view unquoted(std::string_view text) { return trimmed(text, " \t\r\n\"'"); }

// Also drops comments in front, such as HLO's `/*index=5*/`.
std::string_view without_space(std::string_view text) {
  for (text = trimmed(text); text.starts_with("/*") && text.find("*/") != kNowhere;)
    text = trimmed(text.substr(text.find("*/") + 2));
  return text;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// The first `wanted` that is outside all brackets. The signs `<=`, `>=` and `->` are no brackets.
std::size_t find_outside_brackets(std::string_view text, char wanted) {
  std::int64_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_sign = ((c == '<' || c == '>') && text.substr(at + 1, 1) == "=") ||
                         (c == '>' && at > 0 && text[at - 1] == '-');
    if (is_sign) continue;
    if (c == wanted && depth == 0) return at;
    if (c == '(' || c == '[' || c == '{' || c == '<') ++depth;
    if (c == ')' || c == ']' || c == '}' || c == '>') --depth;
  }
  return kNowhere;
}

// The items of a list with commas. A comma may follow the last.
std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  while (!without_space(list).empty()) {
    const std::size_t end = std::min(find_outside_brackets(list, ','), list.size());
    items.push_back(without_space(list.substr(0, end)));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return items;
}

// A text around its first pair of brackets of one kind.
struct Bracketed {
  std::string_view before, inside, after;
};

std::optional<Bracketed> split_at(std::string_view text, std::string_view brackets) {
  const std::size_t open = find_outside_brackets(text, brackets[0]);
  if (open == kNowhere) return std::nullopt;
  const std::string_view rest = text.substr(open + 1);
  const std::size_t close = find_outside_brackets(rest, brackets[1]);
  if (close == kNowhere) return std::nullopt;
  return Bracketed{trimmed(text.substr(0, open)), rest.substr(0, close), trimmed(rest.substr(close + 1))};
}

std::optional<std::int64_t> integer_of(std::string_view text) {
  std::int64_t number = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc() || read.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

Dimension dimension_of(std::string_view text) {
  text = unquoted(text);
  // JAX adds the mesh axes that a size is sharded over, and TVM may wrap a size in its integer type.
  if (const std::string_view size = text.substr(0, text.find('@')); integer_of(size)) text = size;
  if (const auto call = split_at(text, "()");
      call && is_one_of(call->before, {"T.int32", "T.int64"}) && call->after.empty())
    text = call->inside;
  if (text.ends_with("i64") && integer_of(text.substr(0, text.size() - 3))) text.remove_suffix(3);
  if (const auto size = integer_of(text)) return *size < 0 ? Dimension{} : Dimension{.size = size};
  if (text.starts_with("<=")) return {.bound = integer_of(trimmed(text.substr(2)))};
  if (text.find_first_not_of("0123456789") == kNowhere || is_one_of(text, {"?", "None"})) return {};
  return {.symbol = std::string(text)};
}

ValueType unranked(std::string_view element) {
  return {.form = Form::kTensor, .element = parse_element_type(unquoted(element))};
}

// `sizes` is a list with commas.
ValueType tensor_of(std::string_view element, std::string_view sizes) {
  ValueType type = unranked(element);
  const std::vector<std::string_view> items = items_of(sizes);
  const auto hides_rank = [](std::string_view item) { return is_one_of(item, {"...", "…", "*"}); };
  type.is_ranked = std::ranges::none_of(items, hides_rank);
  if (type.is_ranked)
    for (const std::string_view item : items) type.dimensions.push_back(dimension_of(item));
  return type;
}

// Gives dynamic sizes the bounds in StableHLO's `#stablehlo.bounds<8, ?>`.
void apply_bounds(std::string_view encoding, std::vector<Dimension>& dimensions) {
  const auto bounds = split_at(encoding, "<>");
  if (!bounds || !bounds->before.ends_with("hlo.bounds")) return;
  const std::vector<std::string_view> items = items_of(bounds->inside);
  for (std::size_t i = 0; i < std::min(items.size(), dimensions.size()); ++i)
    if (!dimensions[i].size) dimensions[i].bound = integer_of(items[i]);
}

// What is within MLIR's `tensor<8x?xf32, encoding>`, `memref<*xf32>` or `vector<2x[4]xf32>`.
ValueType mlir_shaped(std::string_view inside) {
  const std::vector<std::string_view> items = items_of(inside);
  if (items.empty()) return {};
  ValueType type{.form = Form::kTensor, .is_ranked = true};
  std::string_view rest = items[0];
  while (true) {
    const std::size_t end = rest.find_first_not_of("0123456789?*[] ");
    if (end != 0 && end != kNowhere && rest[end] == 'x') {
      const std::string_view size = trimmed(rest.substr(0, end));
      if (size == "*") type.is_ranked = false;
      type.dimensions.push_back(size.starts_with('[')
                                    ? Dimension{.symbol = std::string(trimmed(size, "[]")) + "*vscale"}
                                    : dimension_of(size));
      rest = trimmed(rest.substr(end + 1));
    } else if (rest.starts_with("vector<") && rest.ends_with('>')) {
      // An element that is a vector adds its dimensions.
      rest = rest.substr(7, rest.size() - 8);
    } else {
      break;
    }
  }
  // A shape that a person wrote may end in a size: `8x16`.
  if (integer_of(rest)) {
    type.dimensions.push_back(dimension_of(rest));
  } else {
    type.element = parse_element_type(rest);
  }
  if (!type.is_ranked) type.dimensions.clear();
  if (items.size() > 1) apply_bounds(items[1], type.dimensions);
  return type;
}

// The sizes within `(1, 3)` or `[1, 3]`.
std::optional<std::string_view> listed_sizes(std::string_view shape) {
  const auto list = split_at(shape, shape.starts_with('(') ? "()" : "[]");
  if (!list || !is_one_of(list->before, {"", "R.shape"}) || !list->after.empty()) return std::nullopt;
  return list->inside;
}

// The arguments of Relay's `Tensor[(1, 3), float32]`, of Relax's `R.Tensor((1, 3), dtype="float32")` or
// `R.Tensor(dtype="float32", ndim=2)`, and of Torch-MLIR's `!torch.vtensor<[1,3],f32>`.
ValueType shape_then_element(std::string_view arguments) {
  std::string_view shape, element;
  std::int64_t rank = -1;
  int position = 0;
  for (const std::string_view item : items_of(arguments)) {
    const std::size_t sign = find_outside_brackets(item, '=');
    const std::string_view key = sign == kNowhere ? "" : trimmed(item.substr(0, sign));
    const std::string_view value = sign == kNowhere ? item : trimmed(item.substr(sign + 1));
    if (key == "shape" || (key.empty() && position == 0)) shape = value;
    if (key == "dtype" || (key.empty() && position == 1)) element = value;
    if (key == "ndim") rank = integer_of(value).value_or(-1);
    ++position;
  }
  if (const auto sizes = listed_sizes(shape)) return tensor_of(element, *sizes);
  ValueType type = unranked(element.empty() && shape.starts_with('"') ? shape : element);
  type.is_ranked = rank >= 0 && rank <= std::int64_t{kHighestRank};
  if (type.is_ranked) type.dimensions.resize(rank);
  return type;
}

class Parser {
 public:
  explicit Parser(TypeDialect dialect) : dialect_(dialect) {}

  [[nodiscard]] ValueType parse(std::string_view text, int depth) const {
    text = without_space(text);
    if (text.starts_with('~')) text.remove_prefix(1);  // JAX's mark of a weak type.
    if (text.empty() || depth > kDeepestType) return {};
    const std::size_t bracket = text.find_first_of("([{<");
    if (bracket == kNowhere) return word(text);
    const std::string_view head = trimmed(text.substr(0, bracket));
    if (is_one_of(head, {"Ref", "MemRef"})) {
      const auto held = split_at(text, "{}");
      return held ? parse(held->inside, depth + 1) : ValueType{};
    }
    if (text[bracket] == '(') return in_parentheses(text, depth);
    if (text[bracket] == '<') return in_angle_brackets(text, depth);
    return in_square_brackets(text);
  }

 private:
  [[nodiscard]] ValueType word(std::string_view text) const {
    if (is_one_of(text, {"none", "token", "Tok", "!torch.none"}) || text.ends_with("hlo.token"))
      return {.form = Form::kNothing};
    if (text == "R.Tuple") return {.form = Form::kTuple};
    if (is_one_of(text, {"R.Tensor", "!torch.tensor", "!torch.vtensor"})) return unranked("");
    if (text == "!torch.int") return tensor_of("i64", "");
    if (text == "!torch.float") return tensor_of("f64", "");
    if (const std::size_t cross = text.find('x'); cross != kNowhere && integer_of(text.substr(0, cross)))
      return mlir_shaped(text);
    ValueType type = unranked(text);
    type.is_ranked = dialect_.bare_element_is_scalar;
    return type.element.bits || text == "string" ? type : ValueType{};
  }

  [[nodiscard]] ValueType tuple_of(std::string_view list, int depth) const {
    ValueType tuple{.form = Form::kTuple};
    for (const std::string_view item : items_of(list)) tuple.members.push_back(parse(item, depth + 1));
    return tuple;
  }

  [[nodiscard]] ValueType in_parentheses(std::string_view text, int depth) const {
    const auto call = split_at(text, "()");
    if (!call || !call->after.empty()) return {};
    if (call->before == "R.Tensor") return shape_then_element(call->inside);
    if (call->before == "R.Prim" && call->inside.starts_with('"')) return tensor_of(call->inside, "");
    // `b(f32[8])` is a buffer in HLO.
    if (is_one_of(call->before, {"b", "torch.Size"})) return parse(call->inside, depth + 1);
    if (!is_one_of(call->before, {"", "R.Tuple"})) return {};
    // Python prints a shape as a tuple of numbers.
    const std::vector<std::string_view> items = items_of(call->inside);
    if (std::ranges::any_of(items, [](std::string_view item) { return integer_of(item).has_value(); }))
      return tensor_of("", call->inside);
    return tuple_of(call->inside, depth);
  }

  [[nodiscard]] ValueType in_angle_brackets(std::string_view text, int depth) const {
    const auto generic = split_at(text, "<>");
    if (!generic) return {};
    const std::string_view head = generic->before;
    if (generic->after.starts_with('[')) return in_square_brackets(text);
    if (!generic->after.empty()) return {};
    if (is_one_of(head, {"tensor", "memref", "vector"})) return mlir_shaped(generic->inside);
    if (is_one_of(head, {"!torch.tensor", "!torch.vtensor"})) return shape_then_element(generic->inside);
    if (is_one_of(head, {"tuple", "!torch.tuple"})) return tuple_of(generic->inside, depth);
    if (head != "sparse") return word(text);
    // A sparse tensor has its shape, but its shape does not tell its bytes.
    ValueType type = parse(generic->inside, depth + 1);
    type.element.bits.reset();
    return type;
  }

  // `f32[8,16]`, which HLO's layout or JAX's notes may follow in braces.
  static ValueType in_square_brackets(std::string_view text) {
    const auto array = split_at(text, "[]");
    if (!array || !(array->after.empty() || array->after.starts_with('{') || array->after.starts_with("/*")))
      return {};
    if (array->before == "Tensor") return shape_then_element(array->inside);
    if (array->before == "token") return {.form = Form::kNothing};
    // Relay writes the arguments of its own data types, such as lists, in the same brackets.
    if (array->before == "opaque" || array->inside.find("Tensor[") != kNowhere) return {};
    // JAX puts a memory space behind the element type: `f32<host>[8]`.
    const std::string_view plain = array->before.substr(0, array->before.find('<'));
    return tensor_of(parse_element_type(plain).bits ? plain : array->before, array->inside);
  }

  TypeDialect dialect_;
};

}  // namespace

TypeDialect type_dialect_of(std::string_view format) {
  return {.bare_element_is_scalar = is_one_of(format, {"mlir", "stablehlo", "relay", "relax"}),
          .tuples_are_values = is_one_of(format, {"hlo", "relay", "relax"})};
}

ValueType parse_type(std::string_view text, TypeDialect dialect) { return Parser(dialect).parse(text, 0); }

std::vector<std::string_view> tuple_member_texts(std::string_view text) {
  const auto tuple = text.starts_with('(') ? split_at(text, "()") : std::nullopt;
  return tuple && tuple->after.empty() ? items_of(tuple->inside) : std::vector<std::string_view>{};
}

}  // namespace opweave
