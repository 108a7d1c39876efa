// The links that the legs make. The host's threads and the device number them each in their own way, and
// share these rules.
#pragma once

#include "core/layout/layered/records.h"

namespace opweave::layered {

// The weight of a link within a segment. No other link is heavier.
inline constexpr int kSegmentWeight = 240;

// Where along a vertex a leg should arrive, and why.
struct OrderRequest {
  std::uint16_t port_rank = kMiddlePortRank;
  OrderRule order_rule = OrderRule::kFree;
};

struct Link {
  int vertex[2];  // Per way.
  OrderRequest request[2];
  int leg;
  std::uint8_t weight;
  std::uint8_t ends;  // Bits: which of the leg's ends it serves.

  [[nodiscard]] OPWEAVE_HOST_DEVICE HalfLink leading(int way) const {
    return {vertex[way], request[way].port_rank, request[way].order_rule, weight};
  }
};

OPWEAVE_HOST_DEVICE inline HalfLink half_link_within_segment(int other) {
  return {other, kMiddlePortRank, OrderRule::kFree, kSegmentWeight};
}

// What the input asks of a leg's links.
struct LegWish {
  OrderRequest request[2];  // Per end.
  std::uint8_t weight;
};

// A leg has a link at each end that it does not share, or one for both if it has no lane. Link 2 * leg + end
// is the one at that end.
struct LinkRules {
  Span<const Segment> segments;
  Span<const Leg> legs;
  // A segment's vertex in a layer is vertices[origin[segment] + layer].
  Span<const int> origin, vertices;
  bool folded;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int vertex_at(int segment, int layer) const {
    return vertices[origin[segment] + layer];
  }

  // The layer above the link, or kNone if there is no such link.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int upper_layer(int number) const {
    const Leg& leg = legs[number / 2];
    const int end = number % 2;
    if ((end == 1 && leg.lane == kNone) || end == leg.shared_end || leg.segment[0] == leg.segment[1])
      return kNone;
    const int own = segments[leg.segment[end]].first_layer;
    return own - (segments[leg.segment[1 - end]].first_layer < own);
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE Link make(int number, const LegWish& wish) const {
    const int end = number % 2;
    const Leg& leg = legs[number / 2];
    const int layer[2] = {segments[leg.segment[0]].first_layer, segments[leg.segment[1]].first_layer};
    const int way = layer[1 - end] < layer[end] ? kAbove : kBelow;
    Link link{.vertex = {},
              .request = {},
              .leg = number / 2,
              .weight = wish.weight,
              .ends = static_cast<std::uint8_t>(leg.lane == kNone ? 3 : 1 << end)};
    link.vertex[1 - way] = vertex_at(leg.segment[end], layer[end]);
    link.request[1 - way] = wish.request[end];
    link.vertex[way] =
        vertex_at(leg.lane == kNone ? leg.segment[1] : leg.lane, neighbouring_layer(layer[end], way));
    if (leg.lane == kNone) link.request[way] = wish.request[1];
    // A quarter and three quarters of the way along.
    if (layer[0] == layer[1] && !folded)
      link.request[way] = {static_cast<std::uint16_t>(end == 0 ? 0x4000 : 0xc000), OrderRule::kFlatEdge};
    return link;
  }
};

// A leg that follows a trunk has the link of the trunk's owner at that end.
struct FollowTrunk {
  Span<Leg> legs;
  Span<const int> trunk_owner;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    if (const int owner = trunk_owner[i]; owner != kNone)
      legs[i].link[legs[i].shared_end] = legs[owner].link[legs[i].shared_end];
  }
};

}  // namespace opweave::layered
