#include "importers/program/settle_scopes.h"

#include <algorithm>
#include <string>
#include <utility>

namespace opweave {
namespace {

class BodySettler {
 public:
  explicit BodySettler(Program& program)
      : program_(program), written_(std::move(program.scopes)), tally_(written_.size()) {
    program.scopes = {};
  }

  void settle(BodyId body) {
    const std::vector<OpId>& ops = program_.bodies[body].ops;
    const std::vector<ScopeId> present = count_ops(ops);
    for (const ScopeId scope : present) settle_scope(scope);
    for (const OpId op : ops) {
      OpRecord& record = program_.ops[op].record;
      if (record.scope == kNone) continue;
      if (record.kind == NodeKind::kOp && record.scope != kOutermostScope &&
          tally_[record.scope].ops == weight_of(op))
        keep_scope_as_attr(record);
      record.scope = tally_[record.scope].settled;
    }
    for (const ScopeId scope : present) tally_[scope] = {};
    join_users(body);
  }

 private:
  struct Tally {
    bool present = false;
    std::int32_t ops = 0;  // Those of inner scopes too.
    std::int32_t most_in_a_child = 0;
    ScopeId settled = kOutermostScope;
    std::string pending_name;  // Of this scope and those around it that hold nothing else.
  };

  // A call or a loop of several ops fills a scope by itself, unless its own box has the scope's name. A
  // fusion has only the scope of one of its ops.
  [[nodiscard]] std::int32_t weight_of(OpId id) const {
    const Program::Op& op = program_.ops[id];
    if (op.holder == kNone) return 1;
    const StringTable& strings = program_.builder.graph().strings;
    const Program::Holder& holder = program_.holders[op.holder];
    const std::string_view scope = strings[written_.name(op.record.scope)], title = strings[holder.title];
    const bool is_named_so =
        !title.empty() && (title.ends_with(scope) || scope.ends_with("(" + std::string(title) + ")"));
    if (is_named_so || strings[op.record.op] == "fusion") return 1;
    std::int32_t ops = 0;
    for (const BodyUse& use : holder.uses)
      for (const OpId inner : program_.bodies[use.body].ops)
        if (program_.ops[inner].record.kind == NodeKind::kOp &&
            (++ops > 1 || program_.ops[inner].holder != kNone))
          return 2;
    return 1;
  }

  // Returns the scopes that the body reaches, parents first.
  std::vector<ScopeId> count_ops(const std::vector<OpId>& ops) {
    std::vector<ScopeId> present;
    for (const OpId op : ops) {
      const OpRecord& record = program_.ops[op].record;
      if (record.scope == kNone) continue;
      if (record.kind == NodeKind::kOp) tally_[record.scope].ops += weight_of(op);
      for (ScopeId s = record.scope; s != kNone && !std::exchange(tally_[s].present, true);
           s = written_.parent(s))
        present.push_back(s);
    }
    std::ranges::sort(present);
    for (std::size_t i = present.size(); i-- > 1;) {
      Tally& parent = tally_[written_.parent(present[i])];
      parent.ops += tally_[present[i]].ops;
      parent.most_in_a_child = std::max(parent.most_in_a_child, tally_[present[i]].ops);
    }
    return present;
  }

  void settle_scope(ScopeId scope) {
    if (scope == kOutermostScope) return;
    Tally& tally = tally_[scope];
    const Tally& parent = tally_[written_.parent(scope)];
    tally.settled = parent.settled;
    if (tally.ops < 2 || tally.ops == tally_[kOutermostScope].ops) return;
    std::string name = parent.pending_name;
    name += program_.builder.graph().strings[written_.name(scope)];
    if (tally.most_in_a_child == tally.ops) {
      tally.pending_name = name + "/";
    } else {
      tally.settled = program_.scopes.child(parent.settled, program_.builder.intern(name));
      if (written_.attrs(scope) != 0) program_.scopes.set_attrs(tally.settled, written_.attrs(scope));
    }
  }

  // A module of one op is no group, but the op must still be found by the module's name.
  void keep_scope_as_attr(OpRecord& record) {
    GraphBuilder& builder = program_.builder;
    const Graph& graph = builder.graph();
    if (!graph.attr(record.attrs, "scope").empty() ||
        graph.strings[record.name].find(std::string(graph.strings[written_.name(record.scope)]) + '/') !=
            std::string_view::npos)
      return;
    std::vector<std::string_view> names;
    for (ScopeId s = record.scope; s != kOutermostScope; s = written_.parent(s))
      names.push_back(graph.strings[written_.name(s)]);
    std::string path;
    for (; !names.empty(); names.pop_back()) path.append(path.empty() ? "" : ".").append(names.back());
    record.attrs = builder.merge_attrs(record.attrs, {{builder.attr("scope", path)}});
  }

  void join_users(BodyId body) {
    if (program_.scopes.size() > 1) users_scope_.resize(program_.ops.size(), kNone);
    const std::vector<OpId>& ops = program_.bodies[body].ops;
    for (std::size_t i = ops.size(); i-- > 0;) {
      OpRecord& record = program_.ops[ops[i]].record;
      if (record.scope == kNone) {
        const bool joins = !users_scope_.empty() && record.kind != NodeKind::kInput;
        record.scope = joins ? std::max(users_scope_[ops[i]], kOutermostScope) : kOutermostScope;
      }
      if (users_scope_.empty()) continue;
      for (const Operand& operand : program_.operands_of(ops[i])) {
        ScopeId& shared = users_scope_[operand.value.op];
        if (program_.ops[operand.value.op].body == body)
          shared = program_.scopes.common(shared, record.scope);
      }
    }
  }

  Program& program_;
  const Scopes written_;
  std::vector<Tally> tally_;
  std::vector<ScopeId> users_scope_;  // Per op, once there is any scope.
};

}  // namespace

void settle_scopes(Program& program) {
  if (program.scopes.size() == 1) {
    for (Program::Op& op : program.ops) op.record.scope = kOutermostScope;
    return;
  }
  BodySettler settler(program);
  for (BodyId body = 0; body < std::ssize(program.bodies); ++body) settler.settle(body);
}

}  // namespace opweave
