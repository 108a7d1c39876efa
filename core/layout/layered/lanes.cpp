// Gathers long legs into trunks, and gives each trunk a lane. The shortest lanes, up to a budget linear
// in the graph, run among the nodes. The rest run outside the drawing, nested, and cost O(1) each.
#include <algorithm>
#include <climits>
#include <cstdlib>
#include <tuple>

#include "core/layout/layered/chart.h"
#include "core/layout/layered/tracks.h"

namespace opweave::layered {
namespace {

// A small graph keeps every lane inside.
constexpr int kSmallBlocks = 8000;
constexpr std::int64_t kSmallItems = 400'000;
// In a large one, a lane must fit into the strips that the ordering sees.
constexpr int kLongestInnerLane = 160, kItemsPerLeg = 4;
constexpr Length kTightPitch = 45, kLoosePitch = 120, kRoomForLanes = 3 * kInch;

struct Trunk {
  int owner;  // Its longest leg.
  int first_member, end_member;
  int first_layer, last_layer;
  int box;
  int near_box, far_box;
  Side side, far_side;

  [[nodiscard]] int length() const { return last_layer - first_layer + 1; }
};

struct Trunks {
  Array<Trunk> list;
  Array<int> members;  // Legs, trunk by trunk.
};

class TrunkFinder {
 public:
  TrunkFinder(const LayoutInput& input, Chart& chart)
      : input_(input),
        chart_(chart),
        nesting_(chart.nesting()),
        long_legs_(select(count_of(chart.legs), [&](int i) { return std::abs(span(chart.legs[i])) > 1; })) {}

  // Also tells each leg that follows another which one, and at which end.
  Trunks find() {
    const Buckets by_anchor = sort_by_anchor();
    members_.resize(long_legs_.size());
    const Chunks chunks{count_of(chart_.blocks), kGrain / 4};
    std::vector<std::vector<Trunk>> parts(chunks.count());
    chunks.for_each([&](int chunk, int first, int end) {
      std::vector<Member> members;
      std::vector<Trunk> trunks;
      for (int anchor = first; anchor < end; ++anchor) {
        if (by_anchor[anchor].empty()) continue;
        members.clear();
        for (const int i : by_anchor[anchor]) members.push_back(member_of(anchor, i));
        if (members.size() > 1) sort(members);
        add_trunks(chart_.blocks[anchor], members, by_anchor.first(anchor), trunks);
      }
      for (Trunk& trunk : trunks) choose_box(trunk);
      parts[chunk] = std::move(trunks);
    });
    return {concatenate(parts), std::move(members_)};
  }

 private:
  struct Member {
    std::tuple<int, bool, int, int, Side> trunk;  // End, downwards, look, box, side of the far end.
    int shortness, leg;
  };

  static void sort(std::vector<Member>& members) {
    const auto key = [](const Member& m) { return std::tie(m.trunk, m.shortness, m.leg); };
    // A hub's legs come nearly sorted, one way or the other, which suits a merge.
    members.size() > 64 ? std::ranges::stable_sort(members, {}, key) : std::ranges::sort(members, {}, key);
  }

  [[nodiscard]] int span(const Leg& leg) const {
    return chart_.layer_of(leg.block[1]) - chart_.layer_of(leg.block[0]);
  }

  [[nodiscard]] Buckets sort_by_anchor() const {
    Array<int> out = filled(chart_.blocks.size(), 0), in = filled(chart_.blocks.size(), 0);
    for_each_index(count_of(long_legs_), [&](int i) {
      shared::add(out[chart_.legs[long_legs_[i]].block[0]], 1);
      shared::add(in[chart_.legs[long_legs_[i]].block[1]], 1);
    });
    return {
        count_of(chart_.blocks), count_of(long_legs_), [&](int i) {
          const Leg& leg = chart_.legs[long_legs_[i]];
          const bool ordered =
              leg.block[1] < count_of(input_.ordering) && (input_.ordering[leg.block[1]] & kOrderIn) != 0;
          return leg.block[gathers(out[leg.block[0]], in[leg.block[1]]) && leg.berth[1] == kNone && !ordered];
        }};
  }

  [[nodiscard]] Member member_of(int anchor, int i) const {
    const Leg& leg = chart_.legs[long_legs_[i]];
    const int end = leg.block[0] == anchor ? 0 : 1;
    const Block &near = chart_.blocks[anchor], &far = chart_.blocks[leg.block[1 - end]];
    const int look = end == 0 && leg.pin[0] == kOwnPin ? -1 - i : departure_pin(input_, leg.edge);
    return {
        {end, far.first_layer > near.first_layer, look, nesting_.meet(near.box, far.box).common, far.side},
        -std::abs(span(leg)),
        long_legs_[i]};
  }

  void add_trunks(const Block& near, const std::vector<Member>& members, int place,
                  std::vector<Trunk>& trunks) {
    for (int m = 0; m < count_of(members); ++m, ++place) {
      const auto [end, downwards, look, box, far_side] = members[m].trunk;
      Leg& leg = chart_.legs[members_[place] = members[m].leg];
      const int far_box = chart_.blocks[leg.block[1 - end]].box;
      if (m == 0 || members[m].trunk != members[m - 1].trunk) {
        const int upper = downwards ? near.first_layer : near.first_layer + members[m].shortness;
        trunks.push_back({members[m].leg, place, place + 1, upper + 1, upper - members[m].shortness - 1, box,
                          near.box, far_box, near.side == far_side ? far_side : Side::kEither, far_side});
        continue;
      }
      Trunk& trunk = trunks.back();
      leg.shared_end = static_cast<std::int8_t>(end);
      chart_.trunk_owner[members[m].leg] = trunk.owner;
      chart_.branches[trunk.owner] = ++trunk.end_member - trunk.first_member > 3;
      trunk.far_box = nesting_.meet(trunk.far_box, far_box).common;
    }
  }

