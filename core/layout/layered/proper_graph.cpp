// The work is divided into *batches* of consecutive layers, each small enough for the cache. Every segment
// and link is first handed to the batches that it reaches, and the batches are then filled in parallel.
#include "core/layout/layered/proper_graph.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tuple>

#include "core/layout/layered/contracts.h"

namespace opweave::layered {
namespace {

// The weight of each kind of link. Heavier links are made upright first, so the main chain of a network is
// straight, and its parameters and side branches give way.
constexpr int kSegmentWeight = 240, kChainWeight = 48, kLaneWeight = 16, kLeafWeight = 8, kBranchWeight = 4;
// Nobody reads an order into a hub's users, or into those many layers away. Ordering the latter as well adds
// 2% to the ink and the area of the corpus's twins.
constexpr int kMostOrderedChildren = 32, kFurthestOrderedChild = 3;

class Batches {
 public:
  explicit Batches(const SparseGraph& sparse) : layers_(sparse.layer_count) {
    constexpr int kSegmentsInBatch = 1024, kMostBatches = 1024;
    const int most = std::clamp(count_of(sparse.segments) / kSegmentsInBatch, 1, kMostBatches);
    const bool is_small = count_of(sparse.segments) < kGrain;
    while (count() > (is_small ? 1 : most)) ++shift_;
  }

  [[nodiscard]] int count() const { return of(layers_ - 1) + 1; }
  [[nodiscard]] int of(int layer) const { return layer >> shift_; }
  [[nodiscard]] int first(int batch) const { return batch << shift_; }
  [[nodiscard]] int end(int batch) const { return std::min(first(batch + 1), layers_); }

 private:
  int layers_, shift_ = 0;
};

// Numbers the vertices, and finds a segment's vertex in a given layer.
class VertexIndex {
 public:
  VertexIndex(const SparseGraph& sparse, const Batches& batches, ProperGraph& proper)
      : origin_(sparse.segments.size()) {
    const int segments = count_of(sparse.segments);
    const Array<Portion> portions = find_portions(sparse, batches);
    const Buckets by_batch(batches.count(), count_of(portions),
                           [&](int p) { return batches.of(portions[p].first_layer); });
    proper.first_vertex.resize(sparse.layer_count + 1);
    for_each_task(batches.count(), [&](int batch) {
      std::vector<int> steps(batches.end(batch) - batches.first(batch) + 1);
      for (const int p : by_batch[batch]) {
        ++steps[portions[p].first_layer - batches.first(batch)];
        --steps[portions[p].last_layer + 1 - batches.first(batch)];
      }
      std::partial_sum(steps.begin(), steps.end() - 1, &proper.first_vertex[batches.first(batch)]);
    });
    std::exclusive_scan(proper.first_vertex.begin(), proper.first_vertex.end(), proper.first_vertex.begin(),
                        0);

    const int vertices = proper.first_vertex.back();
    vertices_.resize(vertices);
    proper.segment_of_vertex.resize(vertices);
    proper.trait.resize(vertices);
    proper.top_vertex.resize(segments);
    proper.segments_begun.resize(sparse.layer_count);
    for_each_task(batches.count(), [&](int batch) {
      std::vector<int> next(&proper.first_vertex[batches.first(batch)],
                            &proper.first_vertex[batches.end(batch)]);
      for (const int p : by_batch[batch]) number(portions[p], {next, batches.first(batch)}, proper);
    });
  }

  [[nodiscard]] int at(int segment, int layer) const { return vertices_[origin_[segment] + layer]; }

 private:
  // What one batch holds of a segment.
  struct Portion {
    int segment, first_layer, last_layer;
    Trait trait;  // Its `continues` tells whether the segment goes on beyond the portion.
  };

  // Lists the portions in the initial order. It also gives each segment its stretch of `vertices_`.
  Array<Portion> find_portions(const SparseGraph& sparse, const Batches& batches) {
    struct Place {
      int portion = 0, vertex = 0;
      Place operator+(const Place& other) const { return {portion + other.portion, vertex + other.vertex}; }
    };
    const Array<int> order = initial_order(sparse);
    const Offsets<Place> places(count_of(order), {}, [&](int i) {
      const Segment& segment = sparse.segments[order[i]];
      return Place{batches.of(segment.last_layer) - batches.of(segment.first_layer) + 1,
                   segment.last_layer - segment.first_layer + 1};
    });
    Array<Portion> portions(places.end().portion);
    places.for_each([&](int i, Place& at) {
      const Segment& segment = sparse.segments[order[i]];
      origin_[order[i]] = at.vertex - segment.first_layer;
      at.vertex += segment.last_layer - segment.first_layer + 1;
      for (int first = segment.first_layer, last = 0; first <= segment.last_layer; first = last + 1) {
        last = std::min(segment.last_layer, batches.end(batches.of(first)) - 1);
        portions[at.portion++] = {
            order[i], first, last,
            Trait::of(segment.kind, segment.half, first > segment.first_layer, last < segment.last_layer)};
      }
    });
    return portions;
  }

