#include <algorithm>
#include <optional>
#include <set>

#include "importers/text/strings.h"
#include "importers/tvm/module.h"
#include "importers/tvm/tvm.h"

namespace opweave::tvm {
namespace {

constexpr CharSet kDottedName = kWord.with(".");
constexpr CharSet kComma(","), kBeforeItem("( "), kAfterType("=\n");
constexpr CharSet kLineEnd("\n#"), kAfterItem("\n#,:");

// Reads the functions under @R.function, and steps over everything else, such as kernels.
class RelaxParser {
 public:
  explicit RelaxParser(Scanner& scanner) : in_(scanner), module_(scanner) {}

  Graph parse() && {
    while (in_.next() != '\0') {
      if (in_.rest().starts_with("@R.function")) {
        parse_function();
      } else {
        in_.take_line();
      }
    }
    return std::move(module_).finish("relax");
  }

 private:
  // Of the next statement, or 0 at the end.
  std::size_t indent() {
    if (in_.next() == '\0') return 0;
    const std::string_view before = in_.since(0);
    return before.size() - (before.find_last_not_of(" \t") + 1);
  }

  void parse_function() {
    const NestingGuard nested(depth_);
    const std::size_t own_indent = indent();
    in_.take_until(kLineEnd);
    in_.expect("def");
    const BodyId body = module_.program.add_body();
    const std::string_view name = in_.expect_word("a function's name");
    const BodyId outer = module_.enter(body);
    if (in_.take('[')) {
      for (; !in_.accept(']'); in_.take(',')) {
        sizes_.insert(in_.expect_word("a symbolic size or ']'"));
        in_.take_until(kComma);
      }
    }
    in_.expect('(');
    while (!in_.accept(')')) {
      const std::string_view parameter = in_.expect_word("a parameter or ')'");
      module_.add_argument(parameter, in_.accept(':') ? in_.take_until(kComma) : "");
      if (in_.next() != ')') in_.expect(',');
    }
    in_.take_until(CharSet(":"));
    in_.expect(':');
    parse_statements(own_indent);
    if (module_.program.bodies[body].results.empty()) in_.fail_expected("'return'");
    module_.leave(outer);
    module_.define_function(name, body);
  }

  struct Binding {
    std::string_view name, type;
    Value value;
  };

  // Those indented further than `outer_indent`. Returns the last binding.
  Binding parse_statements(std::size_t outer_indent) {
    const NestingGuard nested(depth_);
    Binding last;
    for (std::size_t own_indent = 0; (own_indent = indent()) > outer_indent;) {
      if (in_.rest().starts_with("@R.function")) {
        parse_function();
      } else if (in_.accept_word("with")) {
        in_.take_until(kLineEnd);
      } else if (in_.accept_word("return")) {
        module_.add_result(parse_value());
        while (in_.take(',')) module_.add_result(parse_value());
      } else if (const std::optional<Binding> binding =
                     in_.accept_word("if") ? parse_if(own_indent) : parse_simple_statement()) {
        last = *binding;
        if (!last.name.empty()) module_.bind(last.name, last.value, last.type);
      }
    }
    return last;
  }

  std::optional<Binding> parse_simple_statement() {
    const std::size_t start = in_.offset();
    Binding binding{in_.expect_word("a statement", kDottedName), {}, {}};
    if (in_.take(':')) binding.type = in_.take_until(kAfterType);
    const bool assigns = in_.accept('=');
    if (!assigns) in_.seek(start);
    in_.next();
    if (in_.accept_word("Module", kDottedName)) return std::nullopt;
    if (assigns && in_.rest().starts_with("T.")) sizes_.insert(binding.name);
    for (const std::string_view no_op : {"T.", "R.output", "R.func_attr"})
      if (in_.rest().starts_with(no_op)) return in_.take_until(kLineEnd), std::nullopt;
    if (!assigns) binding.name = {};
    binding.value = parse_value();
    if (in_.peek() != ',') return binding;
    // A tuple that is bound has no parentheses.
    Call tuple{"tuple", {{binding.value}}};
    while (in_.take(',')) tuple.operands.push_back({parse_value()});
    binding.value = module_.add_call(std::move(tuple));
    return binding;
  }

