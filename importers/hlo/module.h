// An HLO module as its text and its protocol buffer both give it: computations of instructions.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "importers/program/program.h"

namespace opweave::hlo {

inline constexpr std::size_t kLongestValue = 1024;  // Of an attribute.

struct Instruction {
  OpRecord record;
  std::vector<Operand> operands;  // Control predecessors come last.
  std::vector<Attr> attrs;
  std::vector<BodyUse> uses;  // Each with the name of its attribute as role.
  std::int32_t parameter_number = 0;

  void clear();
};

// What an instruction's metadata tell.
struct Origin {
  StringId path = kEmptyString, source = kEmptyString;
  ScopeId scope = kNone;
};

class Module {
 public:
  struct Computation {
    BodyId body = kNone;
    std::vector<std::pair<std::int32_t, OpId>> parameters{};
    OpId root = kNone;  // The last instruction, unless one is named.
  };

  GraphBuilder& builder() { return program_.builder; }
  [[nodiscard]] StringId type_of(OpId op) const { return program_.ops[op].record.type; }
  Operand control_operand(OpId op);
  // `path` is the metadata's `op_name`.
  Origin origin_of(std::string_view path, std::string_view source);
  void set_origin(Instruction& instruction, const Origin& origin) const;

  Computation begin_computation(StringId name) { return {program_.add_body(name)}; }
  OpId add(Computation& computation, Instruction& instruction);
  void end_computation(Computation& computation);

  Graph finish(BodyId entry) &&;

 private:
  void set_passing(Instruction& instruction);
  bool name_if_one_op(const BodyUse& use, Instruction& instruction);

  Program program_;
  const StringId scope_key_ = builder().intern("scope"), source_key_ = builder().intern("source"),
                 parameter_op_ = builder().intern("parameter"), constant_op_ = builder().intern("constant");
};

}  // namespace opweave::hlo
