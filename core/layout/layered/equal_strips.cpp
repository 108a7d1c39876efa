#include "core/layout/layered/equal_strips.h"

#include <cstring>
#include <unordered_map>

#include "core/layout/indexing.h"

namespace opweave::layered {
namespace {

// Whether two stretches of `values` differ by `shift` throughout.
bool is_shifted(Span<const int> values, int a, int b, int count, int shift) {
  int differences = 0;
#pragma omp simd reduction(| : differences)
  for (int i = 0; i < count; ++i) differences |= (values[a + i] + shift) ^ values[b + i];
  return differences == 0;
}

std::uint32_t signature(const ProperView& graph, Span<const int> vertex_in_slot, Strip strip) {
  std::uint32_t hash = strip.first_fixed + 2 * strip.last_fixed;
  for (int l = strip.first; l <= strip.last; ++l) {
    std::uint32_t layer = graph.first_link(l + 1) - graph.first_link(l);
    for (int slot = graph.first_vertex[l]; slot < graph.first_vertex[l + 1]; ++slot)
      layer = 31 * layer + (vertex_in_slot[slot] - slot);
    hash = scramble(hash, layer);
  }
  return hash;
}

bool are_equal(const ProperView& graph, Span<const int> vertex_in_slot, Strip one, Strip other) {
  const int layers = one.last - one.first + 1;
  if (other.last - other.first + 1 != layers || one.first_fixed != other.first_fixed ||
      one.last_fixed != other.last_fixed)
    return false;
  const int a = graph.first_vertex[one.first], b = graph.first_vertex[other.first];
  const int vertices = graph.first_vertex[one.last + 1] - a;
  if (!is_shifted(graph.first_vertex, one.first, other.first, layers + 1, b - a) ||
      !is_shifted(vertex_in_slot, a, b, vertices, b - a) ||
      std::memcmp(graph.trait.data() + a, graph.trait.data() + b, vertices * sizeof(Trait)) != 0)
    return false;
  for (const int way : {kAbove, kBelow}) {
    const Span<const int> first_half_link = graph.first_half_link[way];
    if (!is_shifted(first_half_link, a, b, vertices + 1, first_half_link[b] - first_half_link[a]))
      return false;
    const HalfLink* const half_links = graph.half_links[way].data();
    const auto is_alike = [&](const HalfLink& x, const HalfLink& y) {
      return x.other - a == y.other - b && x.port_rank == y.port_rank && x.order_rule == y.order_rule &&
             x.weight == y.weight;
    };
    if (!std::equal(half_links + first_half_link[a], half_links + first_half_link[a + vertices],
                    half_links + first_half_link[b], is_alike))
      return false;
  }
  return true;
}

}  // namespace

std::vector<int> find_equal_strips(const ProperView& graph, Span<const int> vertex_in_slot,
                                   std::span<const Strip> strips) {
  const int count = count_of(strips);
  const Array<std::uint32_t> signatures = tabulate(
      count, [&](int s) { return signature(graph, vertex_in_slot, strips[s]); }, 1);
  std::unordered_map<std::uint32_t, int> first_with;
  std::vector<int> representative(count);
  for (int s = 0; s < count; ++s) representative[s] = first_with.try_emplace(signatures[s], s).first->second;
  for_each_task(count, [&](int s) {
    if (representative[s] != s && !are_equal(graph, vertex_in_slot, strips[representative[s]], strips[s]))
      representative[s] = s;
  });
  return representative;
}

}  // namespace opweave::layered
