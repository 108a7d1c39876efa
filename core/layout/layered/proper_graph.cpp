// The work is divided into *batches* of consecutive layers, each small enough for the cache. Every segment
// and link is first handed to the batches that it reaches, and the batches are then filled in parallel.
#include "core/layout/layered/proper_graph.h"

#include <algorithm>
#include <numeric>

#include "core/layout/layered/contracts.h"
#include "core/layout/layered/leg_wishes.h"

namespace opweave::layered {
namespace {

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

  [[nodiscard]] LinkRules rules(const SparseGraph& sparse) const {
    return {sparse.segments, sparse.legs, origin_, vertices_, sparse.folded};
  }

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

// The links in the gaps below a batch's layers, which are numbered from `first_link` on.
struct BatchOfLinks {
  int first_layer, end_layer, first_link;
  std::vector<Link> links;  // Those of legs.
};

// Fills the batch's half-links that lead one way, each segment's own first. Returns each link's half-link.
std::vector<int> fill_half_links(const SparseGraph& sparse, const LinkRules& rules, const BatchOfLinks& batch,
                                 int way, ProperGraph& proper) {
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
        const int other = rules.vertex_at(proper.segment_of_vertex[vertex], neighbouring_layer(l, way));
        half_links[half_link] = half_link_within_segment(other);
        (way == kBelow ? proper.leg_of_link : proper.link_of_half_link_above)[half_link++] =
            way == kBelow ? kNone : proper.first_half_link[kBelow][other];
      }
      half_link += std::exchange(next[vertex], half_link);
    }
  }
  for (std::size_t k = 0; k < batch.links.size(); ++k) {
    const Link& link = batch.links[k];
    half_links[half_link_of_link[k] = next[link.vertex[1 - way]]++] = link.leading(way);
  }
  return half_link_of_link;
}

void fill_batch(const LinkRules& rules, const BatchOfLinks& batch, SparseGraph& sparse, ProperGraph& proper) {
  const std::vector<int> half_link_below = fill_half_links(sparse, rules, batch, kBelow, proper);
  const std::vector<int> half_link_above = fill_half_links(sparse, rules, batch, kAbove, proper);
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
  const LinkRules rules = index.rules(sparse);
  const LegWishes wishes(input, degrees, sparse);
  const Buckets by_batch(batches.count(), 2 * count_of(sparse.legs),
                         [&](int number) { return batches.of(rules.upper_layer(number)); });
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
    for (const int number : by_batch[b]) batch.links.push_back(rules.make(number, wishes.of(number / 2)));
    fill_batch(rules, batch, sparse, proper);
  });
  for_each_index(count_of(sparse.legs), FollowTrunk{sparse.legs, sparse.trunk_owner});
  proper.first_link.resize(proper.first_vertex.size());
  for_each_index(count_of(proper.first_link), [&](int l) {
    proper.first_link[l] = proper.first_half_link[kBelow][proper.first_vertex[l]];
  });
  assert(is_valid_order(view_of(sparse, proper), {}));
  return proper;
}

}  // namespace opweave::layered
