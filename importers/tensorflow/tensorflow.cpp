#include "importers/tensorflow/tensorflow.h"

#include <algorithm>
#include <map>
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
    {"Tensor", 6, "double_val", kDouble},
    {"Tensor", 7, "int_val", kInteger},
    {"Tensor", 10, "int64_val", kInteger},
    {"Tensor", 11, "bool_val", kBool},
    {"Tensor", 16, "uint32_val", kUnsigned},
    {"Tensor", 17, "uint64_val", kUnsigned},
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

// A function names an op's outputs, and the file does not say in which order the op has them. These are the
// outputs, other than the first, of the common ops that have several.
std::int32_t first_result_of(std::string_view op, std::string_view output) {
  struct Output {
    std::string_view op, name;  // The op's name may go on, as in "TopKV2".
    std::int32_t result;
  };
  static constexpr auto kOutputs = std::to_array<Output>({
      {"BroadcastGradientArgs", "r1", 1},
      {"FusedBatchNorm", "batch_mean", 1},
      {"FusedBatchNorm", "batch_variance", 2},
      {"FusedBatchNorm", "reserve_space_1", 3},
      {"FusedBatchNorm", "reserve_space_2", 4},
      {"FusedBatchNormGrad", "offset_backprop", 2},
      {"FusedBatchNormGrad", "scale_backprop", 1},
      {"FusedBatchNormV3", "reserve_space_3", 5},
      {"MaxPoolWithArgmax", "argmax", 1},
      {"Merge", "value_index", 1},
      {"SoftmaxCrossEntropyWithLogits", "backprop", 1},
      {"SparseSoftmaxCrossEntropyWithLogits", "backprop", 1},
      {"Switch", "output_true", 1},
      {"TopK", "indices", 1},
      {"Unique", "count", 2},
      {"Unique", "idx", 1},
  });
  for (const Output& known : kOutputs)
    if (known.name == output && op.starts_with(known.op)) return known.result;
  return 0;
}

class Reader {
 public:
  // `place_of` spells an address within the file.
  Reader(const LoadOptions& options, std::function<std::string(const char*)> place_of)
      : options_(options), place_of_(std::move(place_of)) {}

  Graph read_text(Scanner& in) && {
    // A SavedModel has its nodes in `meta_graphs { graph_def { node`. Only its first graph is read.
    bool has_graph = false;
    proto::Tree tree(
        [&](const Message& message, int /*level*/) {
          if (!has_graph && message.name == "node") declare(main_, message);
          has_graph = has_graph || message.name == "graph_def";
          return message.name == "node" || message.name == "meta_info_def" ||
                 message.name == "object_graph_def";
        },
        3);
    const Message* graph_def = &tree.parse_text(in);
    for (const std::string_view wrapper : {"meta_graphs", "graph_def"})
      if (const Message::Range inner = graph_def->all(wrapper); inner != nullptr) graph_def = &*inner;
    if (program_.ops.empty() && !(*graph_def)["library"].exists()) in.fail_expected("a node");
    return finish(*graph_def);
  }

  Graph read_binary(std::string_view bytes) && {
    proto::Tree tree(
        [&](const Message& message, int /*level*/) {
          if (message.name == "node") declare(main_, message);
          return message.name == "node";
        },
        1);
    return finish(tree.parse_binary(bytes, "Graph", kSchema));
  }

 private:
  // A node may name nodes and functions that come later, so these wait for the end of its body.
  struct Input {
    StringId name;
    std::int32_t result;
    OpId user;
    bool is_control;
    const char* where;
    StringId output;  // In a function, the name of the output within which `result` counts.
  };
  struct Callee {
    OpId caller;
    StringId function, role;
  };

  Graph finish(const Message& graph_def) {
    const Message::Range functions = graph_def["library"].all("function");
    for (const Message& function : functions) {
      const StringId name = builder_.intern(function["signature"]["name"].value);
      functions_[name] = program_.add_body(name);
    }
    builder_.graph().ops_top_level = std::ssize(program_.bodies[main_].ops);
    add_missing_inputs();
    connect(main_);
    BodyId body = main_;
    for (const Message& function : functions) read_function(++body, function);
    builder_.graph().format = "graphdef";
    return expand(std::move(program_), main_);
  }

