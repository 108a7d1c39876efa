#include "importers/nnabla/nnabla.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "importers/program/program.h"
#include "importers/program/types.h"
#include "importers/proto/read_text.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::nnabla {
namespace {

using proto::Message;

// Reads one network: `take` is given its parts in any order, and `finish` then makes its ops.
class NetworkReader {
 public:
  NetworkReader(Program& program, std::vector<std::int32_t>& variable_of_name)
      : program_(program), builder_(program.builder), variable_of_name_(variable_of_name) {}

  bool take(const Message& part) {
    if (part.name == "variable") add_variable(part);
    if (part.name == "function") add_function(part);
    return part.name == "variable" || part.name == "function";
  }

  void finish(const Message& network) {
    for (const Message& loop : network.all("repeat_info"))
      times_[builder_.intern(loop["id"].value)] = builder_.intern(loop["times"].value);
    body_ = program_.add_body(builder_.intern(network["name"].exists() ? network["name"].value : "network"));
    for (Function& function : functions_) declare(function);
    for (const Function& function : functions_) connect(function);
    for (const Function& function : functions_)
      for (const Mention& output : outputs_of(function))
        if (const Variable& variable = variables_[output.variable]; !variable.is_used)
          program_.bodies[body_].results.push_back({variable.value, variable.name, variable.type});
    builder_.graph().ops_total += std::ssize(functions_);
    if (body_ == 0) builder_.graph().ops_top_level = std::ssize(functions_);
    for (const Variable& variable : variables_) variable_of_name_[variable.name] = kNone;
  }

 private:
  struct Variable {
    StringId name = kEmptyString, type = kEmptyString;  // No type until it is declared.
    ScopeId loops = kOutermostScope;
    Value value{};
    bool is_parameter = false, is_produced = false, is_used = false;
  };
  struct Mention {
    std::int32_t variable;
    const char* where;
  };
  struct Function {
    OpRecord record;                             // Its scope is one of `loop_ids_`.
    std::size_t first_input, first_output, end;  // Into `mentions_`.
    OpId op = kNone;
  };

  [[nodiscard]] std::span<const Mention> inputs_of(const Function& function) const {
    return {mentions_.data() + function.first_input, mentions_.data() + function.first_output};
  }
  [[nodiscard]] std::span<const Mention> outputs_of(const Function& function) const {
    return {mentions_.data() + function.first_output, mentions_.data() + function.end};
  }

  std::int32_t variable_named(std::string_view text) {
    const StringId name = builder_.intern(text);
    if (name >= variable_of_name_.size()) variable_of_name_.resize(name + 1, kNone);
    if (variable_of_name_[name] == kNone) {
      check_node_count(std::ssize(variables_));
      variable_of_name_[name] = static_cast<std::int32_t>(variables_.size());
      variables_.push_back({name});
    }
    return variable_of_name_[name];
  }

  ScopeId loop_ids_of(const Message& part) {
    ScopeId ids = kOutermostScope;
    for (const Message& id : part.all("repeat_id")) ids = loop_ids_.child(ids, builder_.intern(id.value));
    return ids;
  }

  ScopeId scope_of(ScopeId ids) {
    if (ids == kOutermostScope) return ids;
    const auto [known, is_new] = scope_of_ids_.try_emplace(ids);
    ScopeId& scope = known->second;
    if (!is_new) return scope;
    const ScopeId outer = scope_of(loop_ids_.parent(ids));
    const auto times = times_.find(loop_ids_.name(ids));
    if (times == times_.end()) return scope = outer;
    const StringTable& strings = builder_.graph().strings;
    scope = program_.scopes.child(
        outer,
        builder_.intern(std::string(strings[times->first]).append(" ×").append(strings[times->second])));
    program_.scopes.set_attrs(scope, builder_.add_attrs({{{builder_.intern("times"), times->second}}}));
    return scope;
  }

  void add_variable(const Message& part) {
    text_ = "f32[";
    for (const Message& dim : part["shape"].all("dim"))
      text_.append(text_.ends_with('[') ? "" : ",").append(dim.value == "-1" ? "batch" : dim.value);
    Variable& variable = variables_[variable_named(part["name"].value)];
    variable.type = builder_.intern(text_ += ']');
    variable.is_parameter = part["type"].value == "Parameter";
    variable.loops = loop_ids_of(part);
  }

  void add_settings(const Message& parameters) {
    settings_.clear();
    for (const Message& setting : parameters.fields()) settings_.emplace_back(setting.name, &setting);
    std::ranges::sort(settings_);
    std::vector<std::string> values;
    for (std::size_t i = 0; i < settings_.size(); ++i) {
      values.push_back(settings_[i].second->spelled());
      if (i + 1 < settings_.size() && settings_[i + 1].first == settings_[i].first) continue;
      attrs_.push_back(builder_.attr(settings_[i].first, values.size() == 1 ? values[0] : spell(values)));
      values.clear();
    }
  }

