#include "importers/mlir/mlir.h"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "importers/mlir/constants.h"
#include "importers/mlir/locations.h"
#include "importers/mlir/lookahead.h"
#include "importers/mlir/op_reader.h"
#include "importers/mlir/result_types.h"
#include "importers/mlir/type_checker.h"
#include "importers/program/names.h"
#include "importers/program/types.h"
#include "importers/text/strings.h"
#include "importers/text/trailer.h"

namespace opweave::mlir {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// `loss` for `{jax.result_info = "result['loss']"}`, and `0.w` for "result[0]['w']". Empty if there is no
// name.
std::string name_of_result(std::string_view attrs) {
  constexpr std::string_view kResult = "result";
  for (const std::string_view key : {"jax.result_info = \"", "onnx.name = \"", "iree.abi.name = \""}) {
    const std::size_t at = attrs.find(key);
    if (at == std::string_view::npos) continue;
    std::string_view path = attrs.substr(at + key.size());
    path = path.substr(0, path.find('"'));
    if (!key.starts_with("jax") || path.find_first_of("'.") == std::string_view::npos)
      return unescape(path, ByteEscapes::kMlir);
    std::string name;
    for (const char c : path.substr(path.starts_with(kResult) ? kResult.size() : 0))
      if (c != '\'' && c != ']' && !(name.empty() && (c == '[' || c == '.'))) name += c == '[' ? '.' : c;
    return unescape(name, ByteEscapes::kMlir);
  }
  return {};
}

class Parser {
 public:
  Parser(Scanner& scanner, const LoadOptions& options) : in_(scanner), options_(options) {}

  Graph parse() && {
    Region top{program_.add_body()};
    while (in_.next() != '\0' && dump_goes_on()) parse_statement(top);
    close_region(top, nullptr);
    resolve_calls();
    resolve_locations();
    if (functions_.empty() && program_.ops.empty() && !has_module_)
      in_.fail_expected("a module or a function");
    checker_.warn_of_guesses(in_, options_);
    if (main_ == kNone) main_ = top.body;
    if (!program_.bodies[top.body].ops.empty()) program_.bodies[top.body].name = builder_.intern("module");
    Graph& graph = builder_.graph();
    graph.format = is_stablehlo_ ? "stablehlo" : "mlir";
    graph.ops_top_level = std::ranges::count_if(program_.bodies[main_].ops, [&](OpId op) {
      return program_.ops[op].record.kind == NodeKind::kOp ||
             program_.ops[op].record.kind == NodeKind::kConstant;
    });
    return expand(std::move(program_), main_);
  }

 private:
  // An operand whose value is defined further on.
  struct ForwardUse {
    std::size_t operand;
    Mention mention;
  };
  struct Region {
    BodyId body = kNone;
    std::vector<ForwardUse> forward_uses{};
    std::map<std::pair<std::string_view, std::int32_t>, std::vector<Operand>> passed_to_block{};
    std::vector<std::pair<OpId, std::pair<std::string_view, std::int32_t>>> block_arguments{};
  };
  // What follows from an op's name.
  struct Traits {
    StringId op = kEmptyString;
    bool is_function = false, is_terminator = false, is_module = false;
    bool may_be_constant = false, may_be_parameter = false, may_call = false;
    bool has_counters = false;  // Its regions' untyped arguments are indices.
    bool has_one_type = false;  // If it lists one type, all its operands have that.
    ResultRule result_rule{};
  };
  struct Op {
    std::string_view name;
    std::size_t offset = 0;
    Traits traits;
    bool generic = false;
    std::vector<std::pair<StringId, std::int32_t>> results;  // Each name, and how many values it has.
    OpText text;
    std::vector<BodyUse> uses;
    std::vector<std::pair<Mention, std::int32_t>>
        arguments;  // Of its regions, each with its operand's position.
    std::vector<Mention> operands;
  };

  // At the top level. Behind a module, only what is surely MLIR and no other dump belongs to this one.
  [[nodiscard]] bool dump_goes_on() const {
    const std::string_view rest = in_.rest();
    if (starts_alias(rest) || rest.starts_with("{-#")) return true;
    if (!has_outermost_module_) return starts_op(rest);
    return rest.starts_with('%') || (starts_definition(rest) && !starts_builtin_module(rest));
  }

