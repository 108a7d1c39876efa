#include "importers/mlir/op_reader.h"

#include "importers/mlir/lookahead.h"
#include "importers/text/strings.h"

namespace opweave::mlir {
namespace {

constexpr std::size_t kLongestValue = 1024;

class OpReader {
 public:
  OpReader(Scanner& in, GraphBuilder& builder, OpText& op)
      : in_(in), builder_(builder), op_(op), open_(op.open_brackets) {}

  void read(bool top_level, const std::function<void()>& read_region) {
    bool after_region = false;
    while (more_follows(top_level && after_region)) {
      if (in_.peek() == '{' && starts_region(in_.rest())) {
        read_region();
        after_region = true;
        in_types_ = awaits_more_ = false;
      } else {
        read_token();
      }
    }
    if (!open_.empty()) in_.fail_unclosed(open_.back().offset);
  }

 private:
  bool more_follows(bool ends_with_line) {
    in_.take(kBlank);
    const std::size_t before = in_.offset();
    const char c = in_.next();
    if (in_.at_end() || c == '}') return false;
    if (!open_.empty()) return true;
    const bool on_new_line = in_.offset() > before && in_.since(before).find('\n') != std::string_view::npos;
    if (on_new_line && awaits_more_) return true;
    if (on_new_line && (ends_with_line || c == '^' || c == '#' || c == '!')) return false;
    return !((on_new_line || in_types_) && (c == '%' || c == '"' || kLetter(c)) && starts_op(in_.rest()));
  }

  void read_token() {
    const char c = in_.peek();
    awaits_more_ = c == ',' || c == ':' || c == '=';
    if (c == '%') return read_mention();
    if (c == '{') return read_dictionary();
    if (c == '@') return read_symbol();
    if (c == '(' || c == '[') return open_bracket();
    if (c == ')' || c == ']') return close_bracket();
    if (c == '<' && in_.peek(1) == '{') {
      in_.advance();
      read_dictionary();
      return in_.expect('>');
    }
    if (c == '-' && in_.peek(1) == '>') {
      in_.advance(2);
      if (lists_operands_) op_.operand_types.swap(op_.types);
      lists_operands_ = false;
      op_.types.clear();
      op_.has_arrow = awaits_more_ = true;
      in_types_ = in_types_ || open_.empty();
    } else if (in_.take('^')) {
      block_ = in_.take(kValueName);
    } else if (c == 'l' && in_.rest().starts_with("loc(")) {
      in_.advance(3);
      (open_.empty() || op_.mentions.empty() ? op_.location : op_.mentions.back().location) =
          in_.take_bracketed();
    } else if (awaits_more_) {
      in_.advance();
      if (c == ':' && open_.empty()) {
        lists_operands_ = !in_types_ && op_.types.empty() && in_.peek() == ' ' && in_.peek(1) == '(';
        in_types_ = true;
      }
    } else if (c == '<' && in_types_) {
      op_.types.push_back(in_.take_bracketed(true));
    } else {
      read_word();
    }
  }

  void read_mention() {
    Mention& mention = op_.mentions.emplace_back();
    mention.offset = in_.offset();
    in_.advance();
    if (in_.take(kValueName).empty()) in_.fail_expected("a value's name after '%'");
    mention.name = builder_.intern(in_.since(mention.offset));
    if (in_.take('#')) mention.result = in_.expect_count("a result's number");
    if (!open_.empty()) mention.block = block_;
    if (!open_.empty() && in_.take(':')) {
      in_.next();
      mention.type = take_atom(in_);
      constexpr std::size_t kFurthest = 512;
      in_.take(kBlank);
      std::string_view attrs = in_.peek() == '{' ? in_.rest().substr(0, kFurthest) : "";
      attrs = attrs.substr(0, attrs.find_first_of("%\n"));
      mention.is_donated = attrs.find("tf.aliasing_output") != attrs.npos ||
                           attrs.find("jax.buffer_donor = true") != attrs.npos;
    }
    in_.take(kBlank);
    mention.is_bound = in_.peek() == '=' && in_.peek(1) != '=';
    if (mention.is_bound)
      mention.is_bound_to_value = trim(in_.rest().substr(1, kLongestValue)).starts_with('%');
  }

