#include "importers/jaxpr/jaxpr.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <unordered_map>
#include <utility>

#include "importers/jaxpr/lookahead.h"
#include "importers/jaxpr/passing.h"
#include "importers/program/names.h"
#include "importers/program/types.h"
#include "importers/text/strings.h"
#include "importers/text/trailer.h"

namespace opweave::jaxpr {
namespace {

constexpr CharSet kPrimitive = kWord.with("-."), kAfterName = kSpace.with(",)]");

// program  = { "let" name "=" body "in" } body
// body     = "{" "lambda" binders ";" binders "." "let" { equation } "in" "(" atoms ")" "}"
// equation = [ binders "=" ] primitive [ "[" { name "=" value } "]" ] atoms
class Parser {
 public:
  explicit Parser(Scanner& scanner) : in_(scanner) {}

  Graph parse() && {
    note_unusual_names();
    const BodyId main = parse_program();
    const std::int64_t top_level = std::ranges::count_if(
        program_.bodies[main].ops, [&](OpId op) { return program_.ops[op].record.kind == NodeKind::kOp; });
    Graph graph = expand(std::move(program_), main);
    graph.format = "jaxpr";
    graph.ops_top_level = top_level;
    graph.ops_total = std::ranges::count(graph.kind, NodeKind::kOp);
    return graph;
  }

 private:
  struct Definition {
    BodyId body = kNone;
    std::size_t first_use = 0;
    bool defined = false;
  };

  struct Equation {
    std::size_t indent = 0;
    std::vector<StringId> names, types;
    std::vector<Attr> attrs;
    std::vector<Operand> operands;
    std::vector<BodyUse> uses;
    std::string_view source, name_stack;  // From the comments of `pretty_print`.
  };

  struct Parameters {
    std::string_view text;  // From behind the '[' through the ']'.
    std::vector<Attr> attrs;
    std::size_t indent, last_indent;  // Of its first line and its last.
    std::size_t last_line;            // Where in `text` that line's text starts, or 0 if it is the first.
  };

  // Skips space and comments, and returns the next character.
  char next() {
    while (true) {
      const char c = in_.peek();
      if (c == ' ') {
        in_.advance();
      } else if (c == '\n') {
        in_.advance();
        indent_ = in_.take(kBlank).size();
        line_text_start_ = in_.offset();
      } else if (c == '#') {
        note_comment(trim(in_.take_line().substr(1)));
      } else if (!in_.take(kSpace(c) ? c : ' ')) {
        return c;
      }
    }
  }

  void note_comment(std::string_view comment) {
    if (open_equation_ == nullptr) return;
    const bool is_name_stack = comment.starts_with('[') && comment.ends_with(']');
    std::string_view& note = is_name_stack ? open_equation_->name_stack : open_equation_->source;
    if (note.empty()) note = is_name_stack ? comment.substr(1, comment.size() - 2) : comment;
  }

  void expect(std::string_view symbol) {
    next();
    in_.expect(symbol);
  }

  [[nodiscard]] bool at_line_start() const { return in_.offset() == line_text_start_; }

  // A hoisted body has its function's name, such as `unnamed function`, and may be used before it is defined.
  void note_unusual_names() {
    constexpr std::size_t kMostNames = 256;
    const std::string_view text = in_.rest();
    for (std::size_t at = 0; text.starts_with("let ") && at != std::string_view::npos;
         at = find_text(text, "let ", at + 1)) {
      const std::string_view name = name_of_definition(text.substr(at));
      if (!std::ranges::all_of(name, kWord) && unusual_names_.size() < kMostNames)
        unusual_names_.push_back(name);
    }
    std::ranges::stable_sort(unusual_names_, std::greater{}, &std::string_view::size);
  }

  // Empty unless one of those stands here.
  std::string_view take_unusual_name() {
    for (const std::string_view name : unusual_names_)
      if (in_.rest().starts_with(name) && kAfterName(in_.peek(name.size())))
        return in_.advance(name.size()), name;
    return {};
  }

