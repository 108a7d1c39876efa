#include "importers/onnx/onnx.h"

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "importers/onnx/values.h"
#include "importers/program/module_path.h"
#include "importers/program/names.h"
#include "importers/program/types.h"
#include "importers/proto/wire.h"
#include "importers/text/numbers.h"
#include "importers/text/scanner.h"
#include "importers/text/strings.h"

namespace opweave::onnx {
namespace {

using proto::Field;
using proto::Fields;

// Field numbers, from onnx.proto.
namespace model_proto {
enum : std::uint8_t { kIrVersion = 1, kProducer = 2, kGraph = 7, kOpsets = 8, kFunctions = 25 };
}
namespace graph_proto {
enum : std::uint8_t {
  kNode = 1,
  kName = 2,
  kInitializer = 5,
  kInput = 11,
  kOutput = 12,
  kValueInfo = 13,
  kSparse = 15
};
}
namespace function_proto {
enum : std::uint8_t {
  kName = 1,
  kInput = 4,
  kOutput = 5,
  kNode = 7,
  kDomain = 10,
  kValueInfo = 12,
  kOverload = 13
};
}
namespace node_proto {
enum : std::uint8_t { kInput = 1, kOutput, kName, kOpType, kAttribute, kDoc, kDomain, kOverload, kMetadata };
}
// Of ValueInfoProto and of StringStringEntryProto.
constexpr std::uint32_t kKey = 1, kContent = 2;

// What graphs and functions have in common.
struct BodyFields {
  std::vector<Field> inputs, outputs;  // Their names.
  std::vector<std::string_view> nodes, value_infos;
  std::vector<Tensor> initializers;
};

BodyFields fields_of_graph(std::string_view message) {
  using namespace graph_proto;
  BodyFields body;
  for (const Field& field : Fields(message)) {
    if (field.tag == kNode) body.nodes.push_back(field.bytes);
    if (field.tag == kInitializer) body.initializers.push_back(read_tensor(field.bytes));
    if (field.tag == kSparse) body.initializers.push_back(read_sparse_tensor(field.bytes));
    if (field.tag == kInput || field.tag == kOutput || field.tag == kValueInfo)
      body.value_infos.push_back(field.bytes);
    if (field.tag == kInput || field.tag == kOutput) {
      const Field name = proto::find(field.bytes, kKey);
      if (name.tag == 0) throw proto::Error{field.bytes.data(), "an input or output of a graph has no name"};
      (field.tag == kInput ? body.inputs : body.outputs).push_back(name);
    }
    check_node_count(std::ssize(body.nodes) + std::ssize(body.initializers));
  }
  return body;
}

BodyFields fields_of_function(std::string_view message) {
  using namespace function_proto;
  BodyFields body;
  for (const Field& field : Fields(message)) {
    if (field.tag == kNode) body.nodes.push_back(field.bytes);
    if (field.tag == kInput) body.inputs.push_back(field);
    if (field.tag == kOutput) body.outputs.push_back(field);
    if (field.tag == kValueInfo) body.value_infos.push_back(field.bytes);
    check_node_count(std::ssize(body.nodes));
  }
  return body;
}

class Reader {
 public:
  Graph read(std::string_view model) && {
    const Field main_graph = proto::find(model, model_proto::kGraph);
    if (main_graph.tag == 0) throw proto::Error{model.end(), "the model has no graph; is the file cut off?"};
    std::vector<std::pair<BodyId, std::string_view>> functions;
    for (const Field& field : Fields(model))
      if (field.tag == model_proto::kFunctions)
        functions.emplace_back(declare_function(field.bytes), field.bytes);
    for (const auto& [body, message] : functions) read_body(body, fields_of_function(message));

    const BodyId main = program_.add_body();
    const BodyFields fields = fields_of_graph(main_graph.bytes);
    read_body(main, fields);
    Graph& graph = builder_.graph();
    graph.format = "onnx";
    graph.title = proto::find(main_graph.bytes, graph_proto::kName).text();
    graph.ops_top_level = std::ssize(fields.nodes);
    return expand(std::move(program_), main);
  }

