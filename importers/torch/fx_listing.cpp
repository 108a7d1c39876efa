// Reads fx's two listings with a node on each line: `print(graph)` and `graph.print_tabular()`.
#include <algorithm>
#include <array>

#include "importers/torch/pieces.h"
#include "importers/torch/python_text.h"
#include "importers/torch/spelling.h"
#include "importers/torch/torch.h"

namespace opweave::torch {
namespace {

// Begins the call, or else adds the whole node. Returns whether arguments are to follow.
bool begin_node(std::string_view opcode, std::string_view name, std::string_view target,
                std::string_view annotation, const PythonText& python, FxModule& module) {
  if (module.find(name) != kNone) python.fail(name, "the node " + quoted(name) + " is defined twice");
  if (opcode == "placeholder") return module.add_placeholder(name, annotation), false;
  if (opcode == "get_attr") return module.add_attribute(name, target, annotation), false;
  if (opcode == "call_module") return module.begin_module_call(target), true;
  if (opcode != "call_function" && opcode != "call_method")
    python.fail(opcode, "expected an opcode of fx, but found " + quoted(opcode));
  return module.begin_call(target), true;
}

// %name : [type] [num_users=2] = opcode[target=...](args = (...), kwargs = {...})
class ListingParser {
 public:
  ListingParser(const Text& text, const LoadOptions& options) : in_(text, {}), python_(text, options) {}

  Graph parse() && {
    return in_.with_place([&] {
      in_.take_line();
      module_.begin_graph();
      while (in_.accept('%')) parse_node();
      if (!in_.accept_word("return")) in_.fail_expected("a node or 'return'");
      const std::string_view results = trim(in_.take_line());
      if (results.empty()) in_.fail_expected("the results");
      python_.names_are_nodes = true;
      python_.add_operands(python_.until(results, CharSet("")), module_);
      module_.end_results();
      return python_.finish(std::move(module_), in_.rest());
    });
  }

 private:
  void parse_node() {
    constexpr std::string_view kBeforeOpcode = "] = ", kArguments = "](args = (", kKeywords = "), kwargs = {";
    const std::string_view name = in_.expect_word("a node's name");
    in_.expect(':');
    const std::size_t start = in_.offset();
    const std::string_view line = in_.take_line();
    const std::size_t equals = line.find(kBeforeOpcode), users = line.rfind('[', equals);
    if (equals == kNowhere || users == kNowhere) in_.fail_expected("'[num_users=N] ='");
    in_.seek(start + equals + kBeforeOpcode.size());
    const std::string_view opcode = in_.expect_word("an opcode");
    in_.expect("[target=");
    const std::string_view rest = trim(in_.take_line());
    const std::size_t arguments = rest.find(kArguments), keywords = rest.rfind(kKeywords);
    std::string_view target = rest.substr(0, std::min(arguments, rest.find(']')));
    if (opcode == "call_function") target = function_name(target);
    if (!begin_node(opcode, name, target, trim(line.substr(0, users)), python_, module_)) return;
    if (arguments == kNowhere || keywords == kNowhere || keywords < arguments || !rest.ends_with("})"))
      in_.fail_expected("'(args = (...), kwargs = {...})'");
    const std::size_t first = arguments + kArguments.size(), first_keyword = keywords + kKeywords.size();
    parse_items(rest.substr(first, keywords - first), false);
    parse_items(rest.substr(first_keyword, rest.size() - 2 - first_keyword), true);
    module_.end_call(name, trim(line.substr(0, users)));
  }

  // Strings have no quotes here, so nothing can be relied on to pair up. A comma within one, as in an
  // einsum's `ij,jk->ik`, is seldom followed by a blank.
  void parse_items(std::string_view list, bool has_keywords) {
    for (std::size_t position = 0; !(list = trim(list)).empty(); ++position) {
      std::size_t end = 0;
      for (std::int64_t depth = 0; end < list.size(); ++end) {
        const char c = list[end];
        if (c == ',' && depth <= 0 && (end + 1 == list.size() || list[end + 1] == ' ')) break;
        depth += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
      }
      std::string_view item = list.substr(0, end), keyword;
      list.remove_prefix(std::min(end + 1, list.size()));
      if (const std::size_t colon = has_keywords ? item.find(": ") : kNowhere; colon != kNowhere) {
        keyword = item.substr(0, colon);
        item.remove_prefix(colon + 2);
      }
      if (!add_operands(item)) module_.add_argument(position, keyword, item);
    }
  }

