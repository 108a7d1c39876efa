#include "importers/json/model_explorer.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "importers/program/program.h"
#include "importers/program/types.h"
#include "importers/text/strings.h"

namespace opweave::json {
namespace {

void collect_graphs(const Json& value, std::vector<const Json*>& graphs, int depth = 0) {
  constexpr int kDeepest = 4;
  if (depth > kDeepest || value.IsNull()) return;
  if (value.IsArray()) {
    for (const Json& item : value.GetArray()) collect_graphs(item, graphs, depth + 1);
  } else if (member(value, "nodes").IsArray() && member(value, "id").IsString()) {
    graphs.push_back(&value);
  } else {
    for (const std::string_view key : {"graphs", "subgraphs"})
      collect_graphs(member(value, key), graphs, depth + 1);
  }
}

class Reader {
 public:
  explicit Reader(const Document& document) : in_(document) {}

  Graph read() && {
    std::vector<const Json*> graphs;
    collect_graphs(in_.root(), graphs);
    for (const Json* graph : graphs)
      body_of_id_.emplace(in_.string(*graph, "id"),
                          program_.add_body(builder_.intern(in_.string(*graph, "id"))));
    for (BodyId body = 0; body < std::ssize(graphs); ++body)
      read_graph(body, in_.objects(*graphs[body], "nodes"));
    Graph& graph = builder_.graph();
    graph.format = "model-explorer";
    graph.title = in_.string(*graphs[0], "id");
    graph.ops_top_level = std::ssize(program_.bodies[0].ops);
    graph.ops_total = std::ssize(program_.ops);
    return expand(std::move(program_), 0);
  }

 private:
  void read_graph(BodyId body, std::span<const Json> nodes) {
    op_of_id_.clear();
    const auto first = static_cast<OpId>(program_.ops.size());
    for (const Json& node : nodes)
      if (!op_of_id_.emplace(in_.string(node, "id"), program_.add_op(body, record_of(node))).second)
        in_.fail(node, "id", "another node has the id " + quoted(in_.string(node, "id")));
    for (OpId i = 0; i < std::ssize(nodes); ++i) connect(first + i, nodes[i]);
  }

  OpRecord record_of(const Json& node) {
    std::vector<Attr> attrs;
    for (const Json& attr : in_.objects(node, "attrs"))
      attrs.push_back(builder_.attr(in_.string(attr, "key"), spell(member(attr, "value"))));
    std::vector<StringId> types;
    for (const Json& output : in_.objects(node, "outputsMetadata")) {
      StringId& type = types.emplace_back();
      for (const Json& attr : in_.objects(output, "attrs"))
        if (in_.string(attr, "key") == "tensor_shape" || in_.string(attr, "key") == "shape")
          type = builder_.intern(spell(member(attr, "value")));
    }
    const std::string_view label = in_.string(node, "label"), id = in_.string(node, "id");
    return {builder_.intern(label.empty() ? id : label),
            builder_.intern(id),
            type_of_results(types, builder_),
            NodeKind::kOp,
            builder_.merge_attrs(0, attrs),
            program_.scopes.of_path(in_.string(node, "namespace"), builder_)};
  }

  void connect(OpId op, const Json& node) {
    const auto number = [](const Json& id) { return parse_count(spell(id)).value_or(0); };
    std::multimap<std::int32_t, Operand> by_position;
    for (const Json& edge : in_.objects(node, "incomingEdges")) {
      const auto source = op_of_id_.find(in_.string(edge, "sourceNodeId"));
      if (source == op_of_id_.end())
        in_.fail(edge, "sourceNodeId", "no node has the id " + quoted(in_.string(edge, "sourceNodeId")));
      by_position.emplace(number(member(edge, "targetNodeInputId")),
                          Operand{{source->second, number(member(edge, "sourceNodeOutputId"))}});
    }
    std::vector<Operand> operands;
    for (const auto& [position, operand] : by_position) operands.push_back(operand);
    program_.set_operands(op, operands);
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
  std::unordered_map<std::string_view, OpId> op_of_id_;
};

}  // namespace

bool is_model_explorer(const Json& root) {
  std::vector<const Json*> graphs;
  collect_graphs(root, graphs);
  return !graphs.empty() && member(root, "format").IsNull();
}

Graph read_model_explorer(const Document& document) { return Reader(document).read(); }

}  // namespace opweave::json