  void number(const Portion& portion, OffsetSpan<int> next, ProperGraph& proper) {
    const Trait trait = portion.trait;
    const bool joined = trait.kind() != SegmentKind::kWall;
    if (!trait.continues(kAbove)) {
      proper.top_vertex[portion.segment] = next[portion.first_layer];
      ++proper.segments_begun[portion.first_layer];
    }
    for (int l = portion.first_layer; l <= portion.last_layer; ++l) {
      const int vertex = vertices_[origin_[portion.segment] + l] = next[l]++;
      proper.segment_of_vertex[vertex] = portion.segment;
      proper.trait[vertex] = Trait::of(trait.kind(), trait.half(),
                                       joined && (l > portion.first_layer || trait.continues(kAbove)),
                                       joined && (l < portion.last_layer || trait.continues(kBelow)));
    }
  }

  Array<int> origin_, vertices_;
};

// Where along a vertex a leg should arrive, and why.
struct OrderRequest {
  std::uint16_t port_rank = kMiddlePortRank;
  OrderRule order_rule = OrderRule::kFree;
};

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

struct Link {
  int vertex[2];  // Per way.
  OrderRequest request[2];
  int leg;
  std::uint8_t weight;
  std::uint8_t ends;  // Bits: which of the leg's ends it serves.
};

// A leg has a link at each end that it does not share, or one for both if it has no lane. Link 2 * leg + end
// is the one at that end.
class LinkMaker {
 public:
  LinkMaker(const LayoutInput& input, const Degrees& degrees, const SparseGraph& sparse,
            const VertexIndex& index)
      : input_(input),
        degrees_(degrees),
        sparse_(sparse),
        index_(index),
        operand_(number_operands(input)),
        child_(number_children(input, degrees)),
        ordered_(find_ordering_requests(input, sparse)) {}

  // The layer above the link, or kNone if there is no such link.
  [[nodiscard]] int upper_layer(int number) const {
    const Leg& leg = sparse_.legs[number / 2];
    const int end = number % 2;
    if ((end == 1 && leg.lane == kNone) || end == leg.shared_end || leg.segment[0] == leg.segment[1])
      return kNone;
    const int own = sparse_.layer_of(leg.segment[end]);
    return own - (sparse_.layer_of(leg.segment[1 - end]) < own);
  }

  [[nodiscard]] Link make(int number) const {
    const int i = number / 2, end = number % 2;
    const Leg& leg = sparse_.legs[i];
    const int layer[2] = {sparse_.layer_of(leg.segment[0]), sparse_.layer_of(leg.segment[1])};
    const int way = layer[1 - end] < layer[end] ? kAbove : kBelow;
    Link link{.vertex = {},
              .request = {},
              .leg = i,
              .weight = weight_of(i),
              .ends = static_cast<std::uint8_t>(leg.lane == kNone ? 3 : 1 << end)};
    link.vertex[1 - way] = index_.at(leg.segment[end], layer[end]);
    link.request[1 - way] = request(i, end);
    link.vertex[way] =
        index_.at(leg.lane == kNone ? leg.segment[1] : leg.lane, neighbouring_layer(layer[end], way));
    if (leg.lane == kNone) link.request[way] = request(i, 1);
    if (layer[0] == layer[1] && !sparse_.folded)
      link.request[way] = request_place(end, 2, OrderRule::kFlatEdge);
    return link;
  }