  // A node is `%name`, but within a slice only `name`.
  bool add_operands(std::string_view item) {
    bool has_nodes = false, in_slice = false;
    for (std::size_t at = 0; at < item.size();) {
      const std::string_view rest = item.substr(at);
      const std::string_view word = leading(rest, kWord);
      const bool is_marked = at > 0 && item[at - 1] == '%' && (at == 1 || !kWord(item[at - 2]));
      at += std::max<std::size_t>(word.size(), 1);
      in_slice = rest.starts_with("slice(") || (in_slice && rest[0] != ')');
      if (word.empty() || !kLetter(word[0]) || !(is_marked || in_slice)) continue;
      const FxNode node = module_.find(word);
      if (node == kNone && is_marked) python_.fail_undefined(word);
      if (node == kNone && word != "slice") python_.note_unknown(word);
      if (node != kNone) module_.add_operand(node);
      has_nodes = has_nodes || node != kNone;
    }
    return has_nodes;
  }

  Scanner in_;
  PythonText python_;
  FxModule module_;
};

// opcode  name  target  args  kwargs, under a ruler that gives the columns.
class TableParser {
 public:
  TableParser(const Text& text, const LoadOptions& options) : in_(text, {}), python_(text, options) {}

  Graph parse() && {
    return in_.with_place([&] {
      in_.take_line();
      in_.next();
      const std::size_t ruler = in_.offset();
      for (std::size_t& column : columns_) {
        in_.take(kBlank);
        column = in_.offset() - ruler;
        if (in_.take(CharSet("-")).empty()) in_.fail_expected("a ruler under five columns");
      }
      module_.begin_graph();
      while (parse_row()) continue;
      return python_.finish(std::move(module_), in_.rest());
    });
  }

 private:
  // `relu` for `<function relu at 0x7f>` or `<built-in method relu of type object at 0x7f>`.
  static std::string_view function_in(std::string_view target) {
    for (const std::string_view kind : {"function ", "method "})
      if (const std::size_t at = target.find(kind); at != kNowhere) {
        target.remove_prefix(at + kind.size());
        return function_name(target.substr(0, target.find_first_of(" >")));
      }
    return operator_name(target);
  }

  // Returns whether more follow.
  bool parse_row() {
    static constexpr CharSet kColon(":");
    in_.next();
    const std::string_view row = in_.take_line();
    const auto cell = [&](std::size_t i) {
      const std::size_t end = i + 1 < columns_.size() ? columns_[i + 1] : row.size();
      return trim(row.substr(columns_[i], end - columns_[i]));
    };
    // Columns count characters, so a name outside ASCII would shift them.
    if (row.size() <= columns_.back() || row[columns_.back()] != '{' || !cell(4).ends_with('}') ||
        std::ranges::any_of(std::span(columns_).subspan(1),
                            [&](std::size_t at) { return row[at - 1] != ' '; }) ||
        !cell(3).starts_with('(') || cell(1).empty() || cell(2).empty())
      python_.fail(row,
                   "expected a row that fits the ruler, down to 'output'; is the file cut off or edited?");
    python_.names_are_nodes = true;
    if (cell(0) == "output") return python_.add_operands(cell(3), module_), module_.end_results(), false;
    const std::string_view target = cell(0) == "call_function" ? function_in(cell(2)) : cell(2);
    if (!begin_node(cell(0), cell(1), target, {}, python_, module_)) return true;
    std::size_t position = 0;
    python_.for_each_item(python_.inside(cell(3)),
                          [&](std::string_view item) { python_.add_value(position++, {}, item, module_); });
    python_.for_each_item(python_.inside(cell(4)), [&](std::string_view item) {
      const std::string_view key = python_.until(item, kColon);
      if (key.size() < 3 || key.size() == item.size() || !key.starts_with('\'') || !key.ends_with('\''))
        python_.fail(item, "expected a keyword in quotes");
      python_.add_value(0, key.substr(1, key.size() - 2), trim(item.substr(key.size() + 1)), module_);
    });
    module_.end_call(cell(1), {});
    return true;
  }

  Scanner in_;
  PythonText python_;
  FxModule module_;
  std::array<std::size_t, 5> columns_{};
};

}  // namespace

Graph read_fx_listing(const Text& text, const LoadOptions& options) {
  return ListingParser(text, options).parse();
}

Graph read_fx_table(const Text& text, const LoadOptions& options) {
  return TableParser(text, options).parse();
}

}  // namespace opweave::torch
