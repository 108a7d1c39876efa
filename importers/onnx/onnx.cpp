#include "importers/onnx/onnx.h"

#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "importers/onnx/control_flow.h"
#include "importers/onnx/fields.h"
#include "importers/onnx/stated_types.h"
#include "importers/onnx/value_budget.h"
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

// The bytes of bodies that may be read again for other arguments. Past that, they get no types from them.
constexpr std::int64_t kRereadBytes = 16 << 20;
// Each level of loops may multiply the readings of the innermost.
constexpr int kDeepestRereadLoop = 6;

class Reader {
 public:
  explicit Reader(const LoadOptions& options) : stated_(options.fixed_sizes) {}

  Graph read(std::string_view model, const WarnAt& warn) && {
    const Field main_graph = proto::find(model, model_proto::kGraph);
    if (main_graph.tag == 0)
      throw proto::Error{std::to_address(model.end()), "the model has no graph; is the file cut off?"};
    std::deque<Function> functions;
    for (const Field& field : Fields(model))
      if (field.tag == model_proto::kFunctions) declare_function(functions.emplace_back(), field.bytes);

    const BodyId main = program_.add_body();
    const BodyFields fields = fields_of_graph(main_graph.bytes);
    read_body(main, main_graph.bytes, fields, {});
    // A function that nothing calls is drawn beside the main graph.
    for (Function& function : functions)
      if (function.readings.empty()) reading_of(function, nullptr);
    for (const Function& function : functions)
      for (const auto& [key, reading] : function.readings)
        if (function.is_called) program_.bodies[reading.body].name = kEmptyString;
    if (conflict_) warn(conflict_->where, conflict_->problem);

    Graph& graph = builder_.graph();
    graph.format = "onnx";
    graph.title = proto::find(main_graph.bytes, graph_proto::kName).text();
    graph.ops_top_level = std::ssize(fields.nodes);
    stated_.note_fixed_sizes(graph);
    return expand(std::move(program_), main);
  }

 private:
  using Types = std::unordered_map<StringId, std::string_view>;  // A TypeProto by its value's name.
  using FunctionKey = std::array<std::string_view, 3>;           // Domain, name, overload.

  struct Reading {
    BodyId body = kNone;
    std::vector<Fact> results{};
  };
  // It is read once for each list of arguments' types and attributes that it is called with.
  struct Function {
    std::string_view message;
    StringId name = kEmptyString;
    std::map<std::string, Reading> readings;
    BodyId open = kNone;
    bool is_called = false;
  };
  // The function being read.
  struct Frame {
    BodyId body = 0;  // Earlier bodies' names are out of its reach.
    std::optional<std::map<std::string, Attribute>> attributes{};  // Nothing unless its caller is known.
  };

  StringId intern(const Field& field) { return builder_.intern(field.text()); }

  void declare_function(Function& function, std::string_view message) {
    using namespace function_proto;
    const Field name = proto::find(message, kName);
    function.message = message;
    function.name = intern(name);
    functions_[{proto::find(message, kDomain).bytes, name.bytes, proto::find(message, kOverload).bytes}] =
        &function;
  }

  // Without a `call`, nothing is known of the arguments.
  const Reading& reading_of(Function& function, const Call* call) {
    std::string key;
    std::vector<Fact> arguments;
    Frame frame;
    if (call != nullptr) {
      key = "(";
      for (std::size_t i = 0; i < call->inputs.size(); ++i)
        key.append(call->has(i) ? arguments.emplace_back(call->in(i)).key()
                                : arguments.emplace_back(Fact{.other_type = kLeftOut}).other_type) += '\n';
      for (const Attribute& attribute : call->attributes)
        key.append(attribute.name).append(attribute.message);
    }
    if (const auto known = function.readings.find(key); known != function.readings.end())
      return known->second;
    if (call != nullptr) {
      if (reread_bytes_ > kRereadBytes && !function.readings.empty()) return reading_of(function, nullptr);
      frame.attributes.emplace();
      for (const Attribute& attribute : call->attributes)
        frame.attributes->emplace(attribute.name, attribute);
      for (const Field& field : Fields(function.message))
        if (field.tag == function_proto::kDefault) {
          const Attribute fallback = read_attribute(field.bytes);
          frame.attributes->emplace(fallback.name, fallback);
        }
    }
    Reading& reading = function.readings[key];
    frame.body = function.open = reading.body = program_.add_body(function.name);
    std::swap(frame, frame_);
    reading.results =
        read_body(reading.body, function.message, fields_of_function(function.message), arguments);
    std::swap(frame, frame_);
    function.open = kNone;
    return reading;
  }

