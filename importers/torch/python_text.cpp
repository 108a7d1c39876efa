#include "importers/torch/python_text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace opweave::torch {
namespace {

constexpr CharSet kClosing(")]}"), kQuote("'\""), kOperator("+-*/@%&|~");
constexpr CharSet kDotted = kWord.with(".");

std::size_t skip(std::string_view text, std::size_t at, const CharSet& members) {
  while (at < text.size() && members(text[at])) ++at;
  return at;
}

// The words that Python prints for values, and the symbols of dynamic sizes: `s0`, `u1`, `zuf0`.
bool is_constant(std::string_view word) {
  constexpr std::array<std::string_view, 8> kWords{"inf",  "nan",  "int",  "float",
                                                   "bool", "self", "infj", "nanj"};
  const std::string_view stem = word.substr(0, word.find_last_not_of("0123456789") + 1);
  return (word[0] >= 'A' && word[0] <= 'Z') || std::ranges::count(kWords, word) > 0 ||
         (stem.size() < word.size() && (stem == "s" || stem == "u" || stem == "zf" || stem == "zuf"));
}

}  // namespace

std::string_view PythonText::skip_space(std::string_view code) {
  while ((code = code.substr(skip(code, 0, kSpace))).starts_with('#'))
    code.remove_prefix(std::min(code.find('\n'), code.size()));
  return code;
}

std::size_t PythonText::end_of_string(std::string_view code, std::size_t at) const {
  for (std::size_t end = at + 1; end < code.size() && code[end] != '\n'; ++end) {
    if (code[end] == code[at]) return end + 1;
    if (code[end] == '\\') ++end;
  }
  fail(code.substr(at), "this string is never closed; is the file cut off?");
}

std::string_view PythonText::until(std::string_view code, const CharSet& stops) const {
  static constexpr CharSet kSpecial("([{)]}'\"#"), kPlain = kSpecial.complement();
  std::size_t at = 0, opening = 0;
  for (int depth = 0;;) {
    if (depth > 0) at = skip(code, at, kPlain);
    while (depth == 0 && at < code.size() && !kSpecial(code[at]) && !stops(code[at])) ++at;
    if (at == code.size() && depth > 0)
      fail(code.substr(opening),
           "this " + quoted(code.substr(opening, 1)) + " is never closed; is the file cut off?");
    if (at == code.size() || (depth == 0 && (stops(code[at]) || kClosing(code[at])))) break;
    if (kQuote(code[at])) {
      at = end_of_string(code, at);
    } else if (code[at] == '#') {
      at = std::min(code.find('\n', at), code.size());
    } else if (kClosing(code[at])) {
      if (--depth == 0 && code[at] != code[opening] + (code[opening] == '(' ? 1 : 2))
        fail(code.substr(opening), "this " + quoted(code.substr(opening, 1)) + " is never closed");
      ++at;
    } else {
      if (depth++ == 0) opening = at;
      if (depth > kMaxNesting) check_nesting(depth);
      ++at;
    }
  }
  return code.substr(0, at);
}

std::string_view PythonText::inside(std::string_view code) const {
  static constexpr CharSet kNothing("");
  const std::string_view content = until(code.substr(1), kNothing);
  if (content.size() + 1 == code.size())
    fail(code, "this " + quoted(code.substr(0, 1)) + " is never closed; is the file cut off?");
  return content;
}

bool PythonText::add_operands(std::string_view value, FxModule& module) {
  bool has_nodes = false, computes = false, has_call = false;
  for (std::size_t at = 0; at < value.size();) {
    const char c = value[at];
    if (kQuote(c)) {
      at = end_of_string(value, at);
    } else if (c == '#' || c == '<') {
      // An object that has no better text: `<function f at 0x7f>`.
      computes = computes || (c == '<' && at > 0 && value.substr(at - 1, 3) == " < ");
      at = std::min(value.find(c == '#' ? '\n' : '>', at), value.size());
    } else if (!kWord(c)) {
      // The signs of `-1` and `1e+05` compute nothing.
      const bool is_sign = (c == '+' || c == '-') && at + 1 < value.size() &&
                           (kDigit(value[at + 1]) || value.substr(at + 1, 3) == "inf");
      computes = computes || (kOperator(c) && !is_sign);
      ++at;
    } else {
      const std::string_view word = value.substr(at, skip(value, at, kDotted) - at);
      check_token_bytes(std::ssize(word));
      at += word.size();
      if (kDigit(c)) continue;
      const std::string_view root = word.substr(0, word.find('.'));
      const std::size_t next = skip(value, at, kBlank);
      const char follower = next < value.size() ? value[next] : '\0';
      if (follower == '=' || kQuote(follower)) continue;
      const FxNode node = module.find(root);
      const bool is_plain = root.size() == word.size() && follower != '(';
      if ((node != kNone && !is_plain) || (root == "self" && follower == '(')) fail_foreign(word);
      if (node != kNone) {
        module.add_operand(node);
        has_nodes = true;
      } else if (is_plain && !has_call) {
        note_unknown(word);
      } else if (follower == '(' && word != "slice") {
        has_call = true;
        computes = computes || root == "F" || word.starts_with("torch.ops.") ||
                   word.starts_with("torch.nn.") ||
                   (root == "torch" && word.rfind('.') == root.size() && word != "torch.Size");
      }
    }
  }
  if (has_nodes && computes) fail_foreign(value);
  return has_nodes;
}

Graph PythonText::finish(FxModule&& module, std::string_view end) {
  if (const std::string name = module.missing_subgraph(); !name.empty())
    warn(end, "the text names the subgraph " + quoted(std::string_view(name)) +
                  " but lacks its nodes; print_readable() shows them");
  return std::move(module).finish();
}

void PythonText::note_unknown(std::string_view name) {
  if (is_constant(name)) return;
  if (names_are_nodes) fail_undefined(name);
  warn(name, quoted(name) + " is not defined, and is taken for a constant; is a line missing?");
}

void PythonText::fail(std::string_view where, const std::string& problem) const {
  Scanner(text_, {}).fail_at(where.data() - text_.bytes.data(), problem);
}

void PythonText::fail_undefined(std::string_view name) const {
  fail(name, "the node " + quoted(name) + " is not defined; is a line missing?");
}

void PythonText::fail_foreign(std::string_view where) const {
  fail(where,
       "torch.fx does not print code like this, and opweave runs no Python; trace the model and print its "
       "graph");
}

void PythonText::warn(std::string_view where, const std::string& problem) {
  if (options_.warn && !std::exchange(has_warned_, true))
    options_.warn(Scanner(text_, {}).place(where.data() - text_.bytes.data()) + ": " + problem);
}

}  // namespace opweave::torch