  // PyTorch's `add_graph` writes inputs that no node stands for.
  void add_missing_inputs() {
    std::string first;
    std::int64_t count = 0;
    for (const Input& input : inputs_) {
      if (names_[input.name].body == main_) continue;
      const std::string name(builder_.graph().strings[input.name]);
      if (count++ == 0) first = place_of_(input.where) + ": no node is named " + quoted(name);
      const OpRecord record{builder_.intern("missing"), input.name, kEmptyString, NodeKind::kValue};
      names_.define(input.name, {{program_.add_op(main_, record)}, main_});
    }
    if (count > 0 && options_.warn)
      options_.warn(first +
                    "; is the file cut off? A node with the op 'missing' stands for each such name, " +
                    std::to_string(count) + " in all");
  }

  void read_function(BodyId body, const Message& function) {
    for (const Message& argument : function["signature"].all("input_arg")) {
      text_.clear();
      append_element_type(argument["type"], text_);
      const OpRecord record{builder_.intern("argument"), builder_.intern(argument["name"].value),
                            builder_.intern(text_), NodeKind::kInput};
      names_.define(record.name, {{program_.add_argument(body, record)}, body});
    }
    for (const Message& node : function.all("node_def")) declare(body, node);
    connect(body);
    // `ret` is a map, which has no order in the binary form.
    std::unordered_map<std::string_view, std::size_t> position;
    for (const Message& output : function["signature"].all("output_arg"))
      position.try_emplace(output["name"].value, position.size());
    std::multimap<std::size_t, Program::Result> results;
    for (const Message& entry : function.all("ret"))
      results.insert(
          {position.try_emplace(entry["key"].value, position.size()).first->second,
           {value_of(body, input_of(entry["value"], kNone)), builder_.intern(entry["key"].value)}});
    for (const auto& [place, result] : results) program_.bodies[body].results.push_back(result);
  }

  void declare(BodyId body, const Message& node) {
    const std::string_view name = node["name"].value, op = node["op"].value;
    if (name.empty() || op.empty())
      throw proto::Error{node.where, "a node needs a 'name' and an 'op'; is this a TensorFlow GraphDef?"};
    const auto id = static_cast<OpId>(program_.ops.size());
    settings_.clear();
    for (const Message& attr : node.all("attr")) settings_.emplace_back(attr["key"].value, &attr["value"]);
    if (!std::ranges::is_sorted(settings_)) std::ranges::sort(settings_);
    attrs_.clear();
    for (const auto& [key, value] : settings_) {
      if (key == "_output_shapes") continue;
      text_.clear();
      append_value(*value, text_);
      attrs_.push_back(builder_.attr(key, text_));
      for (const Message* holder : {value, &(*value)["list"]})
        for (const Message& function : holder->all("func"))
          callees_.push_back({id, builder_.intern(function["name"].value), attrs_.back().key});
    }
    if (const std::string_view device = node["device"].value; !device.empty())
      attrs_.push_back(builder_.attr("device", device));
    for (const Message& input : node.all("input")) inputs_.push_back(input_of(input, id));
    const OpRecord record{
        builder_.intern(op), builder_.intern(name),           result_type(op),
        kind_of(op),         builder_.merge_attrs(0, attrs_), program_.scopes.around(name, builder_)};
    if (names_[record.name].body == body)
      throw proto::Error{node.where, "another node is named " + quoted(name)};
    names_.define(record.name, {{program_.add_op(body, record)}, body});
    ++builder_.graph().ops_total;
  }

  [[nodiscard]] const Message& setting(std::string_view key) const {
    static constexpr Message kAbsent{};
    for (const auto& [name, value] : settings_)
      if (name == key) return *value;
    return kAbsent;
  }

