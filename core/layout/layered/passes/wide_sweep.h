// The layer sweep for wide strips, in which the whole machine works on one layer at a time. Like
// layer_sweep.h it sorts a layer by the barycentres of its vertices' neighbours in an adjacent layer, but all
// of its steps are loops, scans and sorts.
//
// Ensures:  the borders of a layer keep their sequence, boxes still nest, and the halves of a fold lie apart.
//           A gap without crossings stays so.
// Cost:     O(vertices) for each sweep, with O(log width) for a vertex in a layer with boxes.
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/machine_arrays.h"

namespace opweave::layered {

// The layer that is being sorted. Its arrays are indexed by the old slots, counted from 0.
struct SweptLayer {
  // A key is a place in the fixed layer, in units of 1/kUnit of a slot.
  static constexpr std::int64_t kNoKey = -1;
  static constexpr int kUnit = 256, kKeyBits = 36;

  ProperView graph;
  Span<int> vertex_in_slot, slot_of_vertex;
  Span<const LayeredBox> boxes;
  Span<int> slot_of_border;  // Per segment.
  int first = 0, count = 0;
  int way = kAbove, first_fixed = 0;  // Where the fixed layer is, and its first slot.

  [[nodiscard]] OPWEAVE_HOST_DEVICE int vertex(int i) const { return vertex_in_slot[first + i]; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Trait trait(int i) const { return graph.trait[vertex(i)]; }
  // `side` is 0 for the left border, and 1 for the right.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int border_of(int box, int side) const {
    return slot_of_border[boxes[box].left_border + side];
  }
};

// A hub's barycentre is that of a sample of its links.
struct KeyByBarycentre {
  SweptLayer layer;
  Span<std::int64_t> keys;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    constexpr int kSample = 16;
    const ProperView& graph = layer.graph;
    const int vertex = layer.vertex(i), first = graph.first_half_link[layer.way][vertex];
    const Trait trait = graph.trait[vertex];
    if (trait.is_border()) layer.slot_of_border[graph.segment_of_vertex[vertex]] = i;
    const int degree = trait.continues(layer.way) ? 1 : graph.degree(vertex, layer.way);
    std::int64_t sum = 0, weights = 0;
    for (int t = 0; t < degree; t += 1 + degree / kSample) {
      const HalfLink& half_link = graph.half_links[layer.way][first + t];
      const std::int64_t place =
          std::int64_t{layer.slot_of_vertex[half_link.other] - layer.first_fixed} * SweptLayer::kUnit +
          half_link.port_rank / (0x10000 / SweptLayer::kUnit);
      if (degree == 1) return void(keys[i] = place);
      sum += half_link.weight * place;
      weights += half_link.weight;
    }
    keys[i] = weights == 0 ? SweptLayer::kNoKey : sum / weights;
  }
};

// A vertex without a key, such as a parameter, stays with the next keyed vertex on its right if both have the
// same neighbour on the far side, and otherwise with the one on its left. A running maximum of the results
// finds the latter, because they have the slot in their high bits.
struct BorrowKey {
  SweptLayer layer;
  Span<const std::int64_t> keys;
  Span<std::int64_t> borrowed;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const std::int64_t key = keys[i] == SweptLayer::kNoKey ? key_of_sibling(i) : keys[i];
    borrowed[i] = key == SweptLayer::kNoKey ? 0 : std::int64_t{i} << SweptLayer::kKeyBits | key;
  }

 private:
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t key_of_sibling(int i) const {
    constexpr int kReach = 8;
    const ProperView& graph = layer.graph;
    const int far = 1 - layer.way;
    int next = i + 1;
    while (next < least(i + kReach, layer.count) && keys[next] == SweptLayer::kNoKey) ++next;
    if (next == layer.count || graph.degree(layer.vertex(i), far) == 0 ||
        graph.degree(layer.vertex(next), far) == 0)
      return SweptLayer::kNoKey;
    return graph.first_half_link_of(layer.vertex(i), far).other ==
                   graph.first_half_link_of(layer.vertex(next), far).other
               ? keys[next]
               : SweptLayer::kNoKey;
  }
};

// Takes the borrowed keys over. The borders of a box that begins in this layer get the mean key of a sample
// of its members.
struct CompleteKey {
  SweptLayer layer;
  Span<const std::int64_t> borrowed;
  Span<std::int64_t> keys;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    constexpr int kSample = 16;
    constexpr std::int64_t kMask = (std::int64_t{1} << SweptLayer::kKeyBits) - 1;
    const Trait trait = layer.trait(i);
    keys[i] = trait.kind() != SegmentKind::kWall ? borrowed[i] & kMask : i == 0 ? 0 : kMask;
    if (!trait.is_border() || trait.continues(layer.way)) return;
    const int box = layer.graph.segment_of(layer.vertex(i)).box;
    const int left = layer.border_of(box, 0), right = layer.border_of(box, 1);
    std::int64_t sum = 0, members = 0;
    for (int k = right; k > left; k -= 1 + (right - left) / kSample, ++members) sum += borrowed[k] & kMask;
    keys[i] = sum / most<std::int64_t>(members, 1);
  }
};

