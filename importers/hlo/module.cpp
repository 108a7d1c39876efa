#include "importers/hlo/module.h"

#include <algorithm>

namespace opweave::hlo {

void Instruction::clear() {
  record = {};
  operands.clear();
  attrs.clear();
  uses.clear();
  parameter_number = 0;
}

Operand Module::control_operand(OpId op) {
  return {{op}, builder().add_attrs({{builder().attr("control", "true")}})};
}

Origin Module::origin_of(std::string_view path, std::string_view source) {
  return {builder().intern(path), builder().intern(source),
          path.find('/') == std::string_view::npos ? kNone : program_.scopes.around(path, builder())};
}

void Module::set_origin(Instruction& instruction, const Origin& origin) const {
  if (origin.path != kEmptyString) instruction.attrs.push_back({scope_key_, origin.path});
  if (origin.source != kEmptyString) instruction.attrs.push_back({source_key_, origin.source});
  instruction.record.scope = origin.scope;
}

OpId Module::add(Computation& computation, Instruction& instruction) {
  OpRecord& record = instruction.record;
  if (record.op == parameter_op_ || record.op == constant_op_) {
    record.kind = record.op == parameter_op_ ? NodeKind::kInput : NodeKind::kConstant;
    record.scope = kNone;
  }
  if (!instruction.uses.empty()) set_passing(instruction);
  record.attrs = builder().merge_attrs(0, instruction.attrs);
  const OpId op = program_.add_op(computation.body, record);
  program_.set_operands(op, instruction.operands);
  if (record.op == parameter_op_) computation.parameters.emplace_back(instruction.parameter_number, op);
  if (instruction.uses.empty()) return op;
  const StringId title =
      instruction.uses.size() == 1 ? program_.bodies[instruction.uses[0].body].name : kEmptyString;
  program_.set_bodies(op, std::exchange(instruction.uses, {}), title);
  return op;
}

void Module::end_computation(Computation& computation) {
  Program::Body& body = program_.bodies[computation.body];
  std::ranges::sort(computation.parameters);
  for (const auto& [number, op] : computation.parameters) body.arguments.push_back(op);
  if (!body.ops.empty())
    body.results.push_back({{computation.root == kNone ? body.ops.back() : computation.root}});
}

void Module::set_passing(Instruction& instruction) {
  const StringTable& strings = builder().graph().strings;
  const std::string_view opcode = strings[instruction.record.op];
  std::vector<BodyUse>& uses = instruction.uses;
  for (BodyUse& use : uses) use.passing = Passing::kDirect;
  if (opcode == "conditional") {
    for (std::int32_t i = 0; i < std::ssize(uses); ++i) {
      const std::string_view role = strings[uses[i].role];
      uses[i].operand_of_argument = {role == "true_computation"    ? 1
                                     : role == "false_computation" ? 2
                                                                   : i + 1};
    }
  } else if (opcode == "while") {
    for (BodyUse& use : uses) use = {use.body, use.role, Passing::kByArgument, {0}};
  } else if (opcode == "call" || opcode == "fusion" || opcode == "async-start" || opcode == "call-start" ||
             opcode == "fusion-start") {
    uses[0].operand_of_argument = positions(0, std::ranges::count(instruction.operands, 0U, &Operand::attrs));
  } else {
    std::erase_if(uses, [&](const BodyUse& use) { return name_if_one_op(use, instruction); });
  }
}

// A reducer that is one op says more as an attribute than as a box of three nodes.
bool Module::name_if_one_op(const BodyUse& use, Instruction& instruction) {
  Program::Body& body = program_.bodies[use.body];
  if (body.ops.size() != body.arguments.size() + 1 || body.results.empty()) return false;
  instruction.attrs.push_back({use.role, program_.ops[body.results[0].value.op].record.op});
  body.name = kEmptyString;
  return true;
}

Graph Module::finish(BodyId entry) && {
  Graph& graph = builder().graph();
  graph.format = "hlo";
  graph.ops_top_level = std::ssize(program_.bodies[entry].ops);
  graph.ops_total = std::ssize(program_.ops);
  return expand(std::move(program_), entry);
}

}  // namespace opweave::hlo
