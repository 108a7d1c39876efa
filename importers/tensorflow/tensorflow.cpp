#include "importers/tensorflow/tensorflow.h"

#include <algorithm>
#include <unordered_map>

#include "importers/program/names.h"
#include "importers/program/types.h"
#include "importers/proto/read_text.h"
#include "importers/tensorflow/values.h"
#include "importers/text/strings.h"

namespace opweave::tensorflow {
namespace {

using proto::Message;
using enum proto::SchemaField::Kind;

// The parts of graph.proto, node_def.proto, function.proto, attr_value.proto and tensor.proto that are drawn.
constexpr auto kSchema = std::to_array<proto::SchemaField>({
    {"Graph", 1, "node", kMessage, "Node"},
    {"Graph", 2, "library", kMessage, "Library"},
    {"Node", 1, "name", kString},
    {"Node", 2, "op", kString},
    {"Node", 3, "input", kString},
    {"Node", 4, "device", kString},
    {"Node", 5, "attr", kMessage, "Attr"},
    {"Attr", 1, "key", kString},
    {"Attr", 2, "value", kMessage, "Value"},
    {"Value", 1, "list", kMessage, "List"},
    {"Value", 2, "s", kString},
    {"Value", 3, "i", kInteger},
    {"Value", 4, "f", kFloat},
    {"Value", 5, "b", kBool},
    {"Value", 6, "type", kInteger},
    {"Value", 7, "shape", kMessage, "Shape"},
    {"Value", 8, "tensor", kMessage, "Tensor"},
    {"Value", 9, "placeholder", kString},
    {"Value", 10, "func", kMessage, "Named"},
    {"List", 2, "s", kString},
    {"List", 3, "i", kInteger},
    {"List", 4, "f", kFloat},
    {"List", 5, "b", kBool},
    {"List", 6, "type", kInteger},
    {"List", 7, "shape", kMessage, "Shape"},
    {"List", 8, "tensor", kMessage, "Tensor"},
    {"List", 9, "func", kMessage, "Named"},
    {"Named", 1, "name", kString},
    {"Shape", 2, "dim", kMessage, "Dim"},
    {"Shape", 3, "unknown_rank", kBool},
    {"Dim", 1, "size", kInteger},
    {"Tensor", 1, "dtype", kInteger},
    {"Tensor", 2, "tensor_shape", kMessage, "Shape"},
    {"Tensor", 5, "float_val", kFloat},
    {"Tensor", 7, "int_val", kInteger},
    {"Tensor", 10, "int64_val", kInteger},
    {"Tensor", 11, "bool_val", kBool},
    {"Library", 1, "function", kMessage, "Function"},
    {"Function", 1, "signature", kMessage, "Signature"},
    {"Function", 3, "node_def", kMessage, "Node"},
    {"Function", 4, "ret", kMessage, "Ret"},
    {"Signature", 1, "name", kString},
    {"Signature", 2, "input_arg", kMessage, "Arg"},
    {"Signature", 3, "output_arg", kMessage, "Arg"},
    {"Arg", 1, "name", kString},
    {"Arg", 3, "type", kInteger},
    {"Ret", 1, "key", kString},
    {"Ret", 2, "value", kString},
});

// A SavedModel begins with schema version 1, then a MetaGraphDef, which has the GraphDef.
constexpr std::string_view kSavedModelStart = "\x08\x01\x12";
constexpr std::uint32_t kMetaGraphTag = 2, kGraphDefTag = 2;

NodeKind kind_of(std::string_view op) {
  if (op.starts_with("Placeholder")) return NodeKind::kInput;
  if (op == "Variable" || op == "VariableV2" || op == "VarHandleOp") return NodeKind::kParameter;
  return op == "Const" ? NodeKind::kConstant : NodeKind::kOp;
}

class Reader {
 public:
  Graph read(const Message& graph_def) && {
    const std::vector<const Message*> functions = graph_def["library"].all("function");
    std::vector<BodyId> bodies;
    for (const Message* function : functions) {
      const StringId name = builder_.intern((*function)["signature"]["name"].value);
      bodies.push_back(functions_[name] = program_.add_body(name));
    }
    for (std::size_t i = 0; i < functions.size(); ++i) read_function(bodies[i], *functions[i]);
    const BodyId main = program_.add_body();
    read_nodes(main, graph_def.all("node"));
    builder_.graph().format = "graphdef";
    builder_.graph().ops_top_level = std::ssize(program_.bodies[main].ops);
    return expand(std::move(program_), main);
  }

 private:
  void read_function(BodyId body, const Message& function) {
    for (const Message* argument : function["signature"].all("input_arg")) {
      const OpRecord record{builder_.intern("argument"), builder_.intern((*argument)["name"].value),
                            builder_.intern(element_type((*argument)["type"])), NodeKind::kInput};
      names_.define(record.name, {{program_.add_argument(body, record)}, body});
    }
    read_nodes(body, function.all("node_def"));
    for (const Message* entry : function.all("ret"))
      program_.bodies[body].results.push_back(
          {value_of(body, (*entry)["value"]), builder_.intern((*entry)["key"].value)});
  }

  void read_nodes(BodyId body, const std::vector<const Message*>& nodes) {
    const auto first = static_cast<OpId>(program_.ops.size());
    for (const Message* node : nodes) declare(body, *node);
    for (OpId i = 0; i < std::ssize(nodes); ++i) connect(body, first + i, *nodes[i]);
    builder_.graph().ops_total += std::ssize(nodes);
  }