 private:
  using Types = std::unordered_map<StringId, StringId>;
  using FunctionKey = std::array<std::string_view, 3>;  // Domain, name, overload.

  StringId intern(const Field& field) { return builder_.intern(field.text()); }

  BodyId declare_function(std::string_view message) {
    using namespace function_proto;
    const Field name = proto::find(message, kName);
    const FunctionKey key{proto::find(message, kDomain).bytes, name.bytes,
                          proto::find(message, kOverload).bytes};
    return functions_[key] = program_.add_body(intern(name));
  }

  // All nodes are declared before any is connected, so they need not be sorted.
  void read_body(BodyId body, const BodyFields& fields) {
    const NestingGuard nested(depth_);
    names_.enter();
    Types types;
    for (const std::string_view info : fields.value_infos)
      types[intern(proto::find(info, kKey))] =
          builder_.intern(describe_type(proto::find(info, kContent).bytes));
    declare_sources(body, fields, types);
    const auto first_node = static_cast<OpId>(program_.ops.size());
    for (const std::string_view node : fields.nodes) declare_node(body, node, types);
    for (OpId i = 0; i < std::ssize(fields.nodes); ++i) connect_node(first_node + i, fields.nodes[i]);
    for (const Field& output : fields.outputs)
      program_.bodies[body].results.push_back(
          {value_named(output), intern(output), type_of(intern(output), types)});
    builder_.graph().ops_total += std::ssize(fields.nodes);
    names_.leave();
  }

  static StringId type_of(StringId name, const Types& types) {
    const auto found = types.find(name);
    return found == types.end() ? kEmptyString : found->second;
  }

  Value value_named(const Field& name) {
    const Value value = names_[intern(name)].value;
    if (value.op == kNone)
      throw proto::Error{name.bytes.data(), "nothing produces the value " + quoted(name.text()) +
                                                "; check the model with onnx.checker"};
    return value;
  }

  void declare_sources(BodyId body, const BodyFields& fields, const Types& types) {
    std::unordered_set<StringId> initialized;
    for (const Tensor& tensor : fields.initializers) initialized.insert(builder_.intern(tensor.name));
    for (const Field& input : fields.inputs) {
      const StringId name = intern(input);
      if (initialized.contains(name)) continue;
      const OpRecord record{builder_.intern("input"), name, type_of(name, types), NodeKind::kInput};
      names_.define(name, {{program_.add_argument(body, record)}});
    }
    for (const Tensor& tensor : fields.initializers) {
      std::vector<Attr> attrs;
      if (!tensor.value.empty()) attrs.push_back(builder_.attr("value", tensor.value));
      if (tensor.external) attrs.push_back(builder_.attr("external", "true"));
      const OpRecord record{builder_.intern("parameter"), builder_.intern(tensor.name),
                            builder_.intern(tensor.type), NodeKind::kParameter, builder_.add_attrs(attrs)};
      names_.define(record.name, {{program_.add_op(body, record)}});
    }
  }

  void declare_node(BodyId body, std::string_view message, const Types& types) {
    using namespace node_proto;
    const OpId op = program_.add_op(body, {});
    OpRecord& record = program_.ops[op].record;
    std::vector<StringId> result_types;
    StringId first_output = kEmptyString;
    std::int32_t result = 0;
    bool has_type = false;
    for (const Field& field : Fields(message)) {
      if (field.tag == kOpType) record.op = intern(field);
      if (field.tag == kName) record.name = intern(field);
      if (field.tag == kName && record.scope == kNone && field.bytes.find('/') != std::string_view::npos)
        record.scope = program_.scopes.around(field.text(), builder_);
      if (field.tag == kMetadata && proto::find(field.bytes, kKey).bytes == "pkg.torch.onnx.name_scopes")
        record.scope = scope_of_list(proto::find(field.bytes, kContent).text());
      if (field.tag == kOutput && !field.bytes.empty()) {
        const StringId name = intern(field);
        names_.define(name, {{op, result}});
        // An optional output that is left out still takes its place.
        if (std::ssize(result_types) < result) result_types.resize(result, builder_.intern("none"));
        result_types.push_back(type_of(name, types));
        has_type = has_type || result_types.back() != kEmptyString;
        if (first_output == kEmptyString) first_output = name;
      }
      if (field.tag == kOutput) ++result;
    }
    if (record.op == kEmptyString)
      throw proto::Error{message.data(), "a node has no op_type; is the file damaged?"};
    if (record.name == kEmptyString) record.name = first_output;
    if (has_type) record.type = type_of_results(result_types, builder_);
    if (builder_.graph().strings[record.op] == "Constant") {
      record.kind = NodeKind::kConstant;
      record.scope = kNone;
    }
  }

