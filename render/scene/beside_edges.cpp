#include "render/scene/beside_edges.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "core/parallel.h"
#include "render/scene/path.h"

namespace opweave {
namespace {

constexpr double kTitleInset = 0.09 * kInch, kClearance = 0.065 * kInch, kAside = 0.06 * kInch;
// Edges whose ends are both this close cannot be told apart.
constexpr Length kSameEnd = kInch / 40;

using Stretch = std::pair<double, double>;

// Adds the x that the line from `a` to `b` takes within the height of `band`.
void add_stretch(Vec a, Vec b, const Rect& band, std::vector<Stretch>& taken) {
  if (b.y < a.y) std::swap(a, b);
  if (b.y < band.low.y || a.y > band.high.y) return;
  const auto x_at = [&](double y) { return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y); };
  taken.emplace_back(
      std::minmax({a.y < band.low.y ? x_at(band.low.y) : a.x, b.y > band.high.y ? x_at(band.high.y) : b.x}));
}

// The stretches of x within `band` that visible edges take, in order.
std::vector<Stretch> find_taken(const Scene& scene, const Rect& band) {
  // With more edges than this, a band has no free place worth the search.
  constexpr std::size_t kMostStrands = 4096;
  std::vector<Stretch> taken;
  Path path;
  for (const std::int32_t id : scene.strand_index.find(band, kMostStrands)) {
    const Strand& strand = scene.strands[id];
    if (!scene.styled.edge_looks[scene.styled.bands.back().edge_look[strand.edge]].visible) continue;
    path.trace(scene.layout, strand.edge, strand.first, strand.last, {});
    for (const Piece& piece : path.pieces)
      for (int i = 0, parts = piece.parts(kClearance / 8); i < parts; ++i)
        add_stretch(piece.at(1.0 * i / parts), piece.at((i + 1.0) / parts), band, taken);
  }
  std::erase_if(taken, [&](const Stretch& x) { return x.second < band.low.x || x.first > band.high.x; });
  std::ranges::sort(taken);
  return taken;
}

// An edge into one node, by where it comes from and where it ends. Nested loops start and end close together,
// so for a loop both points are its middle.
struct Arrival {
  NodeId tail;
  Point end, start;
  EdgeId edge;
};

bool are_close(Point a, Point b) { return std::abs(a.x - b.x) < kSameEnd && std::abs(a.y - b.y) < kSameEnd; }

// Beside the arrowhead, unless other nodes' edges end there too. Then it is beside the longest piece that no
// other edge inks.
EdgeCount place_count(const Layout& layout, std::span<const Arrival> alike, bool shares_end) {
  constexpr double kBeforeEnd = 0.26 * kInch;
  constexpr std::size_t kMostTried = 16;
  Path path;
  Vec at, along{0, 1};
  double longest = -1;
  for (const Arrival& arrival : alike.first(shares_end ? std::min(alike.size(), kMostTried) : 1)) {
    path.trace(layout, arrival.edge, {});
    for (const Piece& piece : path.pieces) {
      const double size = length(piece.to - piece.from), worth = piece.shared ? 0 : size;
      if (piece.step == kJump || (shares_end && worth <= longest)) continue;
      longest = worth;
      at = shares_end || size < 2 * kBeforeEnd ? piece.at(0.45)
                                               : piece.to + (piece.from - piece.to) * (kBeforeEnd / size);
      along = piece.to - piece.from;
    }
  }
  const bool is_upright = std::abs(along.y) >= std::abs(along.x);
  return {.edge = alike.front().edge,
          .count = static_cast<std::int32_t>(alike.size()),
          .at = at + (is_upright ? Vec{kAside, kCountBaseline} : Vec{0, -kAside}),
          .align = is_upright ? Align::kLeft : Align::kCentre};
}

// Beyond the middle of the loops, as seen from their node.
EdgeCount place_loop_count(const Layout& layout, std::span<const Arrival> alike) {
  const Vec middle = to_vec(alike.front().end), out = middle - to_vec(layout.centre[alike.front().tail]);
  const bool is_beside = std::abs(out.x) >= std::abs(out.y);
  const Vec step = is_beside ? Vec{std::copysign(kAside, out.x), 0}
                             : Vec{0, std::copysign(kAside + kCountBaseline, out.y)};
  return {.edge = alike.front().edge,
          .count = static_cast<std::int32_t>(alike.size()),
          .at = middle + step + Vec{0, kCountBaseline},
          .align = !is_beside  ? Align::kCentre
                   : out.x > 0 ? Align::kLeft
                               : Align::kRight};
}

}  // namespace

