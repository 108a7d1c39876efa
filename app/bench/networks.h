// Networks of any size, with the shapes that real ones have.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/graph.h"

namespace opweave {

// recurrent:   an unrolled gated cell and its gradient. Shared weights are hubs, and saved activations
//              make nested long edges.
// transformer: blocks with several heads and weights of their own, and their gradient.
// residual:    the forward pass of a deep residual network.
// irregular:   randomly wired cells, so that nothing repeats and nothing can be stamped.
// wide:        a few layers that grow with the size, and whose edges run far sideways.
inline constexpr std::array<std::string_view, 5> kNetworkNames{"recurrent", "transformer", "residual",
                                                               "irregular", "wide"};

// Has as many whole blocks as give about `ops` ops. Throws UsageError for another name.
Graph generate_network(std::string_view name, std::int64_t ops);

}  // namespace opweave
