// Chooses the clusters that become the nodes of a coarser network.
//
// Nodes pair up by handshakes: each offers itself along its firmest free bond, and two that choose each other
// are a pair. Those left over pair up with others that have the same firmest neighbour, which is what shrinks
// a star, or else join that neighbour's pair.
#pragma once

#include <cstdint>

#include "core/layout/force/bonds.h"
#include "core/layout/force/float_bits.h"

namespace opweave::force {

// The best of some bonds: its grip in the high half, and the other node in the low. It is 0 if there is none.
struct Grip {
  std::uint64_t best = 0;
  float strongest = 0;  // The greatest weight.

  // A light neighbour is preferred, so that clusters grow evenly. Chance adds up to a share `noise`.
  OPWEAVE_HOST_DEVICE static Grip of(const Network& network, const Bond& bond, std::uint32_t dice,
                                     float noise) {
    const float grip = bond.weight / (network.mass[bond.node] * network.mass[bond.other]) *
                       (1 + static_cast<float>(static_cast<int>(dice >> 16U)) * (noise / 65536));
    return {make_key(bits_of(grip), bond.other), bond.weight};
  }
  OPWEAVE_HOST_DEVICE Grip operator+(const Grip& other) const {
    return {most(best, other.best), most(strongest, other.strongest)};
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int node() const { return best == 0 ? kNone : low_half(best); }
};

// Per node.
struct Suitor {
  int mate;
  float weakest;  // It does not pair up along a bond of less weight.
};

struct FindFirmest {
  static constexpr float kNoise = 1.0F / 16, kWeakBond = 0.2F;

  Network network;
  std::uint32_t seed;
  int* firmest;
  Suitor* suitors;

  [[nodiscard]] OPWEAVE_HOST_DEVICE Grip term(int /*v*/, int b) const {
    const Bond bond = network.bonds[b];
    return Grip::of(network, bond, scramble(seed, bond.other), kNoise);
  }
  OPWEAVE_HOST_DEVICE void finish(int v, Grip grip) const {
    firmest[v] = grip.node();
    suitors[v] = {kNone, kWeakBond * grip.strongest};
  }
};

// Both ends of a bond give it the same grip, so the firmest free bond is always accepted.
struct Offer {
  Network network;
  const Suitor* suitors;
  std::uint32_t seed;
  float noise;
  int* offer;

  [[nodiscard]] OPWEAVE_HOST_DEVICE Grip term(int v, int b) const {
    if (suitors[v].mate != kNone) return {};
    const Bond bond = network.bonds[b];
    const Suitor other = suitors[bond.other];
    if (other.mate != kNone || bond.weight < most(suitors[v].weakest, other.weakest) ||
        (network.is_pinned(v) && network.is_pinned(bond.other)))
      return {};
    return Grip::of(network, bond, scramble(seed + least(v, bond.other), most(v, bond.other)), noise);
  }
  OPWEAVE_HOST_DEVICE void finish(int v, Grip grip) const { offer[v] = grip.node(); }
};

struct ShakeHands {
  const int* offer;
  Suitor* suitors;

  OPWEAVE_HOST_DEVICE void operator()(int v) const {
    if (offer[v] != kNone && offer[offer[v]] == v) suitors[v].mate = offer[v];
  }
};

// The nodes that are not left over, or must stay alone, go last.
struct KeyLeftovers {
  Network network;
  const int* firmest;
  const Suitor* suitors;
  std::uint64_t* keys;

  OPWEAVE_HOST_DEVICE void operator()(int v) const {
    const bool is_left = suitors[v].mate == kNone && firmest[v] != kNone && !network.is_pinned(v);
    keys[v] = make_key(is_left ? firmest[v] : network.size, v);
  }
};

// Keys each node by one member of its cluster.
struct KeyByLeader {
  const std::uint64_t* leftovers;
  int nodes;
  const Suitor* suitors;
  std::uint64_t* keys;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int v = low_half(leftovers[i]), neighbour = high_half(leftovers[i]);
    int leader = v;
    if (suitors[v].mate != kNone) {
      leader = least(v, suitors[v].mate);
    } else if (neighbour < nodes && (i ^ 1) < nodes && high_half(leftovers[i ^ 1]) == neighbour) {
      leader = low_half(leftovers[i & ~1]);
    } else if (neighbour < nodes && suitors[neighbour].mate != kNone) {
      leader = least(neighbour, suitors[neighbour].mate);
    }
    keys[v] = make_key(leader, v);
  }
};

template <class Machine>
class Matcher {
 public:
  Matcher(Machine& machine, int most_nodes)
      : machine_(machine),
        firmest_(machine.template make<int>(most_nodes)),
        offer_(machine.template make<int>(most_nodes)),
        suitors_(machine.template make<Suitor>(most_nodes)) {}

  // Ensures: room.keys holds a key for each node, sorted. Its high half names the cluster, and its low half
  // is
  //          the node. A cluster has at most 6 nodes, and at most one of them is pinned.
  void match(const Network& network, std::uint32_t seed, SortRoom<Machine>& room) {
    // A third would leave fewer nodes over, and give drawings with more stress.
    constexpr int kHandshakes = 2;
    const int nodes = network.size;
    machine_.for_each_row(nodes, network.first_bond, FindFirmest{network, seed, firmest_, suitors_});
    // Along a path of ever firmer bonds only one pair forms at a time, so chance counts for more each time.
    float noise = FindFirmest::kNoise;
    for (int round = 0; round < kHandshakes; ++round, noise *= 8) {
      machine_.for_each_row(nodes, network.first_bond,
                            Offer{network, suitors_, scramble(seed, round), noise, offer_});
      machine_.for_each(nodes, ShakeHands{offer_, suitors_});
    }
    machine_.for_each(nodes, KeyLeftovers{network, firmest_, suitors_, room.keys});
    room.sort(nodes, nodes);
    machine_.for_each(nodes, KeyByLeader{room.keys, nodes, suitors_, room.spare});
    std::swap(room.keys, room.spare);
    room.sort(nodes, nodes);
  }

 private:
  Machine& machine_;
  int *firmest_, *offer_;
  Suitor* suitors_;
};

}  // namespace opweave::force