  void add_function(const Message& part) {
    attrs_.clear();
    for (const Message& field : part.fields())
      if (field.name.ends_with("_param")) add_settings(field);
    Function& function = functions_.emplace_back();
    function.record = {builder_.intern(part["type"].value),
                       builder_.intern(part["name"].value),
                       kEmptyString,
                       NodeKind::kOp,
                       builder_.merge_attrs(0, attrs_),
                       loop_ids_of(part)};
    function.first_input = mentions_.size();
    for (const Message& input : part.all("input"))
      mentions_.push_back({variable_named(input.value), input.where});
    function.first_output = mentions_.size();
    for (const Message& output : part.all("output")) {
      mentions_.push_back({variable_named(output.value), output.where});
      variables_[mentions_.back().variable].is_produced = true;
    }
    function.end = mentions_.size();
  }

  Variable& declared(const Mention& mention) {
    Variable& variable = variables_[mention.variable];
    if (variable.type == kEmptyString)
      throw proto::Error{mention.where,
                         "the network has no variable " + quoted(builder_.graph().strings[variable.name])};
    return variable;
  }

  void declare(Function& function) {
    for (const Mention& input : inputs_of(function)) {
      Variable& variable = declared(input);
      variable.is_used = true;
      if (variable.is_produced || variable.value.op != kNone) continue;
      variable.value = {program_.add_op(
          body_,
          {builder_.intern(variable.is_parameter ? "parameter" : "input"), variable.name, variable.type,
           variable.is_parameter ? NodeKind::kParameter : NodeKind::kInput, 0, scope_of(variable.loops)})};
    }
    types_.clear();
    for (const Mention& output : outputs_of(function)) {
      Variable& variable = declared(output);
      variable.value = {static_cast<OpId>(program_.ops.size()), static_cast<std::int32_t>(types_.size())};
      types_.push_back(variable.type);
    }
    OpRecord record = function.record;
    record.type = type_of_results(types_, builder_);
    record.scope = scope_of(record.scope);
    function.op = program_.add_op(body_, record);
  }

  // RepeatStart takes the last round's value second, and Delay takes it first.
  void connect(const Function& function) {
    const std::string_view type = builder_.graph().strings[function.record.op];
    const std::int64_t carried = type == "RepeatStart" ? 1 : type == "Delay" ? 0 : kNone;
    operands_.clear();
    for (const Mention& input : inputs_of(function)) {
      const AttrListId attrs =
          std::ssize(operands_) != carried
              ? 0
              : builder_.add_attrs({{builder_.attr("carried", "true"), builder_.attr("constraint", "false"),
                                     builder_.attr("style", "dashed")}});
      operands_.push_back({variables_[input.variable].value, attrs});
    }
    program_.set_operands(function.op, operands_);
  }

  Program& program_;
  GraphBuilder& builder_;
  std::vector<std::int32_t>& variable_of_name_;  // By StringId. Left as it was found: all kNone.
  BodyId body_ = kNone;
  std::vector<Variable> variables_;
  std::vector<Function> functions_;
  std::vector<Mention> mentions_;
  Scopes loop_ids_;
  std::unordered_map<StringId, StringId> times_;  // By a loop's id.
  std::unordered_map<ScopeId, ScopeId> scope_of_ids_;
  std::vector<std::pair<std::string_view, const Message*>> settings_;
  std::vector<Attr> attrs_;
  std::vector<StringId> types_;
  std::vector<Operand> operands_;
  std::string text_;
};

Graph read_networks(Scanner& in) {
  Program program;
  std::vector<std::int32_t> variable_of_name;
  std::optional<NetworkReader> network;
  proto::Tree tree(
      [&](const Message& message, int level) {
        if (!network) network.emplace(program, variable_of_name);
        if (level > 1) return network->take(message);
        if (message.name != "network") return true;
        network->finish(message);
        network.reset();
        return true;
      },
      2);
  tree.parse_text(in);
  if (program.bodies.empty()) throw proto::Error{nullptr, "there is no 'network'; is the file cut off?"};
  Graph& graph = program.builder.graph();
  graph.format = "nnabla";
  graph.title = graph.strings[program.bodies[0].name];
  return expand(std::move(program), 0);
}

}  // namespace
}  // namespace opweave::nnabla

namespace opweave {

bool starts_nnabla(std::string_view text) {
  return std::ranges::any_of(std::array{"network", "global_config", "training_config"},
                             [&](std::string_view name) { return proto::starts_text_field(text, name); });
}

Graph read_nnabla(const Text& text, const LoadOptions& options) {
  return proto::read_text(text, options, nnabla::read_networks);
}

}  // namespace opweave
