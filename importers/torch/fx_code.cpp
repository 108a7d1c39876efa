// Reads the Python that fx generates for a graph (torch/fx/graph.py), also after a formatter has wrapped it.
#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "importers/torch/pieces.h"
#include "importers/torch/python_text.h"
#include "importers/torch/spelling.h"
#include "importers/torch/torch.h"

namespace opweave::torch {
namespace {

constexpr CharSet kDotted = kWord.with(".");

// Empty if `symbol` is no operator.
std::string_view name_of_operator(std::string_view symbol) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, std::string_view>>({{"+", "add"},
                                                                                        {"-", "sub"},
                                                                                        {"*", "mul"},
                                                                                        {"/", "truediv"},
                                                                                        {"//", "floordiv"},
                                                                                        {"%", "mod"},
                                                                                        {"**", "pow"},
                                                                                        {"@", "matmul"},
                                                                                        {"&", "and_"},
                                                                                        {"|", "or_"},
                                                                                        {"^", "xor"},
                                                                                        {"<<", "lshift"},
                                                                                        {">>", "rshift"},
                                                                                        {"==", "eq"},
                                                                                        {"!=", "ne"},
                                                                                        {"<", "lt"},
                                                                                        {">", "gt"},
                                                                                        {"<=", "le"},
                                                                                        {">=", "ge"}});
  const auto found = std::ranges::find(kNames, symbol, &decltype(kNames)::value_type::first);
  return found == kNames.end() ? std::string_view() : found->second;
}

bool is_name(std::string_view text) {
  return !text.empty() && kLetter(text[0]) && leading(text, kWord) == text;
}

class Parser {
 public:
  Parser(const Text& text, const LoadOptions& options) : in_(text, {.hash = true}), python_(text, options) {}

  Graph parse() && {
    return in_.with_place([&] {
      // The classes that are open, each with the column of its `def`.
      std::vector<std::pair<std::int32_t, std::size_t>> open{{module_.begin_graph(), 0}};
      parse_function();
      while (in_.accept("class ")) {
        const std::size_t column = column_of_line();
        const std::string_view header = in_.take_line();
        if (!in_.accept_word("def") || !in_.accept_word("forward")) in_.fail_expected("'def forward'");
        while (open.size() > 1 && open.back().second > column) open.pop_back();
        open.emplace_back(module_.begin_graph(open.back().first, header.substr(0, header.find('('))),
                          column_of_line());
        parse_function();
      }
      // The printer that gives types gives subgraphs too.
      const std::string_view end = in_.rest();
      if (const std::string missing = module_.missing_subgraph();
          !missing.empty() && module_.has_types() && std::string_view("class ").starts_with(end))
        in_.fail_expected("the class " + quoted(std::string_view(missing)));
      if (in_.accept("Graph signature:")) read_signature();
      if (in_.accept("def load_args(")) read_example_inputs();
      return python_.finish(std::move(module_), end);
    });
  }

 private:
  // `target[: annotation] [= value]`
  struct Statement {
    std::string_view whole, target, annotation, value;
  };

  [[nodiscard]] std::size_t column_of_line() const {
    const std::string_view before = in_.since(0);
    return leading(before.substr(before.rfind('\n') + 1), kBlank).size();
  }

  void parse_function() {
    in_.accept("def forward");
    if (in_.next() != '(') in_.fail_expected("'('");
    const std::string_view parameters = python_.inside(in_.rest());
    python_.for_each_item(parameters, [&](std::string_view parameter) {
      const Statement it =
          split(parameter.substr(std::min(parameter.find_first_not_of('*'), parameter.size())));
      if (is_name(it.target) && it.target != "self") module_.add_placeholder(it.target, it.annotation);
    });
    in_.advance(parameters.size() + 2);
    in_.take_line();
    declared_ = decltype(declared_)();
    has_nodes_ = false;
    while (parse_statement(next_statement())) continue;
  }

  Statement next_statement() {
    static constexpr CharSet kBetween = kSpace.with(";"), kEnd(";\n#");
    constexpr std::string_view kLongString = R"(""")";
    for (in_.take(kBetween); in_.peek() == '#' || in_.rest().starts_with(kLongString); in_.take(kBetween)) {
      if (in_.peek() == '#') {
        module_.set_comment(in_.take_line());
      } else if (const std::size_t end = in_.rest().find(kLongString, 3); end != kNowhere) {
        in_.advance(end + kLongString.size());
      } else {
        in_.fail_unclosed(in_.offset());
      }
    }
    const std::string_view text = python_.until(in_.rest(), kEnd);
    if (text.empty()) in_.fail_expected("a statement or 'return'");
    in_.advance(text.size());
    if (in_.at_end() && !text.starts_with("return ")) in_.fail_expected("'return'");
    return split(trim(text));
  }