  // Both branches end by binding the same name.
  Binding parse_if(std::size_t own_indent) {
    Call call{"if", {{parse_value()}}};
    Binding binding;
    for (const std::string_view role : {"then", "else"}) {
      if (role == "else") in_.expect("else");
      in_.expect(':');
      call.uses.push_back({module_.program.add_body(), module_.builder.intern(role), Passing::kDirect, {}});
      const BodyId outer = module_.enter(call.uses.back().body);
      binding = parse_statements(own_indent);
      if (binding.value.op == kNone) in_.fail_expected("a binding");
      module_.add_result(binding.value);
      module_.leave(outer);
    }
    return {binding.name, binding.type, module_.add_call(std::move(call))};
  }

  Value parse_value() {
    const NestingGuard nested(depth_);
    Value value = parse_primary();
    while (in_.peek() == '[') {
      const std::string_view index = in_.take_bracketed();
      value = module_.add_call(
          {"projection", {{value}}, {module_.builder.attr("index", index.substr(1, index.size() - 2))}});
    }
    return value;
  }

  Value parse_primary() {
    if (in_.next() == '(') {
      Call tuple{"tuple"};
      parse_arguments(tuple);
      return module_.add_call(std::move(tuple));
    }
    const std::size_t start = in_.offset();
    const std::string_view word = in_.expect_word("an expression", kDottedName);
    if (word == "metadata" || word == "R.const") {
      while (in_.peek() == '[' || in_.peek() == '(') in_.take_bracketed();
      if (word == "metadata") return module_.add_constant(in_.since(start), NodeKind::kParameter);
      const std::string_view text = in_.since(start).substr(std::min(word.size() + 1, in_.offset() - start));
      return module_.add_constant(text.substr(0, text.rfind(',')), NodeKind::kConstant);
    }
    if (in_.peek() != '(') {
      if (names_data(word)) return module_.variable(word);
      in_.take_until(kAfterItem);
      return module_.add_constant(trim(in_.since(start)), NodeKind::kConstant);
    }
    Call call{word.substr(word.starts_with("R.") ? 2 : 0)};
    parse_arguments(call);
    return word.starts_with("R.")
               ? module_.add_call(std::move(call))
               : module_.add_global_call(word.substr(word.rfind('.') + 1), std::move(call));
  }

  // Whether `word` is a variable, or ought to be one.
  bool names_data(std::string_view word) {
    if (word.empty() || !kLetter(word[0]) || word.find('.') != std::string_view::npos) return false;
    return module_.find(word).op != kNone ||
           (word != "None" && word != "True" && word != "False" && !sizes_.contains(word));
  }

  // Whether the argument that comes next is data, and not a setting such as a shape or a name.
  bool data_follows() {
    const std::size_t start = in_.offset();
    in_.take(kBeforeItem);
    const std::string_view word = in_.take(kDottedName);
    const bool is_data = word == "metadata" || word == "R.const" || module_.find(word).op != kNone;
    const bool is_unknown_name = in_.since(start) == word && names_data(word);
    in_.seek(start);
    return is_data || is_unknown_name;
  }

  // The items of a tuple are operands of their own.
  void parse_arguments(Call& call) {
    const NestingGuard nested(depth_);
    call.operands.reserve(4);
    in_.expect('(');
    for (int position = 0; !in_.accept(')'); ++position) {
      const std::size_t start = in_.offset();
      std::string key(in_.take(kWord));
      if (key.empty() || !in_.take('=')) in_.seek(start), key.clear();
      if (key.empty() && data_follows()) {
        in_.peek() == '(' ? parse_arguments(call) : call.operands.push_back({parse_value()});
      } else if (const std::string_view text = trim(in_.take_until(kComma));
                 position == 0 && text.starts_with("cls.")) {
        call.attrs.push_back(module_.builder.attr("called_by", std::exchange(call.op, text.substr(4))));
      } else {
        call.attrs.push_back(
            module_.builder.attr(key.empty() ? "argument" + std::to_string(position) : key, text));
      }
      if (in_.next() != ')') in_.expect(',');
    }
  }

  Scanner& in_;
  Module module_;
  std::set<std::string_view> sizes_;  // Symbolic ones, which are no nodes.
  int depth_ = 0;
};

}  // namespace
}  // namespace opweave::tvm

namespace opweave {

bool starts_relax(std::string_view text) {
  return text.starts_with("@I.ir_module") || text.starts_with("@R.function");
}

Graph read_relax(const Text& text, const LoadOptions& /*options*/) {
  Scanner scanner(text, {.hash = true});
  return scanner.with_place([&] { return tvm::RelaxParser(scanner).parse(); });
}

}  // namespace opweave
