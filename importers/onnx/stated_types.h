// Joins the types that a file states with those that are inferred.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/types/fixed_sizes.h"
#include "importers/onnx/facts.h"

namespace opweave::onnx {

class StatedTypes {
 public:
  explicit StatedTypes(const FixedSizes& fixed) : fixed_(fixed) {}

  // Names of sizes that first appear after this, such as `unk__7`, yield to an inferred size.
  void end_inputs() { reads_inputs_ = false; }

  // Adds what a TypeProto says to an inferred `fact`. If they contradict each other, returns the end of a
  // warning; the file then wins, unless sizes are fixed, which it may not have been written for.
  std::string merge_into(Fact& fact, std::string_view type_proto);

  // Lets each unknown size be followed through later ops.
  void tell_unknown_sizes_apart(Fact& fact);

  void note_fixed_sizes(Graph& graph) const { opweave::note_fixed_sizes(graph, fixed_, names_); }

 private:
  SizeExpr size_named(const std::string& text);

  const FixedSizes& fixed_;
  bool reads_inputs_ = true;
  SizeNames names_, input_names_;
  std::unordered_map<std::string, SizeExpr> sizes_;
  std::unordered_set<std::string> made_up_;  // The keys of sizes that the inputs do not explain.
  std::int64_t nameless_count_ = 0;
};

}  // namespace opweave::onnx
