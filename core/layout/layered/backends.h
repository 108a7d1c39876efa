// The passes that turn a sparse graph into geometry, once for each back end.
#pragma once

#include "core/error.h"
#include "core/layout/layered/plan.h"
#include "core/layout/stopwatch.h"

namespace opweave::layered {

struct Job {
  const LayoutInput& input;
  const Degrees& degrees;
  Plan& plan;  // It has the sparse graph, and the back end completes it.
  Effort effort;
  Size aspect;  // The shape to fill, as it is in the upright drawing.
  std::uint32_t seed;
  Stopwatch& stopwatch;
};

// Each returns a layout that lacks only `returns` and `report`.
Layout run_on_cpu(const Job& job);
Layout run_on_cuda(const Job& job);

struct Stamps;
void stamp_edges_on_cuda(const Stamps& stamps, Layout& layout);

// Places all strips on the host's threads, and returns each vertex's x. The device hands this step over if
// the plan needs fast threads.
std::vector<Length> place_on_cpu(const Plan& plan, const std::vector<int>& vertex_in_slot);

}  // namespace opweave::layered
