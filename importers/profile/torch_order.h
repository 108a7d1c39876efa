// PyTorch's events name ops, not nodes. They are lined up with a graph's ops by order, name and shapes.
#pragma once

#include "importers/profile/placement.h"

namespace opweave::profile {

struct TorchOps {
  explicit TorchOps(const Trace& of);

  [[nodiscard]] std::string_view name(std::int32_t i) const { return trace.strings[events[i]->name]; }
  // Other events only wrap ops: a backward function, or a compiled region.
  [[nodiscard]] bool is_op(std::int32_t i) const;

  const Trace& trace;
  Events events;
  // Per event.
  std::vector<std::int32_t> parent;
  std::vector<std::int32_t> backward_of;  // The backward function that it is, or lies in.
};

// Sets the run and the node in `samples`, which has one for each event, where it finds them. Returns the
// number of runs, or 0 if the ops are not this graph's.
std::int32_t place_by_order(const TorchOps& ops, const Analyses& graph, std::vector<Sample>& samples);

}  // namespace opweave::profile
