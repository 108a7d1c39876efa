#include "importers/jaxpr/lookahead.h"

namespace opweave::jaxpr {
namespace {

// Keeps looking ahead linear in the file, however long its lines are.
constexpr std::size_t kWindow = 1024;

std::size_t skip(std::string_view& text, const CharSet& members) {
  std::size_t length = 0;
  while (length < text.size() && members(text[length])) ++length;
  text.remove_prefix(length);
  return length;
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  skip(text, kSpace);
  return true;
}

}  // namespace

bool starts_body(std::string_view text) { return skip(text, "{") && text.starts_with("lambda"); }

std::string_view name_of_definition(std::string_view text) {
  if (!skip(text, "let ")) return {};
  text = text.substr(0, kWindow);
  const std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t equals = line.ends_with(" =") ? line.size() - 2 : line.find(" = {");
  if (equals == std::string_view::npos) return {};
  text.remove_prefix(equals + 1);
  return skip(text, "=") && starts_body(text) ? line.substr(0, equals) : std::string_view();
}

bool starts_results(std::string_view text) {
  static constexpr CharSet kInsideLiteral = kWord.with(".+-");
  if (!skip(text, "in") || !skip(text, "(")) return false;
  skip(text, kInsideLiteral);
  return !text.starts_with("):");  // The variable `in`, then a complex number.
}

bool starts_parameter(std::string_view text) { return skip(text, kWord) > 0 && text.starts_with('='); }

bool starts_binders(std::string_view text) {
  static constexpr CharSet kType = kSpace.complement();
  text = text.substr(0, kWindow);
  while (!starts_results(text) && skip(text, kWord) > 0) {
    if (text.starts_with(':')) skip(text, kType);
    if (skip(text, kBlank) == 0) return false;
    if (text.starts_with("= ") || text.starts_with("<- ")) return true;
  }
  return false;
}

std::size_t find_reference_sign(std::string_view text) {
  const std::string_view line = text.substr(0, text.substr(0, kWindow).find('\n')).substr(0, kWindow);
  const std::size_t sign = std::min(line.find("<- "), line.find("+= "));
  return line.find('=') >= sign ? sign : std::string_view::npos;
}

bool takes_views(std::string_view primitive) {
  return primitive.starts_with("dma_") || primitive.starts_with("semaphore_") ||
         primitive.starts_with("barrier_") ||
         (primitive.starts_with("copy_") && primitive.ends_with("mem")) || primitive == "async_prefetch" ||
         primitive == "wgmma_ref";
}

bool is_named_literal(std::string_view word) {
  return word == "inf" || word == "nan" || word == "True" || word == "False" || word == "infj" ||
         word == "nanj";
}

}  // namespace opweave::jaxpr