  BodyId parse_program() {
    definitions_.emplace_back();
    while (next() == 'l') {
      const std::string_view name = name_of_definition(in_.rest());
      expect("let");
      if (name.empty()) in_.fail_expected("a name and '= { lambda'");
      in_.expect(name);
      Definition& definition = definition_of(name);
      if (std::exchange(definition.defined, true)) in_.fail("a body of this name is already defined");
      expect("=");
      parse_body(definition.body);
      expect("in");
    }
    const BodyId main = program_.add_body();
    parse_body(main);
    for (const auto& [name, definition] : definitions_.back())
      if (!definition.defined)
        in_.fail_at(definition.first_use,
                    "the body " + quoted(name) + " is not defined; is the start of the dump missing?");
    definitions_.pop_back();
    return main;
  }

  Definition& definition_of(std::string_view name) {
    Definition& definition = definitions_.back()[name];
    if (definition.body == kNone) definition = {program_.add_body(), in_.offset() - name.size()};
    return definition;
  }

  void parse_body(BodyId body) {
    const NestingGuard nested(depth_);
    if (std::ssize(equations_) < depth_) equations_.emplace_back();
    Equation& equation = equations_[depth_ - 1];
    Equation* const holder = std::exchange(open_equation_, nullptr);
    const BodyId outer = std::exchange(body_, body);
    if (depth_ > 1) names_.enter();
    expect("{");
    expect("lambda");
    parse_inputs(';', "constvar", NodeKind::kConstant);
    parse_inputs('.', "input", NodeKind::kInput);
    expect("let");
    while (next() != 'i' || !starts_results(in_.rest()))
      if (!in_.take(';') && !parse_plain_equation(equation)) parse_equation(equation);
    parse_results();
    // `print_effects` lists them here.
    if (next() == ':' && in_.accept(':') && next() == '{') in_.take_bracketed();
    expect("}");
    if (depth_ > 1) names_.leave();
    body_ = outer;
    open_equation_ = holder;
  }

  StringId parse_type() {
    static constexpr CharSet kEnd = kSpace.with(",.;");
    if (!in_.take(':')) return kEmptyString;
    const std::string_view type = in_.take_until(kEnd);
    if (type.empty()) in_.fail_expected("a type");
    return builder_.intern(type);
  }

  void parse_inputs(char end, std::string_view op, NodeKind kind) {
    while (next() != end) {
      const StringId name =
          builder_.intern(in_.expect_word(end == ';' ? "a variable or ';'" : "a variable or '.'"));
      const OpRecord record{builder_.intern(op), name, parse_type(), kind};
      const OpId input =
          kind == NodeKind::kInput ? program_.add_argument(body_, record) : program_.add_op(body_, record);
      names_.define(name, {{input}, body_, record.type});
    }
    in_.advance();
  }

  void parse_results() {
    expect("in");
    expect("(");
    while (next() != ')') {
      const Program::Result result = parse_atom();
      program_.bodies[body_].results.push_back(result);
      if (next() != ')') expect(",");
    }
    in_.advance();
  }

  // A variable, or a literal, which becomes a constant of its own.
  Program::Result parse_atom() {
    static constexpr CharSet kEnd = kSpace.with(",:;");
    const std::size_t start = in_.offset();
    if (kLetter(in_.peek())) {
      const std::string_view word = in_.take(kWord);
      const StringId name = builder_.graph().strings.find(word);
      const Names::Meaning meaning = names_[name];
      if (meaning.body == body_ && in_.peek() != ':') return {meaning.value, name, meaning.type};
      if (!is_named_literal(word) && in_.peek() != '(')
        in_.fail_at(start, "the variable " + quoted(word) + " is not defined here; is a line missing?");
    }
    in_.take_until(kEnd);
    if (in_.offset() == start) in_.fail_expected("a variable or a literal");
    const std::string_view text = in_.since(start);
    return add_literal(text, parse_type());
  }

  Program::Result add_literal(std::string_view text, StringId type) {
    const StringId value = builder_.intern(text);
    const AttrListId attrs = builder_.add_attrs({{{value_key_, value}}});
    return {{program_.add_op(body_, {literal_op_, value, type, NodeKind::kConstant, attrs})}};
  }

