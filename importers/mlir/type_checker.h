// Custom syntax need not list a result's type last, so in an unknown dialect that type is a guess. The ops
// that use the value often spell its type, and so settle it.
#pragma once

#include <map>
#include <string>

#include "importers/load.h"
#include "importers/program/program.h"
#include "importers/text/scanner.h"
#include "importers/text/strings.h"

namespace opweave::mlir {

class TypeChecker {
 public:
  explicit TypeChecker(Program& program) : program_(program) {}

  // `op` has one result, whose type is unknown or else guessed from its text at `offset`.
  void doubt(OpId op, std::size_t offset) { doubts_.emplace_hint(doubts_.end(), op, offset); }
  [[nodiscard]] bool has_doubts() const { return !doubts_.empty(); }

  void settle(OpId op, std::string_view type) {
    if (!type.starts_with('<') && doubts_.erase(op) > 0)
      program_.ops[op].record.type = program_.builder.intern(type);
  }

  void warn_of_guesses(const Scanner& in, const LoadOptions& options) {
    std::erase_if(doubts_,
                  [&](const auto& doubt) { return program_.ops[doubt.first].record.type == kEmptyString; });
    if (doubts_.empty() || !options.warn) return;
    const auto [op, offset] = *doubts_.begin();
    const std::string others =
        doubts_.size() == 1 ? "" : " (and of " + std::to_string(doubts_.size() - 1) + " more)";
    options.warn(in.place(offset) + ": the type of this " +
                 quoted(program_.builder.graph().strings[program_.ops[op].record.op]) + others +
                 " is a guess, and may be its operand's; print with --mlir-print-op-generic to be sure");
  }

 private:
  Program& program_;
  std::map<OpId, std::size_t> doubts_;
};

}  // namespace opweave::mlir