  // All nodes are declared before any is connected, so they need not be sorted. Returns the results' facts.
  std::vector<Fact> read_body(BodyId body, std::string_view message, const BodyFields& fields,
                              const std::vector<Fact>& arguments) {
    const NestingGuard nested(depth_);
    if (bodies_read_.insert(message.data()).second) {
      builder_.graph().ops_total += std::ssize(fields.nodes);
    } else {
      reread_bytes_ += std::ssize(message);
    }
    names_.enter();
    Types types;
    for (const std::string_view info : fields.value_infos)
      if (const Field type = proto::find(info, kContent); !type.bytes.empty())
        types[intern(proto::find(info, kKey))] = type.bytes;
    declare_sources(body, fields, types, arguments);
    const auto first_node = static_cast<OpId>(program_.ops.size());
    for (const std::string_view node : fields.nodes) declare_node(body, node);
    for (OpId i = 0; i < std::ssize(fields.nodes); ++i) connect_node(first_node + i, fields.nodes[i], types);
    std::vector<Fact> results;
    for (const Field& output : fields.outputs) {
      const Value value = value_named(output);
      Fact& fact = results.emplace_back(fact_of(value));
      add_stated_type(fact, intern(output), types);
      program_.bodies[body].results.push_back({value, intern(output), builder_.intern(fact.text())});
    }
    names_.leave();
    return results;
  }

  // Each type is taken out of `types`: a value that is named again has it already.
  void add_stated_type(Fact& fact, StringId name, Types& types) {
    if (const auto stated = types.extract(name))
      if (const std::string problem = stated_.merge_into(fact, stated.mapped());
          !problem.empty() && !conflict_)
        conflict_ = {stated.mapped().data(),
                     "the type of " + quoted(builder_.graph().strings[name]) + problem};
    stated_.tell_unknown_sizes_apart(fact);
  }

  Value value_named(const Field& name) {
    const Names::Meaning meaning = names_[intern(name)];
    if (meaning.body < frame_.body)
      throw proto::Error{name.bytes.data(), "nothing produces the value " + quoted(name.text()) +
                                                "; check the model with onnx.checker"};
    return meaning.value;
  }

  [[nodiscard]] const Fact& fact_of(Value value) const {
    static const Fact unknown;
    return value.op < std::ssize(facts_) && !facts_[value.op].empty() ? facts_[value.op][value.result]
                                                                      : unknown;
  }

  void set_facts(OpId op, std::vector<Fact> facts) {
    facts_.resize(program_.ops.size());
    facts_[op] = std::move(facts);
  }

  void declare_sources(BodyId body, const BodyFields& fields, Types& types,
                       const std::vector<Fact>& arguments) {
    std::unordered_set<StringId> initialized;
    for (const Tensor& tensor : fields.initializers) initialized.insert(builder_.intern(tensor.name));
    for (std::size_t i = 0; i < fields.inputs.size(); ++i) {
      const StringId name = intern(fields.inputs[i]);
      if (initialized.contains(name)) continue;
      Fact fact = i < arguments.size() ? arguments[i] : Fact();
      if (fact.other_type != kLeftOut) add_stated_type(fact, name, types);
      const OpId op = program_.add_argument(
          body, {builder_.intern("input"), name, builder_.intern(fact.text()), NodeKind::kInput});
      names_.define(name, {{op}, body});
      set_facts(op, {std::move(fact)});
    }
    stated_.end_inputs();
    for (const Tensor& tensor : fields.initializers) {
      std::vector<Attr> attrs;
      if (!tensor.value.empty()) attrs.push_back(builder_.attr("value", tensor.value));
      if (tensor.external) attrs.push_back(builder_.attr("external", "true"));
      const OpRecord record{builder_.intern("parameter"), builder_.intern(tensor.name),
                            builder_.intern(tensor.fact.text()), NodeKind::kParameter,
                            builder_.add_attrs(attrs)};
      const OpId op = program_.add_op(body, record);
      names_.define(record.name, {{op}, body});
      set_facts(op, {tensor.fact});
    }
  }