  void parse_statement(Region& region) {
    static constexpr CharSet kLineEnd("\n");
    if (in_.peek() == '%') return parse_op(region);
    if (in_.peek() == '^') return parse_block_header(region);
    if (in_.rest().starts_with("{-#")) return void(in_.take_bracketed());
    if (!starts_alias(in_.rest())) return parse_op(region);
    in_.advance();
    const std::string_view alias = in_.take(kIdentifier);
    in_.expect('=');
    const std::string_view text = trim(in_.take_until(kLineEnd));
    if (text.starts_with("loc(")) locations_.define(alias, text);
    if (text.empty() || (in_.at_end() && std::string_view("loc").starts_with(text)))
      in_.fail_expected("a value");
  }

  void parse_block_header(Region& region) {
    in_.advance();
    const std::string_view block = in_.take(kValueName);
    const bool is_entry = program_.bodies[region.body].ops.empty();
    for (std::int32_t i = 0; i == 0 ? in_.accept('(') && in_.next() != ')' : in_.accept(','); ++i) {
      Mention argument;
      argument.name = value_name();
      in_.expect(':');
      in_.next();
      argument.type = take_atom(in_);
      if (in_.accept("loc")) argument.location = in_.take_bracketed();
      const OpId op = add_argument(region.body, argument, is_entry);
      if (!is_entry) region.block_arguments.push_back({op, {block, i}});
    }
    in_.accept(')');
    in_.expect(':');
  }

  StringId value_name() {
    in_.expect('%');
    const std::size_t start = in_.offset() - 1;
    in_.expect_word("a value's name", kValueName);
    return builder_.intern(in_.since(start));
  }

  OpId add_argument(BodyId body, const Mention& mention, bool is_entry) {
    OpRecord record{builder_.intern("argument"), mention.name, builder_.intern(mention.type),
                    is_entry ? NodeKind::kInput : NodeKind::kValue};
    if (mention.is_donated)
      record.attrs = builder_.merge_attrs(0, std::vector{builder_.attr("donated", "true")});
    const OpId op = is_entry ? program_.add_argument(body, record) : program_.add_op(body, record);
    names_.define(mention.name, {{op}, body, record.type});
    if (!mention.location.empty()) located_.emplace_back(op, mention.location);
    return op;
  }

  Traits traits_of(std::string_view name) {
    const StringId id = op_names_.intern(name);
    if (id == traits_.size()) {
      const ResultRule rule = result_rule_of(name);
      traits_.push_back(
          {.op = builder_.intern(name == "call" ? "func.call" : name),
           .is_function = is_function(name),
           .is_terminator = is_terminator(name),
           .is_module = is_module(name),
           .may_be_constant = contains(name, "const") || name.ends_with(".literal"),
           .may_be_parameter = contains(name, "global") && !name.starts_with("gpu."),
           .may_call = contains(name, "call") || contains(name, "composite"),
           .has_counters = name.starts_with("affine.") || name == "scf.parallel" || name == "scf.forall" ||
                           name == "gpu.launch",
           .has_one_type =
               (name.starts_with("arith.") || name.starts_with("math.") || name.starts_with("stablehlo.")) &&
               !name.ends_with("select") && !name.ends_with("complex") && !name.ends_with("tuple"),
           .result_rule = rule});
      is_stablehlo_ = is_stablehlo_ || name.starts_with("stablehlo.");
    }
    return traits_[id];
  }

  void parse_op(Region& region) {
    const NestingGuard nested(depth_);
    if (std::ssize(ops_) < depth_) ops_.emplace_back();
    Op& op = ops_[depth_ - 1];
    op.results.clear();
    op.arguments.clear();
    op.operands.clear();
    op.text.clear();
    while (in_.next() == '%') {
      const StringId name = value_name();
      op.results.emplace_back(name, in_.take(':') ? in_.expect_count("a number of results") : 1);
      if (!in_.accept(',')) {
        in_.expect('=');
        break;
      }
    }
    op.generic = in_.next() == '"';
    op.offset = in_.offset();
    op.name = op.generic ? in_.take_quoted() : in_.expect_word("an op", kIdentifier);
    op.traits = traits_of(op.name);
    read_op_text(in_, builder_, depth_ == 1, op.text, [&] { parse_region(region, op); });
    sort_mentions(op, false);
    if (in_.at_end() && depth_ == 1 && op.uses.empty() && op.results.empty() && !has_module_ &&
        functions_.empty())
      in_.fail_expected("'{'");
    if (op.traits.is_function) {
      add_function(op);
    } else if (op.traits.is_terminator) {
      add_results(region, op);
    } else if (!op.traits.is_module) {
      add_op(region, op);
    } else {
      if (builder_.graph().title.empty()) builder_.graph().title = op.text.symbol;
      has_outermost_module_ =
          has_outermost_module_ || (depth_ == 1 && starts_builtin_module(in_.since(op.offset)));
    }
    op.uses.clear();
  }

