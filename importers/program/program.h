// A program as most formats write it: bodies of ops, some of which hold or call other bodies.
// An importer fills one in, and `expand` lays it flat as a Graph.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph_builder.h"
#include "core/large_arrays.h"
#include "core/limits.h"
#include "importers/program/scopes.h"

namespace opweave {

using OpId = std::int32_t;
using BodyId = std::int32_t;

struct Value {
  OpId op = kNone;
  std::int32_t result = 0;
};

struct Operand {
  Value value;
  AttrListId attrs = 0;
};

struct OpRecord {
  StringId op = kEmptyString;
  StringId name = kEmptyString;
  StringId type = kEmptyString;
  NodeKind kind = NodeKind::kOp;
  AttrListId attrs = 0;
  ScopeId scope = kNone;  // Without one, an op joins the scope that its users share.
};

// How an op's operands reach the arguments of a body.
enum class Passing : std::uint8_t {
  kDirect,         // A call: the body's ops use the operands themselves.
  kByArgument,     // A loop: each argument is a node, fed by its operand.
  kIfCountsMatch,  // As kByArgument if there is an operand for each argument; else the op keeps them all.
};

struct BodyUse {
  BodyId body = kNone;
  StringId role = kEmptyString;  // Tells an op's bodies apart: "then_branch".
  Passing passing = Passing::kByArgument;
  std::vector<std::int32_t> operand_of_argument;  // Positions; kNone, or no entry, for an argument without.
};

// The positions first .. last, without last.
std::vector<std::int32_t> positions(std::int64_t first, std::int64_t last);

struct Program {
  struct Op {
    OpRecord record;
    BodyId body = kNone;
    std::int32_t first_operand = 0, operand_count = 0;
    std::int32_t holder = kNone;  // Into `holders`.
  };
  struct Holder {
    StringId title = kEmptyString;  // Of its group; the op if empty.
    std::vector<BodyUse> uses;
  };
  struct Result {
    Value value;
    StringId name = kEmptyString, type = kEmptyString;  // Its producer's if empty.
  };
  struct Body {
    StringId name = kEmptyString;  // A named body that nothing uses is drawn beside the main one.
    std::vector<OpId> ops;         // In source order, arguments included.
    std::vector<OpId> arguments;
    std::vector<Result> results;
  };

  BodyId add_body(StringId name = kEmptyString);
  OpId add_op(BodyId body, const OpRecord& record) {
    const auto id = static_cast<OpId>(ops.size());
    if (id >= kMaxNodes) check_node_count(id + 1);
    make_room(ops);
    Op& op = ops.emplace_back();
    op.record = record;
    op.body = body;
    make_room(bodies[body].ops);
    return bodies[body].ops.emplace_back(id);
  }
  OpId add_argument(BodyId body, const OpRecord& record);
  // Operands may be values of the op's own body or of one that encloses it, earlier or later.
  void set_operands(OpId op, std::span<const Operand> values) {
    if (operands.size() + values.size() > kMaxEdges)
      check_edge_count(std::ssize(operands) + std::ssize(values));
    ops[op].first_operand = static_cast<std::int32_t>(operands.size());
    ops[op].operand_count = static_cast<std::int32_t>(values.size());
    make_room(operands, values.size());
    for (const Operand& value : values) operands.push_back(value);
  }
  void set_bodies(OpId op, std::vector<BodyUse> uses, StringId title = kEmptyString);

  [[nodiscard]] std::span<const Operand> operands_of(OpId op) const {
    return std::span(operands).subspan(ops[op].first_operand, ops[op].operand_count);
  }

  GraphBuilder builder;  // For strings, attributes and the graph's own fields.
  Scopes scopes;
  std::vector<Op> ops;
  std::vector<Operand> operands;
  std::vector<Holder> holders;
  std::vector<Body> bodies;
};

// Copies each body once per use, as a group with the attribute `body_of`. The op that holds the body comes
// last in that group. Its operands are those that the body does not take, then the body's results.
// A recursive call stays a plain op. The results of `main` become output nodes. Throws LimitError.
Graph expand(Program program, BodyId main);

}  // namespace opweave
