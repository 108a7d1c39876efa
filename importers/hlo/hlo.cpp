#include "importers/hlo/hlo.h"

#include <algorithm>
#include <unordered_map>

#include "importers/hlo/metadata.h"
#include "importers/program/names.h"
#include "importers/text/strings.h"
#include "importers/text/trailer.h"

namespace opweave::hlo {
namespace {

constexpr CharSet kName = kWord.with(".-");
constexpr std::size_t kLongestValue = 1024;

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
  return plain;
}

class Parser {
 public:
  explicit Parser(Scanner& scanner) : in_(scanner) {}

  Graph parse() && {
    bool promises_entry = false;
    if (in_.accept_word("HloModule")) {
      in_.take(kBlank);
      builder_.graph().title = in_.take(kName);
      promises_entry = in_.take_line().find("entry_computation_layout") != std::string_view::npos;
    }
    while (in_.next() != '\0' && parse_section()) continue;
    if (entry_ == kNone && (promises_entry || program_.bodies.empty()))
      in_.fail_expected("the ENTRY computation");
    if (entry_ == kNone) entry_ = static_cast<BodyId>(program_.bodies.size() - 1);
    Graph& graph = builder_.graph();
    graph.format = "hlo";
    graph.ops_top_level = std::ssize(program_.bodies[entry_].ops);
    graph.ops_total = std::ssize(program_.ops);
    return expand(std::move(program_), entry_);
  }

 private:
  struct Instruction {
    OpRecord record;
    std::vector<Operand> operands;
    std::vector<Attr> attrs;
    std::vector<BodyUse> uses;
  };

  struct Origin {
    std::string_view metadata;
    StringId path = kEmptyString, source = kEmptyString;
    ScopeId scope = kNone;
  };

  // Returns false at text that follows the module.
  bool parse_section() {
    const std::size_t start = in_.offset();
    const std::string_view line = trim(in_.take_line());
    if (tables_.read_line(line)) return true;
    in_.seek(start);
    if (entry_ != kNone && (!line.ends_with('{') || line.starts_with("HloModule"))) return false;
    parse_computation();
    return true;
  }

  std::string_view name(std::string_view what) {
    in_.accept('%');
    return in_.expect_word(what, kName);
  }

  void parse_computation() {
    const bool is_entry = in_.accept_word("ENTRY", kName);
    const StringId title = builder_.intern(name("a computation"));
    if (in_.next() == '(') {
      in_.take_bracketed();
      in_.expect("->");
      in_.next();
      in_.take_until(kSpace);
    }
    in_.expect('{');
    const std::size_t opening = in_.offset() - 1;
    const BodyId body = program_.add_body(title);
    std::vector<std::pair<std::int32_t, OpId>> parameters;
    OpId root = kNone, last = kNone;
    while (!in_.accept('}')) {
      if (in_.at_end()) in_.fail_unclosed(opening);
      const bool is_root = in_.accept_word("ROOT", kName);
      last = parse_instruction(body, parameters);
      if (is_root) root = last;
    }
    if (in_.peek() == ',') in_.take_line();
    std::ranges::sort(parameters);
    for (const auto& [number, op] : parameters) program_.bodies[body].arguments.push_back(op);
    if (last != kNone) program_.bodies[body].results.push_back({{root == kNone ? last : root}});
    computations_[title] = body;
    if (is_entry) entry_ = body;
  }

  OpId parse_instruction(BodyId body, std::vector<std::pair<std::int32_t, OpId>>& parameters) {
    static constexpr CharSet kNothing("");
    Instruction& it = instruction_;
    it.operands.clear();
    it.attrs.clear();
    it.record = {.name = builder_.intern(name("an instruction or '}'"))};
    in_.expect('=');
    in_.next();
    const std::string_view shape = in_.take_until(kSpace);
    const std::size_t layout = shape.find('{');
    const bool is_array = !shape.starts_with('(') && shape.find('/') == std::string_view::npos;
    it.record.type =
        is_array ? builder_.intern(shape.substr(0, layout)) : builder_.intern(plain_shape(shape));
    if (layout != std::string_view::npos && shape.front() != '(')
      it.attrs.push_back({layout_key_, builder_.intern(shape.substr(layout))});
    const std::string_view opcode = in_.expect_word("an opcode", kName);
    it.record.op = builder_.intern(opcode);
    in_.expect('(');
    if (opcode == "parameter") {
      it.record.kind = NodeKind::kInput;
      parameters.emplace_back(in_.expect_count("a parameter's number"), program_.ops.size());
    } else if (opcode == "constant") {
      it.record.kind = NodeKind::kConstant;
      it.attrs.push_back(builder_.attr("value", first_bytes(in_.take_until(kNothing), kLongestValue)));
    } else {
      parse_operands(body, ')', 0);
    }
    in_.expect(')');
    const auto data_operands = std::ssize(it.operands);
    while (in_.accept(',')) parse_attribute(body);
    set_passing(opcode, data_operands);
    it.record.attrs = builder_.merge_attrs(0, it.attrs);
    const OpId op = program_.add_op(body, it.record);
    program_.set_operands(op, it.operands);
    const StringId title = it.uses.size() == 1 ? program_.bodies[it.uses[0].body].name : kEmptyString;
    program_.set_bodies(op, std::exchange(it.uses, {}), title);
    names_.define(it.record.name, {{op}, body});
    return op;
  }

