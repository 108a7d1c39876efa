#include "core/layout/cpu_machine.h"
#include "core/layout/layered/passes/run.h"

namespace opweave::layered {

Layout run_on_cpu(const Job& job) {
  CpuMachine machine;
  return Passes(machine, job).run();
}

}  // namespace opweave::layered