// The keys of a fold's left half are lower bounds for the key that divides the halves, and those of its right
// half are upper bounds. The bounds of lanes and borders that come from the fixed layer are firm.
struct BoundDivide {
  SweptLayer layer;
  Span<const std::int64_t> keys;
  Envelope all, firm;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const Trait trait = layer.trait(i);
    const std::int64_t lower = trait.half() == Half::kLeft ? keys[i] : -Envelope::kOpen,
                       upper = trait.half() == Half::kRight ? keys[i] - 1 : Envelope::kOpen;
    all.put(i, lower, upper);
    trait.continues(layer.way) ? firm.put(i, lower, upper) : firm.put_nothing(i);
  }
};

struct SeparateHalves {
  SweptLayer layer;
  Envelope all, firm;
  Span<std::int64_t> keys;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const std::int64_t left_end = all.lower(layer.count - 1), right_start = all.upper(0);
    if (left_end <= right_start) return;
    const std::int64_t divide = most<std::int64_t>(
        limit((left_end + right_start) / 2, firm.lower(layer.count - 1), firm.upper(0)), 0);
    if (layer.trait(i).half() == Half::kLeft) keys[i] = least(keys[i], divide);
    if (layer.trait(i).half() == Half::kRight) keys[i] = most(keys[i], divide + 1);
  }
};

// The lower bound at a slot becomes the last border at or before it, and the upper bound the key of the next
// border that comes from the fixed layer.
struct ListBorders {
  SweptLayer layer;
  Span<const std::int64_t> keys;
  Envelope borders;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const Trait trait = layer.trait(i);
    borders.put(i, trait.is_border() ? i : kNone,
                trait.is_border() && trait.continues(layer.way) ? keys[i] : Envelope::kOpen);
  }
};

// The running maximum of these gives the borders keys that rise with their sequence.
struct KeyBorders {
  SweptLayer layer;
  Span<const std::int64_t> keys;
  Envelope borders;
  Span<std::int64_t> border_keys;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    border_keys[i] = layer.trait(i).is_border() ? least(keys[i], borders.upper(i)) : SweptLayer::kNoKey;
  }
};

struct EnterByKey {
  SweptLayer layer;
  Span<const std::int64_t> keys;
  int dropped_bits;
  std::uint32_t greatest;  // For a key beyond the fixed layer, as a wall's is.
  Span<std::uint64_t> entries;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    entries[i] = SortRoom::entry(
        static_cast<std::uint32_t>(least<std::int64_t>(keys[i] >> dropped_bits, greatest)), layer.vertex(i));
  }
};

// The borders divide a layer into *stretches*. This gives each entry the number of its border, or of the
// stretch of its own box that is nearest to its key:
//
//     slot     0   1   2   3   4
//              a   [   b   ]   c
//     number   1   4   5   8   9
struct EnterByStretch {
  SweptLayer layer;
  Span<const std::int64_t> keys, border_keys;
  Envelope borders;
  Span<std::uint64_t> entries;

  OPWEAVE_HOST_DEVICE void operator()(int k) const {
    const int vertex = SortRoom::value_of(entries[k]), i = layer.slot_of_vertex[vertex] - layer.first;
    entries[k] =
        SortRoom::entry(layer.trait(i).is_border() ? 2 * i + 2 : 2 * border_before(vertex, i) + 3, vertex);
  }

 private:
  [[nodiscard]] OPWEAVE_HOST_DEVICE int last_border(int i) const {
    return i < 0 ? kNone : static_cast<int>(borders.lower(i));
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE int border_before(int vertex, int i) const {
    const std::int64_t key = keys[i];
    const int own = layer.graph.segment_of(vertex).box;
    int low = own == kNone ? kNone : layer.border_of(own, 0);
    for (int high = own == kNone ? layer.count : layer.border_of(own, 1); low + 1 < high;) {
      const int middle = (low + high) / 2;
      (border_keys[middle] < key || (border_keys[middle] == key && middle <= i) ? low : high) = middle;
    }
    const int border = last_border(low);
    if (border == kNone) return kNone;
    // If that stretch is within a box inside its own, the vertex goes to the nearer side of that box.
    int box = layer.graph.segment_of(layer.vertex(border)).box;
    if (box == own) return border;
    while (layer.boxes[box].parent != own) box = layer.boxes[box].parent;
    const int left = layer.border_of(box, 0), right = layer.border_of(box, 1);
    return border != right && 2 * key < border_keys[left] + border_keys[right] ? last_border(left - 1)
                                                                               : right;
  }
};

struct TakeSlot {
  SweptLayer layer;
  Span<const std::uint64_t> entries;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int vertex = SortRoom::value_of(entries[i]);
    layer.vertex_in_slot[layer.first + i] = vertex;
    layer.slot_of_vertex[vertex] = layer.first + i;
  }
};