  // `c:f32[8] = add a b`, alone on its line, is most of a large program. Reads nothing of any other.
  bool parse_plain_equation(Equation& equation) {
    static constexpr CharSet kSizes = kWord.with(",");
    if (!at_line_start() || !kLetter(in_.peek())) return false;
    Scanner in = in_;
    const std::string_view name = in.take(kWord);
    if (!in.take(':')) return false;
    const std::size_t type_start = in.offset();
    if (in.take(kWord).empty() || !in.take('[')) return false;
    in.take(kSizes);
    if (!in.take(']')) return false;
    const std::string_view type = in.since(type_start);
    if (!in.take(' ') || !in.take('=') || !in.take(' ')) return false;
    const std::string_view primitive = in.take(kPrimitive);
    equation.operands.clear();
    while (in.take(' ')) {
      const Names::Meaning meaning = names_[builder_.graph().strings.find(in.take(kWord))];
      if (meaning.body != body_) return false;
      equation.operands.emplace_back().value = meaning.value;
    }
    // The next line must not continue this one.
    if (primitive.empty() || !in.take('\n') || in.take(kBlank).size() != indent_) return false;
    const std::size_t next_line = in.offset();
    const std::string_view next_name = in.take(kWord);
    if (!in.take(':') || next_name.empty() || !kLetter(next_name[0]) || is_named_literal(next_name))
      return false;
    in_.seek(line_text_start_ = next_line);
    const StringId id = builder_.intern(name), type_id = builder_.intern(type);
    const OpId op = program_.add_op(body_, {builder_.intern(primitive), id == dropped_ ? kEmptyString : id,
                                            type_id, NodeKind::kOp, 0, kOutermostScope});
    program_.set_operands(op, equation.operands);
    names_.define(id, {{op}, body_, type_id});
    return true;
  }

  void parse_equation(Equation& equation) {
    equation.indent = indent_ + (in_.offset() - line_text_start_);
    equation.names.clear();
    equation.types.clear();
    equation.attrs.clear();
    equation.operands.clear();
    equation.source = equation.name_stack = {};
    open_equation_ = &equation;
    if (in_.at_end()) in_.fail_expected("an equation or 'in (...)'");
    StringId primitive = kEmptyString;
    if (parse_binders(equation)) {
      next();
      primitive = builder_.intern(in_.expect_word("a primitive", kPrimitive));
      if (equation.names.empty() && takes_views(builder_.graph().strings[primitive])) {
        parse_views(primitive, equation);
      } else if (in_.take('[')) {
        parse_or_recall_parameters(primitive, equation);
      }
      while (operand_follows(equation)) equation.operands.push_back({parse_atom().value});
    } else {
      primitive = parse_reference_access(equation);
    }
    open_equation_ = nullptr;
    add_equation(primitive, equation);
  }

  // Returns whether a primitive follows.
  bool parse_binders(Equation& equation) {
    const std::size_t start = in_.offset();
    const std::string_view first = in_.take(kPrimitive);
    const bool typed = in_.peek() == ':';
    in_.seek(start);
    if (!typed && !first.empty() && !starts_binders(in_.rest()))
      return takes_views(first) || !starts_reference_access(in_.rest());
    while (kLetter(next())) {
      const std::size_t binder = in_.offset();
      const std::string_view name = in_.take(kWord);
      if (in_.peek() == '[' || in_.peek() == '{') {
        in_.seek(binder);
        return false;
      }
      equation.names.push_back(builder_.intern(name));
      equation.types.push_back(parse_type());
      in_.take(',');
    }
    if (in_.rest().starts_with("<-")) return false;
    if (!in_.take('=')) in_.fail_expected(equation.names.empty() ? "an equation or 'in (...)'" : "'='");
    return true;
  }

  // `b:f32[] <- a[i]` reads a mutable array, `a[i] <- b` writes it and `a[i] += b` adds to it. `c:f32[], a[i]
  // <- a[i], b` does the first two at once.
  StringId parse_reference_access(Equation& equation) {
    if (!starts_reference_access(in_.rest())) in_.fail_expected("'='");
    const std::size_t start = in_.offset();
    if (!equation.names.empty()) in_.advance(find_reference_sign(in_.rest()));
    parse_operands_in_text(equation);
    const std::string_view text = trim(in_.since(start));
    equation.attrs.push_back(builder_.attr("access", text));
    next();
    return builder_.intern(text.starts_with("<-")                      ? "get"
                           : text.find("+=") == std::string_view::npos ? "swap"
                                                                       : "addupdate");
  }

