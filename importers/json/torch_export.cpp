#include "importers/json/torch_export.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "importers/json/sympy.h"
#include "importers/program/module_path.h"
#include "importers/program/names.h"
#include "importers/program/types.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"
#include "importers/torch/spelling.h"
#include "importers/torch/subgraphs.h"

namespace opweave::json {
namespace {

// ScalarType in torch/_export/serde/schema.py.
std::string element_name(std::int64_t dtype) {
  constexpr std::array<std::string_view, 14> kFirst{"?",   "u8",  "i8",  "i16", "i32",  "i64",  "f16",
                                                    "f32", "f64", "c32", "c64", "c128", "bool", "bf16"};
  constexpr std::array<std::string_view, 8> kLater{"u16",        "f8e4m3fn",  "f8e5m2", "f8e4m3fnuz",
                                                   "f8e5m2fnuz", "f8e8m0fnu", "u32",    "u64"};
  constexpr std::int64_t kLaterStart = 28;
  if (dtype >= 0 && dtype < std::ssize(kFirst)) return std::string(kFirst[dtype]);
  if (dtype >= kLaterStart && dtype < kLaterStart + std::ssize(kLater))
    return std::string(kLater[dtype - kLaterStart]);
  return "type" + opweave::spell(dtype);
}

// An Argument is a union: an object with one member, such as {"as_int": 3}.
const Json& content_of(const Json& argument) {
  return argument.IsObject() && argument.MemberCount() == 1 ? argument.MemberBegin()->value : argument;
}

// Calls visit(object, key) for each member that names a value, at any depth of lists and unions.
template <typename Visit>
void for_each_name(const Json& argument, const Visit& visit, int depth = 0) {
  check_nesting(depth);
  if (argument.IsArray())
    for (const Json& item : argument.GetArray()) for_each_name(item, visit, depth + 1);
  if (!argument.IsObject() || member(argument, "as_graph").IsObject()) return;
  for (const Json::Member& entry : argument.GetObject()) {
    const std::string_view key = text_of(entry.name);
    entry.value.IsString() && (key == "name" || key == "as_name")
        ? visit(argument, key)
        : for_each_name(entry.value, visit, depth + 1);
  }
}

class Reader {
 public:
  explicit Reader(const Document& document) : in_(document) {}

  Graph read() && {
    const Json& module = member(in_.root(), "graph_module");
    if (!member(module, "graph").IsObject()) in_.fail(module, "graph", "the exported program has no 'graph'");
    for (const Json& spec : in_.objects(member(module, "signature"), "input_specs"))
      note_weight(content_of(spec));
    const BodyId main = read_graph(member(module, "graph"));
    builder_.graph().format = "pt2";
    builder_.graph().ops_top_level = std::ssize(in_.array(member(module, "graph"), "nodes"));
    return expand(std::move(program_), main);
  }

 private:
  using Types = std::unordered_map<std::string_view, StringId>;

  void note_weight(const Json& spec) {
    for (const std::string_view key : {"parameter_name", "buffer_name", "tensor_constant_name"})
      if (member(spec, key).IsString())
        weights_[in_.string(member(spec, "arg"), "name")] = {
            in_.string(spec, key),
            key == "tensor_constant_name" ? NodeKind::kConstant : NodeKind::kParameter};
    if (member(spec, "buffer_name").IsString()) buffers_.insert(in_.string(member(spec, "arg"), "name"));
  }

  StringId tensor_type_of(const Json& tensor) {
    std::vector<std::string> sizes;
    for (const Json& size : in_.array(tensor, "sizes")) {
      const std::string_view symbolic = in_.string(content_of(size), "expr_str");
      sizes.push_back(symbolic.empty() ? spell(content_of(size)) : short_expression(symbolic));
    }
    return builder_.intern(tensor_type(element_name(in_.integer(tensor, "dtype", 0)), sizes));
  }

  BodyId read_graph(const Json& graph) {
    const NestingGuard nested(depth_);
    const BodyId body = program_.add_body();
    Types types;
    for (const Json::Member& entry : in_.members(graph, "tensor_values"))
      types[text_of(entry.name)] = tensor_type_of(entry.value);
    names_.enter();
    for (const Json& input : in_.array(graph, "inputs")) add_input(body, input, types);
    for (const Json& node : in_.objects(graph, "nodes")) add_node(body, node, types);
    for_each_name(member(graph, "outputs"), [&](const Json& owner, std::string_view key) {
      const std::string_view name = in_.string(owner, key);
      program_.bodies[body].results.push_back({value_of(owner, key), builder_.intern(name), types[name]});
    });
    names_.leave();
    return body;
  }

