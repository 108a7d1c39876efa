#include "core/layout/bundling/passes.h"
#include "core/layout/cpu_machine.h"

namespace opweave::bundling {

std::vector<Vector> run_on_cpu(const Job& job) {
  CpuMachine machine;
  return bundle(machine, job);
}

}  // namespace opweave::bundling
