#include "importers/mlir/lookahead.h"

#include <algorithm>

namespace opweave::mlir {
namespace {

// With any dialect or none.
bool is_named(std::string_view op, std::string_view name) {
  return op.ends_with(name) && (op.size() == name.size() || op[op.size() - name.size() - 1] == '.');
}

}  // namespace

bool starts_op(std::string_view text) {
  static constexpr CharSet kResults = kValueName.with("%:, ");
  static constexpr std::array<std::string_view, 7> kWithoutDialect{
      "return", "call", "call_indirect", "module", "func", "yield", "constant"};
  Scanner in({"", text}, {});
  if (in.peek() == '%') return !in.take(kResults).empty() && in.peek() == '=';
  if (in.take('"')) return !in.take(kValueName).empty() && in.take('"') && in.peek() == '(';
  if (!kLetter(in.peek())) return false;
  const std::string_view word = in.take(kIdentifier);
  if (in.next() == '=') return false;
  return word.find('.') != std::string_view::npos || std::ranges::count(kWithoutDialect, word) > 0;
}

bool starts_region(std::string_view text) {
  Scanner in({"", text, 1}, {});
  const char first = in.next();
  if (first == '%' || first == '^' || first == '/' || first == '#') return true;
  if (!starts_op(in.rest())) return false;
  const std::string_view word = in.take(kIdentifier);
  const char after = in.next();
  return after != ',' && (after != '}' || is_terminator(word) || text.substr(1).starts_with('\n'));
}

bool is_module(std::string_view op) { return is_named(op, "module"); }
bool is_function(std::string_view op) { return is_named(op, "func"); }

bool is_terminator(std::string_view op) {
  return is_named(op, "return") || is_named(op, "yield") || op == "scf.condition" ||
         op == "tf_executor.fetch";
}

}  // namespace opweave::mlir