template <class Machine>
class WideSweep {
 public:
  WideSweep(Machine& machine, const Plan& plan, const ProperView& graph, Span<int> vertex_in_slot,
            Span<int> slot_of_vertex)
      : machine_(machine), arrays_{machine}, plan_(plan) {
    const std::size_t width = plan.ordering.widest_layer;
    const auto numbers = [&](std::size_t count) { return arrays_.template make<std::int64_t>(count); };
    layer_ = {.graph = graph,
              .vertex_in_slot = vertex_in_slot,
              .slot_of_vertex = slot_of_vertex,
              .boxes = arrays_.share(plan.sparse.boxes),
              .slot_of_border = arrays_.template make<int>(plan.sparse.segments.size())};
    keys_ = numbers(width);
    for (Envelope& envelope : envelopes_) envelope = {numbers(2 * width)};
    room_ = {arrays_.template make<std::uint64_t>(width), arrays_.template make<std::uint64_t>(width)};
  }

  // Sorts each layer of the wide strips by the one before it, starting from the side `way`.
  //
  // Requires: `slot_of_vertex` is the inverse of `vertex_in_slot`, which this keeps so.
  void sweep(int way) {
    for (const Strip& strip : plan_.ordering.wide_strips)
      for (int k = 0; k <= strip.last - strip.first; ++k)
        sort_layer(way == kAbove ? strip.first + k : strip.last - k, way);
  }

 private:
  void sort_layer(int l, int way) {
    const std::vector<int>& first_vertex = plan_.proper.first_vertex;
    const int fixed = neighbouring_layer(l, way), count = first_vertex[l + 1] - first_vertex[l];
    if (fixed < 0 || fixed == plan_.sparse.layer_count || count < 2) return;
    layer_.first = first_vertex[l];
    layer_.count = count;
    layer_.way = way;
    layer_.first_fixed = first_vertex[fixed];
    const Span<std::int64_t> spare = envelopes_[1].values.subspan(0, count);
    machine_.for_each(count, KeyByBarycentre{.layer = layer_, .keys = keys_});
    machine_.for_each(count, BorrowKey{.layer = layer_, .keys = keys_, .borrowed = spare});
    arrays_.running_max(spare);
    machine_.for_each(count, CompleteKey{.layer = layer_, .borrowed = spare, .keys = keys_});
    if (plan_.sparse.folded) separate_halves();

    const std::int64_t beyond =
        std::int64_t{first_vertex[fixed + 1] - first_vertex[fixed] + 1} * SweptLayer::kUnit;
    int dropped_bits = 0;
    while (beyond >> dropped_bits > INT32_MAX) ++dropped_bits;
    const auto greatest = static_cast<std::uint32_t>(beyond >> dropped_bits);
    machine_.for_each(count, EnterByKey{.layer = layer_,
                                        .keys = keys_,
                                        .dropped_bits = dropped_bits,
                                        .greatest = greatest,
                                        .entries = room_.entries});
    room_.sort(machine_, count, greatest);
    if (!plan_.sparse.boxes.empty()) sort_into_boxes();
    machine_.for_each(count, TakeSlot{.layer = layer_, .entries = room_.entries});
  }

  void separate_halves() {
    const Envelope all = envelopes_[0].for_row(layer_.count), firm = envelopes_[1].for_row(layer_.count);
    machine_.for_each(layer_.count, BoundDivide{.layer = layer_, .keys = keys_, .all = all, .firm = firm});
    arrays_.running_max(all.values);
    arrays_.running_max(firm.values);
    machine_.for_each(layer_.count, SeparateHalves{.layer = layer_, .all = all, .firm = firm, .keys = keys_});
  }

  void sort_into_boxes() {
    const int count = layer_.count;
    const Envelope borders = envelopes_[0].for_row(count);
    const Span<std::int64_t> border_keys = envelopes_[1].values.subspan(0, count);
    machine_.for_each(count, ListBorders{.layer = layer_, .keys = keys_, .borders = borders});
    arrays_.running_max(borders.values);
    machine_.for_each(
        count, KeyBorders{.layer = layer_, .keys = keys_, .borders = borders, .border_keys = border_keys});
    arrays_.running_max(border_keys);
    machine_.for_each(count, EnterByStretch{.layer = layer_,
                                            .keys = keys_,
                                            .border_keys = border_keys,
                                            .borders = borders,
                                            .entries = room_.entries});
    room_.sort(machine_, count, 2 * count + 1);
  }

  Machine& machine_;
  MachineArrays<Machine> arrays_;
  const Plan& plan_;
  SweptLayer layer_{};
  Span<std::int64_t> keys_;
  Envelope envelopes_[2];
  SortRoom room_;
};

}  // namespace opweave::layered
