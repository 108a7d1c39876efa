// The rules that infer an op's results from its inputs and attributes.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "importers/onnx/facts.h"
#include "importers/onnx/values.h"

namespace opweave::onnx {

using Integers = std::vector<std::int64_t>;

// One node, as a rule sees it. A rule indexes with `at`: where a node breaks its op's contract, the
// std::out_of_range leaves its results without shapes.
struct Call {
  std::string_view op;
  std::vector<const Fact*> inputs;  // Null for one that is left out.
  std::vector<Attribute> attributes;
  std::vector<Fact> results;

  [[nodiscard]] bool has(std::size_t input) const {
    return input < inputs.size() && inputs[input] != nullptr;
  }
  [[nodiscard]] const Fact& in(std::size_t input) const;
  // `axis` counts from the end if negative.
  [[nodiscard]] const SizeExpr& size(std::size_t input, std::int64_t axis) const;
  // An input's only element.
  [[nodiscard]] Number scalar(std::size_t input) const;

  [[nodiscard]] const Attribute* attribute(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t fallback) const;
  // Unknown without the attribute.
  [[nodiscard]] SizeExpr size_attribute(std::string_view name) const;
  [[nodiscard]] std::string_view text(std::string_view name) const;

  // Many lists are an attribute in old opsets and an input in new ones.
  [[nodiscard]] bool gives(std::string_view name, std::size_t input) const;
  // Nothing unless its length is known.
  [[nodiscard]] std::optional<Shape> list(std::string_view name, std::size_t input) const;
  // Nothing unless all of it is known.
  [[nodiscard]] std::optional<Integers> integers(std::string_view name, std::size_t input) const;

  // Each does nothing for a result that the node does not ask for.
  void set(std::size_t result, Shape shape);
  void set_like(std::size_t result, const Fact& other);
};

inline constexpr std::size_t kNoInput = SIZE_MAX;
// No op that has a rule has more, and a rule searches them one by one.
inline constexpr std::size_t kMostAttributes = 32;

// `axis` as an index among `rank`. Throws std::out_of_range.
std::int64_t index_of(std::int64_t axis, std::int64_t rank);
Shape broadcast(const Shape& a, const Shape& b);

struct Rule {
  std::string_view ops;  // Each ends in a space.
  // A letter for the element type of each result; the last goes for all that follow. A digit: that input's.
  // b, u, i, l, f, s: bool, u8, i32, i64, f32, string. A: from the attribute `dtype` or `to`, else as the
  // first input, else f32. -: the rule sets it.
  std::string_view elements;
  // The rule is applied only if these inputs, as digits, have a rank.
  std::string_view ranked;
  void (*apply)(Call& call);
};

std::span<const Rule> arithmetic_rules();
std::span<const Rule> movement_rules();
std::span<const Rule> layer_rules();
std::span<const Rule> sequence_rules();
// Those of ONNX Runtime's own domain.
std::span<const Rule> runtime_rules();

// Fills in `call.results`, which has an empty fact for each, as far as they can be told.
void infer(Call& call, std::string_view domain);

// Rules that several tables share.
void same_shape(Call& call);
void broadcast_inputs(Call& call, std::span<const std::size_t> inputs);
Shape matrix_product(Shape a, Shape b);
void gemm(Call& call, std::size_t right);
void convolution(Call& call, std::size_t weights);
void pooling(Call& call);
void global_pooling(Call& call);
void layer_norm(Call& call);
void gather(Call& call);

// Gives a small `result` its values. `source_of` takes the position of one, and returns it.
template <typename SourceOf>
void fill_values(Fact& result, SourceOf source_of) {
  const std::int64_t count = result.small_count().value_or(0);
  Integers position(result.shape.size());
  for (std::int64_t i = 0; i < count; ++i) {
    for (std::int64_t axis = result.rank(), rest = i; axis-- > 0;) {
      const std::int64_t size = result.shape[axis].number().value_or(1);
      position[axis] = rest % size;
      rest /= size;
    }
    result.values.push_back(source_of(position));
  }
}

// The value of `tensor` at the last of `position`'s coordinates. It repeats along each axis.
Number value_at(const Fact& tensor, const Integers& position);

}  // namespace opweave::onnx
