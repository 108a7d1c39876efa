// The order from which the reduction of crossings starts.
#include <algorithm>

#include "core/layout/layered/plan.h"
#include "core/layout/layered/tracks.h"

namespace opweave::layered {
namespace {

// Borders come last, which saves a look at most blocks.
bool is_box(const Chart& chart, int b) {
  return b >= count_of(chart.blocks) - 2 * count_of(chart.boxes) && chart.blocks[b].part == Part::kOpen;
}

// Rearranges the sibling boxes among `members`. In source order, boxes that each share a layer with the
// next would form a staircase as wide as all of them together.
void deal_boxes_into_tracks(const Chart& chart, std::span<int> members) {
  std::vector<std::pair<int, int>> boxes;  // Track and block.
  for (const int b : members)
    if (is_box(chart, b)) boxes.emplace_back(0, b);
  if (boxes.size() < 3) return;
  std::ranges::stable_sort(boxes, {}, [&](const auto& box) { return chart.layer_of(box.second); });
  Tracks tracks(boxes.size());
  for (auto& [track, b] : boxes) track = tracks.take(chart.layer_of(b), chart.blocks[b].last_layer);
  std::ranges::stable_sort(boxes, {}, &std::pair<int, int>::first);
  auto next = boxes.begin();
  for (int& b : members)
    if (is_box(chart, b)) b = next++->second;
}

// Per block: the one that it stands next to. A lane or a label follows the block that its leg starts from,
// a connector the block that it serves, and a box stands where its first member does.
Array<int> find_leaders(const Chart& chart, int nodes) {
  const int blocks = count_of(chart.blocks),
            end_connector = chart.first_connector + count_of(chart.connectors);
  const auto is_connector = [&](int b) { return b >= chart.first_connector && b < end_connector; };
  Array<int> leader = tabulate(blocks, [](int b) { return b; }), last_leg = filled(blocks, kNone);
  const Array<int> connecting = select(count_of(chart.legs), [&](int i) {
    const Leg& leg = chart.legs[i];
    if (leg.lane != kNone && chart.blocks[leg.lane].part != Part::kWall) shared::raise(last_leg[leg.lane], i);
    if (leg.block[1] >= end_connector) leader[leg.block[1]] = leg.block[0];
    return is_connector(leg.block[0]) || is_connector(leg.block[1]);
  });
  for_each_index(blocks - nodes, [&](int i) {
    if (last_leg[nodes + i] != kNone) leader[nodes + i] = leader[chart.legs[last_leg[nodes + i]].block[0]];
  });
  for (const int i : connecting)
    for (const int end : {0, 1})
      if (const int b = chart.legs[i].block[end]; is_connector(b) && leader[b] == b)
        leader[b] = leader[chart.legs[i].block[1 - end]];
  if (chart.boxes.empty()) return leader;
  for_each_index(nodes, [&](NodeId v) {
    if (const int box = chart.blocks[v].box; box != kNone) shared::lower(leader[chart.boxes[box].open], v);
  });
  for (auto box = chart.boxes.rbegin(); box != chart.boxes.rend(); ++box)
    if (box->parent != kNone) shared::lower(leader[chart.boxes[box->parent].open], leader[box->open]);
  return leader;
}

}  // namespace

Array<int> first_order(const Chart& chart) {
  const int blocks = count_of(chart.blocks), boxes = count_of(chart.boxes);
  const Array<int> leader = find_leaders(chart, chart.first_connector);
  // Per block: its box and side, or kNone for a wall and a box's right side.
  const Array<int> place = tabulate(blocks, [&](int b) {
    const Block& block = chart.blocks[b];
    if (block.part >= Part::kClose) return kNone;
    const int box = block.part == Part::kOpen ? chart.boxes[block.box].parent : block.box;
    return 3 * (box + 1) + (block.side == Side::kLeft ? 0 : block.side == Side::kEither ? 1 : 2);
  });
  const Buckets by_leader(blocks, blocks, [&](int b) { return place[b] == kNone ? kNone : leader[b]; });
  const Array<int>& sorted = by_leader.members();
  const Buckets by_box(3 * (boxes + 1), count_of(sorted), [&](int i) { return place[sorted[i]]; });
  Array<int> members = tabulate(count_of(sorted), [&](int i) { return sorted[by_box.members()[i]]; });
  const auto members_of = [&](int box) {
    return std::span(members.data() + by_box.first(3 * (box + 1)),
                     members.data() + by_box.first(3 * (box + 2)));
  };
  for_each_index(boxes > 0 ? 3 * (boxes + 1) : 0, [&](int bucket) {
    deal_boxes_into_tracks(chart, {members.data() + by_box.first(bucket), by_box[bucket].size()});
  });

  // Parents come before their children, so sizes add up backwards and places are handed down forwards.
  std::vector<int> size(boxes), start(boxes);
  for (int box = boxes - 1; box >= 0; --box) {
    size[box] += count_of(members_of(box)) + 1;
    if (chart.boxes[box].parent != kNone) size[chart.boxes[box].parent] += size[box];
  }
  Array<int> order(blocks);
  const auto inside = [&](int b) { return is_box(chart, b) ? size[chart.blocks[b].box] : 0; };
  const auto put = [&](int b, int& at) {
    order[at++] = b;
    if (!is_box(chart, b)) return;
    start[chart.blocks[b].box] = at;
    at += inside(b);
    order[at - 1] = b + 1;
  };
  const int walls = chart.first_wall != kNone;
  if (walls) order.front() = chart.first_wall, order.back() = chart.first_wall + 1;
  const std::span outermost = members_of(kNone);
  Offsets<int>(count_of(outermost), walls, [&](int i) {
    return 1 + inside(outermost[i]);
  }).for_each([&](int i, int& at) { put(outermost[i], at); });
  for (int box = 0; box < boxes; ++box)
    for (const int b : members_of(box)) put(b, start[box]);
  return order;
}

}  // namespace opweave::layered