  // In custom syntax, the names before a region that are not yet defined are its arguments.
  void sort_mentions(Op& op, bool before_region) {
    for (const Mention& mention : op.text.mentions) {
      if (before_region && !op.generic &&
          (mention.is_bound || op.traits.is_function || names_[mention.name].value.op == kNone)) {
        op.arguments.emplace_back(mention, mention.is_bound_to_value ? std::ssize(op.operands) : kNone);
      } else if (!mention.is_bound) {
        op.operands.push_back(mention);
      }
    }
    op.text.mentions.clear();
  }

  void parse_region(Region& outer, Op& op) {
    const std::size_t opening = in_.offset();
    in_.expect('{');
    const auto parse_statements = [&](Region& region) {
      while (!in_.accept('}')) {
        if (in_.at_end()) in_.fail_unclosed(opening);
        parse_statement(region);
      }
    };
    has_module_ = has_module_ || op.traits.is_module;
    if (op.traits.is_module) {
      const std::int64_t enclosing = std::exchange(module_, ++modules_);
      parse_statements(outer);
      module_ = enclosing;
      return;
    }

    sort_mentions(op, true);
    Region region{program_.add_body()};
    const std::string role = op.text.last_word.empty() ? "region " + std::to_string(op.uses.size())
                                                       : std::string(op.text.last_word);
    BodyUse use{region.body, builder_.intern(role), Passing::kByArgument, {}};
    names_.enter();
    const bool follows_condition = op.name == "scf.while" && op.uses.size() == 1;
    if (in_.next() != '^' && !follows_condition) {
      check_edge_count(std::ssize(op.arguments) * std::ssize(op.uses));
      for (auto [mention, position] : op.arguments) {
        if (mention.type.empty() && position == kNone && op.traits.has_counters) mention.type = "index";
        const OpId argument = add_argument(region.body, mention, true);
        if (mention.type.empty() && position != kNone && position < std::ssize(op.operands))
          program_.ops[argument].record.type = type_of(op.operands[position]);
        use.operand_of_argument.push_back(position);
      }
      // Shardy's regions take their op's operands in order.
      if (op.name.ends_with("_computation") && op.arguments.size() == op.operands.size())
        use.operand_of_argument = positions(0, std::ssize(op.operands));
    } else if (op.name.ends_with("while") && !follows_condition) {
      use.passing = Passing::kIfCountsMatch;
      use.operand_of_argument = positions(0, std::ssize(op.operands));
    } else if (op.name == "scf.for" && op.operands.size() >= 3) {
      // The counter starts at the lower bound. The upper bound and the step stay with the op.
      use.operand_of_argument = positions(2, std::ssize(op.operands));
      use.operand_of_argument[0] = 0;
    }
    parse_statements(region);
    if (follows_condition) take_from_condition(region.body, op.uses[0].body);
    close_region(region, op.traits.is_function ? nullptr : &outer);
    names_.leave();
    op.uses.push_back(std::move(use));
  }

  // The second region of `scf.while` takes what `scf.condition` passes on behind its test.
  void take_from_condition(BodyId body, BodyId condition) {
    const std::vector<OpId>& arguments = program_.bodies[body].arguments;
    const std::vector<Program::Result>& passed = program_.bodies[condition].results;
    for (std::size_t i = 0; i < arguments.size() && i + 1 < passed.size(); ++i)
      program_.set_operands(arguments[i], {{{passed[i + 1].value}}});
  }

  void close_region(Region& region, Region* outer) {
    for (const ForwardUse& use : region.forward_uses) {
      if (names_[use.mention.name].value.op == kNone && outer != nullptr) {
        outer->forward_uses.push_back(use);
      } else {
        program_.operands[use.operand].value = value_of(use.mention);
      }
    }
    for (const auto& [op, key] : region.block_arguments)
      program_.set_operands(op, region.passed_to_block[key]);
  }

  [[nodiscard]] Value value_of(const Mention& mention) const {
    const Value value = names_[mention.name].value;
    if (value.op == kNone)
      in_.fail_at(mention.offset, "the value " + quoted(builder_.graph().strings[mention.name]) +
                                      " is not defined; is a line missing?");
    return {value.op, static_cast<std::int32_t>(
                          std::min<std::int64_t>(std::int64_t{value.result} + mention.result, kMaxEdges))};
  }

  // Empty for a value that is defined further on.
  StringId type_of(const Mention& mention) {
    if (names_[mention.name].value.op == kNone) return kEmptyString;
    const Value value = value_of(mention);
    return result_types_.of(program_.ops[value.op].record.type, value.result, builder_);
  }

