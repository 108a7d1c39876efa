// The passes that turn a plan into geometry, once for each back end.
#pragma once

#include "core/error.h"
#include "core/layout/layered/plan.h"
#include "core/layout/stopwatch.h"

namespace opweave::layered {

struct Job {
  const LayoutInput& input;
  const Plan& plan;
  Size aspect;  // Upright.
  std::uint32_t seed;
  Stopwatch& stopwatch;
};

// Each returns all of a layout but `returns` and `report`.
Layout run_on_cpu(const Job& job);
Layout run_on_cuda(const Job& job);

}  // namespace opweave::layered
