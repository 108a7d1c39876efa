// Gathers long legs into trunks, and gives each trunk a lane. The shortest lanes, up to a budget linear
// in the graph, run among the nodes. The rest run outside the drawing, nested, and cost O(1) each.
#include <algorithm>
#include <climits>
#include <cstdlib>
#include <tuple>

#include "core/layout/layered/contracts.h"
#include "core/layout/layered/sparse_graph.h"
#include "core/layout/layered/tracks.h"

namespace opweave::layered {
namespace {

// A small graph keeps every lane inside.
constexpr int kSmallSegments = 8000;
constexpr std::int64_t kSmallVertices = 400'000;
// In a large one, a lane must fit into the strips that the ordering sees. A tree needs no such strips.
constexpr int kLongestInnerLane = 160, kVerticesPerLeg = 4;
constexpr Length kTightPitch = 45, kWrappedPitch = 70, kLoosePitch = 120, kRoomForLanes = 3 * kInch;

// Long legs that have one end, the *anchor*, in common, and that run from there in one lane. "Near" is the
// anchor's end.
struct Trunk {
  int owner;  // Its longest leg.
  int first_member, end_member;
  int first_layer, last_layer;
  int box;
  int near_box, far_box;
  Half half, far_half;

  [[nodiscard]] int length() const { return last_layer - first_layer + 1; }
};

struct Trunks {
  Array<Trunk> list;
  Array<int> members;  // Legs, trunk by trunk.
};

class TrunkFinder {
 public:
  TrunkFinder(const LayoutInput& input, SparseGraph& sparse)
      : input_(input),
        sparse_(sparse),
        nesting_(sparse.nesting()),
        long_legs_(select(count_of(sparse.legs), [&](int i) { return std::abs(span(sparse.legs[i])) > 1; })) {
  }

  // Also tells each leg that follows another which one, and at which end.
  Trunks find() {
    const Buckets by_anchor = sort_by_anchor();
    members_.resize(long_legs_.size());
    const Chunks chunks{count_of(sparse_.segments), kGrain / 4};
    std::vector<std::vector<Trunk>> parts(chunks.count());
    chunks.for_each([&](int chunk, int first, int end) {
      std::vector<Member> members;
      std::vector<Trunk> trunks;
      for (int anchor = first; anchor < end; ++anchor) {
        if (by_anchor[anchor].empty()) continue;
        members.clear();
        for (const int i : by_anchor[anchor]) members.push_back(member_of(anchor, i));
        if (members.size() > 1) sort(members);
        add_trunks(sparse_.segments[anchor], members, by_anchor.first(anchor), trunks);
      }
      for (Trunk& trunk : trunks) choose_box(trunk);
      parts[chunk] = std::move(trunks);
    });
    return {concatenate(parts), std::move(members_)};
  }

 private:
  struct Member {
    // Legs share a trunk if all of these are equal: the end that is the anchor, whether they run downwards,
    // the edge class, the box that holds both ends, and the half of the far end.
    std::tuple<int, bool, int, int, Half> trunk;
    int shortness;  // Minus the number of gaps that it spans, so that the longest sorts first.
    int leg;
  };

  static void sort(std::vector<Member>& members) {
    const auto key = [](const Member& m) { return std::tie(m.trunk, m.shortness, m.leg); };
    // A hub's legs come nearly sorted, one way or the other, which suits a merge.
    members.size() > 64 ? std::ranges::stable_sort(members, {}, key) : std::ranges::sort(members, {}, key);
  }

  [[nodiscard]] int span(const Leg& leg) const {
    return sparse_.layer_of(leg.segment[1]) - sparse_.layer_of(leg.segment[0]);
  }

  [[nodiscard]] Buckets sort_by_anchor() const {
    Array<int> out = filled(sparse_.segments.size(), 0), in = filled(sparse_.segments.size(), 0);
    for_each_index(count_of(long_legs_), [&](int i) {
      shared::add(out[sparse_.legs[long_legs_[i]].segment[0]], 1);
      shared::add(in[sparse_.legs[long_legs_[i]].segment[1]], 1);
    });
    return {count_of(sparse_.segments), count_of(long_legs_), [&](int i) {
              const Leg& leg = sparse_.legs[long_legs_[i]];
              const bool ordered = leg.segment[1] < count_of(input_.ordering) &&
                                   (input_.ordering[leg.segment[1]] & kOrderIn) != 0;
              return leg.segment[gathers(out[leg.segment[0]], in[leg.segment[1]]) &&
                                 leg.port_end[1] == kNone && !ordered];
            }};
  }

