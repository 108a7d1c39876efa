#include "core/analysis/analyses.h"

#include "core/analysis/motifs.h"
#include "core/costs/costs.h"
#include "core/costs/memory.h"
#include "core/repeats/thorough.h"

namespace opweave {

const Repeats& Analyses::repeats() const {
  return repeats_.get([&] { return find_repeats_thoroughly(*graph_, plain_repeats()); });
}

const Repeats& Analyses::plain_repeats() const {
  return plain_repeats_.get([&] { return find_repeats(*graph_); });
}

const Flow& Analyses::flow() const {
  return flow_.get([&] { return Flow(*graph_); });
}

const Roles& Analyses::roles() const {
  return roles_.get([&] { return Roles(flow()); });
}

const Phases& Analyses::phases() const {
  return phases_.get([&] { return Phases(flow(), roles()); });
}

const Motifs& Analyses::motifs() const {
  return motifs_.get([&] { return Motifs(flow(), roles(), phases()); });
}

const Costs& Analyses::costs() const {
  return costs_.get([&] { return Costs(flow()); });
}

const Memory& Analyses::memory() const {
  return memory_.get([&] { return Memory(flow()); });
}

}  // namespace opweave