  // The attribute that lists an element type for each result, if the op has one.
  [[nodiscard]] const Message& listed_elements(std::string_view op) const {
    if (op.ends_with("While") || op == "IdentityN") return setting("T")["list"];
    if (op.starts_with("QueueDequeue")) return setting("component_types")["list"];
    if (op.starts_with("IteratorGetNext") && !op.ends_with("Optional"))
      return setting("output_types")["list"];
    return setting(op.starts_with("Restore") ? "dtypes" : "Tout")["list"];
  }

  // As far as the node's attributes tell. `T` is the type of the operands, which the result need not have.
  StringId result_type(std::string_view op) {
    shapes_.clear();
    // A variable's handle is a scalar. The node stands for the variable, and so has its shape.
    if (op != "VarHandleOp")
      for (const Message& shape : setting("_output_shapes")["list"].all("shape")) shapes_.push_back(&shape);
    elements_.clear();
    for (const Message& element : listed_elements(op).all("type")) elements_.push_back(&element);
    if (shapes_.empty() && elements_.size() <= 1) {
      const Message& of_constant = setting("value")["tensor"]["tensor_shape"];
      shapes_.push_back(of_constant.exists() ? &of_constant : &setting("shape")["shape"]);
    }
    // One element type does not say which of several results has it.
    if (elements_.empty() && (shapes_.size() == 1 || op == "ShapeN"))
      for (const std::string_view key : {"dtype", "DstT", "out_type", "output_type"})
        if (const Message& element = setting(key)["type"]; elements_.empty() && element.exists())
          elements_.assign(shapes_.size(), &element);
    types_.clear();
    for (std::size_t i = 0; i < std::max(shapes_.size(), elements_.size()); ++i) {
      text_.clear();
      if (i < elements_.size()) append_element_type(*elements_[i], text_);
      if (i < shapes_.size()) append_shape(*shapes_[i], text_);
      types_.push_back(builder_.intern(text_));
    }
    return type_of_results(types_, builder_);
  }

  // "node", "node:1", "^node" or, in a function, "node:output:1".
  Input input_of(const Message& input, OpId user) {
    const bool is_control = input.value.starts_with('^');
    const std::string_view text = input.value.substr(is_control ? 1 : 0),
                           name = text.substr(0, text.find(':'));
    const std::int32_t result =
        name.size() == text.size() ? 0 : parse_count(text.substr(text.rfind(':') + 1)).value_or(0);
    const std::string_view rest = text.substr(std::min(name.size() + 1, text.size()));
    const StringId output = rest.find(':') == std::string_view::npos
                                ? kEmptyString
                                : builder_.intern(rest.substr(0, rest.find(':')));
    return {builder_.intern(name), result, user, is_control, input.where, output};
  }

  Value value_of(BodyId body, const Input& input) {
    const Names::Meaning meaning = names_[input.name];
    if (meaning.body != body)
      throw proto::Error{input.where, "no node is named " + quoted(builder_.graph().strings[input.name]) +
                                          "; is the file cut off?"};
    if (input.output == kEmptyString || input.result > 0) return {meaning.value.op, input.result};
    const StringTable& strings = builder_.graph().strings;
    return {meaning.value.op,
            first_result_of(strings[program_.ops[meaning.value.op].record.op], strings[input.output])};
  }

  void connect(BodyId body) {
    auto input = inputs_.begin();
    auto callee = callees_.begin();
    std::vector<Operand> operands;
    for (const OpId op : program_.bodies[body].ops) {
      operands.clear();
      std::int64_t data_operands = 0;
      for (; input != inputs_.end() && input->user == op; ++input) {
        operands.push_back(
            {value_of(body, *input),
             input->is_control ? builder_.add_attrs({{builder_.attr("control", "true")}}) : 0});
        if (!input->is_control) ++data_operands;
      }
      program_.set_operands(op, operands);
      const auto first = callee;
      while (callee != callees_.end() && callee->caller == op) ++callee;
      if (!functions_.empty()) set_bodies(op, {first, callee}, data_operands);
    }
    inputs_ = {};
    callees_.clear();
  }