  void parse_operands(BodyId body, char end, AttrListId attrs) {
    while (in_.next() != end) {
      std::string_view operand = in_.take(kName);
      const bool has_shape = in_.peek() == '[' || in_.peek() == '(';
      if (has_shape) in_.take_until(kSpace);
      if (has_shape || operand.empty()) operand = name("an operand");
      const Names::Meaning meaning = names_[builder_.graph().strings.find(operand)];
      if (meaning.body != body)
        in_.fail_at(in_.offset() - operand.size(),
                    "the operand " + quoted(operand) + " is not defined here; is a line missing?");
      instruction_.operands.push_back({meaning.value, attrs});
      if (in_.next() != end) in_.expect(',');
    }
  }

  // A few values have spaces: `mesh['x'=4] {'x'}`, `s32[] 3`.
  std::string_view take_value() {
    static constexpr CharSet kEnd = kSpace.with(","), kGoesOn = kDigit.with("{(-");
    const std::size_t start = in_.offset();
    do in_.take_until(kEnd);
    while (kGoesOn(in_.peek(1)) && in_.take(' '));
    return in_.since(start);
  }

  void parse_attribute(BodyId body) {
    Instruction& it = instruction_;
    const std::string_view key = in_.expect_word("an attribute", kName);
    in_.expect('=');
    in_.next();
    if (names_computations(key)) return parse_called(key);
    if (key == "control-predecessors") {
      in_.expect('{');
      parse_operands(body, '}', builder_.add_attrs({{builder_.attr("control", "true")}}));
      return in_.expect('}');
    }
    const std::string_view value = take_value();
    if (key != "metadata") return it.attrs.push_back(builder_.attr(key, first_bytes(value, kLongestValue)));
    Origin& origin = origins_[std::hash<std::string_view>{}(value) % origins_.size()];
    if (origin.metadata != value) origin = read_origin(value);
    if (origin.path != kEmptyString) it.attrs.push_back({scope_key_, origin.path});
    if (origin.source != kEmptyString) it.attrs.push_back({source_key_, origin.source});
    if (it.record.kind == NodeKind::kOp) it.record.scope = origin.scope;
  }

  Origin read_origin(std::string_view metadata) {
    const Metadata fields(metadata);
    std::string_view path = fields.op_name;
    std::string unescaped;
    if (path.find('\\') != std::string_view::npos) path = unescaped = unescape(path, ByteEscapes::kC);
    return {metadata, builder_.intern(path), builder_.intern(tables_.source_of(fields)),
            path.find('/') == std::string::npos ? kNone : program_.scopes.around(path, builder_)};
  }

  void parse_called(std::string_view key) {
    const bool is_list = in_.accept('{');
    for (int i = 0; is_list ? !in_.accept('}') : i == 0; ++i) {
      if (i > 0) in_.expect(',');
      const std::string_view called = name("a computation");
      const auto found = computations_.find(builder_.graph().strings.find(called));
      if (found == computations_.end())
        in_.fail_at(in_.offset() - called.size(), "the computation " + quoted(called) +
                                                      " is not defined; is the start of the dump missing?");
      const std::string role = is_list ? std::string(key) + "[" + std::to_string(i) + "]" : std::string(key);
      instruction_.uses.push_back({found->second, builder_.intern(role), Passing::kDirect, {}});
    }
  }

  void set_passing(std::string_view opcode, std::int64_t operand_count) {
    std::vector<BodyUse>& uses = instruction_.uses;
    if (uses.empty()) return;
    if (opcode == "conditional") {
      for (std::int32_t i = 0; i < std::ssize(uses); ++i)
        uses[i].operand_of_argument = {builder_.graph().strings[uses[i].role] == "true_computation" ? 1
                                       : builder_.graph().strings[uses[i].role] == "false_computation"
                                           ? 2
                                           : i + 1};
    } else if (opcode == "while") {
      for (BodyUse& use : uses) use = {use.body, use.role, Passing::kByArgument, {0}};
    } else if (opcode == "call" || opcode == "fusion" || opcode == "async-start") {
      uses[0].operand_of_argument = positions(0, operand_count);
    } else {
      std::erase_if(uses, [&](const BodyUse& use) { return name_if_one_op(use); });
    }
  }

  // A reducer that is one op says more as an attribute than as a box of three nodes.
  bool name_if_one_op(const BodyUse& use) {
    Program::Body& body = program_.bodies[use.body];
    if (body.ops.size() != body.arguments.size() + 1) return false;
    instruction_.attrs.push_back({use.role, program_.ops[body.results[0].value.op].record.op});
    body.name = kEmptyString;
    return true;
  }

  Scanner& in_;
  Program program_;
  GraphBuilder& builder_ = program_.builder;
  const StringId layout_key_ = builder_.intern("layout"), scope_key_ = builder_.intern("scope"),
                 source_key_ = builder_.intern("source");
  Names names_;
  std::array<Origin, 509> origins_{};  // The latest, by hash: the ops of one call share their metadata.
  SourceTables tables_;
  Instruction instruction_;
  std::unordered_map<StringId, BodyId> computations_;
  BodyId entry_ = kNone;
};

}  // namespace
}  // namespace opweave::hlo

namespace opweave {

bool starts_hlo(std::string_view text) {
  return text.starts_with("HloModule ") ||
         (text.starts_with("ENTRY ") && trim(text.substr(0, text.find('\n'))).ends_with('{'));
}

Graph read_hlo(const Text& text, const LoadOptions& options) {
  Scanner scanner(text, {.slash = true});
  Graph graph = scanner.with_place([&] { return hlo::Parser(scanner).parse(); });
  skip_trailer(scanner, options);
  return graph;
}

}  // namespace opweave
