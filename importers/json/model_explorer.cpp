#include "importers/json/model_explorer.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "importers/program/names.h"
#include "importers/program/types.h"
#include "importers/text/strings.h"

namespace opweave::json {
namespace {

void collect_graphs(const Json& value, std::vector<const Json*>& graphs, int depth = 0) {
  constexpr int kDeepest = 5;
  if (depth > kDeepest || value.IsNull()) return;
  if (value.IsArray()) {
    for (const Json& item : value.GetArray()) collect_graphs(item, graphs, depth + 1);
  } else if (member(value, "nodes").IsArray() && member(value, "id").IsString()) {
    graphs.push_back(&value);
  } else {
    for (const std::string_view key : {"graphs", "subgraphs", "graphCollections"})
      collect_graphs(member(value, key), graphs, depth + 1);
  }
}

// An output with a greater number gets no type, so that one number cannot fill the memory.
constexpr std::size_t kMostSkippedOutputs = 64;

class Reader {
 public:
  explicit Reader(const Document& document) : in_(document) {}

  Graph read() && {
    std::vector<const Json*> graphs;
    collect_graphs(in_.root(), graphs);
    for (const Json* graph : graphs)
      body_of_id_.emplace(in_.string(*graph, "id"),
                          program_.add_body(builder_.intern(in_.string(*graph, "id"))));
    for (BodyId body = 0; body < std::ssize(graphs); ++body) read_graph(body, *graphs[body]);
    Graph& graph = builder_.graph();
    graph.format = "model-explorer";
    graph.title = in_.string(*graphs[0], "id");
    graph.ops_top_level = std::ssize(program_.bodies[0].ops);
    graph.ops_total = std::ssize(program_.ops);
    return expand(std::move(program_), 0);
  }

 private:
  void read_graph(BodyId body, const Json& graph) {
    nodes_ = in_.objects(graph, "nodes");
    first_op_ = static_cast<OpId>(program_.ops.size());
    for (const Json& node : nodes_) {
      const OpRecord record = record_of(node);
      if (names_[record.name].body == body)
        in_.fail(node, "id", "another node has the id " + quoted(in_.string(node, "id")));
      names_.define(record.name, {{program_.add_op(body, record)}, body});
    }
    for (OpId i = 0; i < std::ssize(nodes_); ++i) connect(body, first_op_ + i, nodes_[i]);
    for (const Json::Member& group : in_.members(graph, "groupNodeAttributes")) {
      if (!group.value.IsObject()) continue;
      attrs_.clear();
      for (const Json::Member& attr : group.value.GetObject())
        attrs_.push_back({builder_.intern(text_of(attr.name)), intern(attr.value)});
      const ScopeId scope = program_.scopes.of_path(text_of(group.name), builder_);
      const AttrListId attrs = builder_.merge_attrs(0, attrs_);
      program_.scopes.set_attrs(scope, attrs);
      if (scope == kOutermostScope && body == 0) builder_.graph().graph_attrs = attrs;
    }
  }

  StringId intern(const Json& value) {
    return value.IsString() ? builder_.intern(text_of(value)) : builder_.intern(spell(value));
  }

  // Returns the output's type. What else is known of it goes to the node, but for the adapters' own notes.
  StringId read_output(const Json& output, bool is_only) {
    StringId type = kEmptyString;
    for (const Json& attr : in_.objects(output, "attrs")) {
      const std::string_view key = in_.string(attr, "key");
      if (key == "tensor_shape" || key == "shape") {
        type = intern(member(attr, "value"));
      } else if (key != "tensor_index" && key != "__tensor_tag") {
        const StringId name =
            is_only ? builder_.intern(key)
                    : builder_.intern(std::string(key) + "[" + spell(member(output, "id")) + "]");
        attrs_.push_back({name, intern(member(attr, "value"))});
      }
    }
    return type;
  }

