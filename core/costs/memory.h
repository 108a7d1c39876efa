// The memory that a graph's values take while its ops run in the file's order. See docs/costs.md.
#pragma once

#include <vector>

#include "core/analysis/flow.h"

namespace opweave {

struct Memory {
  // O(nodes + edges), but for sorting what is live at the peak.
  explicit Memory(const Flow& flow);

  struct Value {
    double bytes = 0;
    NodeId maker = kNone;
    NodeId last_user = kNone;  // kNone if nothing uses it.
  };

  // Per node: the bytes that are live while it runs. All are NaN if most values have no known size.
  std::vector<double> live_bytes;
  NodeId peak_node = kNone;    // The first with the most, or kNone.
  std::vector<Value> at_peak;  // Largest first.
};

}  // namespace opweave
