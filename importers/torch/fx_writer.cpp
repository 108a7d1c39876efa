// Turns an FxModule into a Graph: each fx node is a node, but `output` is one for each result, and a subgraph
// is a group.
#include <algorithm>
#include <map>

#include "importers/torch/fx_module.h"
#include "importers/torch/subgraphs.h"

namespace opweave::torch {

class FxWriter {
 public:
  explicit FxWriter(FxModule& module)
      : module_(module), program_(module.program_), builder_(module.builder_), op_of_node_(module.size()) {}

  Graph write() && {
    const auto graphs = static_cast<BodyId>(module_.graphs_.size());
    for (BodyId body = 0; body < graphs; ++body) program_.add_body(module_.graphs_[body].name);
    make_room(program_.ops, module_.nodes_.size());
    make_room(program_.operands, module_.operands_.size());
    // A subgraph follows its parent in the text, and its arguments must be known where it is used.
    for (BodyId body = graphs; body-- > 0;) write_graph(body);
    builder_.graph().format = "fx";
    return expand(std::move(program_), 0);
  }

 private:
  using Node = FxModule::Node;
  using Opcode = FxModule::Opcode;

  void write_graph(BodyId body) {
    const FxModule::FxGraph& graph = module_.graphs_[body];
    const FxNode end =
        body + 1 < std::ssize(module_.graphs_) ? module_.graphs_[body + 1].first_node : module_.size();
    for (FxNode v = graph.first_node; v < end; ++v) {
      const Node& node = module_.nodes_[v];
      if (node.opcode == Opcode::kPlaceholder) {
        op_of_node_[v] = program_.add_argument(body, node.record);
      } else if (node.opcode == Opcode::kAttribute) {
        op_of_node_[v] = subgraph_of(body, node) == kNone ? program_.add_op(body, node.record) : kNone;
      } else {
        op_of_node_[v] = write_call(body, node);
        ++builder_.graph().ops_total;
        if (body == 0) ++builder_.graph().ops_top_level;
      }
    }
    for (const FxNode v : graph.results)
      if (op_of_node_[v] != kNone)
        program_.bodies[body].results.push_back({{op_of_node_[v]}, module_.nodes_[v].name});
    write_types_of_tuples();
  }

  [[nodiscard]] BodyId subgraph_of(BodyId body, const Node& node) const {
    const auto& subgraphs = module_.graphs_[body].subgraphs;
    const auto found = subgraphs.find(node.path);
    return found == subgraphs.end() ? kNone : found->second;
  }

  OpId write_call(BodyId body, const Node& node) {
    operands_.clear();
    std::vector<BodyUse> uses;
    OpRecord record = node.record;
    if (node.opcode == Opcode::kModuleCall && subgraph_of(body, node) != kNone) {
      uses.push_back({subgraph_of(body, node), node.path, Passing::kDirect, {}});
      record.op = builder_.intern("call");
    }
    StringId weight = kEmptyString;
    for (const FxNode v : std::span(module_.operands_).subspan(node.first_operand, node.operand_count)) {
      const Node& operand = module_.nodes_[v];
      if (op_of_node_[v] == kNone) {
        uses.push_back({subgraph_of(body, operand), operand.path, Passing::kDirect, {}});
        continue;
      }
      operands_.push_back({{op_of_node_[v]}});
      if (operand.record.kind == NodeKind::kParameter && weight == kEmptyString) weight = operand.path;
    }
    if (weight != kEmptyString) note_module_of_weight(weight, record);
    if (node.index != kNone && operands_.size() == 1) take_member(node, operands_[0].value);
    const OpId op = program_.add_op(body, record);
    program_.set_operands(op, operands_);
    if (uses.empty()) return op;
    check_edge_count(std::ssize(operands_) * std::ssize(uses));
    set_passing(program_, builder_.graph().strings[record.op], std::ssize(operands_), uses);
    program_.set_bodies(op, std::move(uses), node.path);
    return op;
  }

  // An op that takes `fc.weight` is found by the word `fc`.
  void note_module_of_weight(StringId weight, OpRecord& record) {
    const std::string path(builder_.graph().strings[weight]);
    if (const std::size_t dot = path.rfind('.'); dot != std::string::npos)
      record.attrs = builder_.merge_attrs(record.attrs, {{builder_.attr("scope", path.substr(0, dot))}});
  }

  // `x[1]` indexes a tensor, unless x has several results. fx prints no type for those, and a graph of ATen's
  // operators indexes nothing else.
  void take_member(const Node& getitem, Value& whole) {
    const Program::Op& producer = program_.ops[whole.op];
    const bool has_members = getitem.record.type != kEmptyString || producer.holder != kNone ||
                             builder_.graph().strings[producer.record.op].starts_with("aten.");
    if (producer.record.type != kEmptyString || producer.record.kind != NodeKind::kOp || !has_members) return;
    whole.result = getitem.index;
    if (getitem.record.type != kEmptyString) members_[whole.op][getitem.index] = getitem.record.type;
  }

  // The type of an op with several results lists them as far as they are taken.
  void write_types_of_tuples() {
    constexpr std::int64_t kMostUntaken = 64;
    for (auto& [op, members] : members_) {
      std::int64_t count = std::int64_t{members.rbegin()->first} + 1;
      if (const std::int32_t holder = program_.ops[op].holder; holder != kNone)
        count = std::max<std::int64_t>(
            count, std::ssize(program_.bodies[program_.holders[holder].uses[0].body].results));
      if (count > std::ssize(members) + kMostUntaken) continue;
      std::string type;
      for (std::int32_t i = 0; i < count; ++i)
        type.append(i == 0 ? "(" : ", ")
            .append(members.contains(i) ? builder_.graph().strings[members[i]] : "?");
      program_.ops[op].record.type = builder_.intern(type + ")");
    }
    members_.clear();
  }

  FxModule& module_;
  Program& program_;
  GraphBuilder& builder_;
  std::vector<OpId> op_of_node_;  // kNone for an attribute that is a subgraph.
  std::vector<Operand> operands_;
  std::map<OpId, std::map<std::int32_t, StringId>> members_;
};

Graph FxModule::finish() && { return FxWriter(*this).write(); }

}  // namespace opweave::torch