  // "['', 'encoder', 'encoder.layers.0', 'add_3']", whose last entry is the op.
  ScopeId scope_of_list(std::string_view list) {
    ModulePath path(program_);
    std::string_view entry;
    for (std::size_t open = 0, close = 0; (open = list.find('\'', close)) != std::string_view::npos;
         ++close) {
      if ((close = list.find('\'', open + 1)) == std::string_view::npos) break;
      path.enter(entry);
      entry = list.substr(open + 1, close - open - 1);
    }
    return path.scope();
  }

  void connect_node(OpId op, std::string_view message) {
    using namespace node_proto;
    std::vector<Operand> operands;
    std::vector<std::int32_t> operand_of_input;
    std::vector<std::int64_t> absent;
    std::vector<Attr> attrs;
    std::vector<BodyUse> uses;
    FunctionKey key;
    for (const Field& field : Fields(message)) {
      if (field.tag == kInput) {
        if (field.bytes.empty()) absent.push_back(std::ssize(operand_of_input));
        operand_of_input.push_back(field.bytes.empty() ? kNone : static_cast<std::int32_t>(operands.size()));
        if (!field.bytes.empty()) operands.push_back({value_named(field)});
      }
      if (field.tag == kAttribute) add_attribute(op, read_attribute(field.bytes), attrs, uses);
      if (field.tag == kDomain && !field.bytes.empty())
        attrs.push_back(builder_.attr("domain", field.text()));
      if (field.tag == kDomain) key[0] = field.bytes;
      if (field.tag == kOpType) key[1] = field.bytes;
      if (field.tag == kOverload) key[2] = field.bytes;
    }
    if (!absent.empty()) attrs.push_back(builder_.attr("absent_inputs", spell(absent)));
    if (uses.size() == 1) uses[0].operand_of_argument = operand_of_input;
    if (const auto function = functions_.find(key); function != functions_.end())
      uses.push_back({function->second, program_.ops[op].record.op, Passing::kDirect, operand_of_input});
    program_.ops[op].record.attrs = builder_.merge_attrs(0, attrs);
    program_.set_operands(op, operands);
    program_.set_bodies(op, std::move(uses));
  }

  void add_attribute(OpId op, const Attribute& attribute, std::vector<Attr>& attrs,
                     std::vector<BodyUse>& uses) {
    for (const std::string_view graph : attribute.graphs) {
      uses.push_back({program_.add_body(), builder_.intern(attribute.name), Passing::kIfCountsMatch, {}});
      read_body(uses.back().body, fields_of_graph(graph));
    }
    if (attribute.graphs.empty()) attrs.push_back(builder_.attr(attribute.name, attribute.value));
    OpRecord& record = program_.ops[op].record;
    if (record.kind == NodeKind::kConstant && record.type == kEmptyString)
      record.type = builder_.intern(attribute.tensor_type);
  }

  Program program_;
  GraphBuilder& builder_ = program_.builder;
  Names names_;
  std::map<FunctionKey, BodyId> functions_;
  int depth_ = 0;
};

}  // namespace
}  // namespace opweave::onnx

namespace opweave {

// Writers put the fields in order, so a model begins with ir_version, or else with producer_name.
bool starts_onnx(std::string_view bytes) {
  return bytes.size() > 1 && (bytes[0] == '\x12' || (bytes[0] == '\x08' && bytes[1] > 0 && bytes[1] < 64));
}

Graph read_onnx(std::string_view bytes, const std::string& name) {
  return proto::with_place(bytes, name, [&] { return onnx::Reader().read(bytes); });
}

}  // namespace opweave
