#include <map>

#include "importers/text/strings.h"
#include "importers/text/trailer.h"
#include "importers/tvm/module.h"
#include "importers/tvm/tvm.h"

namespace opweave::tvm {
namespace {

constexpr CharSet kOpName = kWord.with(".");
constexpr CharSet kComma(",");
constexpr int kMostNameParts = 64;

// module     = { "def" @name function | "type" name "{" ... "}" } | block
// function   = "(" parameters ")" [ "->" type ] "{" block "}"
// block      = { [ "let" ] %name [ ":" type ] "=" expression ";" } expression
// expression = ( %name | @name | op | literal | tuple | "if" ... | "match" ... | "fn" function ) { call | "."
// index }
class RelayParser {
 public:
  explicit RelayParser(Scanner& scanner) : in_(scanner), module_(scanner) {}

  Graph parse() && {
    bool has_function = false;
    while (true) {
      next();
      if (in_.accept("#[metadata]")) {
        if (in_.next() != '{') in_.fail_expected("'{'");
        in_.take_bracketed();
      } else if (in_.accept("#[") || in_.accept("v0.0.") || in_.accept_word("extern")) {
        in_.take_line();
      } else if (in_.accept_word("type")) {
        in_.take_until(CharSet("{"));
        if (in_.peek() != '{') in_.fail_expected("'{'");
        in_.take_bracketed();
      } else if (in_.accept_word("def")) {
        in_.expect('@');
        const BodyId body = module_.program.add_body();
        module_.define_function(in_.expect_word("a function's name", kOpName), body);
        parse_function(body);
        has_function = true;
      } else if (!has_function && !in_.at_end()) {
        parse_bare_expression();
        has_function = true;
      } else {
        return std::move(module_).finish("relay");
      }
    }
  }

 private:
  // What an expression stands for: a value, or something to call.
  struct Term {
    Value value{};
    BodyId function = kNone;
    std::string_view name{};
    bool is_global = false;
  };

  // Skips space and comments, and keeps the type of a `/* ty=... */`.
  char next() {
    while (true) {
      if (in_.next() != '/' || (in_.peek(1) != '/' && in_.peek(1) != '*')) return in_.peek();
      if (in_.peek(1) == '/') {
        in_.take_line();
        continue;
      }
      const std::size_t length = in_.rest().find("*/", 2);
      if (length == std::string_view::npos) in_.fail("this comment is never closed; is the file cut off?");
      const std::string_view comment = trim(in_.rest().substr(2, length - 2));
      if (comment.starts_with("ty=")) noted_type_ = comment.substr(3, comment.find(" span=") - 3);
      in_.advance(length + 2);
    }
  }

  bool accept(char c) { return next() == c && in_.take(c); }
  void expect(char c) { next(), in_.expect(c); }

  // Variables keep the names of the model that they came from: %fc.0.weight, %net/input:0, %onnx::Conv_1.
  bool take_name_separator() {
    const char c = in_.peek(), after = in_.peek(1);
    if (c == ':' && after == ':') return in_.advance(2), true;
    return (c == '.' || (c == ':' && kDigit(after)) || ((c == '/' || c == '-') && kWord(after))) &&
           in_.take(c);
  }

  std::string_view local_name() {
    expect('%');
    const std::size_t start = in_.offset() - 1;
    in_.expect_word("a variable's name");
    // A dot and a digit is a projection, unless a name goes on from there.
    std::size_t end = in_.offset();
    for (int parts = 0; parts < kMostNameParts; ++parts) {
      const bool has_dot = in_.peek() == '.';
      if (!take_name_separator()) break;
      const bool is_index = has_dot && !in_.take(kDigit).empty() && !kLetter(in_.peek());
      in_.take(kWord);
      if (!is_index || in_.peek() == ':' || module_.find(in_.since(start)).op != kNone) end = in_.offset();
    }
    in_.seek(end);
    return in_.since(start);
  }

  std::string_view parse_type(const CharSet& stops) { return accept(':') ? in_.take_until(stops) : ""; }

