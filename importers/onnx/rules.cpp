#include "importers/onnx/rules.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

namespace opweave::onnx {
namespace {

using RuleOfOp = std::unordered_map<std::string_view, const Rule*>;

RuleOfOp index_rules(std::initializer_list<std::span<const Rule>> tables) {
  RuleOfOp rules;
  for (const std::span<const Rule> table : tables)
    for (const Rule& rule : table)
      for (std::string_view rest = rule.ops; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1))
        rules.emplace(rest.substr(0, rest.find(' ')), &rule);
  return rules;
}

const Rule* find_rule(std::string_view domain, std::string_view op) {
  static const RuleOfOp standard =
      index_rules({arithmetic_rules(), movement_rules(), layer_rules(), sequence_rules()});
  static const RuleOfOp runtime = index_rules({runtime_rules()});
  const bool is_standard = domain.empty() || domain == "ai.onnx";
  if (!is_standard && domain != "com.microsoft") return nullptr;
  const RuleOfOp& rules = is_standard ? standard : runtime;
  const auto found = rules.find(op);
  return found == rules.end() ? nullptr : found->second;
}

std::int64_t element_for(char letter, const Call& call) {
  using namespace element;
  if (letter >= '0' && letter <= '9') return call.in(letter - '0').element;
  if (letter == 'A')
    return call.integer("dtype", call.integer("to", call.has(0) ? call.in(0).element : std::int64_t{kFloat}));
  constexpr std::string_view kLetters = "-fu...ilsb";  // In the order of the element types.
  return static_cast<std::int64_t>(kLetters.find(letter));
}

void forget_shape(Fact& fact) { fact = {.element = fact.element, .is_sequence = fact.is_sequence}; }

}  // namespace

const Fact& Call::in(std::size_t input) const {
  static const Fact unknown;
  return has(input) ? *inputs[input] : unknown;
}

const SizeExpr& Call::size(std::size_t input, std::int64_t axis) const {
  return in(input).shape[index_of(axis, in(input).rank())];
}

Number Call::scalar(std::size_t input) const {
  return in(input).values.size() == 1 ? in(input).values[0] : Number();
}

const Attribute* Call::attribute(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

std::int64_t Call::integer(std::string_view name, std::int64_t fallback) const {
  const Attribute* found = attribute(name);
  return found == nullptr ? fallback : found->integers.empty() ? 0 : found->integers[0];
}

SizeExpr Call::size_attribute(std::string_view name) const {
  return attribute(name) == nullptr ? SizeExpr() : integer(name, 0);
}

std::string_view Call::text(std::string_view name) const {
  const Attribute* found = attribute(name);
  return found == nullptr ? std::string_view() : found->value;
}

bool Call::gives(std::string_view name, std::size_t input) const {
  return has(input) ? in(input).small_count() != 0 : attribute(name) != nullptr;
}

std::optional<Shape> Call::list(std::string_view name, std::size_t input) const {
  if (!has(input)) {
    const Attribute* found = attribute(name);
    if (found == nullptr) return std::nullopt;
    return Shape(found->integers.begin(), found->integers.end());
  }
  const std::optional<std::int64_t> count = in(input).small_count();
  if (!count) return std::nullopt;
  Shape sizes(*count);
  std::ranges::transform(in(input).values, sizes.begin(), &Number::whole);
  return sizes;
}

std::optional<Integers> Call::integers(std::string_view name, std::size_t input) const {
  const std::optional<Shape> sizes = list(name, input);
  if (!sizes) return std::nullopt;
  Integers numbers;
  for (const SizeExpr& size : *sizes) {
    if (!size.number()) return std::nullopt;
    numbers.push_back(*size.number());
  }
  return numbers;
}

void Call::set(std::size_t result, Shape shape) {
  if (result < results.size()) results[result].set_shape(std::move(shape));
}

void Call::set_like(std::size_t result, const Fact& other) {
  if (other.is_ranked) set(result, other.shape);
}

std::int64_t index_of(std::int64_t axis, std::int64_t rank) {
  if (axis < -rank || axis >= rank) throw std::out_of_range("axis");
  return axis < 0 ? axis + rank : axis;
}

Shape broadcast(const Shape& a, const Shape& b) {
  Shape longer = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    SizeExpr& size = longer[longer.size() - shorter.size() + i];
    const SizeExpr& other = shorter[i];
    if (other == 1 || other == size) continue;
    if (size == 1 || (other.number() && !size.number())) {
      size = other;
    } else if (other.number()) {
      throw std::out_of_range("broadcast");
    } else if (!size.number()) {
      size = greatest(size, other);
    }
  }
  return longer;
}

Number value_at(const Fact& tensor, const Integers& position) {
  if (tensor.values.empty()) return {};
  std::int64_t index = 0;
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    const std::int64_t size = tensor.shape[axis].number().value_or(1);
    index = index * size + position.at(position.size() - tensor.shape.size() + axis) % size;
  }
  return tensor.values.at(index);
}

void infer(Call& call, std::string_view domain) {
  const Rule* rule = find_rule(domain, call.op);
  if (rule == nullptr || call.results.empty() || call.attributes.size() > kMostAttributes) return;
  for (std::size_t i = 0; i < call.results.size(); ++i)
    call.results[i].element = element_for(rule->elements[std::min(i, rule->elements.size() - 1)], call);
  if (!std::ranges::all_of(rule->ranked, [&](char input) { return call.in(input - '0').is_ranked; })) return;
  try {
    rule->apply(call);
  } catch (const std::out_of_range&) {
    std::ranges::for_each(call.results, forget_shape);
  }
  for (Fact& result : call.results) {
    const auto is_negative = [](const SizeExpr& size) { return size.number().value_or(0) < 0; };
    if (result.shape.size() > kHighestRank || std::ranges::any_of(result.shape, is_negative))
      forget_shape(result);
    if (!result.values.empty() && result.small_count() != std::ssize(result.values)) result.values.clear();
  }
}

}  // namespace opweave::onnx
