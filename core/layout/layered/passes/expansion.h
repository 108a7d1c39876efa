// Makes the proper graph on a device, by sorts and scans, so that only the sparse graph is uploaded. The
// result is that of make_proper_graph(), which suits a CPU's caches.
#pragma once

#include "core/layout/atomics.h"
#include "core/layout/layered/leg_wishes.h"
#include "core/layout/layered/passes/machine_arrays.h"
#include "core/layout/sort_keys.h"

namespace opweave::layered {

// How many of the sorted keys have a high half below `value`.
OPWEAVE_HOST_DEVICE inline int count_below(Span<const std::uint64_t> keys, int value) {
  int low = 0;
  for (int high = keys.size(); low < high;) {
    const int middle = low + (high - low) / 2;
    high_half(keys[middle]) < value ? low = middle + 1 : high = middle;
  }
  return low;
}

// An *entry* is a segment in one layer. Entries are numbered segment by segment, in the initial order. Sorted
// by layer, they are the vertices.
struct NumberVertices {
  enum Step : std::uint8_t { kLengths, kOrigins, kKeys, kLayers, kVertices };

  Step step;
  Span<const Segment> segments;
  Span<const int> order;
  Span<std::int64_t> ends;        // Per place in the order: the entry after its last.
  Span<int> first_entry;          // The same for its first, and one more.
  Span<int> origin, top_vertex;   // Per segment.
  Span<int> first_vertex, begun;  // Per layer, and one more.
  Span<std::uint64_t> keys{};     // Per entry, and then per vertex.
  Span<int> vertices{};           // Per entry: its segment, and then its vertex.
  Span<int> segment_of_vertex{};
  Span<Trait> trait{};

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    if (step == kLengths) {
      ends[i] = segments[order[i]].last_layer - segments[order[i]].first_layer + 1;
    } else if (step == kOrigins) {
      first_entry[i] = i == 0 ? 0 : static_cast<int>(ends[i - 1]);
      if (i < order.size()) origin[order[i]] = first_entry[i] - segments[order[i]].first_layer;
    } else if (step == kKeys) {
      vertices[i] = order[last_at_most(first_entry, i)];
      keys[i] = make_key(i - origin[vertices[i]], i);
    } else if (step == kLayers) {
      first_vertex[i] = count_below(keys, i);
      begun[i] = 0;
    } else {
      describe(i);
    }
  }

  OPWEAVE_HOST_DEVICE void describe(int vertex) const {
    const int layer = high_half(keys[vertex]), own = vertices[low_half(keys[vertex])];
    const Segment& segment = segments[own];
    const bool joined = segment.kind != SegmentKind::kWall;
    vertices[low_half(keys[vertex])] = vertex;
    segment_of_vertex[vertex] = own;
    trait[vertex] = Trait::of(segment.kind, segment.half, joined && layer > segment.first_layer,
                              joined && layer < segment.last_layer);
    if (layer > segment.first_layer) return;
    top_vertex[own] = vertex;
    add_atomically(begun[layer], 1);
  }
};

// The half-links that lead one way. Those of legs are sorted by their vertex, and a segment's own go between
// them. The way down comes first, since its half-links number the links.
struct NumberHalfLinks {
  enum Step : std::uint8_t { kKeys, kContinuing, kFirsts, kOwn, kOfLegs };

  Step step;
  int way;
  LinkRules rules;
  Span<const LegWish> wishes;
  Span<const int> first_vertex, segment_of_vertex;
  Span<const Trait> trait;
  Span<Leg> legs;
  Span<std::uint64_t> keys;  // Per end of a leg. Those without a link are sorted last.
  Span<std::int64_t>
      continuing;            // Per vertex, and one more: how many up to it have a half-link of their own.
  Span<int> link_of_number;  // Per end of a leg.
  Span<int> first_half_link[2];
  Span<HalfLink> half_links{};
  Span<int> leg_or_link{};  // Per half-link: `leg_of_link` downwards, `link_of_half_link_above` upwards.

