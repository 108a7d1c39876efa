#include "core/costs/op_view.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "core/query/fields.h"

namespace opweave {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace

Shape::Shape(const ValueType& type) : type_(&type) {
  while (!type_->members.empty()) type_ = type_->members.data();
}

double Shape::operator[](double axis) const {
  if (axis < 0) axis += rank();
  if (!(axis >= 0 && axis < rank())) return std::nan("");
  const std::optional<std::int64_t>& size = type_->dimensions[static_cast<std::size_t>(axis)].size;
  return size ? static_cast<double>(*size) : std::nan("");
}

bool OpView::is(std::string_view words) const {
  return std::ranges::any_of(words_, [&](const std::string& word) {
    for (std::size_t at = 0; !word.empty() && (at = words.find(word, at)) != std::string_view::npos; ++at)
      if ((at == 0 || words[at - 1] == ' ') && words[at + word.size()] == ' ') return true;
    return false;
  });
}

bool OpView::mentions(std::string_view part) const {
  return std::ranges::any_of(words_, [&](const std::string& word) { return has(word, part); });
}

bool OpView::is_backward() const { return has(op(), "ackward") || mentions("backward") || mentions("bwd"); }

Shape OpView::operand(int index) const {
  static const ValueType unknown;
  if (index < 0 || index >= operand_count()) return Shape(unknown);
  return Shape(flow_.types.of_edge(flow_.graph.first_operand[v_] + index));
}

std::string_view OpView::after(std::string_view key) const {
  if (const std::string_view own = attr(key); !own.empty()) return own;
  for (const Attr& entry : flow_.graph.attrs(flow_.graph.node_attrs[v_])) {
    const std::string_view name = flow_.graph.strings[entry.key], value = flow_.graph.strings[entry.value];
    if (name == "source" || name == "scope") continue;
    if (const std::size_t at = value.find(key); at != std::string_view::npos)
      return value.substr(at + key.size());
  }
  return {};
}

bool OpView::is_set(std::string_view key) const {
  const std::string_view value = attr(key);
  return value == "1" || value.starts_with("true") || value == "True";
}

std::vector<double> first_list(std::string_view text) {
  const auto skip = [&](std::string_view marks) {
    text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  };
  skip(" =:\"\\");
  for (const std::string_view opening : {"array<i64", "dense<"})
    if (text.starts_with(opening)) text.remove_prefix(opening.size());
  skip(" :\"\\([{");
  std::vector<double> numbers;
  while (!text.empty() && std::isdigit(static_cast<unsigned char>(text.front()))) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    numbers.push_back(parse_number(digits));
    text.remove_prefix(digits.size());
    skip("\"\\");
    if (!text.starts_with(',') && !text.starts_with('x')) break;
    skip(",x \"\\");
  }
  return numbers;
}

double product_of(const std::vector<double>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 1.0, std::multiplies{});
}

}  // namespace opweave
