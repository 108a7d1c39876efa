// The force layout on the device: its hand-written kernels, and its share of the levels.
#include "core/layout/force/separation.h"
#include "core/layout/force/simulation.h"
#include "cuda/hops.cuh"
#include "cuda/machine.cuh"
#include "cuda/repulsion.cuh"

namespace opweave::force {
namespace {

// A copy of a network in the host's memory.
class HostNetwork {
 public:
  HostNetwork(CudaMachine& machine, const Network& network)
      : first_bond_(read_all(machine, network.first_bond, network.size + 1)),
        bonds_(read_all(machine, network.bonds, network.bond_count)),
        mass_(read_all(machine, network.mass, network.size)),
        pins_(read_all(machine, network.pins, network.pins == nullptr ? 0 : network.size)),
        landmarks_(read_all(machine, network.landmarks, network.landmark_count)),
        hops_(read_all(machine, network.hops, std::size_t{1} * network.landmark_count * network.size)),
        level_(network.level) {}

  Network view() {
    return {.level = level_,
            .size = count_of(mass_),
            .bond_count = count_of(bonds_),
            .landmark_count = count_of(landmarks_),
            .first_bond = first_bond_.data(),
            .bonds = bonds_.data(),
            .mass = mass_.data(),
            .pins = pins_.empty() ? nullptr : pins_.data(),
            .landmarks = landmarks_.data(),
            .hops = hops_.data()};
  }

 private:
  std::vector<int> first_bond_;
  std::vector<Bond> bonds_;
  std::vector<float> mass_;
  std::vector<Pin> pins_;
  std::vector<Landmark> landmarks_;
  std::vector<Hops> hops_;
  int level_;
};

}  // namespace

// Making the levels again takes less time than uploading those that the CPU has made.
Settled run_on_cuda(const Job& job, const Settled& settled) {
  CudaMachine machine;
  Finest finest(machine, job);
  Simulation simulation(machine, finest.room, job, finest.network, job.fewest_on_device - 1);
  if (settled.level != kNone) {
    simulation.go_on_from(settled);
  } else if (simulation.next_level().size < job.fewest_on_device) {
    Job small = job;
    if (job.watch) small.watch = [&](const std::vector<Vector>& position) { simulation.show(position); };
    simulation.go_on_from(settle_small_level(small, HostNetwork(machine, simulation.next_level()).view()));
  }
  while (!simulation.is_done()) simulation.settle_next_level();
  return simulation.last_settled();
}

std::vector<Point> separate_on_cuda(const Crowding& crowding) {
  CudaMachine machine;
  return Separator(machine, crowding).in_rounds();
}

}  // namespace opweave::force
