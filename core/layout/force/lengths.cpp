#include "core/layout/force/lengths.h"

#include <algorithm>
#include <cmath>
#include <queue>

#include "core/hash.h"
#include "core/layout/force/overlaps.h"

namespace opweave::force {
namespace {

constexpr int kRounds = 200;
// In the second half of the rounds the sample's weight falls by this factor each time.
constexpr double kFade = 0.9;
constexpr double kFirstShare = 0.1;

struct Place {
  double x = 0, y = 0;
};

double distance(Place a, Place b) { return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)); }

// The weighted mean of the places at which a node would have each of its wanted distances.
class Votes {
 public:
  explicit Votes(Place at) : at_(at) {}

  void add(Place other, double wanted, double share) {
    const double stretch = wanted / std::max(distance(at_, other), 1e-6);
    sum_ = {sum_.x + share * (other.x + (at_.x - other.x) * stretch),
            sum_.y + share * (other.y + (at_.y - other.y) * stretch)};
    shares_ += share;
  }
  [[nodiscard]] Place mean() const { return shares_ > 0 ? Place{sum_.x / shares_, sum_.y / shares_} : at_; }

 private:
  Place at_, sum_;
  double shares_ = 0;
};

struct Links {
  const std::vector<Arc>& arcs;
  const std::vector<Length>& length;
  Buckets ends;  // Per node: twice the number of each of its arcs, plus 1 if it is the head.

  [[nodiscard]] int other(int end) const { return end % 2 == 0 ? arcs[end / 2].head : arcs[end / 2].tail; }
};

// Infinite where no path leads.
std::vector<float> distances_from(int source, const Links& links, int nodes) {
  std::vector<double> best(nodes, HUGE_VAL);
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> open;
  for (open.emplace(best[source] = 0, source); !open.empty();) {
    const auto [reached, v] = open.top();
    open.pop();
    if (reached > best[v]) continue;
    for (const int end : links.ends[v])
      if (const double next = reached + links.length[end / 2]; next < best[links.other(end)])
        open.emplace(best[links.other(end)] = next, links.other(end));
  }
  return {best.begin(), best.end()};
}

// An arc on no cycle can have its exact length, since all that hangs from it may move as one. Rounds of votes
// would take long to get there. The network must be connected.
void fit_bridges(std::vector<Place>& at, const Links& links) {
  // Per node of a spanning tree: the end of the arc that leads to its parent.
  std::vector<int> order{0}, up(at.size(), kNone);
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const int end : links.ends[order[i]]) {
      const int other = links.other(end);
      if (other == 0 || up[other] != kNone) continue;
      up[other] = end ^ 1;
      order.push_back(other);
    }
  }
  // Each other arc marks both its ends, so a subtree's marks cancel if no such arc leaves it.
  std::vector<std::uint64_t> marks(at.size());
  for (auto v = order.rbegin(); *v != 0; ++v) {
    for (const int end : links.ends[*v])
      if (end != up[*v] && (end ^ 1) != up[links.other(end)]) marks[*v] ^= hash_pair(1, end / 2);
    marks[links.other(up[*v])] ^= marks[*v];
  }
  const std::vector<Place> old = at;
  for (const int v : std::span(order).subspan(1)) {
    const int parent = links.other(up[v]);
    const double stretch =
        marks[v] != 0 ? 1 : links.length[up[v] / 2] / std::max(distance(old[v], old[parent]), 1e-6);
    at[v] = {at[parent].x + (old[v].x - old[parent].x) * stretch,
             at[parent].y + (old[v].y - old[parent].y) * stretch};
  }
}

}  // namespace

void fit_lengths(std::vector<Point>& centre, const std::vector<Arc>& arcs, const std::vector<Length>& length,
                 const std::vector<std::uint8_t>& pinned) {
  const int nodes = count_of(centre), samples = std::min(nodes, std::max(16, 100'000 / nodes));
  const Links links{arcs, length, Buckets(nodes, 2 * count_of(arcs), [&](int end) {
                      return end % 2 == 0 ? arcs[end / 2].tail : arcs[end / 2].head;
                    })};
  const auto sample = [&](int k) { return static_cast<int>(std::int64_t{nodes} * k / samples); };
  std::vector<std::vector<float>> apart(samples);
  for_each_task(samples, [&](int k) { apart[k] = distances_from(sample(k), links, nodes); });

  double drawn = 1, wanted = 1;
  std::vector<Place> at;
  at.reserve(nodes);
  for (const Point p : centre) at.push_back({1.0 * p.x, 1.0 * p.y});
  for (int a = 0; a < count_of(arcs); ++a)
    drawn += distance(at[arcs[a].tail], at[arcs[a].head]), wanted += length[a];
  if (pinned.empty())
    for (Place& p : at) p = {p.x * wanted / drawn, p.y * wanted / drawn};

  // A sample as near as a mean arc is long starts with a share of an arc's weight.
  const double mean = wanted / count_of(arcs);
  double sample_weight = kFirstShare * mean * mean;
  for (int round = 0; round < kRounds; ++round) {
    for (int v = 0; v < nodes; ++v) {
      if (value_or(pinned, v, 0)) continue;
      Votes votes(at[v]);
      for (const int end : links.ends[v])
        votes.add(at[links.other(end)], length[end / 2], arcs[end / 2].weight);
      for (int k = 0; k < samples; ++k) {
        const double far = apart[k][v];
        if (sample(k) != v && std::isfinite(far)) votes.add(at[sample(k)], far, sample_weight / (far * far));
      }
      at[v] = votes.mean();
    }
    if (2 * round >= kRounds) sample_weight *= kFade;
  }
  if (pinned.empty()) fit_bridges(at, links);
  for (int v = 0; v < nodes; ++v) centre[v] = {to_length(at[v].x), to_length(at[v].y)};
}

void scale_until_clear(std::vector<Point>& centre, const std::vector<Arc>& arcs,
                       const std::vector<Size>& size) {
  constexpr double kMostGrowth = 16;
  std::vector<double> needed;
  for (const auto [a, b, weight] : arcs) {
    const double room =
        std::max(std::abs(1.0 * centre[a].x - centre[b].x) / (size[a].width + size[b].width + 4),
                 std::abs(1.0 * centre[a].y - centre[b].y) / (size[a].height + size[b].height + 4));
    needed.push_back(0.5 / std::max(room, 0.5 / kMostGrowth));
  }
  if (needed.empty()) return;
  const auto chosen = needed.begin() + count_of(needed) * 9L / 10;
  std::ranges::nth_element(needed, chosen);
  if (*chosen > 1)
    for (Point& p : centre) p = {to_length(p.x * *chosen), to_length(p.y * *chosen)};
}

}  // namespace opweave::force