 private:
  [[nodiscard]] OrderRequest request(int i, int end) const {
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

  [[nodiscard]] std::uint8_t weight_of(int i) const {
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

  const LayoutInput& input_;
  const Degrees& degrees_;
  const SparseGraph& sparse_;
  const VertexIndex& index_;
  Array<int> operand_;
  Array<std::uint8_t> child_;
  std::vector<OrderRequest> ordered_;
};

// The links in the gaps below a batch's layers, which are numbered from `first_link` on.
struct BatchOfLinks {
  int first_layer, end_layer, first_link;
  std::vector<Link> links;  // Those of legs.
};

// Fills the batch's half-links that lead one way, each segment's own first. Returns each link's half-link.
std::vector<int> fill_half_links(const SparseGraph& sparse, const VertexIndex& index,
                                 const BatchOfLinks& batch, int way, ProperGraph& proper) {
  const int top = std::min(batch.first_layer + 1 - way, sparse.layer_count),
            bottom = std::min(batch.end_layer + 1 - way, sparse.layer_count);
  const int first_vertex = proper.first_vertex[top];
  std::vector<int> counts(proper.first_vertex[bottom] - first_vertex), half_link_of_link(batch.links.size());
  const OffsetSpan<int> next{counts, first_vertex};
  for (const Link& link : batch.links) ++next[link.vertex[1 - way]];
  HalfLink* const half_links = proper.half_links[way].data();
  for (int l = top, half_link = batch.first_link; l < bottom; ++l) {
    for (int vertex = proper.first_vertex[l]; vertex < proper.first_vertex[l + 1]; ++vertex) {
      proper.first_half_link[way][vertex] = half_link;
      if (proper.trait[vertex].continues(way)) {
        const int other = index.at(proper.segment_of_vertex[vertex], neighbouring_layer(l, way));
        half_links[half_link] = {.other = other,
                                 .port_rank = kMiddlePortRank,
                                 .order_rule = OrderRule::kFree,
                                 .weight = kSegmentWeight};
        (way == kBelow ? proper.leg_of_link : proper.link_of_half_link_above)[half_link++] =
            way == kBelow ? kNone : proper.first_half_link[kBelow][other];
      }
      half_link += std::exchange(next[vertex], half_link);
    }
  }
  for (std::size_t k = 0; k < batch.links.size(); ++k) {
    const Link& link = batch.links[k];
    half_links[half_link_of_link[k] = next[link.vertex[1 - way]]++] = {
        .other = link.vertex[way],
        .port_rank = link.request[way].port_rank,
        .order_rule = link.request[way].order_rule,
        .weight = link.weight};
  }
  return half_link_of_link;
}

void fill_batch(const VertexIndex& index, const BatchOfLinks& batch, SparseGraph& sparse,
                ProperGraph& proper) {
  const std::vector<int> half_link_below = fill_half_links(sparse, index, batch, kBelow, proper);
  const std::vector<int> half_link_above = fill_half_links(sparse, index, batch, kAbove, proper);
  for (std::size_t k = 0; k < batch.links.size(); ++k) {
    const Link& link = batch.links[k];
    proper.link_of_half_link_above[half_link_above[k]] = half_link_below[k];
    proper.leg_of_link[half_link_below[k]] = link.leg;
    for (const int end : {0, 1})
      if (link.ends >> end & 1) sparse.legs[link.leg].link[end] = half_link_below[k];
  }
}

}  // namespace

ProperGraph make_proper_graph(const LayoutInput& input, const Degrees& degrees, SparseGraph& sparse) {
  ProperGraph proper;
  const Batches batches(sparse);
  const VertexIndex index(sparse, batches, proper);
  const LinkMaker maker(input, degrees, sparse, index);
  const Buckets by_batch(batches.count(), 2 * count_of(sparse.legs),
                         [&](int number) { return batches.of(maker.upper_layer(number)); });
  std::vector<int> first_link(batches.count() + 1);
  for_each_task(batches.count(), [&](int batch) {
    const auto traits = proper.trait.begin();
    first_link[batch] = count_of(by_batch[batch]) +
                        static_cast<int>(std::count_if(traits + proper.first_vertex[batches.first(batch)],
                                                       traits + proper.first_vertex[batches.end(batch)],
                                                       [](Trait trait) { return trait.continues(kBelow); }));
  });
  std::exclusive_scan(first_link.begin(), first_link.end(), first_link.begin(), 0);

  const int links = first_link.back();
  for (const int way : {kAbove, kBelow}) {
    proper.half_links[way].resize(links);
    proper.first_half_link[way].resize(proper.trait.size() + 1);
    proper.first_half_link[way].back() = links;
  }
  std::fill_n(proper.first_half_link[kAbove].begin(), proper.first_vertex[1], 0);
  proper.link_of_half_link_above.resize(links);
  proper.leg_of_link.resize(links);
  for_each_task(batches.count(), [&](int b) {
    BatchOfLinks batch{.first_layer = batches.first(b),
                       .end_layer = batches.end(b),
                       .first_link = first_link[b],
                       .links = {}};
    batch.links.reserve(by_batch[b].size());
    for (const int number : by_batch[b]) batch.links.push_back(maker.make(number));
    fill_batch(index, batch, sparse, proper);
  });
  for_each_index(count_of(sparse.legs), [&](int i) {
    if (const int owner = sparse.trunk_owner[i]; owner != kNone)
      sparse.legs[i].link[sparse.legs[i].shared_end] = sparse.legs[owner].link[sparse.legs[i].shared_end];
  });
  assert(is_valid_order(view_of(sparse, proper), {}));
  return proper;
}

}  // namespace opweave::layered