  void declare(BodyId body, const Message& node) {
    const std::string &name = node["name"].value, &op = node["op"].value;
    if (name.empty() || op.empty())
      throw proto::Error{node.where, "a node needs a 'name' and an 'op'; is this a TensorFlow GraphDef?"};
    std::vector<Attr> attrs;
    for (const Message* attr : node.all("attr"))
      if (const std::string& key = (*attr)["key"].value; key != "_output_shapes")
        attrs.push_back(builder_.attr(key, describe_value((*attr)["value"])));
    if (!node["device"].value.empty()) attrs.push_back(builder_.attr("device", node["device"].value));
    std::vector<StringId> types;
    for (const std::string& type : result_types(node)) types.push_back(builder_.intern(type));
    const OpRecord record{
        builder_.intern(op), builder_.intern(name),          type_of_results(types, builder_),
        kind_of(op),         builder_.merge_attrs(0, attrs), program_.scopes.around(name, builder_)};
    if (names_[record.name].body == body)
      throw proto::Error{node.where, "another node is named " + quoted(name)};
    names_.define(record.name, {{program_.add_op(body, record)}, body});
  }

  // "node", "node:1", "^node" or, in a function, "node:output:1".
  Value value_of(BodyId body, const Message& input) {
    const std::string_view text = std::string_view(input.value).substr(input.value.starts_with('^') ? 1 : 0);
    const std::string_view name = text.substr(0, text.find(':'));
    const Names::Meaning meaning = names_[builder_.graph().strings.find(name)];
    if (meaning.body != body)
      throw proto::Error{input.where, "no node is named " + quoted(name) + "; is the file cut off?"};
    return {meaning.value.op, name == text ? 0 : parse_count(text.substr(text.rfind(':') + 1)).value_or(0)};
  }

  void connect(BodyId body, OpId op, const Message& node) {
    std::vector<Operand> operands;
    std::int64_t data_operands = 0;
    for (const Message* input : node.all("input")) {
      const bool is_control = input->value.starts_with('^');
      operands.push_back({value_of(body, *input),
                          is_control ? builder_.add_attrs({{builder_.attr("control", "true")}}) : 0});
      if (!is_control) ++data_operands;
    }
    program_.set_operands(op, operands);

    const std::string_view op_name = node["op"].value;
    const bool selects = op_name.ends_with("If") || op_name.ends_with("Case");
    const Passing passing = selects || op_name.ends_with("Call") ? Passing::kDirect : Passing::kIfCountsMatch;
    std::vector<BodyUse> uses;
    const auto use = [&](std::string_view function, std::string_view role, Passing how) {
      check_edge_count(std::ssize(uses) * data_operands);
      if (const auto found = functions_.find(builder_.graph().strings.find(function));
          found != functions_.end())
        uses.push_back(
            {found->second, builder_.intern(role), how, positions(selects ? 1 : 0, data_operands)});
    };
    use(op_name, op_name, Passing::kDirect);
    for (const Message* attr : node.all("attr"))
      for (const Message* holder : {&(*attr)["value"], &(*attr)["value"]["list"]})
        for (const Message* function : holder->all("func"))
          use((*function)["name"].value, (*attr)["key"].value, passing);
    const StringId title = uses.size() == 1 ? program_.bodies[uses[0].body].name : kEmptyString;
    program_.set_bodies(op, std::move(uses), title);
  }

  Program program_;
  GraphBuilder& builder_ = program_.builder;
  Names names_;
  std::unordered_map<StringId, BodyId> functions_;
};

}  // namespace
}  // namespace opweave::tensorflow

namespace opweave {

bool starts_graphdef_text(std::string_view text) {
  return proto::starts_text_field(text, "node") || proto::starts_text_field(text, "library");
}

Graph read_graphdef_text(const Text& text, const LoadOptions& options) {
  return proto::read_text(text, options,
                          [](const proto::Message& root) { return tensorflow::Reader().read(root); });
}

// A node, in it a name, and after that an op, whose tag no text has.
bool starts_graphdef(std::string_view bytes) {
  if (bytes.starts_with(tensorflow::kSavedModelStart)) return true;
  std::size_t at = 0, length = 0;
  for (int level = 0; level < 2; ++level) {
    if (bytes.substr(std::min(at++, bytes.size()), 1) != "\n") return false;
    length = 0;
    for (int shift = 0; at < bytes.size() && shift < 35; shift += 7) {
      length |= std::size_t{bytes[at] & 0x7fU} << shift;
      if ((bytes[at++] & 0x80) == 0) break;
    }
  }
  return at + length < bytes.size() && bytes[at + length] == '\x12';
}

Graph read_graphdef(std::string_view bytes, const std::string& name) {
  using tensorflow::kGraphDefTag, tensorflow::kMetaGraphTag, tensorflow::kSavedModelStart;
  return proto::with_place(bytes, name, [&] {
    std::string_view graph_def = bytes;
    if (bytes.starts_with(kSavedModelStart))
      graph_def = proto::find(proto::find(bytes, kMetaGraphTag).bytes, kGraphDefTag).bytes;
    if (graph_def.empty()) throw proto::Error{bytes.data(), "the saved model has no graph"};
    return tensorflow::Reader().read(proto::parse_binary(graph_def, "Graph", tensorflow::kSchema));
  });
}

}  // namespace opweave
