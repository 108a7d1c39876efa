#include "core/layout/force/overlaps.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.h"
#include "core/layout/force/quantile.h"
#include "core/layout/force/repulsion.h"
#include "core/layout/indexing.h"

namespace opweave::force {

void throw_too_large() {
  throw InputError("the drawing would be too large for its coordinates; use smaller nodes");
}

Length to_length(double value) {
  if (!(std::abs(value) <= kFurthestCentre)) throw_too_large();
  return static_cast<Length>(std::lround(value));
}

Size grid_cell_for(const std::vector<Size>& size) {
  const auto side = [&](Length Size::*axis) {
    const auto side_of = [&](int v) { return size[v].*axis; };
    return std::max(
        {2 * quantile(count_of(size), 0.5, side_of), greatest_of(count_of(size), side_of) / 64, 2});
  };
  return {side(&Size::width), side(&Size::height)};
}

double roomy_scale(const std::vector<Vector>& position, const std::vector<Size>& size) {
  // Neighbours on the Hilbert curve stand in for the nearest nodes.
  constexpr int kNeighbours = 6;
  constexpr double kClearShare = 0.6;
  const int nodes = count_of(position);
  const auto [left, right] = std::ranges::minmax(position, {}, &Vector::x);
  const auto [top, bottom] = std::ranges::minmax(position, {}, &Vector::y);
  const float side = std::max({right.x - left.x, bottom.y - top.y, 1e-6F});
  Array<std::uint64_t> unsorted(nodes), spare(nodes);
  for_each_index(
      nodes,
      KeyOnCurve{position.data(), {left.x, top.y}, 65535 / side, KeyOnCurve::kMostDepth, unsorted.data()});
  const std::uint64_t* const keys = sort_short_keys(unsorted.data(), spare.data(), nodes, 32);

  const float needed = quantile(nodes, kClearShare, [&](int i) {
    float scale = 0;
    for (int k = std::max(i - kNeighbours, 0); k < std::min(i + 1 + kNeighbours, nodes); ++k) {
      const int a = low_half(keys[i]), b = low_half(keys[k]);
      const Vector apart = position[a] - position[b];
      const float room =
          std::max(std::abs(apart.x) / static_cast<float>(size[a].width + size[b].width + 1),
                   std::abs(apart.y) / static_cast<float>(size[a].height + size[b].height + 1));
      if (room > 0) scale = std::max(scale, 0.5F / room);
    }
    return scale;
  });
  // A few tight knots must not blow up the rest: a drawing is at most so many times the nodes' own area.
  constexpr double kMostArea = 150;
  double area = 0;
  for (const Size s : size) area += 1.0 * s.width * s.height;
  return std::min<double>(needed, std::sqrt(kMostArea * area) / side);
}

std::vector<Point> pack_rectangles(const std::vector<Size>& size, Size aspect) {
  std::vector<int> order(size.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int i) { return size[i].height; });
  double area = 0;
  for (const Size s : size) area += 1.0 * s.width * s.height;
  const double width = std::sqrt(area * aspect.width / aspect.height);

  // Short rectangles pile up within the height of their row's first.
  std::vector<Point> corner(size.size());
  double row_top = 0, row_bottom = 0, x = width, pile_bottom = 0, pile_width = 0;
  for (const int i : order) {
    if (pile_bottom + size[i].height > row_bottom) {
      x += pile_width;
      pile_width = 0;
      if (x + size[i].width / 2.0 > width) {
        row_top = row_bottom;
        row_bottom += size[i].height;
        x = 0;
      }
      pile_bottom = row_top;
    }
    corner[i] = {to_length(x), to_length(pile_bottom)};
    pile_bottom += size[i].height;
    pile_width = std::max<double>(pile_width, size[i].width);
  }
  return corner;
}

}  // namespace opweave::force