  // Behind the primitive: a note such as `(p0)` or `[dec]`, or else parameters, and then the views.
  void parse_views(StringId primitive, Equation& equation) {
    Scanner ahead = in_;
    if (ahead.take('[') && (ahead.next() == ']' || starts_parameter(ahead.rest()))) {
      in_.advance();
      parse_or_recall_parameters(primitive, equation);
    }
    const std::size_t start = in_.offset();
    if (in_.peek() == '(' || in_.peek() == '[') in_.take_bracketed();
    parse_operands_in_text(equation);
    equation.attrs.push_back(builder_.attr("access", trim(in_.since(start))));
  }

  // To the end of the equation's line. As in JAX, the variables that index come after the others.
  void parse_operands_in_text(Equation& equation) {
    static constexpr CharSet kEnd("\n;#"), kNumber = kWord.with(".+-");
    std::vector<Operand> indices;
    bool in_transform = false;  // `a{reshape([2, 8])}`
    for (std::int64_t depth = 0; !in_.at_end() && !kEnd(in_.peek()) && !starts_results(in_.rest());) {
      const char c = in_.peek();
      const std::size_t start = in_.offset();
      if (c == '{' || c == '}') in_transform = c == '{';
      const bool starts_word = kWord(c) || (c == '-' && kWord(in_.peek(1))) || (c == '(' && depth == 0);
      if (!starts_word) {
        depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
        in_.advance();
      } else if (depth > 0) {
        parse_index(!in_transform, indices);
      } else if (const std::string_view word = in_.take(kNumber); !in_.take('=') && word != "None") {
        in_.seek(start);
        // A device's coordinates are a tuple, and a complex literal has brackets too.
        const bool is_tuple = c == '(' && (in_.take_bracketed(), in_.peek() != ':');
        in_.seek(is_tuple ? start + 1 : start);
        if (!is_tuple) equation.operands.push_back({parse_atom().value});
      }
    }
    equation.operands.insert(equation.operands.end(), indices.begin(), indices.end());
  }

  // A word within the brackets of a view. A variable is an operand, and so is a number that is a whole index.
  void parse_index(bool may_be_literal, std::vector<Operand>& indices) {
    const std::size_t start = in_.offset();
    const char before = in_.since(start - 1).front();
    in_.take('-');
    const std::string_view word = in_.take(kWord);
    const char after = in_.peek();
    if (may_be_literal && kDigit(word.front()) && (before == '[' || before == ',') &&
        (after == ']' || after == ','))
      return indices.push_back({add_literal(in_.since(start), kEmptyString).value});
    const Names::Meaning meaning = names_[builder_.graph().strings.find(word)];
    // A slice of a known length names its start twice: `i:i+2`.
    const bool is_end = after == '+' && !indices.empty() && indices.back().value.op == meaning.value.op;
    if (meaning.body == body_ && !is_end && after != '(' && after != '=') indices.push_back({meaning.value});
  }

  bool operand_follows(const Equation& equation) {
    const char c = next();
    if (c == ';' || c == '=' || c == '}' || in_.at_end()) return false;
    if (!kLetter(c)) return true;
    if (c == 'i' && starts_results(in_.rest())) return false;
    const std::string_view text = in_.rest();
    const std::size_t length = std::ranges::find_if_not(text, kWord) - text.begin();
    const std::string_view word = text.substr(0, length);
    const bool may_start_equation = at_line_start() && indent_ <= equation.indent;
    if (in_.peek(length) == ':')
      return is_named_literal(word) && !(may_start_equation && starts_binders(text)) &&
             !text.substr(std::min(text.substr(0, 64).find(' '), text.size())).starts_with(" = ");
    if (in_.peek(length) == '[' || in_.peek(length) == '{') return false;
    return !may_start_equation ||
           (names_[builder_.graph().strings.find(word)].body == body_ && !starts_binders(text));
  }