  void read_symbol() {
    in_.advance();
    std::string name = in_.peek() == '"' ? unescape(in_.take_quoted(), ByteEscapes::kMlir)
                                         : std::string(in_.take(kValueName));
    if (op_.symbol.empty()) op_.symbol = std::move(name);
  }

  void open_bracket() {
    const std::size_t start = in_.offset();
    if (in_.peek() == '[' && open_.empty()) {
      if (const std::string_view list = in_.take_bracketed(); list.find('%') == std::string_view::npos)
        return add_word(list);
      in_.seek(start);
    }
    // `llvm.mlir.constant(1 : i64)`
    if (in_.peek() == '(' && open_.empty() && !in_types_ && op_.mentions.empty() && op_.symbol.empty() &&
        op_.words.empty() && in_.peek(1) != '%' && in_.peek(1) != ')') {
      if (const std::string_view value = in_.take_bracketed(); value.find('%') == std::string_view::npos)
        return add_word(value.substr(1, std::min(value.rfind(" : "), value.size() - 1) - 1));
      in_.seek(start);
    }
    open_.push_back({in_.peek() == '(' ? ')' : ']', start});
    check_nesting(std::ssize(open_));
    in_.advance();
  }

  void close_bracket() {
    if (open_.empty()) in_.fail("this bracket closes nothing");
    in_.expect(open_.back().partner);
    open_.pop_back();
    block_ = {};
  }

  void read_word() {
    static constexpr CharSet kEnd = kSpace.with(",");
    const std::string_view word = take_atom(in_);
    if (word.ends_with('>') && in_.rest().starts_with("{%")) read_dynamic_sizes();
    in_.take(kBlank);
    if (in_.peek() == '=' && kLetter(word.front()) && word != "init") {
      in_.advance();
      in_.next();
      const std::size_t start = in_.offset();
      in_.take_until(kEnd, true);
      if (in_.rest().starts_with(" x [")) in_.advance(3), in_.take_until(kEnd);
      if (in_.since(start).find('%') == std::string_view::npos) return add_attr(word, in_.since(start));
      in_.seek(start);
    } else if (word == "applies") {
      add_attr(word, in_.expect_word("an op", kIdentifier));
      op_.hides_region = true;
    } else if (in_types_ && in_.peek() == '#' && (word == "to" || word == "on")) {
      // IREE names a device there, which is no type.
      add_attr(word, take_atom(in_));
    } else if (in_types_ && word == "to") {
      op_.types.clear();
      op_.converts = true;
    } else if (in_types_ && (word == "from" || word == "into" || word == "*")) {
      awaits_more_ = true;
    } else if (in_types_ && !(open_.empty() && (in_.peek() == '{' || in_.peek() == '(') &&
                              word.find('<') == std::string_view::npos)) {
      op_.types.push_back(word);
    } else if (open_.empty()) {
      op_.is_private = op_.is_private || word == "private" || word == "internal" || word == "nested";
      op_.last_word = word;
      if (in_.peek() != '{' && in_.peek() != '(' && word != "across") add_word(word);
    }
  }

  // IREE gives a type's dynamic sizes as operands behind it: `tensor<?x?xf32>{%m, %n}`.
  void read_dynamic_sizes() {
    static constexpr CharSet kSizes = kValueName.with("%#, ");
    const std::size_t start = in_.offset();
    in_.advance();
    in_.take(kSizes);
    const bool is_list = in_.peek() == '}';
    in_.seek(start);
    if (!is_list) return;
    in_.advance();
    do read_mention();
    while (in_.accept(',') && in_.next() == '%');
    in_.expect('}');
  }

