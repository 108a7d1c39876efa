#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/limits.h"
#include "importers/program/program.h"
#include "importers/program/settle_scopes.h"
#include "importers/program/types.h"

namespace opweave {
namespace {

// Recurses over nested bodies only, whose depth is limited.
class Expander {
 public:
  explicit Expander(Program& program)
      : program_(program),
        builder_(program.builder),
        copy_of_op_(program.ops.size()),
        op_is_used_(program.ops.size()),
        states_(program.bodies.size()) {
    if (program.holders.empty()) return;
    for (const Operand& operand : program.operands) op_is_used_[operand.value.op] = true;
    for (const Program::Body& body : program.bodies)
      for (const Program::Result& result : body.results) op_is_used_[result.value.op] = true;
    for (const Program::Holder& holder : program.holders)
      for (const BodyUse& use : holder.uses) states_[use.body].is_used = true;
  }

  void expand_roots(BodyId main) {
    const std::int64_t nodes = size_of(main, 0);
    check_node_count(nodes);
    builder_.reserve(nodes + std::ssize(program_.bodies[main].results),
                     std::ssize(program_.operands) + std::ssize(program_.bodies[main].results));
    expand_root(main, kNone);
    for (BodyId body = 0; body < std::ssize(states_); ++body) {
      const StringId name = program_.bodies[body].name;
      if (body == main || states_[body].is_used || name == kEmptyString) continue;
      check_node_count(builder_.graph().node_count() + size_of(body, 0));
      expand_root(body, builder_.add_group(name, kNone, body_attrs(builder_.intern("function"))));
    }
  }

 private:
  // What an op has become in the copy of its body that is being made.
  struct Copy {
    NodeId node = kNone;
    std::int32_t result = kNone;  // Set for an argument that stands for another node's result.
  };
  struct Input {
    Value value;
    AttrListId attrs = 0;
    Copy copy;
  };
  struct BodyState {
    bool is_used = false;
    bool is_open = false;
    std::int64_t size = kNone;
    std::vector<std::pair<EdgeId, Value>> edges_from_later_ops;
  };
  struct Groups {
    GroupId base = kNone;
    std::unordered_map<ScopeId, GroupId> of_scope;
  };

  // At most the nodes that one copy makes, so that a program that explodes is refused before it does.
  std::int64_t size_of(BodyId body, int depth) {
    check_nesting(depth);
    std::int64_t& known = states_[body].size;
    if (known != kNone) return known;
    known = 0;
    std::int64_t size = std::ssize(program_.bodies[body].ops) - std::ssize(program_.bodies[body].arguments);
    for (const OpId op : program_.bodies[body].ops)
      if (const std::int32_t holder = program_.ops[op].holder; holder != kNone)
        for (const BodyUse& use : program_.holders[holder].uses) size += size_of(use.body, depth + 1);
    return known = std::min(size, kMaxNodes + 1);
  }

  AttrListId body_attrs(StringId op) { return builder_.add_attrs({{{builder_.intern("body_of"), op}}}); }

  void expand_root(BodyId body, GroupId group) {
    open(body);
    copy_ops(body, group, 0, {});
    const Graph& graph = builder_.graph();
    for (const Program::Result& result : program_.bodies[body].results) {
      const Input input = input_of({result.value});
      const NodeId source = input.copy.node;
      if (source == kNone) continue;  // Captured from a body that is never drawn.
      connect(input,
              builder_.add_node({.op = builder_.intern("output"),
                                 .name = result.name != kEmptyString ? result.name : graph.name[source],
                                 .type = result.type != kEmptyString ? result.type : type_of(input.copy),
                                 .kind = NodeKind::kOutput,
                                 .group = group}));
    }
  }

  StringId type_of(Copy copy) {
    return result_types_.of(builder_.graph().type[copy.node], copy.result, builder_);
  }

  void open(BodyId body) {
    states_[body].is_open = true;
    for (const OpId op : program_.bodies[body].ops) copy_of_op_[op] = {};
  }