  void declare_node(BodyId body, std::string_view message) {
    using namespace node_proto;
    const OpId op = program_.add_op(body, {});
    OpRecord& record = program_.ops[op].record;
    StringId first_output = kEmptyString;
    std::int32_t result = 0;
    for (const Field& field : Fields(message)) {
      if (field.tag == kOpType) record.op = intern(field);
      if (field.tag == kName) record.name = intern(field);
      if (field.tag == kName && record.scope == kNone && field.bytes.find('/') != std::string_view::npos)
        record.scope = program_.scopes.around(field.text(), builder_);
      if (field.tag == kMetadata && proto::find(field.bytes, kKey).bytes == "pkg.torch.onnx.name_scopes")
        record.scope = scope_of_list(proto::find(field.bytes, kContent).text());
      if (field.tag == kOutput && !field.bytes.empty()) {
        const StringId name = intern(field);
        names_.define(name, {{op, result}, body});
        if (first_output == kEmptyString) first_output = name;
      }
      if (field.tag == kOutput) ++result;
    }
    if (record.op == kEmptyString)
      throw proto::Error{message.data(), "a node has no op_type; is the file damaged?"};
    if (record.name == kEmptyString) record.name = first_output;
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

  // Returns false if it stands for an attribute of a caller, whose value is not known.
  bool add_attribute(Attribute attribute, Call& call) {
    bool is_known = attribute.reference.empty();
    if (!is_known && frame_.attributes) {
      const auto given = frame_.attributes->find(attribute.reference);
      if (given == frame_.attributes->end()) return true;
      reread_bytes_ += std::ssize(given->second.message);
      is_known = given->second.graphs.empty() && reread_bytes_ <= 2 * kRereadBytes;
      if (is_known) {
        std::string name = std::move(attribute.name);
        attribute = given->second;
        attribute.name = std::move(name);
      }
    }
    call.attributes.push_back(std::move(attribute));
    return is_known;
  }

  void connect_node(OpId op, std::string_view message, Types& types) {
    using namespace node_proto;
    std::vector<Operand> operands;
    std::vector<std::int32_t> operand_of_input;
    std::vector<std::int64_t> absent;
    std::vector<StringId> outputs;
    FunctionKey key;
    Call call;
    bool knows_attributes = true;
    for (const Field& field : Fields(message)) {
      if (field.tag == kInput) {
        if (field.bytes.empty()) absent.push_back(std::ssize(operand_of_input));
        operand_of_input.push_back(field.bytes.empty() ? kNone : static_cast<std::int32_t>(operands.size()));
        if (!field.bytes.empty()) operands.push_back({value_named(field)});
        const Fact* fact = field.bytes.empty() ? nullptr : &fact_of(operands.back().value);
        call.inputs.push_back(fact == nullptr || fact->other_type == kLeftOut ? nullptr : fact);
      }
      if (field.tag == kOutput) outputs.push_back(intern(field));
      if (field.tag == kAttribute) knows_attributes &= add_attribute(read_attribute(field.bytes), call);
      if (field.tag == kDomain) key[0] = field.bytes;
      if (field.tag == kOpType) call.op = key[1] = field.bytes;
      if (field.tag == kOverload) key[2] = field.bytes;
    }
    call.results.resize(outputs.size());
    const std::forward_list<Fact> lighter_inputs = budget_.limit_inputs(call);
    std::vector<BodyUse> uses = read_subgraphs(call);
    if (uses.size() == 1) uses[0].operand_of_argument = operand_of_input;
    if (const auto function = functions_.find(key); function != functions_.end()) {
      uses.push_back({call_function(*function->second, call, knows_attributes), program_.ops[op].record.op,
                      Passing::kDirect, operand_of_input});
    } else if (knows_attributes) {
      infer(call, key[0]);
    }
    budget_.limit_results(call);

    std::vector<Attr> attrs;
    for (const Attribute& attribute : call.attributes)
      if (attribute.graphs.empty()) attrs.push_back(builder_.attr(attribute.name, attribute.value));
    if (!key[0].empty()) attrs.push_back(builder_.attr("domain", Field{.bytes = key[0]}.text()));
    if (!absent.empty()) attrs.push_back(builder_.attr("absent_inputs", spell(absent)));
    program_.ops[op].record.attrs = builder_.merge_attrs(0, attrs);
    set_results(op, outputs, std::move(call.results), types);
    program_.set_operands(op, operands);
    program_.set_bodies(op, std::move(uses));
  }

  BodyId call_function(Function& function, Call& call, bool knows_attributes) {
    function.is_called = true;
    if (function.open != kNone) return function.open;
    const Reading& reading = reading_of(function, knows_attributes ? &call : nullptr);
    std::copy_n(reading.results.begin(), std::min(reading.results.size(), call.results.size()),
                call.results.begin());
    return reading.body;
  }

  std::vector<BodyUse> read_subgraphs(Call& call) {
    std::vector<BodyUse> uses;
    std::vector<std::string_view> graphs;
    for (const Attribute& attribute : call.attributes)
      for (const std::string_view graph : attribute.graphs) {
        uses.push_back({kNone, builder_.intern(attribute.name), Passing::kIfCountsMatch, {}});
        graphs.push_back(graph);
      }
    if (uses.empty()) return uses;
    const std::optional<proto::Error> earlier_conflict = conflict_;
    const auto read = [&](std::size_t i, const std::vector<Fact>& arguments) {
      // Only the last reading of a body is drawn.
      if (uses[i].body != kNone) conflict_ = earlier_conflict;
      uses[i].body = program_.add_body();
      return read_body(uses[i].body, graphs[i], fields_of_graph(graphs[i]), arguments);
    };
    infer_control_flow(call, graphs.size(), read,
                       depth_ <= kDeepestRereadLoop && reread_bytes_ <= kRereadBytes);
    for (std::size_t i = 0; i < uses.size(); ++i)
      if (uses[i].body == kNone) read(i, {});
    return uses;
  }

  void set_results(OpId op, std::vector<StringId>& outputs, std::vector<Fact> facts, Types& types) {
    while (!outputs.empty() && outputs.back() == kEmptyString) outputs.pop_back();
    std::vector<StringId> result_types;
    bool has_type = false;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      add_stated_type(facts[i], outputs[i], types);
      // An optional output that is left out still takes its place.
      result_types.push_back(builder_.intern(outputs[i] == kEmptyString ? kLeftOut : facts[i].text()));
      has_type = has_type || (outputs[i] != kEmptyString && result_types.back() != kEmptyString);
    }
    if (has_type) program_.ops[op].record.type = type_of_results(result_types, builder_);
    set_facts(op, std::move(facts));
  }

