#include "core/layout/layered/leg_wishes.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace opweave::layered {
namespace {

// The weight of each kind of link. Heavier links are made upright first, so the main chain of a network is
// straight, and its parameters and side branches give way.
constexpr int kChainWeight = 48, kLaneWeight = 16, kLeafWeight = 8, kBranchWeight = 4;
// Nobody reads an order into a hub's users, or into those many layers away. Ordering the latter as well adds
// 2% to the ink and the area of the corpus's twins.
constexpr int kMostOrderedChildren = 32, kFurthestOrderedChild = 3;

// Asks for the middle of the part `index` out of `count` equal parts.
OrderRequest request_place(std::int64_t index, std::int64_t count, OrderRule order_rule) {
  return {static_cast<std::uint16_t>(std::clamp<std::int64_t>((2 * index + 1) * 0x8000 / count, 0, 0xffff)),
          order_rule};
}

// Per edge: how many edges into its head come before it.
Array<int> number_operands(const LayoutInput& input) {
  const int edges = count_of(input.head);
  Array<int> index(edges);
  if (holds_for_any(edges - 1, [&](EdgeId e) { return input.head[e] > input.head[e + 1]; })) {
    std::vector<int> operands(input.size.size());
    for (EdgeId e = 0; e < edges; ++e) index[e] = operands[input.head[e]]++;
    return index;
  }
  Chunks{edges}.for_each([&](int /*chunk*/, EdgeId first, EdgeId end) {
    index[first] = first - static_cast<EdgeId>(std::ranges::lower_bound(input.head, input.head[first]) -
                                               input.head.begin());
    for (EdgeId e = first + 1; e < end; ++e)
      index[e] = input.head[e] == input.head[e - 1] ? index[e - 1] + 1 : 0;
  });
  return index;
}

// Per edge: how many edges out of its tail were written before it. It is 0 throughout for a hub, whose users
// are in no order that a reader could follow.
Array<std::uint8_t> number_children(const LayoutInput& input, const Degrees& degrees) {
  const int edges = count_of(input.tail);
  const Buckets by_tail(count_of(input.size), edges, [&](EdgeId e) {
    const int children = degrees.out[input.tail[e]];
    return children > 1 && children <= kMostOrderedChildren ? input.tail[e] : kNone;
  });
  const auto written = [&](EdgeId e) { return std::pair{value_or(input.sequence, e, e), e}; };
  Array<std::uint8_t> index = filled<std::uint8_t>(edges, 0);
  for_each_index(count_of(by_tail.members()), [&](int i) {
    const EdgeId e = by_tail.members()[i];
    for (const EdgeId sibling : by_tail[input.tail[e]]) index[e] += written(sibling) < written(e);
  });
  return index;
}

// Per leg and end, if any node wants its edges in order.
std::vector<OrderRequest> find_ordering_requests(const LayoutInput& input, const SparseGraph& sparse) {
  if (input.ordering.empty()) return {};
  std::vector<std::tuple<int, int, int, int>> ordered;  // Node, end, sequence, leg.
  for (int i = 0; i < count_of(sparse.legs); ++i) {
    const Leg& leg = sparse.legs[i];
    for (const int end : {0, 1})
      if (const NodeId v = leg.segment[end]; v < count_of(input.size) && leg.port_end[end] == kNone &&
                                             (input.ordering[v] & (end == 0 ? kOrderOut : kOrderIn)) != 0)
        ordered.emplace_back(v, end, value_or(input.sequence, leg.edge, leg.edge), i);
  }
  std::ranges::sort(ordered);
  std::vector<OrderRequest> requests(2 * sparse.legs.size());
  for (int first = 0, last = 0; first < count_of(ordered); first = last) {
    const auto [v, end, sequence, leg] = ordered[first];
    while (last < count_of(ordered) && std::get<0>(ordered[last]) == v && std::get<1>(ordered[last]) == end)
      ++last;
    for (int k = first; k < last; ++k)
      requests[2 * std::get<3>(ordered[k]) + end] =
          request_place(k - first, last - first, OrderRule::kOrdering);
  }
  return requests;
}

}  // namespace

LegWishes::LegWishes(const LayoutInput& input, const Degrees& degrees, const SparseGraph& sparse)
    : input_(input),
      degrees_(degrees),
      sparse_(sparse),
      operand_(number_operands(input)),
      child_(number_children(input, degrees)),
      ordered_(find_ordering_requests(input, sparse)) {}

OrderRequest LegWishes::request(int i, int end) const {
  const Leg& leg = sparse_.legs[i];
  const NodeId v = leg.segment[end];
  if (v >= count_of(input_.size)) return {};
  if (leg.port_end[end] != kNone) {
    const Length room = sparse_.segments[v].left;
    return request_place(sparse_.port_ends[leg.port_end[end]].terminal + room, std::int64_t{2} * room,
                         OrderRule::kPort);
  }
  if (const OrderRequest ordered = value_or(ordered_, 2 * i + end, {});
      ordered.order_rule != OrderRule::kFree)
    return ordered;
  // Boxes that each fed the next on the same side would form a staircase.
  const int box = sparse_.segments[v].box;
  if (end == 0 && degrees_.out[v] > 1 && degrees_.out[v] <= kMostOrderedChildren &&
      (box == kNone || box == sparse_.segments[leg.segment[1]].box) &&
      std::abs(sparse_.layer_of(leg.segment[1]) - sparse_.layer_of(v)) <= kFurthestOrderedChild)
    return request_place(child_[leg.edge], degrees_.out[v], OrderRule::kChild);
  return end == 1 && degrees_.in[v] > 1
             ? request_place(operand_[leg.edge], degrees_.in[v], OrderRule::kOperand)
             : OrderRequest{};
}

std::uint8_t LegWishes::weight_of(int i) const {
  const Leg& leg = sparse_.legs[i];
  const auto degree = [&](int end) {
    return sparse_.departures[leg.segment[end]] + sparse_.arrivals[leg.segment[end]];
  };
  const auto [fewer, more] = std::minmax({degree(0), degree(1)});
  const int owner = sparse_.trunk_owner[i] == kNone ? i : sparse_.trunk_owner[i];
  const bool crosses_fold = sparse_.segments[leg.segment[0]].half != sparse_.segments[leg.segment[1]].half;
  int base = fewer == 1 ? kLeafWeight : kChainWeight - 2 * std::min(more, 8);
  if (leg.lane != kNone) base = std::min(base, kLaneWeight);
  if (sparse_.branches[owner] || crosses_fold) base = kBranchWeight;
  const int weight = std::clamp(value_or(input_.weight, leg.edge, 1), 0, kSegmentWeight);
  return static_cast<std::uint8_t>(std::clamp(base * weight, 1, kSegmentWeight));
}

}  // namespace opweave::layered
