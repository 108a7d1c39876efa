#include "core/layout/layered/equal_strips.h"

#include <cstring>
#include <unordered_map>

#include "core/layout/indexing.h"

namespace opweave::layered {
namespace {

// Whether two stretches of `values` differ by `shift` throughout.
bool is_shifted(const int* values, int a, int b, int count, int shift) {
  int differences = 0;
#pragma omp simd reduction(| : differences)
  for (int i = 0; i < count; ++i) differences |= (values[a + i] + shift) ^ values[b + i];
  return differences == 0;
}

std::uint32_t signature(const Grid& grid, const int* item_in, Strip strip) {
  std::uint32_t hash = strip.first_fixed + 2 * strip.last_fixed;
  for (int l = strip.first; l <= strip.last; ++l) {
    std::uint32_t layer = grid.first_link(l + 1) - grid.first_link(l);
    for (int slot = grid.first_item[l]; slot < grid.first_item[l + 1]; ++slot)
      layer = 31 * layer + (item_in[slot] - slot);
    hash = scramble(hash, layer);
  }
  return hash;
}

bool are_equal(const Grid& grid, const int* item_in, Strip one, Strip other) {
  const int layers = one.last - one.first + 1;
  if (other.last - other.first + 1 != layers || one.first_fixed != other.first_fixed ||
      one.last_fixed != other.last_fixed)
    return false;
  const int a = grid.first_item[one.first], b = grid.first_item[other.first];
  const int items = grid.first_item[one.last + 1] - a;
  if (!is_shifted(grid.first_item, one.first, other.first, layers + 1, b - a) ||
      !is_shifted(item_in, a, b, items, b - a) ||
      std::memcmp(grid.trait + a, grid.trait + b, items * sizeof(Trait)) != 0)
    return false;
  for (const int way : {kAbove, kBelow}) {
    const int* const first_tie = grid.first_tie[way];
    if (!is_shifted(first_tie, a, b, items + 1, first_tie[b] - first_tie[a])) return false;
    const Tie* const others = grid.ties[way] + first_tie[b];
    const auto is_alike = [&](const Tie& x, const Tie& y) {
      return x.other - a == y.other - b && x.rank == y.rank && x.stiffness == y.stiffness && x.pull == y.pull;
    };
    if (!std::equal(grid.ties[way] + first_tie[a], grid.ties[way] + first_tie[a + items], others, is_alike))
      return false;
  }
  return true;
}

}  // namespace

std::vector<int> find_equal_strips(const Grid& grid, const int* item_in, std::span<const Strip> strips) {
  const int count = count_of(strips);
  const Array<std::uint32_t> signatures = tabulate(
      count, [&](int s) { return signature(grid, item_in, strips[s]); }, 1);
  std::unordered_map<std::uint32_t, int> first_with;
  std::vector<int> model(count);
  for (int s = 0; s < count; ++s) model[s] = first_with.try_emplace(signatures[s], s).first->second;
  for_each_task(count, [&](int s) {
    if (model[s] != s && !are_equal(grid, item_in, strips[model[s]], strips[s])) model[s] = s;
  });
  return model;
}

}  // namespace opweave::layered