  static constexpr const char* kLeftOut = "none";

  Program program_;
  GraphBuilder& builder_ = program_.builder;
  Names names_;
  std::map<FunctionKey, Function*> functions_;
  Frame frame_;
  StatedTypes stated_;
  ValueBudget budget_;
  std::vector<std::vector<Fact>> facts_;  // By op and result.
  std::unordered_set<const char*> bodies_read_;
  std::int64_t reread_bytes_ = 0;
  std::optional<proto::Error> conflict_;  // The first.
  int depth_ = 0;
};

}  // namespace
}  // namespace opweave::onnx

namespace opweave {

// Writers put the fields in order, so a model begins with ir_version, or else with producer_name.
bool starts_onnx(std::string_view bytes) {
  return bytes.size() > 1 && (bytes[0] == '\x12' || (bytes[0] == '\x08' && bytes[1] > 0 && bytes[1] < 64));
}

Graph onnx::read_model(std::string_view bytes, const LoadOptions& options, const WarnAt& warn) {
  return Reader(options).read(bytes, warn);
}

Graph read_onnx(std::string_view bytes, const std::string& name, const LoadOptions& options) {
  const auto warn = [&](const char* where, const std::string& problem) {
    if (options.warn) options.warn(name + ": byte " + std::to_string(where - bytes.data()) + ": " + problem);
  };
  return proto::with_place(bytes, name, [&] { return onnx::read_model(bytes, options, warn); });
}

}  // namespace opweave