  [[nodiscard]] Member member_of(int anchor, int i) const {
    const Leg& leg = sparse_.legs[long_legs_[i]];
    const int end = leg.segment[0] == anchor ? 0 : 1;
    const Segment &near = sparse_.segments[anchor], &far = sparse_.segments[leg.segment[1 - end]];
    const int edge_class =
        end == 0 && leg.terminal[0] == kOwnTerminal ? -1 - i : departure_terminal(input_, leg.edge);
    return {{end, far.first_layer > near.first_layer, edge_class, nesting_.meet(near.box, far.box).common,
             far.half},
            -std::abs(span(leg)),
            long_legs_[i]};
  }

  void add_trunks(const Segment& near, const std::vector<Member>& members, int place,
                  std::vector<Trunk>& trunks) {
    for (int m = 0; m < count_of(members); ++m, ++place) {
      const auto [end, downwards, edge_class, box, far_half] = members[m].trunk;
      Leg& leg = sparse_.legs[members_[place] = members[m].leg];
      const int far_box = sparse_.segments[leg.segment[1 - end]].box;
      if (m == 0 || members[m].trunk != members[m - 1].trunk) {
        const int upper = downwards ? near.first_layer : near.first_layer + members[m].shortness;
        trunks.push_back({.owner = members[m].leg,
                          .first_member = place,
                          .end_member = place + 1,
                          .first_layer = upper + 1,
                          .last_layer = upper - members[m].shortness - 1,
                          .box = box,
                          .near_box = near.box,
                          .far_box = far_box,
                          .half = near.half == far_half ? far_half : Half::kEither,
                          .far_half = far_half});
        continue;
      }
      Trunk& trunk = trunks.back();
      leg.shared_end = static_cast<std::int8_t>(end);
      sparse_.trunk_owner[members[m].leg] = trunk.owner;
      sparse_.branches[trunk.owner] = ++trunk.end_member - trunk.first_member > 3;
      trunk.far_box = nesting_.meet(trunk.far_box, far_box).common;
    }
  }

  // A lane runs within the box of either end if that box reaches all of its layers.
  void choose_box(Trunk& trunk) const {
    for (const int end_box : {trunk.far_box, trunk.near_box}) {
      const int box =
          sparse_.box_reaching(sparse_.box_reaching(end_box, trunk.first_layer), trunk.last_layer);
      if (nesting_.depth(box) <= nesting_.depth(trunk.box)) continue;
      trunk.box = box;
      trunk.half = sparse_.boxes[box].half;
    }
  }

