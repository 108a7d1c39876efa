// What Relay and Relax have in common: functions of expressions, whose values get names afterwards.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "importers/program/names.h"
#include "importers/text/scanner.h"

namespace opweave::tvm {

struct Call {
  std::string_view op;
  std::vector<Operand> operands{};
  std::vector<Attr> attrs{};
  std::vector<BodyUse> uses{};
};

class Module {
 public:
  explicit Module(Scanner& scanner) : in_(scanner) {}

  // Starts a body within the current one, and returns that one for `leave`.
  BodyId enter(BodyId body);
  void leave(BodyId outer);
  void define_function(std::string_view name, BodyId body);

  void add_argument(std::string_view name, std::string_view type);
  Value add_constant(std::string_view text, NodeKind kind);
  Value add_call(Call&& call);
  // Calls the function of this name, wherever it is defined. Without one it is a plain op.
  Value add_global_call(std::string_view name, Call call);
  void add_result(Value value) { program.bodies[body_].results.push_back({value}); }

  // Also gives the op that has just made `value` its name, and any type.
  void bind(std::string_view name, Value value, std::string_view type);
  void set_type(Value value, std::string_view type);
  [[nodiscard]] Value find(std::string_view name) { return names_[builder.graph().strings.find(name)].value; }
  // The cursor must be just behind `name`.
  Value variable(std::string_view name);

  // The main function is "main", else the first.
  Graph finish(std::string_view format) &&;

  Program program;
  GraphBuilder& builder = program.builder;

 private:
  Scanner& in_;
  Names names_;
  StringTable written_types_;
  std::vector<StringId> short_types_{kEmptyString};  // By id in `written_types_`.
  BodyId body_ = kNone, main_ = kNone;
  std::unordered_map<StringId, BodyId> functions_;
  std::vector<OpId> global_calls_;
};

// "f32[1,3]" for `Tensor[(1, 3), float32]` and `R.Tensor((1, 3), dtype="float32")`; other types as they are.
std::string short_type(std::string_view type);

}  // namespace opweave::tvm
