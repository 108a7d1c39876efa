// Follows the grammar of xla/hlo/parser/hlo_parser.cc.
#include "importers/hlo/hlo.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "importers/hlo/metadata.h"
#include "importers/hlo/module.h"
#include "importers/program/names.h"
#include "importers/program/types.h"
#include "importers/text/strings.h"
#include "importers/text/trailer.h"

namespace opweave::hlo {
namespace {

constexpr CharSet kName = kWord.with(".-");

bool names_computations(std::string_view key) {
  static constexpr std::array<std::string_view, 10> kKeys{"to_apply",
                                                          "calls",
                                                          "body",
                                                          "condition",
                                                          "select",
                                                          "scatter",
                                                          "true_computation",
                                                          "false_computation",
                                                          "branch_computations",
                                                          "called_computations"};
  return std::ranges::count(kKeys, key) > 0;
}

// A shape without its layouts and comments.
std::string plain_shape(std::string_view shape) {
  std::string plain;
  for (std::size_t at = 0; at < shape.size(); ++at) {
    if (shape[at] == '{') {
      at = std::min(shape.find('}', at), shape.size());
    } else if (shape[at] == '/') {
      at = std::min(shape.find('/', at + 1), shape.size());
    } else {
      plain += shape[at];
    }
  }
  return plain.find('\n') == std::string::npos ? plain : on_one_line(plain);
}

class Parser {
 public:
  Parser(Scanner& scanner, const LoadOptions& options) : in_(scanner), options_(options) {}

  Graph parse() && {
    const bool promises_entry = in_.accept_word("HloModule") && parse_header();
    while (in_.next() != '\0' && parse_section()) continue;
    if (entry_ == kNone && (promises_entry || last_ == kNone)) in_.fail_expected("the ENTRY computation");
    // XLA's own printer marks the entry, so only a text that was written by hand may rightly lack one.
    if (entry_ == kNone && has_signatures_ && computations_.size() > 1 && options_.warn)
      options_.warn(in_.place(in_.offset()) +
                    ": no computation is marked ENTRY, so the last is taken; is the file cut off?");
    return std::move(module_).finish(entry_ == kNone ? last_ : entry_);
  }

 private:
  using Computation = Module::Computation;

  // Returns whether it describes an entry computation.
  bool parse_header() {
    in_.take(kBlank);
    builder_.graph().title = in_.take(kName);
    const std::size_t start = in_.offset();
    // A name may hold more than XLA's own parser would take: `jit_<lambda>`, `pmap(f):`.
    if (!kSpace(in_.peek())) in_.take_until(kSpace.with(","));
    skip_attributes();
    note_donors(in_.since(start));
    return in_.since(start).find("entry_computation_layout") != std::string_view::npos;
  }

  // `input_output_alias={ {0}: (2, {}, may-alias) }, buffer_donor={ (3, {}) }`
  void note_donors(std::string_view header) {
    for (std::size_t at = 0; (at = header.find(", {}", at)) != std::string_view::npos; ++at) {
      std::size_t first = at;
      while (first > 0 && kDigit(header[first - 1])) --first;
      if (first > 0 && first < at && header[first - 1] == '(')
        donors_.insert(header.substr(first, at - first));
    }
  }

  void skip_attributes() {
    while (in_.accept(',')) {
      in_.expect_word("an attribute", kName);
      in_.expect('=');
      in_.next();
      take_value();
    }
  }

  // Returns false at text that follows the module.
  bool parse_section() {
    const std::size_t start = in_.offset();
    const std::string_view line = trim(in_.take_line());
    if (tables_.read_line(line)) return true;
    in_.seek(start);
    const bool is_computation = line.ends_with('{') || starts_computation(in_.rest());
    if (entry_ != kNone && (!is_computation || line.starts_with("ENTRY "))) return false;
    parse_computation();
    return true;
  }

  std::string_view name(std::string_view what) {
    in_.accept('%');
    return in_.expect_word(what, kName);
  }

  // Empty, and nothing is read, unless a shape stands here. Its layout is a part of it.
  std::string_view take_shape() {
    in_.next();
    const std::size_t start = in_.offset();
    const std::string_view element = in_.take(kWord);
    if (in_.peek() != (element.empty() || (element == "b" && in_.peek() == '(') ? '(' : '['))
      return in_.seek(start), std::string_view();
    in_.take_bracketed();
    const std::size_t blank = in_.peek() == ' ' ? 1 : 0;
    // The brace behind a signature opens the computation.
    const char first = in_.peek(blank + 1);
    if (in_.peek(blank) == '{' && (kDigit(first) || first == ':' || first == '}'))
      in_.advance(blank), in_.take_bracketed();
    return in_.since(start);
  }