  void set_bodies(OpId op, std::span<const Callee> callees, std::int64_t data_operands) {
    const StringId op_id = program_.ops[op].record.op;
    const std::string_view op_name = builder_.graph().strings[op_id];
    const bool selects = op_name.ends_with("If") || op_name.ends_with("Case");
    const Passing passing = selects || op_name.ends_with("Call") ? Passing::kDirect : Passing::kIfCountsMatch;
    std::vector<BodyUse> uses;
    const auto use = [&](StringId function, StringId role, Passing how) {
      check_edge_count(std::ssize(uses) * data_operands);
      if (const auto found = functions_.find(function); found != functions_.end())
        uses.push_back({found->second, role, how, positions(selects ? 1 : 0, data_operands)});
    };
    use(op_id, op_id, Passing::kDirect);
    for (const Callee& callee : callees) use(callee.function, callee.role, passing);
    const StringId title = uses.size() == 1 ? program_.bodies[uses[0].body].name : kEmptyString;
    program_.set_bodies(op, std::move(uses), title);
  }

  const LoadOptions& options_;
  std::function<std::string(const char*)> place_of_;
  Program program_;
  GraphBuilder& builder_ = program_.builder;
  const BodyId main_ = program_.add_body();
  Names names_;
  std::unordered_map<StringId, BodyId> functions_;
  std::vector<Input> inputs_;
  std::vector<Callee> callees_;
  // Of the node at hand, by key: `attr` is a map too.
  std::vector<std::pair<std::string_view, const Message*>> settings_;
  std::vector<Attr> attrs_;
  std::vector<const Message*> shapes_, elements_;  // Of each result.
  std::vector<StringId> types_;
  std::string text_;
};

// A node, in it a name, and after that an op, whose tag no text has.
bool starts_with_node(std::string_view bytes) {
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

std::string_view first_field(std::string_view message, std::uint32_t tag) {
  std::string_view first;
  // Walks them all, so that a file that is cut off shows.
  for (const proto::Field& field : proto::Fields(message))
    if (field.tag == tag && first.empty()) first = field.bytes;
  return first;
}

}  // namespace
}  // namespace opweave::tensorflow

namespace opweave {

bool starts_graphdef_text(std::string_view text) {
  return std::ranges::any_of(std::array{"node", "library", "meta_graphs", "meta_info_def", "graph_def"},
                             [&](std::string_view name) { return proto::starts_text_field(text, name); });
}

Graph read_graphdef_text(const Text& text, const LoadOptions& options) {
  return proto::read_text(text, options, [&](Scanner& in) {
    const auto place_of = [&](const char* where) { return in.place(where - text.bytes.data()); };
    return tensorflow::Reader(options, place_of).read_text(in);
  });
}

bool starts_saved_model(std::string_view bytes) { return bytes.starts_with(tensorflow::kSavedModelStart); }

bool starts_meta_graph(std::string_view bytes) {
  using namespace tensorflow;
  try {
    proto::Fields fields(bytes);
    return (*fields).tag == 1 && (*++fields).tag == kGraphDefTag && starts_with_node((*fields).bytes);
  } catch (const proto::Error&) {
    return false;
  }
}

bool starts_graphdef(std::string_view bytes) {
  return starts_saved_model(bytes) || tensorflow::starts_with_node(bytes) || starts_meta_graph(bytes);
}

Graph read_graphdef(std::string_view bytes, const std::string& name, const LoadOptions& options) {
  using namespace tensorflow;
  return proto::with_place(bytes, name, [&] {
    std::string_view graph_def = bytes;
    if (starts_saved_model(bytes)) {
      graph_def = first_field(first_field(bytes, kMetaGraphTag), kGraphDefTag);
    } else if (starts_meta_graph(bytes)) {
      graph_def = first_field(bytes, kGraphDefTag);
    }
    if (graph_def.empty()) throw proto::Error{bytes.data(), "the saved model has no graph"};
    const auto place_of = [&](const char* where) {
      return name + ": byte " + std::to_string(where - bytes.data());
    };
    return Reader(options, place_of).read_binary(graph_def);
  });
}

}  // namespace opweave
