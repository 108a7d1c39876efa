#include "core/layout/bundling/paths.h"
#include "core/layout/cpu_machine.h"

namespace opweave::bundling {

Paths run_on_cpu(const Job& job) {
  CpuMachine machine;
  return draw_paths(machine, job);
}

}  // namespace opweave::bundling