  void parse_computation() {
    const bool is_entry = in_.accept_word("ENTRY", kName);
    const StringId title = builder_.intern(name("a computation"));
    if (in_.next() == '(') {
      in_.take_bracketed();
      in_.expect("->");
      if (take_shape().empty()) in_.fail_expected("a shape");
      has_signatures_ = true;
    }
    is_in_entry_ = is_entry;
    last_ = computations_[title] = parse_instructions(title);
    skip_attributes();
    if (is_entry) entry_ = last_;
  }

  BodyId parse_instructions(StringId title) {
    in_.expect('{');
    const std::size_t opening = in_.offset() - 1;
    Computation computation = module_.begin_computation(title);
    while (!in_.accept('}')) {
      if (in_.at_end()) in_.fail_unclosed(opening);
      const bool is_root = in_.accept_word("ROOT", kName);
      const StringId own = builder_.intern(name("an instruction or '}'"));
      in_.expect('=');
      const OpId op = parse_instruction(computation, own, take_shape());
      names_.define(own, {{op}, computation.body});
      if (is_root) computation.root = op;
    }
    module_.end_computation(computation);
    return computation.body;
  }

  // One that stands among the operands of another has neither a name nor attributes.
  OpId parse_instruction(Computation& computation, StringId own, std::string_view shape) {
    static constexpr CharSet kNothing("");
    const NestingGuard nested(depth_);
    if (std::ssize(instructions_) < depth_) instructions_.emplace_back();
    Instruction& it = instructions_[depth_ - 1];
    it.clear();
    const std::size_t layout = shape.find('{');
    const bool is_array = shape.substr(0, layout).find_first_of("(/") == std::string_view::npos;
    it.record.type =
        is_array ? builder_.intern(trim(shape.substr(0, layout))) : builder_.intern(plain_shape(shape));
    if (layout != std::string_view::npos && is_array)
      it.attrs.push_back({layout_key_, builder_.intern(shape.substr(layout))});
    const std::string_view opcode = in_.expect_word("an opcode", kName);
    it.record.op = builder_.intern(opcode);
    it.record.name = own != kEmptyString ? own : builder_.intern(std::string(opcode) + ".anon");
    in_.expect('(');
    if (opcode == "parameter") {
      it.parameter_number = in_.expect_count("a parameter's number");
      if (is_in_entry_ && donors_.contains(std::to_string(it.parameter_number)))
        it.attrs.push_back(builder_.attr("donated", "true"));
    } else if (opcode == "constant") {
      it.attrs.push_back(builder_.attr("value", first_bytes(in_.take_until(kNothing), kLongestValue)));
    } else {
      while (in_.next() != ')') {
        it.operands.push_back({{parse_operand(computation)}});
        if (in_.next() != ')') in_.expect(',');
      }
    }
    in_.expect(')');
    while (own != kEmptyString && in_.accept(',')) parse_attribute(computation, it);
    return module_.add(computation, it);
  }

  // `[shape] name`, with `#index` for each tuple that it is taken from, or a whole instruction.
  OpId parse_operand(Computation& computation) {
    const std::string_view shape = in_.peek() == '%' ? std::string_view() : take_shape();
    const std::string_view operand = name("an operand");
    if (in_.peek() == '(') {
      in_.seek(in_.offset() - operand.size());
      return parse_instruction(computation, kEmptyString, shape);
    }
    const std::size_t start = in_.offset() - operand.size();
    const Names::Meaning meaning = names_[builder_.graph().strings.find(operand)];
    if (meaning.body != computation.body)
      in_.fail_at(start, "the operand " + quoted(operand) + " is not defined here; is a line missing?");
    OpId op = meaning.value.op;
    for (int depth = 0; in_.take('#'); check_nesting(++depth)) {
      const std::int32_t index = in_.expect_count("the index of a tuple's element");
      op = element_of(computation, op, index, start);
    }
    return op;
  }

