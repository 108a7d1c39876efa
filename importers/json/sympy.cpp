#include "importers/json/sympy.h"

#include <algorithm>
#include <vector>

#include "importers/text/strings.h"

namespace opweave::json {
namespace {

constexpr std::size_t kLongestSrepr = 4096;

struct Term {
  std::string text;
  bool is_sum = false;
};

struct Call {
  std::string_view function;
  std::vector<Term> arguments;
};

Term term_of(const Call& call) {
  if (call.arguments.empty()) return {"?"};
  if (call.function == "Symbol" || call.function == "Integer" || call.function.empty())
    return call.arguments[0];
  const bool is_sum = call.function == "Add", is_product = call.function == "Mul";
  std::string text;
  for (const Term& argument : call.arguments) {
    if (!text.empty()) text += is_product ? "*" : !is_sum ? "," : argument.text.starts_with('-') ? "" : "+";
    text += is_product && argument.is_sum ? "(" + argument.text + ")" : argument.text;
  }
  return {is_sum || is_product ? text : std::string(call.function) + "(" + text + ")", is_sum};
}

}  // namespace

std::string short_expression(std::string_view srepr) {
  if (srepr.find('(') == std::string_view::npos) return std::string(srepr);
  // Old releases saved the expression as it is printed, which this is no reader of.
  if (srepr.size() > kLongestSrepr || srepr.find("Symbol(") == std::string_view::npos) return "?";
  std::vector<Call> open(1);
  while (!srepr.empty()) {
    const std::size_t end = std::min(srepr.find_first_of("(),"), srepr.size());
    const char mark = end < srepr.size() ? srepr[end] : ',';
    std::string_view word = trim(srepr.substr(0, end));
    srepr.remove_prefix(std::min(end + 1, srepr.size()));
    if (mark == '(') {
      open.push_back({word, {}});
      continue;
    }
    if (word.size() > 1 && word.starts_with('\'')) word = word.substr(1, word.size() - 2);
    if (!word.empty()) open.back().arguments.push_back({std::string(word)});
    if (mark != ')') continue;
    if (open.size() == 1) return "?";
    Term term = term_of(open.back());
    open.pop_back();
    open.back().arguments.push_back(std::move(term));
  }
  return open.size() == 1 && open[0].arguments.size() == 1 ? open[0].arguments[0].text : "?";
}

}  // namespace opweave::json
