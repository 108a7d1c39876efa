#include "importers/mlir/lookahead.h"

#include <algorithm>

#include "importers/text/strings.h"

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
  if (in.peek() == '%') {
    // A long list of results may be wrapped behind a comma or before the `=`.
    constexpr int kMostLines = 64;
    for (int line = 0; line < kMostLines && trim(in.take(kResults)).ends_with(',') && in.next() == '%';)
      ++line;
    return in.next() == '=';
  }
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
  if (first == '}') return in.since(0).find('\n') != std::string_view::npos;
  if (!starts_op(in.rest())) return false;
  const std::string_view word = in.take(kIdentifier);
  const char after = in.next();
  return after != ',' && (after != '}' || is_terminator(word) || text.substr(1).starts_with('\n'));
}

bool starts_alias(std::string_view text) {
  Scanner in({"", text}, {});
  return (in.take('#') || in.take('!')) && !in.take(kIdentifier).empty() && in.rest().starts_with(" = ");
}

bool starts_definition(std::string_view text) {
  constexpr int kMostWords = 6;
  static constexpr CharSet kModifier = kWord.with("\"");
  Scanner in({"", text}, {});
  const bool generic = in.take('"');
  const std::string_view op = in.take(kIdentifier);
  const bool is_usual = is_module(op) || is_function(op);
  if (generic) return is_usual && in.rest().starts_with("\"(");
  if (is_usual && (in.accept('{') || in.accept_word("attributes"))) return true;
  if (!is_usual && !is_named(op, "global") && !is_named(op, "executable") && op != "sdy.mesh") return false;
  // Visibility, linkage and calling convention come before the symbol.
  for (int words = 0; words < kMostWords && in.take(kBlank).size() <= 1 && !in.take(kModifier).empty();)
    ++words;
  return in.accept('@') && !kSpace(in.peek()) && (is_usual || op.find('.') != std::string_view::npos);
}

bool starts_builtin_module(std::string_view text) {
  return (text.starts_with("module") || text.starts_with("builtin.module") ||
          text.starts_with("\"builtin.module\"")) &&
         starts_definition(text);
}

bool is_module(std::string_view op) { return is_named(op, "module"); }
bool is_function(std::string_view op) { return is_named(op, "func"); }

bool is_terminator(std::string_view op) {
  return is_named(op, "return") || is_named(op, "yield") || op == "scf.condition" ||
         op == "tf_executor.fetch";
}

}  // namespace opweave::mlir