  // Unrolled loops repeat a few lists of parameters many times over, so those are remembered by their text.
  void parse_or_recall_parameters(StringId primitive, Equation& equation) {
    constexpr std::size_t kMostRemembered = 16, kLongestRemembered = 1024;
    std::vector<Parameters>& known = parameters_of_[primitive];
    const std::size_t start = in_.offset();
    for (const Parameters& list : known) {
      if (list.indent != indent_ || !in_.rest().starts_with(list.text)) continue;
      in_.advance(list.text.size());
      if (list.last_line != 0) line_text_start_ = start + list.last_line;
      indent_ = list.last_indent;
      equation.attrs = list.attrs;
      return;
    }
    const std::size_t indent = indent_;
    parse_parameters(equation);
    const std::string_view text = in_.since(start);
    if (!equation.uses.empty() || text.size() > kLongestRemembered ||
        text.find('#') != std::string_view::npos)
      return;
    if (known.size() == kMostRemembered) known.clear();
    known.push_back(
        {text, equation.attrs, indent, indent_, line_text_start_ > start ? line_text_start_ - start : 0});
  }

  void parse_parameters(Equation& equation) {
    const std::size_t opening = in_.offset() - 1;
    next();
    const bool one_a_line = at_line_start();
    while (next() != ']') {
      if (in_.at_end()) in_.fail_unclosed(opening);
      const std::string_view key = in_.expect_word("a parameter or ']'");
      if (!in_.take('=')) in_.fail_expected("'=' after a parameter's name, or ']' before it");
      const std::size_t first_use = equation.uses.size();
      const std::string_view value = one_a_line && (key == "fmt" || key == "msg")
                                         ? take_message(opening)
                                         : parse_value(equation, key, one_a_line, opening);
      const std::size_t bodies = equation.uses.size() - first_use;
      if (bodies == 0)
        equation.attrs.push_back(value.find('\n') == std::string_view::npos
                                     ? builder_.attr(key, value)
                                     : builder_.attr(key, on_one_line(value)));
      for (std::size_t i = 0; i < bodies; ++i)
        equation.uses[first_use + i].role = builder_.intern(
            bodies == 1 ? std::string(key) : std::string(key) + "[" + std::to_string(i) + "]");
    }
    in_.advance();
  }

  // A user's text is printed as it is. It ends above the next line that is indented as a parameter or the `]`
  // is.
  std::string_view take_message(std::size_t opening) {
    const std::size_t start = in_.offset(), key_indent = indent_;
    while (true) {
      in_.take_line();
      const std::size_t end = in_.offset();
      if (!in_.take('\n')) in_.fail_unclosed(opening);
      const std::size_t indent = in_.take(kBlank).size();
      if (!(indent == key_indent && starts_parameter(in_.rest())) &&
          !(indent + 2 == key_indent && in_.peek() == ']'))
        continue;
      in_.seek(end);
      return in_.since(start);
    }
  }

  // A value is any text that Python printed, with brackets that need not pair up, and bodies anywhere in it.
  std::string_view parse_value(Equation& equation, std::string_view key, bool one_a_line,
                               std::size_t opening) {
    static constexpr CharSet kPlain = kWord.with("()[]{}\n <").complement();
    const bool names_bodies = key.ends_with("jaxpr") || key == "jaxprs" || key == "branches";
    const std::size_t start = in_.offset(), key_indent = indent_;
    for (std::int64_t depth = 0;; in_.take(kPlain)) {
      const char c = in_.peek();
      const std::string_view value = in_.since(start);
      if (in_.at_end()) in_.fail_unclosed(opening);
      if (const std::string_view name = names_bodies || key == "name" ? take_unusual_name() : "";
          !name.empty()) {
        if (names_bodies) equation.uses.emplace_back().body = definition_of(name).body;
      } else if ((c == '{' && starts_body(in_.rest())) ||
                 (c == 'l' && !name_of_definition(in_.rest()).empty())) {
        equation.uses.emplace_back().body = c == '{' ? parse_inline_body() : parse_program();
      } else if (kWord(c) || c == '<') {
        parse_word_in_value(equation, names_bodies, key != "name" && value.empty());
      } else if (c == ' ' || c == '\n') {
        if (value_ends(depth > 0, one_a_line, key_indent, opening)) return value;
      } else if (c == ']' && depth == 0 && !one_a_line && in_.peek(1) != ']' && !kWord(in_.peek(1))) {
        return value;
      } else {
        if (c == '(' || c == '[' || c == '{') ++depth;
        if ((c == ')' || c == ']' || c == '}') && depth > 0) --depth;
        in_.advance();
      }
    }
  }