  [[nodiscard]] Statement split(std::string_view text) const {
    static constexpr CharSet kAfterTarget(":="), kAfterAnnotation("=");
    const std::string_view target = python_.until(text, kAfterTarget);
    Statement it{text, trim(target), {}, {}};
    std::string_view rest = text.substr(target.size());
    if (rest.starts_with(':')) {
      const std::string_view annotation = python_.until(rest.substr(1), kAfterAnnotation);
      it.annotation = trim(annotation);
      rest.remove_prefix(1 + annotation.size());
    }
    if (rest.starts_with('=')) it.value = trim(rest.substr(1));
    return it;
  }

  // Returns whether the function goes on.
  bool parse_statement(const Statement& it) {
    const std::string_view word = leading(it.whole, kWord);
    if (word == "return" || it.whole == "pass")
      return parse_results(trim(it.whole.substr(word.size()))), false;
    if (word == "_rf" || word.starts_with("_rf_")) return true;  // The marks of a profiler.
    if (it.value.ends_with("None") && skip_release(it)) return true;
    if (!has_nodes_ && parse_unpacking(it)) return true;
    has_nodes_ = true;
    if (it.value.empty()) python_.fail_foreign(it.whole);
    if (word.size() != it.target.size()) return parse_update(it), true;
    parse_value(unwrapped(it.value), it);
    return true;
  }

  // `a = b = None` frees values after their last use.
  bool skip_release(const Statement& it) {
    static constexpr CharSet kNames = kWord.with("=() \t\n"), kOthers = kWord.complement();
    if (leading(it.whole, kNames).size() < it.whole.size()) return false;
    for (std::string_view rest = it.whole; !(rest = rest.substr(leading(rest, kOthers).size())).empty();) {
      const std::string_view name = leading(rest, kWord);
      if (name != "None" && module_.find(name) == kNone) python_.fail_undefined(name);
      rest.remove_prefix(name.size());
    }
    return true;
  }

  // The lines by which a function gets its placeholders from its parameters.
  bool parse_unpacking(const Statement& it) {
    const std::string_view value = unwrapped(it.value), function = leading(value, kDotted);
    if (it.value.empty() && !it.annotation.empty()) {
      declared_[it.target] = it.annotation;
    } else if (function.ends_with("tree_flatten_spec") || function.ends_with("tree_leaves") ||
               function == "self._in_shuffle_graph") {
      module_.drop_placeholders();
      python_.for_each_item(unwrapped(it.target),
                            [&](std::string_view name) { module_.add_placeholder(name, declared_[name]); });
    } else if (it.target == "args_iter") {
      module_.drop_placeholders();
    } else if (value == "next(args_iter)") {
      module_.add_placeholder(it.target, it.annotation);
    } else {
      return it.whole == "args_list.clear()" || take_alias(it.target, value);
    }
    return true;
  }

  bool take_alias(std::string_view name, std::string_view value) {
    const FxNode node = is_name(value) ? module_.find(value) : kNone;
    if (node == kNone || !module_.is_placeholder(node) || !is_name(name)) return false;
    module_.rename(node, name);
    return true;
  }

  // Without the brackets that a formatter puts around a long value.
  [[nodiscard]] std::string_view unwrapped(std::string_view value) const {
    if (!value.starts_with('(')) return value;
    const std::string_view content = python_.inside(value);
    return content.size() + 2 == value.size() ? trim(content) : value;
  }

  // `x += 1;  name = x` or `x[i] = y;  name = x`
  void parse_update(const Statement& it) {
    const std::string_view changed = leading(it.target, kWord), rest = trim(it.target.substr(changed.size()));
    if (changed.empty()) python_.fail_foreign(it.whole);
    const bool sets_item = rest.starts_with('[');
    std::string op = sets_item ? "setitem" : "i" + std::string(name_of_operator(rest));
    if (op == "i") python_.fail_foreign(it.whole);
    if (op.ends_with('_')) op.pop_back();
    module_.begin_call(op);
    module_.add_operand(node_named(changed));
    if (sets_item) python_.add_value(1, {}, python_.inside(rest), module_);
    python_.add_value(sets_item ? 2 : 1, {}, it.value, module_);
    const Statement result = next_statement();
    if (unwrapped(result.value) != changed || !is_name(result.target)) python_.fail_foreign(it.whole);
    module_.end_call(result.target, result.annotation);
  }