  // Each module has symbols of its own.
  static std::int64_t symbol_key(std::int64_t module, StringId name) { return module << 32 | name; }

  void add_function(const Op& op) {
    if (op.uses.empty()) return;
    const BodyId body = op.uses.front().body;
    program_.bodies[body].name = builder_.intern(op.text.symbol.empty() ? "function" : op.text.symbol);
    if (!functions_.try_emplace(symbol_key(module_, program_.bodies[body].name), body).second &&
        !op.text.symbol.empty())
      in_.fail_at(op.offset, "the function " + quoted(std::string_view(op.text.symbol)) +
                                 " is defined twice; put a line '// -----' between two dumps");
    functions_.try_emplace(symbol_key(kAnyModule, program_.bodies[body].name), body);
    std::vector<Program::Result>& results = program_.bodies[body].results;
    for (const auto& [index, attrs] : op.text.result_attrs)
      if (index < results.size()) results[index].name = builder_.intern(name_of_result(attrs));
    const int rank = op.text.symbol == "main" ? 3 : op.text.is_private ? 1 : 2;
    if (rank > main_rank_) main_ = body, main_rank_ = rank;
  }

  void add_results(Region& region, const Op& op) {
    const bool typed = op.text.types.size() == op.operands.size();
    settle_types(op, op.generic ? op.text.operand_types : op.text.types);
    for (std::size_t i = 0; i < op.operands.size(); ++i)
      program_.bodies[region.body].results.push_back(
          {value_of(op.operands[i]), kEmptyString, typed ? builder_.intern(op.text.types[i]) : kEmptyString});
  }

  void settle_types(const Op& op, std::span<const std::string_view> of_operands) {
    const bool share_one =
        op.traits.has_one_type && op.text.types.size() == 1 && !op.text.has_arrow && !op.text.converts;
    if (!checker_.has_doubts() || (!share_one && of_operands.size() != op.operands.size())) return;
    for (std::size_t i = 0; i < op.operands.size(); ++i)
      checker_.settle(names_[op.operands[i].name].value.op, share_one ? op.text.types[0] : of_operands[i]);
  }

  // Fills `types_`. Returns whether the op has one result, whose type the text leaves open.
  bool find_types(const Op& op) {
    const OpText& text = op.text;
    const ResultRule& rule = op.traits.result_rule;
    std::int64_t results = 0;
    for (const auto& [name, count] : op.results) results += count;
    const bool lists_results = op.generic || (text.has_arrow && !rule.holds_after_arrow);
    operand_types_.clear();
    if (!lists_results && (!rule.is_known || !rule.steps.empty()))
      for (const Mention& operand : op.operands) operand_types_.push_back(type_of(operand));
    find_result_types(lists_results ? "" : rule.steps, {text.types, operand_types_, text.words}, results,
                      builder_, types_);
    if (results != 1) return false;
    if (types_.empty() || types_[0] == kEmptyString) return true;
    return !lists_results && !rule.is_known && !text.converts &&
           std::ranges::any_of(operand_types_,
                               [&](StringId type) { return type == types_[0] || type == kEmptyString; });
  }

  OpRecord record_of(Op& op) {
    const bool is_constant = op.operands.empty() && op.uses.empty() && op.traits.may_be_constant;
    const bool is_parameter = op.operands.empty() && op.traits.may_be_parameter;
    const OpText& text = op.text;
    if (!text.words.empty())
      op.text.attrs.push_back(builder_.attr(is_constant ? "value" : "arguments", text.words));
    if (is_constant && types_.size() == 1) {
      const StringTable& strings = builder_.graph().strings;
      for (Attr& attr : op.text.attrs)
        if (strings[attr.key] == "value")
          attr.value = builder_.intern(plain_number(strings[attr.value], strings[types_[0]]));
    }
    if (!text.symbol.empty()) op.text.attrs.push_back(builder_.attr("symbol", text.symbol));
    return {op.traits.op,
            op.results.empty() || is_parameter ? builder_.intern(text.symbol) : op.results.front().first,
            type_of_results(types_, builder_),
            is_constant    ? NodeKind::kConstant
            : is_parameter ? NodeKind::kParameter
                           : NodeKind::kOp,
            builder_.merge_attrs(0, text.attrs)};
  }

