// Sequences and optional values.
#include <algorithm>
#include <array>

#include "importers/onnx/rules.h"

namespace opweave::onnx {
namespace {

Fact tensor_like(const Fact& fact) { return {fact.element, fact.is_ranked, fact.shape}; }

// Requires: there is a member, and all have one rank.
void set_members(Call& c, std::vector<Shape> members) {
  Fact all{c.results[0].element, true, members[0]};
  for (const Shape& member : members) all = either(all, {all.element, true, member});
  all.is_sequence = true;
  if (all.is_ranked && std::ssize(members) <= kMostValues) all.members = std::move(members);
  c.results[0] = std::move(all);
}

void construct(Call& c) {
  c.results[0].is_sequence = true;
  std::vector<Shape> members;
  for (std::size_t i = 0; i < c.inputs.size() && c.in(i).is_ranked; ++i) members.push_back(c.in(i).shape);
  if (!members.empty() && members.size() == c.inputs.size()) set_members(c, std::move(members));
}

void split_to_sequence(Call& c) {
  Fact& result = c.results[0];
  result.is_sequence = true;
  if (!c.in(0).is_ranked) return;
  Shape shape = c.in(0).shape;
  const std::int64_t axis = index_of(c.integer("axis", 0), c.in(0).rank());
  const SizeExpr size = shape[axis], step = c.has(1) ? c.scalar(1).whole() : 1;
  Shape sizes;
  if (c.in(1).rank() == 1) {
    sizes = c.list("", 1).value_or(sizes);
  } else if (const std::int64_t count = ceil_div(size, step).number().value_or(0);
             count > 0 && count <= kMostValues) {
    sizes.assign(count, step);
    sizes.back() = size - step * (count - 1);
  }
  const bool drops_axis = !c.has(1) && c.integer("keepdims", 1) == 0;
  shape[axis] = c.has(1) ? SizeExpr() : 1;
  if (drops_axis) shape.erase(shape.begin() + axis);
  if (sizes.empty()) return result.set_shape(shape);
  std::vector<Shape> members(sizes.size(), shape);
  for (std::size_t i = 0; i < sizes.size() && !drops_axis; ++i) members[i][axis] = sizes[i];
  set_members(c, std::move(members));
}

void member_at(Call& c) {
  const std::vector<Shape>& members = c.in(0).members;
  const std::optional<std::int64_t> index = c.scalar(1).whole().number();
  if (index && !members.empty()) return c.set(0, members[index_of(*index, std::ssize(members))]);
  // Members may differ in a size that has no name.
  Shape shape = c.in(0).shape;
  std::ranges::replace_if(shape, std::not_fn(&SizeExpr::is_spelled), SizeExpr());
  if (c.in(0).is_ranked) c.set(0, shape);
}

void insert(Call& c) {
  c.results[0] = either(tensor_like(c.in(0)), tensor_like(c.in(1)));
  c.results[0].is_sequence = true;
  std::vector<Shape> members = c.in(0).members;
  if (members.empty() || c.has(2) || !c.in(1).is_ranked) return;
  members.push_back(c.in(1).shape);
  set_members(c, std::move(members));
}

void concat_members(Call& c) {
  const Fact& x = c.in(0);
  const bool stacks = c.integer("new_axis", 0) != 0;
  const std::int64_t axis = index_of(c.integer("axis", 0), x.rank() + (stacks ? 1 : 0));
  SizeExpr total = x.members.empty() ? SizeExpr() : 0;
  for (const Shape& member : x.members) total = total + (stacks ? 1 : member.at(axis));
  Shape shape = x.shape;
  if (stacks) shape.emplace(shape.begin() + axis);
  shape[axis] = total;
  c.set(0, shape);
}

void length(Call& c) {
  c.set(0, {});
  if (!c.in(0).members.empty()) c.results[0].values = {Number::of(std::ssize(c.in(0).members))};
}

void wrap_or_unwrap(Call& c) {
  c.results[0] = tensor_like(c.in(0));
  c.results[0].is_sequence = c.in(0).is_sequence;
  c.results[0].is_optional = c.op == "Optional" && c.has(0);
}

constexpr auto kRules = std::to_array<Rule>({
    {"SequenceEmpty ", "A", "", [](Call& c) { c.results[0].is_sequence = true; }},
    {"SequenceConstruct ", "0", "", construct},
    {"SplitToSequence ", "0", "", split_to_sequence},
    {"SequenceAt ", "0", "", member_at},
    {"SequenceInsert ", "0", "", insert},
    {"SequenceErase Optional OptionalGetElement ", "0", "", wrap_or_unwrap},
    {"ConcatFromSequence ", "0", "0", concat_members},
    {"SequenceLength ", "l", "", length},
    {"OptionalHasElement ", "b", "", [](Call& c) { c.set(0, {}); }},
});

}  // namespace

std::span<const Rule> sequence_rules() { return kRules; }

}  // namespace opweave::onnx
