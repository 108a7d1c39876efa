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
  int first_layer, last_layer;
  int box;
  int near_box, far_box;
  Side side, far_side;

  [[nodiscard]] int length() const { return last_layer - first_layer + 1; }
};

// Sets each long leg's `lane` to its trunk's number, for now.
std::vector<Trunk> find_trunks(const LayoutInput& input, Chart& chart) {
  const auto span = [&](const Leg& leg) {
    return chart.layer_of(leg.block[1]) - chart.layer_of(leg.block[0]);
  };
  std::vector<int> long_legs, out(chart.blocks.size()), in(chart.blocks.size());
  for (int i = 0; i < count_of(chart.legs); ++i) {
    const Leg& leg = chart.legs[i];
    if (std::abs(span(leg)) < 2) continue;
    long_legs.push_back(i);
    ++out[leg.block[0]];
    ++in[leg.block[1]];
  }
  const auto anchor_end = [&](const Leg& leg) {
    const bool ordered =
        leg.block[1] < count_of(input.ordering) && (input.ordering[leg.block[1]] & kOrderIn) != 0;
    return gathers(out[leg.block[0]], in[leg.block[1]]) && leg.berth[1] == kNone && !ordered ? 1 : 0;
  };
  const Buckets by_anchor(count_of(chart.blocks), count_of(long_legs), [&](int i) {
    const Leg& leg = chart.legs[long_legs[i]];
    return leg.block[anchor_end(leg)];
  });

  struct Member {
    std::tuple<int, bool, int, int, Side> trunk;  // End, downwards, look, box, side of the far end.
    int shortness, leg;
  };
  const Nesting nesting = chart.nesting();
  std::vector<Member> members;
  std::vector<Trunk> trunks;
  for (int anchor = 0; anchor < count_of(chart.blocks); ++anchor) {
    const Block& near = chart.blocks[anchor];
    members.clear();
    for (const int i : by_anchor[anchor]) {
      const Leg& leg = chart.legs[long_legs[i]];
      const int end = leg.block[0] == anchor ? 0 : 1;
      const Block& far = chart.blocks[leg.block[1 - end]];
      const int look = end == 0 && leg.pin[0] == kOwnPin ? -1 - i : departure_pin(input, leg.edge);
      members.push_back(
          {{end, far.first_layer > near.first_layer, look, nesting.meet(near.box, far.box).common, far.side},
           -std::abs(span(leg)),
           long_legs[i]});
    }
    std::ranges::sort(members, {}, [](const Member& m) { return std::tuple{m.trunk, m.shortness, m.leg}; });
    for (int m = 0; m < count_of(members); ++m) {
      const auto [end, downwards, look, box, far_side] = members[m].trunk;
      Leg& leg = chart.legs[members[m].leg];
      const int far_box = chart.blocks[leg.block[1 - end]].box;
      if (m == 0 || members[m].trunk != members[m - 1].trunk) {
        const int upper = downwards ? near.first_layer : near.first_layer + members[m].shortness;
        trunks.push_back({members[m].leg, upper + 1, upper - members[m].shortness - 1, box, near.box, far_box,
                          near.side == far_side ? far_side : Side::kEither, far_side});
      } else {
        leg.shared_end = static_cast<std::int8_t>(end);
        chart.trunk_owner[members[m].leg] = trunks.back().owner;
        trunks.back().far_box = nesting.meet(trunks.back().far_box, far_box).common;
      }
      leg.lane = count_of(trunks) - 1;
    }
  }
  // A lane runs within the box of either end if that box reaches all of its layers.
  for (Trunk& trunk : trunks) {
    for (const int end_box : {trunk.far_box, trunk.near_box}) {
      const int box = chart.box_reaching(chart.box_reaching(end_box, trunk.first_layer), trunk.last_layer);
      if (nesting.depth(box) <= nesting.depth(trunk.box)) continue;
      trunk.box = box;
      trunk.side = chart.boxes[box].side;
    }
  }
  return trunks;
}