  // A lane runs within the box of either end if that box reaches all of its layers.
  void choose_box(Trunk& trunk) const {
    for (const int end_box : {trunk.far_box, trunk.near_box}) {
      const int box = chart_.box_reaching(chart_.box_reaching(end_box, trunk.first_layer), trunk.last_layer);
      if (nesting_.depth(box) <= nesting_.depth(trunk.box)) continue;
      trunk.box = box;
      trunk.side = chart_.boxes[box].side;
    }
  }

  const LayoutInput& input_;
  Chart& chart_;
  Nesting nesting_;
  Array<int> long_legs_, members_;
};

// Per trunk: its distance from the wall, negative on the left, or 0 if it runs inside.
Array<Length> run_outside(const Array<Trunk>& trunks, int longest_inside, Chart& chart) {
  const Buckets by_end(chart.layer_count, count_of(trunks), [&](int t) {
    return trunks[t].length() > longest_inside ? trunks[t].last_layer : kNone;
  });
  const std::vector<int> column = chart.column_of_layer();
  const std::size_t count = by_end.members().size();
  const Length apart = count > std::size_t{24} * chart.column_count() ? kTightPitch : kLoosePitch;
  const Length pitch = chart.bundled_pitch == kNone ? apart : chart.bundled_pitch;
  Tracks tracks[2] = {Tracks(count), Tracks(count)};
  Array<Length> offset = filled(trunks.size(), 0);
  for (const int t : by_end.members()) {
    const Trunk& trunk = trunks[t];
    // Unfolded, trunks with many branches keep to the left, where no nest of single lanes is in their way.
    const int right =
        trunk.far_side == Side::kEither ? !chart.branches[trunk.owner] : trunk.far_side == Side::kRight;
    const Length distance = apart + tracks[right].take(trunk.first_layer - 1, trunk.last_layer) * pitch;
    Length& reach = chart.outside[right][column[trunk.first_layer]];
    reach = std::max(reach, distance);
    offset[t] = right ? distance : -distance;
  }
  return offset;
}

// Lanes spread out where there are few.
Length inner_pitch(const Array<Trunk>& trunks, int longest_inside, int layer_count) {
  Coverage<> lanes(layer_count);
  for_each_index(count_of(trunks), [&](int t) {
    if (trunks[t].length() <= longest_inside) lanes.add(trunks[t].first_layer, trunks[t].last_layer + 1);
  });
  return std::clamp(kRoomForLanes / (std::ranges::max(lanes.totals()) + 1), kTightPitch, kLoosePitch);
}

}  // namespace

void add_lanes(const LayoutInput& input, double bundling, Chart& chart) {
  if (bundling > 0)
    chart.bundled_pitch = std::max(1, static_cast<Length>(kTightPitch * (1 - bundling) * (1 - bundling)));
  chart.trunk_owner = filled(chart.legs.size(), kNone);
  chart.branches = filled<std::uint8_t>(chart.legs.size(), 0);
  const Trunks found = TrunkFinder(input, chart).find();
  const Array<Trunk>& trunks = found.list;

  const Array<int> lengths = tabulate(count_of(trunks), [&](int t) { return trunks[t].length(); });
  chart.is_small = count_of(chart.blocks) <= kSmallBlocks && longest_within(lengths, kSmallItems) == INT_MAX;
  const int longest_inside =
      chart.is_small
          ? INT_MAX
          : std::min(kLongestInnerLane, longest_within(lengths, kSmallItems + std::int64_t{kItemsPerLeg} *
                                                                                  count_of(chart.legs)));
  for (std::vector<Length>& reach : chart.outside) reach.assign(chart.column_count(), 0);
  const Array<Length> offset = run_outside(trunks, longest_inside, chart);

  const Length room = (inner_pitch(trunks, longest_inside, chart.layer_count) + 1) / 2;
  const int first_lane = count_of(chart.blocks);
  const Offsets<int> places(count_of(trunks), first_lane, [&](int t) { return offset[t] == 0; });
  chart.blocks.resize(places.end());
  if (places.end() - first_lane < count_of(trunks)) {
    chart.first_wall = places.end();
    chart.blocks.insert(chart.blocks.end(), 2, {0, chart.layer_count - 1, 0, 0, {}, kNone, Part::kWall});
  }
  places.for_each([&](int t, int& place) {
    const Trunk& trunk = trunks[t];
    const int lane = offset[t] == 0 ? place++ : chart.first_wall + (offset[t] > 0);
    for (int m = trunk.first_member; m < trunk.end_member; ++m) {
      chart.legs[found.members[m]].lane = lane;
      chart.legs[found.members[m]].offset = offset[t];
    }
    if (offset[t] != 0) return;
    const Leg& owner = chart.legs[trunk.owner];
    chart.blocks[lane] = {trunk.first_layer, trunk.last_layer, room,      room, {},
                          trunk.box,         Part::kLane,      trunk.side};
    chart.blocks[lane].climbs = chart.layer_of(owner.block[1]) < chart.layer_of(owner.block[0]);
  });
}

}  // namespace opweave::layered