  const LayoutInput& input_;
  SparseGraph& sparse_;
  Nesting nesting_;
  Array<int> long_legs_, members_;
};

// Per trunk: its distance from the wall, negative on the left, or 0 if it runs inside.
Array<Length> run_outside(const Array<Trunk>& trunks, int longest_inside, SparseGraph& sparse) {
  const Buckets by_end(sparse.layer_count, count_of(trunks), [&](int t) {
    return trunks[t].length() > longest_inside ? trunks[t].last_layer : kNone;
  });
  const std::vector<int> column = sparse.column_of_layer();
  const std::size_t count = by_end.members().size();
  const Length apart = count > std::size_t{24} * sparse.column_count() ? kTightPitch : kLoosePitch;
  const Length pitch = sparse.bundled_pitch == kNone ? apart : sparse.bundled_pitch;
  Tracks tracks[2] = {Tracks(count), Tracks(count)};
  Array<Length> offset = filled(trunks.size(), 0);
  for (const int t : by_end.members()) {
    const Trunk& trunk = trunks[t];
    // In a drawing without a fold, trunks with many branches go to the left and the others to the right. The
    // branches then do not cross the nested single lanes.
    const int right =
        trunk.far_half == Half::kEither ? !sparse.branches[trunk.owner] : trunk.far_half == Half::kRight;
    const Length distance = apart + tracks[right].take(trunk.first_layer - 1, trunk.last_layer) * pitch;
    Length& reach = sparse.outside[right][column[trunk.first_layer]];
    reach = std::max(reach, distance);
    offset[t] = right ? distance : -distance;
  }
  return offset;
}

// The distance between lanes inside the drawing. It is greater if there are few of them.
Length inner_pitch(const Array<Trunk>& trunks, int longest_inside, int layer_count, bool is_wrapped) {
  Coverage<> lanes(layer_count);
  for_each_index(count_of(trunks), [&](int t) {
    if (trunks[t].length() <= longest_inside) lanes.add(trunks[t].first_layer, trunks[t].last_layer + 1);
  });
  return std::clamp(kRoomForLanes / (std::ranges::max(lanes.totals()) + 1), kTightPitch,
                    is_wrapped ? kWrappedPitch : kLoosePitch);
}

// A tree's order is known without a search, if no box, half, column or port asks for another.
int find_root_way(const SparseGraph& sparse) {
  const int segments = count_of(sparse.segments), legs = count_of(sparse.legs);
  if (legs >= segments || !sparse.boxes.empty() || sparse.folded || sparse.column_count() > 1 ||
      !sparse.port_ends.empty() || holds_for_any(legs, [&](int i) {
        return sparse.layer_of(sparse.legs[i].segment[0]) >= sparse.layer_of(sparse.legs[i].segment[1]);
      }))
    return kNone;
  for (const int way : {kAbove, kBelow}) {
    const Array<int>& parents = way == kAbove ? sparse.arrivals : sparse.departures;
    const int root_layer = way == kAbove ? 0 : sparse.layer_count - 1;
    if (!holds_for_any(segments, [&](int b) { return parents[b] != (sparse.layer_of(b) != root_layer); }))
      return way;
  }
  return kNone;
}

}  // namespace

void add_lanes(const LayoutInput& input, double bundling, SparseGraph& sparse) {
  if (bundling > 0)
    sparse.bundled_pitch = std::max(1, static_cast<Length>(kTightPitch * (1 - bundling) * (1 - bundling)));
  sparse.trunk_owner = filled(sparse.legs.size(), kNone);
  sparse.branches = filled<std::uint8_t>(sparse.legs.size(), 0);
  const Trunks found = TrunkFinder(input, sparse).find();
  const Array<Trunk>& trunks = found.list;

  const Array<int> lengths = tabulate(count_of(trunks), [&](int t) { return trunks[t].length(); });
  sparse.is_small = !sparse.is_in_large && count_of(sparse.segments) <= kSmallSegments &&
                    longest_within(lengths, kSmallVertices) == INT_MAX;
  const std::int64_t vertex_budget = kSmallVertices + std::int64_t{kVerticesPerLeg} * count_of(sparse.legs);
  const int root_way = find_root_way(sparse);
  const int longest_inside = std::min(sparse.is_small || root_way != kNone ? INT_MAX : kLongestInnerLane,
                                      longest_within(lengths, vertex_budget));
  if (longest_inside == INT_MAX) sparse.root_way = root_way;
  for (std::vector<Length>& reach : sparse.outside) reach.assign(sparse.column_count(), 0);
  const Array<Length> offset = run_outside(trunks, longest_inside, sparse);

  const Length room = (inner_pitch(trunks, longest_inside, sparse.layer_count, sparse.is_wrapped) + 1) / 2;
  const int first_lane = count_of(sparse.segments);
  const Offsets<int> places(count_of(trunks), first_lane, [&](int t) { return offset[t] == 0; });
  sparse.segments.resize(places.end());
  if (places.end() - first_lane < count_of(trunks)) {
    sparse.first_wall = places.end();
    sparse.segments.insert(
        sparse.segments.end(), 2,
        {.first_layer = 0, .last_layer = sparse.layer_count - 1, .kind = SegmentKind::kWall});
  }
  places.for_each([&](int t, int& place) {
    const Trunk& trunk = trunks[t];
    const int lane = offset[t] == 0 ? place++ : sparse.first_wall + (offset[t] > 0);
    for (int m = trunk.first_member; m < trunk.end_member; ++m) {
      sparse.legs[found.members[m]].lane = lane;
      sparse.legs[found.members[m]].offset = offset[t];
    }
    if (offset[t] != 0) return;
    const Leg& owner = sparse.legs[trunk.owner];
    sparse.segments[lane] = {.first_layer = trunk.first_layer,
                             .last_layer = trunk.last_layer,
                             .left = room,
                             .right = room,
                             .box = trunk.box,
                             .kind = SegmentKind::kLane,
                             .half = trunk.half,
                             .climbs = sparse.layer_of(owner.segment[1]) < sparse.layer_of(owner.segment[0])};
  });
  assert(long_legs_have_lanes(sparse, vertex_budget));
}

}  // namespace opweave::layered