  void add_op(Region& region, Op& op) {
    settle_types(op, op.text.operand_types);
    const bool is_doubtful = find_types(op);
    const OpId id = program_.add_op(region.body, record_of(op));
    if (is_doubtful) checker_.doubt(id, op.offset);
    operands_.clear();
    std::string_view block;
    std::int32_t block_argument = 0;
    for (const Mention& mention : op.operands) {
      const bool is_forward = names_[mention.name].value.op == kNone;
      if (is_forward) region.forward_uses.push_back({program_.operands.size() + operands_.size(), mention});
      operands_.push_back({is_forward ? Value{id} : value_of(mention)});
      if (std::exchange(block, mention.block).data() != mention.block.data()) block_argument = 0;
      if (!block.empty()) region.passed_to_block[{block, block_argument++}].push_back({{id}});
    }
    program_.set_operands(id, operands_);
    if (!op.uses.empty()) program_.set_bodies(id, std::exchange(op.uses, {}));
    std::int64_t first_result = 0;
    for (const auto& [name, count] : op.results) {
      names_.define(name, {{id, static_cast<std::int32_t>(first_result)}, region.body});
      check_edge_count(first_result += count);
    }
    if (!op.text.location.empty()) located_.emplace_back(id, op.text.location);
    if (!op.text.symbol.empty() && op.traits.may_call)
      calls_.push_back({id, builder_.intern(op.text.symbol), module_});
    builder_.graph().ops_total += op.text.hides_region ? 2 : 1;
  }

  void resolve_calls() {
    for (const auto& [op, symbol, module] : calls_) {
      auto function = functions_.find(symbol_key(module, symbol));
      if (function == functions_.end()) function = functions_.find(symbol_key(kAnyModule, symbol));
      if (function != functions_.end() && program_.ops[op].holder == kNone)
        program_.set_bodies(
            op, {{function->second, symbol, Passing::kDirect, positions(0, program_.ops[op].operand_count)}},
            symbol);
    }
  }

  void resolve_locations() {
    struct Resolved {
      StringId name, source;
      ScopeId scope;
    };
    StringTable texts;
    std::vector<Resolved> known(1);
    const StringId scope_key = builder_.intern("scope"), source_key = builder_.intern("source");
    std::vector<Attr> attrs;
    for (const auto& [op, text] : located_) {
      const StringId id = texts.intern(text);
      if (id == known.size()) {
        const Location location = locations_.resolve(text);
        if (!location.undefined_alias.empty())
          in_.fail("the location #" + std::string(location.undefined_alias) +
                   " is never defined; is the file cut off?");
        known.emplace_back() = {
            builder_.intern(location.name), builder_.intern(location.source),
            contains(location.name, "/") ? program_.scopes.around(location.name, builder_) : kNone};
      }
      const Resolved& resolved = known[id];
      OpRecord& record = program_.ops[op].record;
      if (record.kind == NodeKind::kInput && resolved.name != kEmptyString) record.name = resolved.name;
      if (record.kind != NodeKind::kOp) continue;
      record.scope = resolved.scope;
      attrs.clear();
      if (resolved.name != kEmptyString) attrs.push_back({scope_key, resolved.name});
      if (resolved.source != kEmptyString) attrs.push_back({source_key, resolved.source});
      record.attrs = builder_.merge_attrs(record.attrs, attrs);
    }
  }

  struct Call {
    OpId op;
    StringId symbol;
    std::int64_t module;
  };
  static constexpr std::int64_t kAnyModule = 0;

  Scanner& in_;
  const LoadOptions& options_;
  Program program_;
  TypeChecker checker_{program_};
  GraphBuilder& builder_ = program_.builder;
  Names names_;
  Locations locations_;
  StringTable op_names_;
  std::vector<Traits> traits_{1};  // By id in `op_names_`.
  std::deque<Op> ops_;             // One per depth, reused.
  std::vector<StringId> types_, operand_types_;
  ResultTypes result_types_;
  std::vector<Operand> operands_;
  std::vector<std::pair<OpId, std::string_view>> located_;
  std::vector<Call> calls_;
  std::unordered_map<std::int64_t, BodyId> functions_;  // By `symbol_key`.
  std::int64_t module_ = 1, modules_ = 1;               // The one that is being read, and their count.
  BodyId main_ = kNone;  // @main, else the first public function, else the first.
  int main_rank_ = 0;
  int depth_ = 0;
  bool has_module_ = false, has_outermost_module_ = false;
  bool is_stablehlo_ = false;
};

}  // namespace

Graph read_text(const Text& text, const LoadOptions& options) {
  Scanner scanner(text, {.slash = true});
  Graph graph = scanner.with_place([&] { return Parser(scanner, options).parse(); });
  skip_trailer(scanner, options);
  return graph;
}

}  // namespace opweave::mlir