  [[nodiscard]] OPWEAVE_HOST_DEVICE bool continues(int vertex) const {
    return vertex < trait.size() && trait[vertex].continues(way);
  }

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    if (step == kKeys) {
      keys[i] = make_key(rules.upper_layer(i) == kNone ? trait.size() : rules.make(i, {}).vertex[1 - way], i);
    } else if (step == kContinuing) {
      continuing[i] = continues(i);
    } else if (step == kFirsts) {
      first_half_link[way][i] = count_below(keys, i) + static_cast<int>(continuing[i]) - continues(i);
    } else if (step == kOwn) {
      if (continues(i)) add_own(i);
    } else if (high_half(keys[i]) < trait.size()) {
      add_of_leg(low_half(keys[i]), i + static_cast<int>(continuing[high_half(keys[i])]));
    }
  }

  OPWEAVE_HOST_DEVICE void add_own(int vertex) const {
    const int at = first_half_link[way][vertex], layer = last_at_most(first_vertex, vertex);
    const int other = rules.vertex_at(segment_of_vertex[vertex], neighbouring_layer(layer, way));
    half_links[at] = half_link_within_segment(other);
    leg_or_link[at] = way == kBelow ? kNone : first_half_link[kBelow][other];
  }

  OPWEAVE_HOST_DEVICE void add_of_leg(int number, int at) const {
    const Link link = rules.make(number, wishes[number / 2]);
    half_links[at] = link.leading(way);
    leg_or_link[at] = way == kBelow ? link.leg : link_of_number[number];
    if (way == kAbove) return;
    link_of_number[number] = at;
    for (int end = 0; end < 2; ++end)
      if (link.ends >> end & 1) legs[link.leg].link[end] = at;
  }
};

template <class Machine>
class Expansion {
 public:
  // Of `plan.proper`, it fills in what the host needs to divide the work: the arrays per layer, `trait` and
  // `segment_of_vertex`.
  Expansion(Machine& machine, const LayoutInput& input, const Degrees& degrees, Plan& plan)
      : arrays_{machine}, sparse_(plan.sparse), proper_(plan.proper) {
    const NumberVertices vertices = number_vertices(initial_order(sparse_));
    number_links(vertices, LegWishes(input, degrees, sparse_).all());
    fetch(proper_.trait, result_.graph.trait);
    fetch(proper_.segment_of_vertex, result_.graph.segment_of_vertex);
    fetch(proper_.first_vertex, result_.graph.first_vertex);
    fetch(proper_.segments_begun, Span<const int>(vertices.begun.subspan(0, sparse_.layer_count)));
    proper_.first_link = arrays_.template compute<int>(sparse_.layer_count + 1, [&](Span<int> first) {
      return Gather<int>{result_.graph.first_half_link[kBelow], result_.graph.first_vertex, first};
    });
  }

  [[nodiscard]] const ProperArrays& result() const { return result_; }

  // Gives the host the rest of `plan.proper`, unless it has that.
  void fetch_all() {
    if (!proper_.first_half_link[kAbove].empty()) return;
    for (const int way : {kAbove, kBelow}) {
      fetch(proper_.first_half_link[way], result_.graph.first_half_link[way]);
      fetch(proper_.half_links[way], result_.graph.half_links[way]);
    }
    fetch(proper_.link_of_half_link_above, result_.link_of_half_link_above);
    fetch(proper_.leg_of_link, result_.leg_of_link);
    fetch(proper_.top_vertex, result_.top_vertex);
  }

 private:
  template <class T>
  [[nodiscard]] Span<T> make(std::size_t count) const {
    return arrays_.template make<T>(count);
  }
  template <class Values, class T>
  void fetch(Values& values, Span<const T> room) const {
    values.resize(room.size());
    arrays_.machine.read(values.data(), room.data(), room.size());
  }
  template <class Pass>
  void run(Pass& pass, typename Pass::Step step, int count) const {
    pass.step = step;
    arrays_.for_each(count, pass);
  }
  // The keys may then be in the other array.
  void sort(Span<std::uint64_t>& keys, int greatest) {
    if (!keys.empty()) room_.sort(arrays_.machine, keys.size(), greatest);
    keys = room_.entries.subspan(0, keys.size());
  }