  // As XLA reads `%t#0`: one get-tuple-element, however often it is written.
  OpId element_of(Computation& computation, OpId tuple, std::int32_t index, std::size_t start) {
    const auto [known, is_new] = elements_.try_emplace(std::int64_t{tuple} << 32 | index);
    if (!is_new) return known->second;
    const StringId whole = module_.type_of(tuple), type = member_types_.of(whole, index, builder_);
    if (whole != kEmptyString && (type == kEmptyString || type == whole))
      in_.fail_at(start, quoted(in_.since(start)) + " is no element of a tuple");
    Instruction element{{builder_.intern("get-tuple-element"), builder_.intern(in_.since(start)), type},
                        {{{tuple}}},
                        {builder_.attr("index", std::to_string(index))},
                        {}};
    return known->second = module_.add(computation, element);
  }

  // A few values have spaces: `mesh['x'=4] {'x'}`, `s32[] 3`.
  std::string_view take_value() {
    static constexpr CharSet kEnd = kSpace.with(","), kGoesOn = kDigit.with("{(-");
    const std::size_t start = in_.offset();
    do in_.take_until(kEnd);
    while (kGoesOn(in_.peek(1)) && in_.take(' '));
    return in_.since(start);
  }

  void parse_attribute(Computation& computation, Instruction& it) {
    const std::string_view key = in_.expect_word("an attribute", kName);
    in_.expect('=');
    in_.next();
    if (names_computations(key)) return parse_called(key, it);
    if (key == "control-predecessors") {
      for (in_.expect('{'); in_.next() != '}'; in_.accept(','))
        it.operands.push_back(module_.control_operand(parse_operand(computation)));
      return in_.advance();
    }
    const std::string_view value = take_value();
    if (key != "metadata") return it.attrs.push_back(builder_.attr(key, first_bytes(value, kLongestValue)));
    auto& [metadata, origin] = origins_[std::hash<std::string_view>{}(value) % origins_.size()];
    if (std::exchange(metadata, value) != value) origin = read_origin(value);
    module_.set_origin(it, origin);
  }

  Origin read_origin(std::string_view metadata) {
    const Metadata fields(metadata);
    std::string_view path = fields.op_name;
    std::string unescaped;
    if (path.find('\\') != std::string_view::npos) path = unescaped = unescape(path, ByteEscapes::kC);
    return module_.origin_of(path, tables_.source_of(fields));
  }

  void parse_called(std::string_view key, Instruction& it) {
    const bool is_list = key.ends_with("_computations") && in_.accept('{');
    for (int i = 0; is_list ? !in_.accept('}') : i == 0; ++i) {
      if (i > 0) in_.expect(',');
      const StringId role =
          builder_.intern(is_list ? std::string(key) + "[" + std::to_string(i) + "]" : std::string(key));
      it.uses.push_back({parse_callee(), role, Passing::kDirect, {}});
    }
  }

  // A computation's name, or its instructions in braces.
  BodyId parse_callee() {
    if (in_.next() == '{') {
      names_.enter();
      const BodyId body = parse_instructions(kEmptyString);
      names_.leave();
      return body;
    }
    const std::string_view called = name("a computation");
    const auto found = computations_.find(builder_.graph().strings.find(called));
    if (found == computations_.end())
      in_.fail_at(in_.offset() - called.size(),
                  "the computation " + quoted(called) + " is not defined; is the start of the dump missing?");
    return found->second;
  }

  Scanner& in_;
  const LoadOptions& options_;
  Module module_;
  GraphBuilder& builder_ = module_.builder();
  const StringId layout_key_ = builder_.intern("layout");
  Names names_;
  // The latest metadata, by hash: the ops of one call share theirs.
  std::array<std::pair<std::string_view, Origin>, 509> origins_{};
  SourceTables tables_;
  ResultTypes member_types_;
  std::deque<Instruction> instructions_;  // One per depth, reused.
  std::unordered_map<StringId, BodyId> computations_;
  std::unordered_map<std::int64_t, OpId> elements_;  // By tuple and index.
  BodyId entry_ = kNone, last_ = kNone;
  int depth_ = 0;
  std::unordered_set<std::string_view> donors_;  // The numbers of the parameters that the caller gives away.
  bool is_in_entry_ = false, has_signatures_ = false;
};

}  // namespace

Graph read_text(const Text& text, const LoadOptions& options) {
  Scanner scanner(text, {.slash = true});
  Graph graph = scanner.with_place([&] { return Parser(scanner, options).parse(); });
  skip_trailer(scanner, options);
  return graph;
}

}  // namespace opweave::hlo
