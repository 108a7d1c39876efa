#include "core/analysis/analyses.h"

namespace opweave {

const Repeats& Analyses::repeats() const {
  return repeats_.get([&] { return find_repeats(*graph_); });
}

}  // namespace opweave