  void add_word(std::string_view word) {
    if (op_.words.size() < kLongestValue)
      op_.words.append(op_.words.empty() ? "" : " ").append(first_bytes(word, kLongestValue));
  }

  // Generic syntax gives the attributes of a function's results as `[{...}, {...}]`.
  void note_result_attrs(std::string_view list) {
    static constexpr CharSet kComma(",");
    Scanner in({"", list}, {});
    for (bool more = in.take('['); more; more = in.take(','))
      op_.result_attrs.emplace_back(op_.result_attrs.size(), in.take_until(kComma));
  }

  void add_attr(std::string_view key, std::string_view value) {
    if (key == "res_attrs") note_result_attrs(value);
    const bool is_string = value.size() > 1 && value.front() == '"' && value.find('"', 1) == value.size() - 1;
    if (!is_string && value.size() <= kLongestValue && !value.starts_with('@') && !key.starts_with("sym_"))
      return op_.attrs.push_back(builder_.attr(key, value));
    const std::string text = is_string ? unescape(value.substr(1, value.size() - 2), ByteEscapes::kMlir)
                                       : std::string(value.substr(0, kLongestValue + 4));
    op_.attrs.push_back(builder_.attr(key, first_bytes(text, kLongestValue)));
    if (key == "sym_name") op_.symbol = text;
    if (key == "sym_visibility") op_.is_private = text == "private";
    if ((key == "callee" || key == "decomposition") && value.starts_with('@') && op_.symbol.empty())
      op_.symbol = value.size() > 2 && value[1] == '"'
                       ? unescape(value.substr(2, value.size() - 3), ByteEscapes::kMlir)
                       : value.substr(1);
  }

  // Those within brackets belong to an argument or a result, and are none of the op's.
  void read_dictionary() {
    static constexpr CharSet kComma(",");
    if (!open_.empty() && op_.has_arrow && !op_.types.empty())
      return void(op_.result_attrs.emplace_back(op_.types.size() - 1, in_.take_bracketed()));
    if (!open_.empty() || in_.rest().starts_with("{-#")) return void(in_.take_bracketed());
    if (in_.peek(1) == '[') return add_word(in_.take_bracketed());
    in_.advance();
    while (!in_.accept('}')) {
      const std::string_view key =
          in_.peek() == '"' ? in_.take_quoted() : in_.expect_word("an attribute or '}'", kValueName);
      add_attr(key, in_.accept('=') ? trim(in_.take_until(kComma, true)) : "true");
      if (in_.next() != '}') in_.expect(',');
    }
  }

  Scanner& in_;
  GraphBuilder& builder_;
  OpText& op_;
  std::vector<OpText::Bracket>& open_;
  std::string_view block_;
  bool in_types_ = false;
  bool lists_operands_ = false;
  bool awaits_more_ = false;
};

}  // namespace

void OpText::clear() {
  open_brackets.clear();
  mentions.clear();
  attrs.clear();
  types.clear();
  operand_types.clear();
  result_attrs.clear();
  symbol.clear();
  words.clear();
  location = last_word = {};
  is_private = has_arrow = converts = hides_region = false;
}

std::string_view take_atom(Scanner& in) {
  static constexpr CharSet kAtom = kIdentifier.with("!#+?*");
  const std::size_t start = in.offset();
  if (in.peek() == '"') {
    in.take_quoted();
    return in.since(start);
  }
  if (in.peek() == '(') return in.take_bracketed();
  do in.take(kAtom);
  while (in.peek(1) != '>' && in.take('-'));
  if (in.peek() == '<' && in.offset() > start) in.take_bracketed(true);
  if (in.at_end() && in.offset() == start) in.fail_expected("a type");
  if (in.offset() == start) in.advance();
  return in.since(start);
}

void read_op_text(Scanner& in, GraphBuilder& builder, bool top_level, OpText& op,
                  const std::function<void()>& read_region) {
  OpReader(in, builder, op).read(top_level, read_region);
}

}  // namespace opweave::mlir