  [[nodiscard]] FxNode node_named(std::string_view name) const {
    const FxNode node = module_.find(name);
    if (node == kNone) python_.fail_undefined(name);
    return node;
  }

  void parse_value(std::string_view value, const Statement& it) {
    if (value.empty() || it.target.empty()) python_.fail_foreign(it.whole);
    if (take_alias(it.target, value)) return;
    // Hand-written code reuses names, and a log that mixes two processes repeats them.
    if (module_.find(it.target) != kNone)
      python_.fail(it.target, "the node " + quoted(it.target) +
                                  " is defined twice, which torch.fx never prints; trace the model and print "
                                  "its graph");
    const std::string_view first = python_.until(value, kSpace);
    if (first.size() < value.size()) {
      parse_binary(first, trim(value.substr(first.size())));
    } else if (value[0] == '-' || value[0] == '~' || value[0] == '+') {
      module_.begin_call(value[0] == '-' ? "neg" : value[0] == '~' ? "invert" : "pos");
      python_.add_value(0, {}, value.substr(1), module_);
    } else if (std::string_view rest = value; take_path(rest)) {
      if (rest.empty()) return void(module_.add_attribute(it.target, path_, it.annotation));
      module_.begin_module_call(path_);
      parse_arguments(rest, 0);
    } else {
      parse_primary(value);
    }
    module_.end_call(it.target, it.annotation);
  }

  void parse_binary(std::string_view left, std::string_view rest) {
    const std::string_view symbol = python_.until(rest, kSpace), op = name_of_operator(symbol);
    if (op.empty()) python_.fail_foreign(rest);
    module_.begin_call(op);
    python_.add_value(0, {}, left, module_);
    python_.add_value(1, {}, trim(rest.substr(symbol.size())), module_);
  }

  // Reads `self.a.b` or `getattr(self.a, "0").b` into `path_`, if `code` begins so.
  bool take_path(std::string_view& code) {
    static constexpr CharSet kBetween = kSpace.with(",");
    constexpr std::string_view kGetattr = "getattr(", kSelf = "self";
    std::string_view rest = code;
    std::size_t open = 0;
    for (; rest.starts_with(kGetattr); ++open) rest = PythonText::skip_space(rest.substr(kGetattr.size()));
    if (leading(rest, kWord) != kSelf) return false;
    rest.remove_prefix(kSelf.size());
    for (path_.clear();; --open) {
      path_ += leading(rest, kDotted);
      rest.remove_prefix(leading(rest, kDotted).size());
      if (open == 0) break;
      const std::string_view key = python_.until(rest.substr(leading(rest, kBetween).size()), kBetween);
      const std::size_t closing = rest.find(')', key.data() + key.size() - rest.data());
      if (key.size() < 2 || (key[0] != '"' && key[0] != '\'') || key.back() != key[0] || closing == kNowhere)
        python_.fail_foreign(code);
      path_.append(".").append(key.substr(1, key.size() - 2));
      rest.remove_prefix(closing + 1);
    }
    if (path_.size() < 2) python_.fail_foreign(code);
    path_.erase(0, 1);
    code = rest;
    return true;
  }

  // `module.function(...)`, `x.method(...)`, `x.attribute` or `x[index]`.
  void parse_primary(std::string_view value) {
    const bool is_display = value[0] == '(' || value[0] == '[' || value[0] == '{';
    const std::string_view head =
        is_display ? value.substr(0, python_.inside(value).size() + 2) : leading(value, kDotted);
    const std::string_view rest = value.substr(head.size()), root = leading(head, kWord);
    const std::string_view member = head.substr(std::min(root.size() + 1, head.size()));
    if (rest.starts_with('[') && python_.inside(rest).size() + 2 == rest.size()) {
      module_.begin_call("getitem");
      python_.add_value(0, {}, head, module_);
      return python_.add_value(1, {}, trim(python_.inside(rest)), module_);
    }
    if (root.empty() || (member.empty() && rest.empty() && module_.find(root) != kNone))
      python_.fail_foreign(value);
    if (rest.empty()) {
      module_.begin_call("getattr");
      module_.add_operand(node_named(root));
      return module_.add_argument(1, {}, member);
    }
    const FxNode receiver = member.empty() || root == "torch" ? kNone : module_.find(root);
    module_.begin_call(receiver == kNone ? function_name(head) : member);
    if (receiver != kNone) module_.add_operand(receiver);
    parse_arguments(rest, receiver == kNone ? 0 : 1);
  }