  BodyId parse_inline_body() {
    const BodyId body = program_.add_body();
    parse_body(body);
    return body;
  }

  void parse_word_in_value(Equation& equation, bool names_bodies, bool is_first) {
    static constexpr CharSet kRepresentation = CharSet(">\n]").complement();
    const std::size_t start = in_.offset();
    if (in_.take('<') && names_bodies) {
      in_.take(kRepresentation);
      in_.take('>');
    }
    in_.take(kWord);
    if (!names_bodies && !is_first) return;
    const std::string_view word = in_.since(start);
    const bool numbered = word.starts_with("jaxpr") && std::ranges::all_of(word.substr(5), kDigit);
    const bool named = names_bodies && word != "None" && word.find(' ') == std::string_view::npos;
    if ((numbered || named) && kAfterName(in_.peek()))
      equation.uses.emplace_back().body = definition_of(word).body;
  }

  // At white space within a value. Moves past it.
  bool value_ends(bool in_brackets, bool one_a_line, std::size_t key_indent, std::size_t opening) {
    const bool single_blank = in_.take(kBlank).size() == 1;
    if (single_blank && in_.peek() == '#') return false;
    const char c = next();
    if (!at_line_start()) return !one_a_line && !in_brackets && starts_parameter(in_.rest());
    if (c == ']') return !in_brackets || indent_ < key_indent;
    if (starts_parameter(in_.rest())) return !in_brackets || indent_ <= key_indent;
    if (starts_binders(in_.rest()) || starts_results(in_.rest())) in_.fail_unclosed(opening);
    return false;
  }

  void add_equation(StringId primitive, Equation& equation) {
    if (!equation.source.empty()) equation.attrs.push_back(builder_.attr("source", equation.source));
    if (!equation.name_stack.empty()) equation.attrs.push_back(builder_.attr("scope", equation.name_stack));
    const auto named = std::ranges::find_if(equation.names, [&](StringId name) { return name != dropped_; });
    const OpRecord record{primitive,
                          named == equation.names.end() ? kEmptyString : *named,
                          type_of_results(equation.types, builder_),
                          NodeKind::kOp,
                          builder_.merge_attrs(0, equation.attrs),
                          program_.scopes.of_path(equation.name_stack, builder_)};
    const OpId op = program_.add_op(body_, record);
    program_.set_operands(op, equation.operands);
    for (std::int32_t i = 0; i < std::ssize(equation.names); ++i)
      names_.define(equation.names[i], {{op, i}, body_, equation.types[i]});
    if (equation.uses.empty()) return;
    const Graph& graph = builder_.graph();
    check_edge_count(std::ssize(equation.operands) * std::ssize(equation.uses));
    set_passing(graph, record, std::ssize(equation.operands), equation.uses);
    const std::string_view name = graph.attr(record.attrs, "name");
    program_.set_bodies(op, std::exchange(equation.uses, {}),
                        name == "None" ? kEmptyString : graph.strings.find(name));
  }

  Scanner& in_;
  Program program_;
  GraphBuilder& builder_ = program_.builder;
  const StringId literal_op_ = builder_.intern("literal");
  const StringId value_key_ = builder_.intern("value");
  const StringId dropped_ = builder_.intern("_");
  Names names_;
  std::deque<std::map<std::string_view, Definition>> definitions_;  // A parameter can hold a whole program.
  std::deque<Equation> equations_;                                  // One per depth, reused.
  std::unordered_map<StringId, std::vector<Parameters>> parameters_of_;  // By primitive.
  std::vector<std::string_view> unusual_names_;                          // The longest first.
  Equation* open_equation_ = nullptr;
  BodyId body_ = kNone;
  int depth_ = 0;
  std::size_t indent_ = 0, line_text_start_ = 0;
};

}  // namespace

Graph read_text(const Text& text, const LoadOptions& options) {
  Scanner scanner(text, {});
  Graph graph = scanner.with_place([&] { return Parser(scanner).parse(); });
  skip_trailer(scanner, options);
  return graph;
}

}  // namespace opweave::jaxpr
