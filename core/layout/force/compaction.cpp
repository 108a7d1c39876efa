#include "core/layout/force/compaction.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/layout/force/overlaps.h"
#include "core/layout/force/shaping.h"

namespace opweave::force {
namespace {

// A node claims room for its edges and their arrows, and a box a share of its own size too.
constexpr double kNodeGap = 0.45 * kInch, kBoxGapShare = 0.14;
// The share of the frame that claims should fill. Denser drawings show larger, and hide more of their edges.
constexpr double kNodeFill = 0.35, kBoxFill = 0.55;
// A pass over all overlaps costs about n^1.5, so larger crowds are only scaled, and make room for their
// boxes.
constexpr int kMostSqueezed = 3000;
constexpr int kSqueezes = 150, kSeparations = 60;
constexpr double kShrink = 0.97, kSpring = 0.3, kSlide = 0.5;
// Per body. With more, the drawing stops shrinking until they have parted.
constexpr double kMostCrushed = 1;

struct Pair {
  double x = 0, y = 0;
};
constexpr double Pair::*kAxes[] = {&Pair::x, &Pair::y};

struct Body {
  Pair at, half;  // Of its claim.
  [[nodiscard]] double area() const { return 4 * half.x * half.y; }
};

// 1 where the two touch, and less where they overlap.
double gauge(const Body& a, const Body& b) {
  return std::max(std::abs(a.at.x - b.at.x) / (a.half.x + b.half.x),
                  std::abs(a.at.y - b.at.y) / (a.half.y + b.half.y));
}

// Widens the distance from `a` to `b`. The smaller one moves more.
void move_apart(Body& a, Body& b, Pair by) {
  const double share = b.area() / (a.area() + b.area());
  a.at = {a.at.x - by.x * share, a.at.y - by.y * share};
  b.at = {b.at.x + by.x * (1 - share), b.at.y + by.y * (1 - share)};
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

struct Outcome {
  std::vector<Point> centre;
  double size;  // In frames.
};

class Compactor {
 public:
  Compactor(const Crowd& crowd, const std::vector<Vector>& position)
      : crowd_(crowd), degree_(position.size()), order_(position.size()) {
    // One box that dwarfs the rest needs no more room round it than the next. That would add up as boxes
    // nest.
    std::vector<double> areas;
    for (const Size size : crowd.size) areas.push_back(1.0 * size.width * size.height);
    std::ranges::nth_element(areas, areas.begin() + 1, std::greater{});
    double area = 0;
    for (int v = 0; v < count_of(position); ++v) {
      const Size size = crowd.size[v];
      const double own = 1.0 * size.width * size.height, counted = std::min(own, areas[1]);
      const double gap = kNodeGap + (crowd.is_box[v] ? kBoxGapShare * std::sqrt(counted) : 0);
      bodies_.push_back({{position[v].x, position[v].y}, {(size.width + gap) / 2, (size.height + gap) / 2}});
      area +=
          own - counted + (bodies_.back().area() - own + counted) / (crowd.is_box[v] ? kBoxFill : kNodeFill);
    }
    frame_.x = std::sqrt(area * crowd.aspect.width / crowd.aspect.height);
    frame_.y = area / frame_.x;
    for (const Body& body : bodies_)
      for (const auto axis : kAxes) frame_.*axis = std::max(frame_.*axis, 2 * (body.half.*axis) + kNodeGap);
    for (const Arc& arc : crowd.arcs) ++degree_[arc.tail], ++degree_[arc.head];
    std::iota(order_.begin(), order_.end(), 0);
  }

  // From the simulation's arrangement.
  Outcome as_settled() && {
    const std::vector<int> giants = find_giants();
    std::vector<Pair> claims;
    claims.reserve(giants.size());
    for (const int v : giants) claims.push_back(std::exchange(bodies_[v].half, {kNodeGap, kNodeGap}));
    scale();
    if (count_of(bodies_) > kMostSqueezed) shrink_at_once();
    for (int i = 0; i < count_of(giants); ++i) inflate(giants[i], claims[i]);
    return finish();
  }

  // With the stages of a chain side by side, in rows that run to and fro. `rows` is 0 for as many as suit the
  // frame.
  Outcome in_rows(const std::vector<std::vector<int>>& stages, int rows) && {
    std::vector<Pair> size(stages.size());
    double length = 0, area = 0;
    for (std::size_t s = 0; s < stages.size(); ++s) {
      for (const int v : stages[s])
        size[s] = {std::max(size[s].x, 2 * bodies_[v].half.x), size[s].y + 2 * bodies_[v].half.y};
      length += size[s].x;
      area += size[s].x * size[s].y;
    }
    const double row_length =
        length /
        (rows > 0 ? rows : std::max(1.0, std::round(length / std::sqrt(area * frame_.x / frame_.y))));
    double x = 0, top = 0, way = 1, done = 0, row_end = row_length;
    for (std::size_t first = 0, end = 0; first < stages.size();
         first = end, way = -way, row_end += row_length) {
      double height = 0;
      for (; end < stages.size() && (end == first || done + size[end].x / 2 < row_end); done += size[end++].x)
        height = std::max(height, size[end].y);
      for (std::size_t s = first; s < end; x += way * size[s++].x) {
        double y = -size[s].y / 2;
        for (const int v : stages[s]) {
          bodies_[v].at = {x + way * size[s].x / 2, top + height / 2 + way * (y + bodies_[v].half.y)};
          y += 2 * bodies_[v].half.y;
        }
      }
      top += height;
    }
    return finish();
  }

 private:
  Outcome finish() {
    if (count_of(bodies_) <= kMostSqueezed) {
      for (int round = 0; round < kSqueezes && squeeze(3 * round > kSqueezes); ++round)
        separate(), separate();
      slide_ = {};
      for (int round = 0; round < kSeparations; ++round)
        if (!separate()) break;
    }
    const Pair extent = recentre();
    Outcome outcome{{}, std::max(extent.x / frame_.x, extent.y / frame_.y)};
    for (const Body& body : bodies_) outcome.centre.push_back({to_length(body.at.x), to_length(body.at.y)});
    return outcome;
  }

  // The few that are far larger than the median, the largest last.
  [[nodiscard]] std::vector<int> find_giants() const {
    constexpr double kTimesLarger = 20;
    constexpr int kMostGiants = 64;
    std::vector<double> areas;
    for (const Body& body : bodies_) areas.push_back(body.area());
    const double least = kTimesLarger * median(areas);
    std::vector<int> giants = order_;
    std::erase_if(giants, [&](int v) { return areas[v] < least; });
    std::ranges::stable_sort(giants, {}, [&](int v) { return areas[v]; });
    giants.erase(giants.begin(), giants.end() - std::min(count_of(giants), kMostGiants));
    return giants;
  }

  // Moves the middle of all claims to the origin.
  Pair recentre() {
    Pair extent;
    for (const auto axis : kAxes) {
      double low = HUGE_VAL, high = -HUGE_VAL;
      for (const Body& body : bodies_) {
        low = std::min(low, body.at.*axis - body.half.*axis);
        high = std::max(high, body.at.*axis + body.half.*axis);
      }
      for (Body& body : bodies_) body.at.*axis -= (low + high) / 2;
      extent.*axis = high - low;
    }
    return extent;
  }

  // In a small crowd all come clear. In a large one a typical edge's ends do, and the claims have room.
  void scale() {
    constexpr int kSmallCrowd = 16;
    double area = 0, reach = 1e-3;
    for (const Body& body : bodies_) {
      area += body.area();
      reach = std::max({reach, std::abs(body.at.x - bodies_[0].at.x), std::abs(body.at.y - bodies_[0].at.y)});
    }
    const double roomy = std::sqrt(area) / reach;
    double tightest = 1 / (1.5 * roomy);
    if (count_of(bodies_) <= kSmallCrowd) {
      tightest = HUGE_VAL;
      for (int a = 0; a < count_of(bodies_); ++a)
        for (int b = 0; b < a; ++b) tightest = std::min(tightest, gauge(bodies_[a], bodies_[b]));
    } else {
      std::vector<double> gauges;
      for (const Arc& arc : crowd_.arcs) gauges.push_back(gauge(bodies_[arc.tail], bodies_[arc.head]));
      tightest = std::min(tightest, median(gauges));
    }
    const double factor = 1 / std::max(tightest, 1e-3 / roomy);
    for (Body& body : bodies_) body.at = {body.at.x * factor, body.at.y * factor};
  }

  // To a few times the area of the claims as they are now. What then overlaps is left to the caller.
  void shrink_at_once() {
    constexpr double kFill = 0.15;
    const Pair extent = recentre();
    double area = 0;
    for (const Body& body : bodies_) area += body.area();
    const double factor = std::min(1.0, std::sqrt(area / (kFill * extent.x * extent.y)));
    for (Body& body : bodies_) body.at = {body.at.x * factor, body.at.y * factor};
  }

  // Grows a body, and moves all others outwards so that the area between them stays the same.
  void inflate(int v, Pair half) {
    const Pair centre = bodies_[v].at;
    bodies_[v].half = half;
    for (Body& body : bodies_) {
      const double distance = gauge({centre, half}, {body.at, {}});
      if (distance == 0) continue;
      const double factor = std::sqrt(distance * distance + 1) / distance;
      body.at = {centre.x + (body.at.x - centre.x) * factor, centre.y + (body.at.y - centre.y) * factor};
    }
  }

  // Shrinks the drawing a little, and its long edges more. Returns false if it fits the frame already.
  bool squeeze(bool is_jammed) {
    const Pair extent = recentre();
    if (extent.x <= frame_.x && extent.y <= frame_.y) return false;
    if (crushed_ > kMostCrushed * count_of(bodies_)) return true;
    const bool is_wide = extent.x * frame_.y > extent.y * frame_.x;
    if (is_jammed) slide_ = is_wide ? Pair{0, kSlide} : Pair{kSlide, 0};
    for (const auto axis : kAxes)
      for (Body& body : bodies_) body.at.*axis *= extent.*axis > frame_.*axis ? kShrink : 1;
    for (const Arc& arc : crowd_.arcs) {
      Body &a = bodies_[arc.tail], &b = bodies_[arc.head];
      const double slack = 1 - 1 / std::max(gauge(a, b), 1.0);
      const double pull = kSpring * slack / std::max(degree_[arc.tail], degree_[arc.head]);
      move_apart(a, b, {(a.at.x - b.at.x) * pull, (a.at.y - b.at.y) * pull});
    }
    return true;
  }

  // Parts each overlapping pair the shorter way. Returns whether there was any.
  bool separate() {
    constexpr double kNegligible = kNodeGap / 8;
    const auto left = [&](int v) { return bodies_[v].at.x - bodies_[v].half.x; };
    std::ranges::sort(order_, {}, [&](int v) { return std::pair(left(v), v); });
    bool has_moved = false;
    crushed_ = 0;
    for (int i = 0; i < count_of(order_); ++i) {
      Body& a = bodies_[order_[i]];
      for (int k = i + 1; k < count_of(order_) && left(order_[k]) < a.at.x + a.half.x; ++k) {
        Body& b = bodies_[order_[k]];
        const Pair apart{b.at.x - a.at.x, b.at.y - a.at.y};
        const Pair depth{a.half.x + b.half.x - std::abs(apart.x), a.half.y + b.half.y - std::abs(apart.y)};
        if (std::min(depth.x, depth.y) < kNegligible) continue;
        const Pair by =
            depth.x < depth.y ? Pair{depth.x, depth.x * slide_.y} : Pair{depth.y * slide_.x, depth.y};
        move_apart(a, b, {std::copysign(by.x, apart.x), std::copysign(by.y, apart.y)});
        has_moved = true;
        crushed_ += std::min(depth.x, depth.y) > kNodeGap ? 1 : 0;
      }
    }
    return has_moved;
  }

  const Crowd& crowd_;
  std::vector<Body> bodies_;
  std::vector<int> degree_, order_;
  Pair frame_;
  int crushed_ = 0;  // Pairs whose overlap took up the whole gap between them, in the last pass.
  Pair slide_;  // Bodies that press on each other also slip this way, or a stack of them would never give.
};

// The nodes at each distance from one end of the crowd: the node furthest from the first.
std::vector<std::vector<int>> find_stages(const Crowd& crowd) {
  const std::vector<Arc>& arcs = crowd.arcs;
  const Buckets ends(count_of(crowd.size), 2 * count_of(arcs),
                     [&](int i) { return i % 2 == 0 ? arcs[i / 2].tail : arcs[i / 2].head; });
  const auto stages_from = [&](int start) {
    std::vector<std::uint8_t> seen(crowd.size.size());
    seen[start] = 1;
    std::vector<std::vector<int>> stages;
    for (std::vector<int> next{start}; !next.empty();) {
      for (const int v : stages.emplace_back(std::exchange(next, {})))
        for (const int i : ends[v])
          if (const int other = arcs[i / 2].tail + arcs[i / 2].head - v; std::exchange(seen[other], 1) == 0)
            next.push_back(other);
    }
    return stages;
  };
  // The end that comes first in the source starts the first row.
  const std::vector<std::vector<int>> back = stages_from(stages_from(0).back().back());
  return back.front().front() < back.back().back() ? back : stages_from(back.back().back());
}

}  // namespace

std::vector<Point> compact(const Crowd& crowd, std::vector<Vector> position) {
  if (!crowd.may_turn) return Compactor(crowd, position).as_settled().centre;
  turn_to_fit(position, {1000, 1});  // As flat as it can lie, which packs best.
  const std::vector<std::vector<int>> stages = find_stages(crowd);
  // Pressed together, a chain would crumple. Plain nodes can take more of that than boxes.
  const int bodies = count_of(position), thinness = 2 * std::ranges::count(crowd.is_box, 1) > bodies ? 2 : 4;
  const bool is_chain = count_of(stages) >= thinness * std::sqrt(bodies);
  Outcome best =
      is_chain ? Compactor(crowd, position).in_rows(stages, 0) : Compactor(crowd, position).as_settled();
  // A few boxes easily jam, so other arrangements are tried.
  constexpr int kMostToRetry = 32, kMostRows = 3;
  constexpr double kGoodEnough = 1.15;
  for (int rows = 1; rows <= kMostRows && best.size > kGoodEnough && bodies <= kMostToRetry; ++rows)
    if (Outcome other = Compactor(crowd, position).in_rows(stages, rows); other.size < best.size)
      best = std::move(other);
  return std::move(best.centre);
}

}  // namespace opweave::force