  NumberVertices number_vertices(const Array<int>& order) {
    const int segments = count_of(order), layers = sparse_.layer_count;
    NumberVertices pass{.step = {},
                        .segments = arrays_.share(sparse_.segments),
                        .order = arrays_.share(order),
                        .ends = make<std::int64_t>(segments),
                        .first_entry = make<int>(segments + 1),
                        .origin = make<int>(segments),
                        .top_vertex = make<int>(segments),
                        .first_vertex = make<int>(layers + 1),
                        .begun = make<int>(layers + 1)};
    run(pass, NumberVertices::kLengths, segments);
    arrays_.running_sum(pass.ends);
    run(pass, NumberVertices::kOrigins, segments + 1);
    const int vertices = read_one(arrays_.machine, pass.first_entry.data() + segments);
    const std::size_t most_keys = std::max<std::size_t>(vertices, 2 * sparse_.legs.size());
    room_ = {make<std::uint64_t>(most_keys), make<std::uint64_t>(most_keys)};
    pass.keys = room_.entries.subspan(0, vertices);
    pass.vertices = make<int>(vertices);
    pass.segment_of_vertex = make<int>(vertices);
    pass.trait = make<Trait>(vertices);
    run(pass, NumberVertices::kKeys, vertices);
    sort(pass.keys, layers);
    run(pass, NumberVertices::kLayers, layers + 1);
    run(pass, NumberVertices::kVertices, vertices);
    result_.graph = {.layer_count = layers,
                     .first_vertex = pass.first_vertex,
                     .trait = pass.trait,
                     .segment_of_vertex = pass.segment_of_vertex,
                     .segments = pass.segments,
                     .first_half_link = {},
                     .half_links = {}};
    result_.top_vertex = pass.top_vertex;
    return pass;
  }

  void number_links(const NumberVertices& numbered, const Array<LegWish>& wishes) {
    const int vertices = numbered.trait.size(), leg_ends = 2 * count_of(sparse_.legs);
    const Span<Leg> legs = make<Leg>(sparse_.legs.size());
    arrays_.machine.write(legs.data(), sparse_.legs.data(), legs.size());
    NumberHalfLinks pass{
        .step = {},
        .way = kBelow,
        .rules = {numbered.segments, legs, numbered.origin, numbered.vertices, sparse_.folded},
        .wishes = arrays_.share(wishes),
        .first_vertex = numbered.first_vertex,
        .segment_of_vertex = numbered.segment_of_vertex,
        .trait = numbered.trait,
        .legs = legs,
        .keys = {},
        .continuing = make<std::int64_t>(vertices + 1),
        .link_of_number = make<int>(leg_ends),
        .first_half_link = {make<int>(vertices + 1), make<int>(vertices + 1)}};
    int links = 0;
    for (const int way : {kBelow, kAbove}) {
      pass.way = way;
      pass.keys = room_.entries.subspan(0, leg_ends);
      run(pass, NumberHalfLinks::kKeys, leg_ends);
      sort(pass.keys, vertices);
      run(pass, NumberHalfLinks::kContinuing, vertices + 1);
      arrays_.running_sum(pass.continuing);
      run(pass, NumberHalfLinks::kFirsts, vertices + 1);
      if (way == kBelow) links = read_one(arrays_.machine, pass.first_half_link[way].data() + vertices);
      result_.graph.first_half_link[way] = pass.first_half_link[way];
      result_.graph.half_links[way] = pass.half_links = make<HalfLink>(links);
      (way == kBelow ? result_.leg_of_link : result_.link_of_half_link_above) = pass.leg_or_link =
          make<int>(links);
      run(pass, NumberHalfLinks::kOwn, vertices);
      run(pass, NumberHalfLinks::kOfLegs, leg_ends);
    }
    arrays_.for_each(legs.size(), FollowTrunk{legs, arrays_.share(sparse_.trunk_owner)});
    result_.legs = legs;
  }

  MachineArrays<Machine> arrays_;
  const SparseGraph& sparse_;
  ProperGraph& proper_;
  SortRoom room_;
  ProperArrays result_{};
};

}  // namespace opweave::layered
