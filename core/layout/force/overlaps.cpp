#include "core/layout/force/overlaps.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/error.h"
#include "core/layout/force/repulsion.h"
#include "core/layout/indexing.h"

namespace opweave::force {
namespace {

// The boxes placed so far, hashed by the grid cells that they touch.
class Occupancy {
 public:
  Occupancy(const std::vector<Point>& centre, const std::vector<Size>& size, Size cell)
      : centre_(centre), size_(size), cell_(cell), first_(std::bit_ceil(4 * centre.size()), kNone) {}

  [[nodiscard]] bool is_free(Point at, Size size) const {
    return each_bucket(at, size, [&](std::size_t bucket) {
      for (int i = first_[bucket]; i != kNone; i = entries_[i].next) {
        const int v = entries_[i].node;
        if (2 * std::abs(std::int64_t{centre_[v].x} - at.x) < size_[v].width + size.width &&
            2 * std::abs(std::int64_t{centre_[v].y} - at.y) < size_[v].height + size.height)
          return false;
      }
      return true;
    });
  }

  void add(int v) {
    each_bucket(centre_[v], size_[v], [&](std::size_t bucket) {
      entries_.push_back({v, first_[bucket]});
      first_[bucket] = count_of(entries_) - 1;
      return true;
    });
  }

 private:
  template <class Visit>
  bool each_bucket(Point at, Size size, Visit visit) const {
    const auto cell = [](std::int64_t coordinate, Length side) {
      return static_cast<std::uint32_t>((coordinate - INT32_MIN) / side);
    };
    const Length x = size.width / 2 + 1, y = size.height / 2 + 1;
    for (auto row = cell(at.y - y, cell_.height), last_row = cell(at.y + y, cell_.height); row <= last_row;
         ++row)
      for (auto column = cell(at.x - x, cell_.width), last = cell(at.x + x, cell_.width); column <= last;
           ++column)
        if (!visit((scramble(0, row) + column) & (first_.size() - 1))) return false;
    return true;
  }

  struct Entry {
    int node, next;
  };
  const std::vector<Point>& centre_;
  const std::vector<Size>& size_;
  Size cell_;
  std::vector<int> first_;
  std::vector<Entry> entries_;
};

// About the median, but large enough for the largest to touch few cells.
Length cell_side(const std::vector<Size>& size, Length Size::*side) {
  std::vector<Length> sides(size.size());
  std::ranges::transform(size, sides.begin(), side);
  std::ranges::nth_element(sides, sides.begin() + std::ssize(sides) / 2);
  return std::max({2 * sides[sides.size() / 2], std::ranges::max(sides) / 64, 2});
}

}  // namespace

Length to_length(double value) {
  if (!(std::abs(value) <= 1'050'000.0 * kInch))
    throw InputError("the drawing would be too large for its coordinates; use smaller nodes");
  return static_cast<Length>(std::lround(value));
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
  for_each_index(nodes, KeyOnCurve{position.data(), {left.x, top.y}, 65535 / side, unsorted.data()});
  const std::uint64_t* const keys = sort_by_high_half(unsorted.data(), spare.data(), nodes);

  std::vector<float> needed(nodes);
  for (int i = 0; i < nodes; ++i) {
    for (int k = i + 1; k < std::min(i + 1 + kNeighbours, nodes); ++k) {
      const int a = node_of(keys[i]), b = node_of(keys[k]);
      const Vector apart = position[a] - position[b];
      const float room =
          std::max(std::abs(apart.x) / static_cast<float>(size[a].width + size[b].width + 1),
                   std::abs(apart.y) / static_cast<float>(size[a].height + size[b].height + 1));
      const float scale = room > 0 ? 0.5F / room : 0;
      needed[i] = std::max(needed[i], scale);
      needed[k] = std::max(needed[k], scale);
    }
  }
  const auto chosen = needed.begin() + static_cast<int>(nodes * kClearShare);
  std::ranges::nth_element(needed, chosen);
  // A few tight knots must not blow up the rest: a drawing is at most so many times the nodes' own area.
  constexpr double kMostArea = 150;
  double area = 0;
  for (const Size s : size) area += 1.0 * s.width * s.height;
  return std::min<double>(*chosen, std::sqrt(kMostArea * area) / side);
}

void remove_overlaps(std::vector<Point>& centre, const std::vector<Size>& size,
                     const std::vector<std::uint8_t>& pinned) {
  std::vector<int> order(centre.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](int v) {
    return value_or(pinned, v, 0) ? INT64_MAX : std::int64_t{size[v].width} * size[v].height;
  };
  std::ranges::stable_sort(order, std::greater{}, rank);

  Occupancy taken(centre, size, {cell_side(size, &Size::width), cell_side(size, &Size::height)});
  for (const int v : order) {
    // A sunflower spiral, whose turns draw apart as it goes.
    constexpr double kCosine = -0.737368878, kSine = 0.675490294;
    const Point home = centre[v];
    const auto dice = scramble(1, v);
    double x = dice % 1024 - 511.5, y = dice / 1024 % 1024 - 511.5;
    const double norm = std::sqrt(x * x + y * y),
                 step = 0.12 * std::sqrt(1.0 + 1.0 * size[v].width * size[v].height);
    for (double turn = 1; !value_or(pinned, v, 0) && !taken.is_free(centre[v], size[v]);
         turn += 1 + turn / 12) {
      const double radius = step * std::sqrt(turn) / norm, next_x = x * kCosine - y * kSine;
      y = x * kSine + y * kCosine;
      x = next_x;
      centre[v] = {to_length(home.x + radius * x), to_length(home.y + radius * y)};
    }
    taken.add(v);
  }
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