Vec place_title(const Scene& scene, const GroupBox& group) {
  const Size size = scene.styled.labels[scene.styled.group_label[group.group]].size;
  const Rect box = to_rect(group.box);
  const double slack = std::max(0.0, (box.width() - size.width) / 2 - kTitleInset);
  const int side = static_cast<int>(scene.styled.group_align[group.group]) - 1;
  const Vec wanted{box.centre().x + side * slack, box.low.y + kTitleInset / 2 + size.height / 2.0};
  const Vec half{size.width / 2.0 + kClearance, size.height / 2.0};
  if (size.width == 0 || find_taken(scene, rect_around(wanted, half)).empty()) return wanted;

  std::vector<Stretch> taken =
      find_taken(scene, rect_around({box.centre().x, wanted.y}, {slack + half.x, half.y}));
  taken.emplace_back(box.centre().x + slack + half.x, HUGE_VAL);
  double best = wanted.x, least = HUGE_VAL, from = box.centre().x - slack;
  for (const auto& [low, high] : taken) {
    if (const double x = std::min(std::max(wanted.x, from), low - half.x);
        x >= from - 1 && std::abs(x - wanted.x) < least) {
      best = x;
      least = std::abs(x - wanted.x);
    }
    from = std::max(from, high + half.x);
  }
  return {best, wanted.y};
}

std::vector<EdgeCount> count_hidden_edges(const Graph& graph, const Styled& styled, const Layout& layout) {
  const ZoomBand& band = styled.bands.back();
  const Chunks chunks{graph.node_count()};
  std::vector<std::vector<EdgeCount>> parts(chunks.count());
  chunks.for_each([&](int chunk, NodeId first_node, NodeId end_node) {
    std::vector<Arrival> arrivals;
    std::vector<std::pair<Length, Length>> ends;
    for (NodeId v = first_node; v < end_node; ++v) {
      const EdgeId first = graph.first_operand[v], end = graph.first_operand[v + 1];
      if (end - first < 2 || (end - first == 2 && graph.tail[first] != graph.tail[first + 1])) continue;
      arrivals.clear();
      ends.clear();
      for (EdgeId e = first; e < end; ++e) {
        const auto from = layout.first_point[e], to = layout.first_point[e + 1];
        if (from == to || !styled.edge_looks[band.edge_look[e]].visible) continue;
        const bool is_loop = graph.tail[e] == v;
        const Point tip = layout.points[is_loop ? from + (to - from) / 2 : to - 1];
        ends.emplace_back(tip.x, tip.y);
        if (band.edge_label[e] == 0 || layout.label_centre.empty())
          arrivals.push_back({graph.tail[e], tip, is_loop ? tip : layout.points[from], e});
      }
      std::ranges::sort(arrivals, {}, [](const Arrival& a) {
        return std::tuple{a.tail, a.end.x, a.end.y, a.edge};
      });
      std::ranges::sort(ends);
      for (std::size_t i = 0, next = 0; i < arrivals.size(); i = next) {
        for (next = i + 1; next < arrivals.size() && arrivals[next].tail == arrivals[i].tail &&
                           are_close(arrivals[next].end, arrivals[next - 1].end) &&
                           are_close(arrivals[next].start, arrivals[next - 1].start);)
          ++next;
        if (next - i == 1) continue;
        const auto [from, to] =
            std::equal_range(ends.begin(), ends.end(), std::pair{arrivals[i].end.x, arrivals[i].end.y});
        const std::span alike = std::span(arrivals).subspan(i, next - i);
        parts[chunk].push_back(
            arrivals[i].tail == v
                ? place_loop_count(layout, alike)
                : place_count(layout, alike, static_cast<std::size_t>(to - from) > next - i));
      }
    }
  });
  Array<EdgeCount> counts = concatenate(parts);
  std::ranges::sort(counts, {}, &EdgeCount::edge);
  return {counts.begin(), counts.end()};
}

}  // namespace opweave