  void parse_bare_expression() {
    const BodyId body = module_.program.add_body();
    module_.define_function("main", body);
    if (in_.accept_word("fn")) return parse_function(body);
    if (std::string_view("def").starts_with(trim(in_.rest())))
      in_.fail("the file ends within 'def'; is it cut off?");
    const BodyId outer = module_.enter(body);
    parse_block();
    module_.leave(outer);
  }

  void parse_function(BodyId body) {
    const BodyId outer = module_.enter(body);
    if (next() == '[') in_.take_bracketed();
    expect('(');
    while (!accept(')')) {
      if (next() == '%') {
        const std::string_view name = local_name();
        if (next() == '{') in_.take_bracketed();
        module_.add_argument(name, parse_type(CharSet(",/")));
      } else {
        in_.take_until(kComma);
      }
      if (next() != ')') expect(',');
    }
    if (next() == '-') in_.take_until(CharSet("{"));
    expect('{');
    parse_block();
    expect('}');
    module_.leave(outer);
  }

  void parse_block() {
    while (true) {
      if (next(), in_.accept_word("free_var")) {
        const std::string_view name = local_name();
        module_.add_argument(name, parse_type(CharSet(";/\n")));
        accept(';');
      } else if (!parse_binding()) {
        const Value value = parse_value();
        if (!accept(';')) return module_.add_result(value);
      }
    }
  }

  bool parse_binding() {
    const std::size_t start = in_.offset();
    const bool is_let = in_.accept_word("let");
    if (!is_let && next() != '%') return false;
    const std::string_view name = local_name();
    const std::string_view type = is_let ? parse_type(CharSet("=/")) : "";
    if (!is_let && next() != '=') return in_.seek(start), false;
    expect('=');
    if (next(), in_.accept_word("fn")) {
      parse_function(local_functions_[name] = module_.program.add_body());
    } else if (const Term term = parse_expression(); term.function != kNone) {
      local_functions_[name] = term.function;
    } else {
      local_functions_.erase(name);
      module_.bind(name, value_of(term), type);
    }
    expect(';');
    return true;
  }

  Value value_of(const Term& term) {
    if (term.function != kNone)
      return module_.add_call({.op = "fn", .uses = {{term.function, kEmptyString, Passing::kDirect, {}}}});
    return term.value.op != kNone ? term.value : module_.add_constant(term.name, NodeKind::kConstant);
  }

  Value parse_value() { return value_of(parse_expression()); }

  Term parse_expression() {
    const NestingGuard nested(depth_);
    for (Term term = parse_primary();;) {
      noted_type_ = {};
      const char c = next();
      if (term.value.op != kNone) module_.set_type(term.value, noted_type_);
      if (c == '(') {
        term = {parse_call(term)};
      } else if (c == '.' && kDigit(in_.peek(1))) {
        in_.advance();
        term = {module_.add_call(
            {"projection", {{value_of(term)}}, {module_.builder.attr("index", in_.take(kDigit))}})};
      } else if (in_.take('^')) {
        term = {module_.add_call({"ref_read", {{value_of(term)}}})};
      } else if (c == ':' && in_.accept(":=")) {
        term = {module_.add_call({"ref_write", {{value_of(term)}, {parse_value()}}})};
      } else {
        return term;
      }
    }
  }

  Term parse_primary() {
    static constexpr CharSet kNumber = kWord.with(".+-");
    const char c = next();
    const std::size_t start = in_.offset();
    if (c == '%') {
      const std::string_view name = local_name();
      const auto function = local_functions_.find(name);
      return function == local_functions_.end() ? Term{module_.variable(name)}
                                                : Term{.function = function->second};
    }
    if (in_.take('@')) return {.name = in_.expect_word("a function's name", kOpName), .is_global = true};
    if (in_.take('(')) return parse_tuple();
    if (c == '"' || c == '-' || kDigit(c)) {
      c == '"' ? in_.take_quoted() : in_.take(kNumber);
      return {module_.add_constant(in_.since(start), NodeKind::kConstant)};
    }
    const std::string_view word = in_.expect_word("an expression", kOpName);
    if (word == "if" || word == "match") return {parse_branches(word)};
    if (word == "let") return in_.seek(start), parse_lets();
    if (word == "fn") {
      const BodyId body = module_.program.add_body();
      parse_function(body);
      return {.function = body};
    }
    while (word == "meta" && in_.peek() == '[') in_.take_bracketed();
    if (in_.since(start).starts_with("meta[relay.Constant]"))
      return {module_.add_constant(in_.since(start), NodeKind::kParameter)};
    return {.name = in_.since(start)};
  }