  OpRecord record_of(const Json& node) {
    attrs_.clear();
    types_.clear();
    const std::span<const Json> outputs = in_.objects(node, "outputsMetadata");
    for (const Json& output : outputs) {
      // Metadata may come in any order and skip an output, so each type goes where edges will look for it.
      const Json& id = member(output, "id");
      const std::size_t result = id.IsNull() ? types_.size() : port_number(id, node, "outputsMetadata");
      const StringId type = read_output(output, outputs.size() == 1);
      if (result >= outputs.size() + kMostSkippedOutputs) continue;
      types_.resize(std::max(types_.size(), result + 1), kEmptyString);
      types_[result] = type;
    }
    bool has_value = false;
    for (const Json& attr : in_.objects(node, "attrs")) {
      const std::string_view key = in_.string(attr, "key");
      has_value = has_value || key == "__value";
      attrs_.push_back({builder_.intern(key == "__value" ? "value" : key), intern(member(attr, "value"))});
    }
    const std::string_view label = in_.string(node, "label"), id = in_.string(node, "id"),
                           scope = in_.string(node, "namespace");
    const bool is_source = in_.array(node, "incomingEdges").empty();
    const NodeKind kind = is_source && (label == "GraphInputs" || scope == "Inputs") ? NodeKind::kInput
                          : label == "GraphOutputs" || label == "Outputs"            ? NodeKind::kOutput
                          : is_source && has_value                                   ? NodeKind::kConstant
                                                                                     : NodeKind::kOp;
    return {builder_.intern(label.empty() ? id : label),
            builder_.intern(id),
            type_of_results(types_, builder_),
            kind,
            builder_.merge_attrs(0, attrs_),
            program_.scopes.of_path(scope, builder_)};
  }

  // An id is any text. One that is no number is counted by its place among the node's `ports`.
  std::int32_t port_number(const Json& id, const Json& node, std::string_view ports) {
    if (id.IsNull()) return 0;
    if (const auto number = id.IsString() ? parse_count(text_of(id)) : parse_count(spell(id))) return *number;
    const auto [known, is_new] = named_ports_.try_emplace({&node, ports});
    if (is_new)
      for (const Json& port : in_.objects(node, ports))
        known->second.try_emplace(intern(member(port, "id")), known->second.size());
    return known->second.try_emplace(intern(id), known->second.size()).first->second;
  }

  void connect(BodyId body, OpId op, const Json& node) {
    placed_.clear();
    for (const Json& edge : in_.objects(node, "incomingEdges")) {
      const std::string_view id = in_.string(edge, "sourceNodeId");
      const Names::Meaning source = names_[builder_.graph().strings.find(id)];
      if (source.body != body || builder_.graph().strings[program_.ops[source.value.op].record.name] != id)
        in_.fail(edge, "sourceNodeId", "no node has the id " + quoted(id));
      const std::int32_t result = port_number(member(edge, "sourceNodeOutputId"),
                                              nodes_[source.value.op - first_op_], "outputsMetadata");
      placed_.emplace_back(port_number(member(edge, "targetNodeInputId"), node, "inputsMetadata"),
                           Value{source.value.op, result});
    }
    const auto position = [](const auto& entry) { return entry.first; };
    if (!std::ranges::is_sorted(placed_, {}, position)) std::ranges::stable_sort(placed_, {}, position);
    operands_.clear();
    for (const auto& entry : placed_) operands_.push_back({entry.second});
    program_.set_operands(op, operands_);
    std::vector<BodyUse> uses;
    for (const Json& id : in_.array(node, "subgraphIds"))
      if (const auto body = body_of_id_.find(spell(id)); body != body_of_id_.end())
        uses.push_back({body->second, program_.bodies[body->second].name, Passing::kDirect, {}});
    program_.set_bodies(op, std::move(uses));
  }

  const Document& in_;
  Program program_;
  GraphBuilder& builder_ = program_.builder;
  std::unordered_map<std::string_view, BodyId> body_of_id_;
  Names names_;
  std::span<const Json> nodes_;  // Of the graph at hand, whose ops count from `first_op_`.
  OpId first_op_ = 0;
  std::map<std::pair<const Json*, std::string_view>, std::unordered_map<StringId, std::int32_t>> named_ports_;
  std::vector<Attr> attrs_;
  std::vector<StringId> types_;
  std::vector<std::pair<std::int32_t, Value>> placed_;
  std::vector<Operand> operands_;
};

}  // namespace

bool is_model_explorer(const Json& root) {
  std::vector<const Json*> graphs;
  collect_graphs(root, graphs);
  return !graphs.empty() && member(root, "format").IsNull();
}

Graph read_model_explorer(const Document& document) { return Reader(document).read(); }

}  // namespace opweave::json
