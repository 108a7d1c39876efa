// Other engines, measured on the bare topology that opweave was given, with the same node sizes.
#pragma once

#include <string>
#include <vector>

#include "app/bench/measure.h"

namespace opweave {

struct Peer {
  std::string name;
  std::vector<std::string> command;  // Reads DOT and prints Graphviz's plain format.
};

// dot and igraph's Sugiyama beside a layered layout; otherwise sfdp and igraph's Fruchterman-Reingold.
std::vector<Peer> peers_of(Method method);

// One run. Graphviz's time includes its reading and writing, and igraph's is that of its layout call.
void measure_peer(const Peer& peer, const LayoutInput& input, Method method, int most_seconds,
                  Measurement& measurement);

inline constexpr std::string_view kNotInstalled = "not installed";

}  // namespace opweave
