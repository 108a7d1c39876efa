#include "core/layout/force/separation.h"

#include "core/layout/cpu_machine.h"

namespace opweave::force {

std::vector<Point> separate_on_cpu(const Crowding& crowding) {
  CpuMachine machine;
  Separator separator(machine, crowding);
  return count_of(crowding.centre) < kFewestOnDevice ? separator.in_turn() : separator.in_rounds();
}

}  // namespace opweave::force