  // `code` is a part of a statement, whose brackets pair up.
  void parse_arguments(std::string_view code, std::size_t position) {
    if (code.size() < 2 || !code.starts_with('(') || !code.ends_with(')')) python_.fail_foreign(code);
    python_.for_each_item(code.substr(1, code.size() - 2), [&](std::string_view item) {
      const std::string_view word = leading(item, kWord), rest = trim(item.substr(word.size()));
      if (rest.starts_with('=')) return python_.add_value(0, word, trim(rest.substr(1)), module_);
      python_.add_value(position++, {}, item, module_);
    });
  }

  void parse_results(std::string_view value) {
    if (value.empty() && in_.at_end()) in_.fail_expected("the results");
    if (value.starts_with("pytree.tree_unflatten(")) value = python_.inside(value.substr(value.find('(')));
    if (value.starts_with("self._out_shuffle_graph(")) {
      value = python_.inside(value.substr(value.find('(')));
      // The function's own parameters come first.
      python_.for_each_item(value, [&](std::string_view item) {
        if (const FxNode node = module_.find(item); node != kNone) module_.add_operand(node);
      });
    } else {
      python_.names_are_nodes = true;
      python_.add_operands(value, module_);
      python_.names_are_nodes = false;
    }
    module_.end_results();
  }

  // An ExportedProgram names its weights: `p_w: PARAMETER target='w'`. Before PyTorch 2.7 that was
  // `InputSpec(kind=<InputKind.PARAMETER: 2>, arg=TensorArgument(name='p_w'), target='w', ...)`.
  void read_signature() {
    constexpr std::string_view kSpec = "InputSpec(";
    const auto note = [&](std::string_view name, std::string_view kind, std::string_view spec) {
      const std::string_view path = up_to(after(spec, "target='"), "'");
      if (!path.empty() && (kind == "PARAMETER" || kind == "BUFFER" || kind == "CONSTANT_TENSOR"))
        module_.set_weight(name, path, kind == "CONSTANT_TENSOR" ? NodeKind::kConstant : NodeKind::kParameter,
                           kind == "BUFFER");
    };
    while (in_.next() != '\0' && !in_.rest().starts_with("Range constraints")) {
      std::string_view line = in_.take_line();
      note(leading(line, kWord), up_to(after(line, ": "), " "), line);
      for (std::size_t at = 0; (at = line.find(kSpec)) != kNowhere;) {
        line.remove_prefix(at + kSpec.size());
        const std::string_view spec = line.substr(0, line.find(kSpec));
        note(up_to(after(spec, "name='"), "'"), up_to(after(spec, "InputKind."), ":"), spec);
      }
    }
    if (in_.at_end()) in_.fail_expected("'Range constraints'");
  }

  // `reader.tensor(buf0, (2, 16), dtype=torch.int64, is_leaf=True)  # primals_1`
  void read_example_inputs() {
    static constexpr CharSet kComma(",");
    for (in_.take_line(); in_.next() == 'b' || in_.peek() == 'r'; in_.take_line()) {
      if (!in_.accept("reader.tensor")) continue;
      if (in_.peek() != '(') in_.fail_expected("'('");
      const std::string_view arguments = python_.inside(in_.rest());
      in_.advance(arguments.size() + 2);
      const std::string_view shape =
          trim(arguments.substr(std::min(python_.until(arguments, kComma).size() + 1, arguments.size())));
      const std::string_view dtype = up_to(after(arguments, "dtype=torch."), ",");
      in_.take(kBlank);
      if (!shape.starts_with('(') || !in_.take('#')) continue;
      in_.take(kBlank);
      module_.set_input_type(in_.take(kWord),
                             type_of_tensor(dtype.empty() ? "float32" : trim(dtype), python_.inside(shape)));
    }
  }

  Scanner in_;
  PythonText python_;
  FxModule module_;
  std::unordered_map<std::string_view, std::string_view>
      declared_;  // The annotations of placeholders to come.
  std::string path_;
  bool has_nodes_ = false;  // Other than placeholders, in this function.
};

}  // namespace

Graph read_fx_code(const Text& text, const LoadOptions& options) { return Parser(text, options).parse(); }

}  // namespace opweave::torch
