#include "importers/mlir/lookahead.h"

#include <algorithm>

namespace opweave::mlir {
namespace {

std::string_view without_dialect(std::string_view op) { return op.substr(op.rfind('.') + 1); }

}  // namespace

bool starts_op(std::string_view text) {
  static constexpr CharSet kResults = kValueName.with("%:, ");
  constexpr std::array<std::string_view, 7> kWithoutDialect{"return", "call",  "call_indirect", "module",
                                                            "func",   "yield", "constant"};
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

bool is_module(std::string_view op) { return without_dialect(op) == "module"; }
bool is_function(std::string_view op) { return without_dialect(op) == "func"; }

bool is_terminator(std::string_view op) {
  return without_dialect(op) == "return" || without_dialect(op) == "yield" || op == "scf.condition";
}

}  // namespace opweave::mlir
