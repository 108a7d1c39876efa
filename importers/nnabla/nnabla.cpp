#include "importers/nnabla/nnabla.h"

#include <algorithm>
#include <map>
#include <set>

#include "importers/program/program.h"
#include "importers/program/types.h"
#include "importers/proto/read_text.h"
#include "importers/text/numbers.h"
#include "importers/text/strings.h"

namespace opweave::nnabla {
namespace {

using proto::Message;

class Reader {
 public:
  Graph read(const Message& network) && {
    for (const Message* loop : network.all("repeat_info")) {
      const std::string &id = (*loop)["id"].value, &times = (*loop)["times"].value;
      loop_names_[id] = builder_.intern(id + " ×" + times);
      program_.scope_attrs[loop_names_[id]] = builder_.add_attrs({{builder_.attr("times", times)}});
    }
    for (const Message* variable : network.all("variable")) variables_[(*variable)["name"].value] = variable;
    const std::vector<const Message*> functions = network.all("function");
    for (const Message* function : functions)
      for (const Message* output : function->all("output")) produced_.insert(output->value);
    std::vector<OpId> ops;
    for (const Message* function : functions) ops.push_back(declare(*function));
    for (std::size_t i = 0; i < ops.size(); ++i) connect(ops[i], *functions[i]);
    for (const Message* function : functions)
      for (const Message* output : function->all("output"))
        if (!used_.contains(output->value))
          program_.bodies[body_].results.push_back(
              {values_[output->value], builder_.intern(output->value), type_of(*output)});
    Graph& graph = builder_.graph();
    graph.format = "nnabla";
    graph.title = network["name"].value;
    graph.ops_top_level = graph.ops_total = std::ssize(functions);
    return expand(std::move(program_), body_);
  }

 private:
  [[nodiscard]] const Message& variable_named(const Message& name) const {
    const auto found = variables_.find(name.value);
    if (found == variables_.end())
      throw proto::Error{name.where, "the network has no variable " + quoted(name.value)};
    return *found->second;
  }

  StringId type_of(const Message& name) {
    std::vector<std::string> sizes;
    for (const Message* dim : variable_named(name)["shape"].all("dim"))
      sizes.push_back(dim->value == "-1" ? "batch" : dim->value);
    return builder_.intern(tensor_type("f32", sizes));
  }

  ScopeId loops_around(const Message& item) {
    ScopeId scope = kOutermostScope;
    for (const Message* id : item.all("repeat_id"))
      scope = program_.scopes.child(scope, loop_names_[id->value]);
    return scope;
  }

  OpId declare(const Message& function) {
    for (const Message* input : function.all("input")) {
      if (produced_.contains(input->value) || values_.contains(input->value)) continue;
      const bool is_parameter = variable_named(*input)["type"].value == "Parameter";
      values_[input->value] = {program_.add_op(
          body_, {builder_.intern(is_parameter ? "parameter" : "input"), builder_.intern(input->value),
                  type_of(*input), is_parameter ? NodeKind::kParameter : NodeKind::kInput, 0,
                  loops_around(variable_named(*input))})};
    }
    std::vector<Attr> attrs;
    for (const Message& field : function.fields) {
      if (!field.name.ends_with("_param")) continue;
      std::map<std::string_view, std::vector<std::string>> settings;
      for (const Message& setting : field.fields) settings[setting.name].push_back(setting.spelled());
      for (const auto& [key, values] : settings)
        attrs.push_back(builder_.attr(key, values.size() == 1 ? values[0] : spell(values)));
    }
    std::vector<StringId> types;
    for (const Message* output : function.all("output")) {
      values_[output->value] = {static_cast<OpId>(program_.ops.size()),
                                static_cast<std::int32_t>(types.size())};
      types.push_back(type_of(*output));
    }
    return program_.add_op(body_, {builder_.intern(function["type"].value),
                                   builder_.intern(function["name"].value), type_of_results(types, builder_),
                                   NodeKind::kOp, builder_.merge_attrs(0, attrs), loops_around(function)});
  }

  // RepeatStart takes the last round's value second, and Delay takes it first.
  void connect(OpId op, const Message& function) {
    const std::string& type = function["type"].value;
    const std::int64_t carried = type == "RepeatStart" ? 1 : type == "Delay" ? 0 : kNone;
    std::vector<Operand> operands;
    for (const Message* input : function.all("input")) {
      const AttrListId attrs =
          std::ssize(operands) != carried
              ? 0
              : builder_.add_attrs({{builder_.attr("carried", "true"), builder_.attr("constraint", "false"),
                                     builder_.attr("style", "dashed")}});
      operands.push_back({values_[input->value], attrs});
      used_.insert(input->value);
    }
    program_.set_operands(op, operands);
  }

  Program program_;
  GraphBuilder& builder_ = program_.builder;
  BodyId body_ = program_.add_body();
  std::map<std::string_view, StringId> loop_names_;
  std::map<std::string_view, const Message*> variables_;
  std::map<std::string_view, Value> values_;
  std::set<std::string_view> produced_, used_;
};

}  // namespace
}  // namespace opweave::nnabla

namespace opweave {

bool starts_nnabla(std::string_view text) {
  return std::ranges::any_of(std::array{"network", "global_config", "training_config"},
                             [&](std::string_view name) { return proto::starts_text_field(text, name); });
}

Graph read_nnabla(const Text& text, const LoadOptions& options) {
  return proto::read_text(text, options, [&](const proto::Message& root) {
    const std::vector<const proto::Message*> networks = root.all("network");
    if (networks.empty()) throw proto::Error{nullptr, "there is no 'network'; is the file cut off?"};
    if (networks.size() > 1 && options.warn)
      options.warn(std::string(text.name) + ": holds " + std::to_string(networks.size()) +
                   " networks; only the first, " + quoted((*networks[0])["name"].value) + ", is used");
    return nnabla::Reader().read(*networks[0]);
  });
}

}  // namespace opweave
