// The types within and after If, Loop and Scan.
#pragma once

#include <functional>
#include <vector>

#include "importers/onnx/rules.h"

namespace opweave::onnx {

// Reads one of a node's subgraphs with these arguments, in place of any earlier reading. Returns its results.
using ReadSubgraph = std::function<std::vector<Fact>(std::size_t index, const std::vector<Fact>& arguments)>;

// Does nothing for another op. If `may_reread`, a loop's body is read until the shapes that it carries
// settle; else it is read once, without them.
void infer_control_flow(Call& call, std::size_t subgraphs, const ReadSubgraph& read, bool may_reread);

}  // namespace opweave::onnx