  // `feeds` holds the operands of those arguments that become nodes.
  void copy_ops(BodyId body, GroupId group, int depth, const std::unordered_map<OpId, Input>& feeds) {
    check_nesting(depth);
    Groups groups{group, {}};
    for (const OpId op : program_.bodies[body].ops) {
      if (copy_of_op_[op].node != kNone) continue;
      const OpRecord& record = program_.ops[op].record;
      const GroupId own_group = group_of(record.scope, groups);
      if (program_.ops[op].holder != kNone) {
        copy_holder(op, own_group, depth);
        continue;
      }
      const NodeId node = add_node(op, own_group);
      if (depth > 0 && record.kind == NodeKind::kInput) builder_.graph().kind[node] = NodeKind::kValue;
      for (const Operand& operand : program_.operands_of(op)) connect(input_of(operand), node);
      if (feeds.empty()) continue;
      if (const auto feed = feeds.find(op); feed != feeds.end()) connect(feed->second, node);
    }
    for (const auto& [edge, value] : std::exchange(states_[body].edges_from_later_ops, {}))
      builder_.graph().tail[edge] = copy_of_op_[value.op].node;
    states_[body].is_open = false;
  }

  void copy_holder(OpId op, GroupId parent, int depth) {
    const Program::Holder& holder = program_.holders[program_.ops[op].holder];
    const StringId op_name = program_.ops[op].record.op;
    std::vector<Input> operands;
    for (const Operand& operand : program_.operands_of(op)) operands.push_back(input_of(operand));
    std::vector<bool> taken(operands.size());
    std::vector<Input> results;
    GroupId group = parent;
    for (const BodyUse& use : holder.uses) {
      if (states_[use.body].is_open) continue;
      if (group == parent)
        group = builder_.add_group(holder.title != kEmptyString ? holder.title : op_name, parent,
                                   body_attrs(op_name));
      open(use.body);
      copy_ops(use.body, holder.uses.size() == 1 ? group : builder_.add_group(use.role, group), depth + 1,
               pass_operands(use, operands, taken));
      for (const Program::Result& result : program_.bodies[use.body].results)
        results.push_back(input_of({result.value}));
    }
    const NodeId node = add_node(op, group);
    for (std::size_t i = 0; i < operands.size(); ++i)
      if (!taken[i]) connect(operands[i], node);
    for (const Input& result : results) connect(result, node);
  }

  std::unordered_map<OpId, Input> pass_operands(const BodyUse& use, const std::vector<Input>& operands,
                                                std::vector<bool>& taken) {
    const std::vector<OpId>& arguments = program_.bodies[use.body].arguments;
    std::unordered_map<OpId, Input> feeds;
    if (use.passing == Passing::kIfCountsMatch && arguments.size() != use.operand_of_argument.size())
      return feeds;
    for (std::size_t i = 0; i < std::min(arguments.size(), use.operand_of_argument.size()); ++i) {
      const std::int32_t position = use.operand_of_argument[i];
      if (position == kNone || position >= std::ssize(operands)) continue;
      const Input& operand = operands[position];
      if (use.passing == Passing::kDirect && operand.copy.node != kNone) {
        copy_of_op_[arguments[i]] = operand.copy;
        if (!op_is_used_[arguments[i]]) continue;
      } else {
        feeds.emplace(arguments[i], operand);
      }
      taken[position] = true;
    }
    return feeds;
  }

  GroupId group_of(ScopeId scope, Groups& groups) {
    if (scope == kOutermostScope) return groups.base;
    if (const auto known = groups.of_scope.find(scope); known != groups.of_scope.end()) return known->second;
    const GroupId parent = group_of(program_.scopes.parent(scope), groups);
    return groups.of_scope[scope] =
               builder_.add_group(program_.scopes.name(scope), parent, program_.scopes.attrs(scope));
  }

  NodeId add_node(OpId op, GroupId group) {
    const OpRecord& r = program_.ops[op].record;
    return copy_of_op_[op].node = builder_.add_node({r.op, r.name, r.type, r.kind, group, r.attrs});
  }

  [[nodiscard]] Input input_of(const Operand& operand) const {
    Input input{operand.value, operand.attrs, copy_of_op_[operand.value.op]};
    if (input.copy.result == kNone) input.copy.result = operand.value.result;
    return input;
  }

  void connect(const Input& input, NodeId head) {
    if (input.copy.node == kNone)
      states_[program_.ops[input.value.op].body].edges_from_later_ops.emplace_back(
          builder_.graph().edge_count(), input.value);
    builder_.add_edge(input.copy.node == kNone ? head : input.copy.node, head, input.copy.result,
                      input.attrs);
  }

  const Program& program_;
  GraphBuilder& builder_;
  std::vector<Copy> copy_of_op_;
  std::vector<bool> op_is_used_;
  std::vector<BodyState> states_;
  ResultTypes result_types_;
};

}  // namespace

Graph expand(Program program, BodyId main) {
  settle_scopes(program);
  Expander(program).expand_roots(main);
  return std::move(program.builder).finish();
}

}  // namespace opweave