  void add_input(BodyId body, const Json& input, Types& types) {
    std::string_view name;
    for_each_name(input, [&](const Json& owner, std::string_view key) { name = in_.string(owner, key); });
    OpRecord record{builder_.intern("input"),
                    builder_.intern(name.empty() ? spell(content_of(input)) : std::string(name)), types[name],
                    NodeKind::kInput};
    const StringId variable = record.name;
    if (const auto weight = weights_.find(name); weight != weights_.end() && depth_ == 1)
      record = {builder_.intern("parameter"), builder_.intern(weight->second.first), record.type,
                weight->second.second};
    if (buffers_.contains(name) && depth_ == 1)
      record.attrs = builder_.add_attrs({{builder_.attr("buffer", "true")}});
    names_.define(variable, {{program_.add_argument(body, record)}});
  }

  Value value_of(const Json& owner, std::string_view key) {
    const std::string_view name = in_.string(owner, key);
    const Value value = names_[builder_.graph().strings.find(name)].value;
    if (value.op == kNone)
      in_.fail(owner, key, "nothing produces the value " + quoted(name) + "; export the program again");
    return value;
  }

  // "key,path,class;key,path,class", outermost first.
  ScopeId scope_of(std::string_view stack) {
    ModulePath path(program_);
    for (std::size_t at = 0; (at = stack.find(',', at)) != std::string_view::npos; at = stack.find(';', at)) {
      const std::string_view name = stack.substr(at + 1, stack.find(',', at + 1) - at - 1);
      if (name.starts_with("_empty_nn_module_stack")) return kNone;
      path.enter(name);
    }
    return stack.empty() ? kNone : path.scope();
  }

  void add_node(BodyId body, const Json& node, Types& types) {
    const std::string_view target = torch::operator_name(in_.string(node, "target"));
    if (target.empty()) in_.fail(node, "target", "a node has no 'target'");
    std::vector<Operand> operands;
    std::vector<Attr> attrs;
    std::vector<BodyUse> uses;
    for (const Json& input : in_.objects(node, "inputs")) {
      const Json& argument = member(input, "arg");
      const std::size_t before = operands.size();
      for_each_name(argument, [&](const Json& owner, std::string_view key) {
        operands.push_back({value_of(owner, key)});
      });
      if (const Json& graph = member(argument, "as_graph"); graph.IsObject()) {
        uses.push_back({read_graph(member(graph, "graph")),
                        builder_.intern(in_.string(graph, "name")),
                        Passing::kDirect,
                        {}});
      } else if (operands.size() == before) {
        attrs.push_back(builder_.attr(in_.string(input, "name"), member(argument, "as_none").IsNull()
                                                                     ? spell(content_of(argument))
                                                                     : "None"));
      }
    }
    torch::set_passing(program_, target, std::ssize(operands), uses);
    const Json& metadata = member(node, "metadata");
    const std::string source = torch::source_of_traceback(in_.string(metadata, "stack_trace"));
    if (!source.empty()) attrs.push_back(builder_.attr("source", source));

    const OpId op = program_.add_op(
        body, {builder_.intern(target), kEmptyString, kEmptyString, NodeKind::kOp,
               builder_.merge_attrs(0, attrs), scope_of(in_.string(metadata, "nn_module_stack"))});
    program_.set_operands(op, operands);
    program_.set_bodies(op, std::move(uses));
    std::vector<StringId> result_types;
    for_each_name(member(node, "outputs"), [&](const Json& owner, std::string_view key) {
      const StringId name = builder_.intern(in_.string(owner, key));
      if (result_types.empty()) program_.ops[op].record.name = name;
      names_.define(name, {{op, static_cast<std::int32_t>(result_types.size())}});
      result_types.push_back(types[in_.string(owner, key)]);
    });
    program_.ops[op].record.type = type_of_results(result_types, builder_);
    ++builder_.graph().ops_total;
  }

  const Document& in_;
  Program program_;
  GraphBuilder& builder_ = program_.builder;
  Names names_;
  std::unordered_map<std::string_view, std::pair<std::string_view, NodeKind>>
      weights_;  // Their full names and kinds.
  std::unordered_set<std::string_view> buffers_;
  int depth_ = 0;
};

}  // namespace

Graph read_torch_export(const Document& document) { return Reader(document).read(); }

}  // namespace opweave::json