// Per trunk: its distance from the wall, negative on the left, or 0 if it runs inside.
std::vector<Length> run_outside(const std::vector<Trunk>& trunks, int longest_inside, Chart& chart) {
  const Buckets by_end(chart.layer_count, count_of(trunks), [&](int t) {
    return trunks[t].length() > longest_inside ? trunks[t].last_layer : kNone;
  });
  const std::vector<int> column = chart.column_of_layer();
  const std::size_t count = by_end.members().size();
  const Length apart = count > std::size_t{24} * chart.column_count() ? kTightPitch : kLoosePitch;
  const Length pitch = chart.bundled_pitch == kNone ? apart : chart.bundled_pitch;
  Tracks tracks[2] = {Tracks(count), Tracks(count)};
  std::vector<Length> offset(trunks.size());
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
Length inner_pitch(const std::vector<Trunk>& trunks, int longest_inside, int layer_count) {
  Coverage<> lanes(layer_count);
  for (const Trunk& trunk : trunks)
    if (trunk.length() <= longest_inside) lanes.add(trunk.first_layer, trunk.last_layer + 1);
  return std::clamp(kRoomForLanes / (std::ranges::max(lanes.totals()) + 1), kTightPitch, kLoosePitch);
}

}  // namespace

void add_lanes(const LayoutInput& input, double bundling, Chart& chart) {
  if (bundling > 0)
    chart.bundled_pitch = std::max(1, static_cast<Length>(kTightPitch * (1 - bundling) * (1 - bundling)));
  chart.trunk_owner.assign(chart.legs.size(), kNone);
  const std::vector<Trunk> trunks = find_trunks(input, chart);
  chart.branches.assign(chart.legs.size(), 0);
  std::vector<int> followers(chart.legs.size());
  for (const int owner : chart.trunk_owner)
    if (owner != kNone) chart.branches[owner] = ++followers[owner] >= 3;

  std::vector<int> lengths(trunks.size());
  std::ranges::transform(trunks, lengths.begin(), &Trunk::length);
  chart.is_small = count_of(chart.blocks) <= kSmallBlocks && longest_within(lengths, kSmallItems) == INT_MAX;
  const int longest_inside =
      chart.is_small
          ? INT_MAX
          : std::min(kLongestInnerLane, longest_within(lengths, kSmallItems + std::int64_t{kItemsPerLeg} *
                                                                                  count_of(chart.legs)));
  for (std::vector<Length>& reach : chart.outside) reach.assign(chart.column_count(), 0);
  const std::vector<Length> offset = run_outside(trunks, longest_inside, chart);

  const Length room = (inner_pitch(trunks, longest_inside, chart.layer_count) + 1) / 2;
  const int first_lane = count_of(chart.blocks);
  std::vector<int> lane(trunks.size());
  for (int t = 0; t < count_of(trunks); ++t) {
    if (offset[t] != 0) continue;
    lane[t] = count_of(chart.blocks);
    chart.blocks.push_back({trunks[t].first_layer,
                            trunks[t].last_layer,
                            room,
                            room,
                            {},
                            trunks[t].box,
                            Part::kLane,
                            trunks[t].side});
    const Leg& owner = chart.legs[trunks[t].owner];
    chart.blocks.back().climbs = chart.layer_of(owner.block[1]) < chart.layer_of(owner.block[0]);
  }
  if (count_of(chart.blocks) - first_lane < count_of(trunks)) {
    chart.first_wall = count_of(chart.blocks);
    chart.blocks.insert(chart.blocks.end(), 2, {0, chart.layer_count - 1, 0, 0, {}, kNone, Part::kWall});
  }
  for (Leg& leg : chart.legs) {
    if (leg.lane == kNone || chart.layer_of(leg.block[0]) == chart.layer_of(leg.block[1])) continue;
    leg.offset = offset[leg.lane];
    leg.lane = leg.offset == 0 ? lane[leg.lane] : chart.first_wall + (leg.offset > 0);
  }
}

}  // namespace opweave::layered