  Term parse_tuple() {
    Call tuple{"tuple"};
    while (!accept(')')) {
      const Term item = parse_expression();
      if (tuple.operands.empty() && accept(')')) return item;
      tuple.operands.push_back({value_of(item)});
      if (next() != ')') expect(',');
    }
    return {module_.add_call(std::move(tuple))};
  }

  Term parse_lets() {
    while (next(), parse_binding()) continue;
    return parse_expression();
  }

  Value parse_call(const Term& callee) {
    Call call{callee.name.empty() ? "call" : callee.name};
    if (callee.value.op != kNone) call.operands.push_back({callee.value});
    call.operands.reserve(4);
    expect('(');
    while (!accept(')')) {
      const std::size_t start = in_.offset();
      const std::string_view key = in_.take(kWord);
      if (!key.empty() && in_.take('=')) {
        call.attrs.push_back(module_.builder.attr(key, trim(in_.take_until(kComma))));
      } else if (in_.seek(start); in_.rest().starts_with("meta[relay.attrs")) {
        call.attrs.push_back(module_.builder.attr("attrs", in_.take_until(kComma)));
      } else {
        call.operands.push_back({parse_value()});
      }
      if (next() != ')') expect(',');
    }
    if (callee.function != kNone)
      call.uses.push_back(
          {callee.function, kEmptyString, Passing::kDirect, positions(0, std::ssize(call.operands))});
    return callee.is_global ? module_.add_global_call(callee.name, std::move(call))
                            : module_.add_call(std::move(call));
  }

  // if (c) { ... } else { ... }   or   match (x) { pattern => { ... }, ... }
  Value parse_branches(std::string_view op) {
    in_.take('?');
    expect('(');
    Call call{op, {{parse_value()}}};
    expect(')');
    if (op == "if") {
      parse_branch(call, "then", "");
      next(), in_.expect("else");
      parse_branch(call, "else", "");
      return module_.add_call(std::move(call));
    }
    expect('{');
    while (!accept('}')) {
      const std::string_view pattern = trim(in_.take_until(CharSet("=")));
      in_.expect("=>");
      parse_branch(call, pattern.substr(0, pattern.find('(')), pattern);
      accept(',');
    }
    return module_.add_call(std::move(call));
  }

  void parse_branch(Call& call, std::string_view role, std::string_view pattern) {
    BodyUse use{module_.program.add_body(), module_.builder.intern(role), Passing::kByArgument, {}};
    const BodyId outer = module_.enter(use.body);
    for (std::size_t at = 0; (at = pattern.find('%', at)) != std::string_view::npos;) {
      const std::size_t start = at++;
      while (at < pattern.size() && kWord(pattern[at])) ++at;
      module_.add_argument(pattern.substr(start, at - start), "");
      use.operand_of_argument.push_back(0);
    }
    if (accept('{')) {
      parse_block();
      expect('}');
    } else {
      module_.add_result(parse_value());
    }
    module_.leave(outer);
    call.uses.push_back(std::move(use));
  }

  Scanner& in_;
  Module module_;
  std::map<std::string_view, BodyId> local_functions_;
  std::string_view noted_type_;
  int depth_ = 0;
};

}  // namespace
}  // namespace opweave::tvm

namespace opweave {

bool starts_relay(std::string_view text) {
  return text.starts_with("#[version") || text.starts_with("def @") || text.starts_with("fn (%") ||
         text.starts_with("free_var %");
}

Graph read_relay(const Text& text, const LoadOptions& options) {
  Scanner scanner(text, {});
  Graph graph = scanner.with_place([&] { return tvm::RelayParser(scanner).parse(); });
  skip_trailer(scanner, options);
  return graph;
}

}  // namespace opweave
