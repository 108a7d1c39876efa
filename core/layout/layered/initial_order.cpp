// The order from which the reduction of crossings starts.
#include <algorithm>

#include "core/layout/layered/plan.h"
#include "core/layout/layered/tracks.h"

namespace opweave::layered {
namespace {

// Whether the segment is a left border, which stands for its whole box here. Borders are the last segments,
// so the first test spares most reads of memory.
bool is_box(const SparseGraph& sparse, int b) {
  return b >= count_of(sparse.segments) - 2 * count_of(sparse.boxes) &&
         sparse.segments[b].kind == SegmentKind::kLeftBorder;
}

// Rearranges the sibling boxes among `members`. In source order, boxes that each share a layer with the
// next would form a staircase as wide as all of them together.
void deal_boxes_into_tracks(const SparseGraph& sparse, std::span<int> members) {
  std::vector<std::pair<int, int>> boxes;  // Track and segment.
  for (const int b : members)
    if (is_box(sparse, b)) boxes.emplace_back(0, b);
  if (boxes.size() < 3) return;
  std::ranges::stable_sort(boxes, {}, [&](const auto& box) { return sparse.layer_of(box.second); });
  Tracks tracks(boxes.size());
  for (auto& [track, b] : boxes) track = tracks.take(sparse.layer_of(b), sparse.segments[b].last_layer);
  std::ranges::stable_sort(boxes, {}, &std::pair<int, int>::first);
  auto next = boxes.begin();
  for (int& b : members)
    if (is_box(sparse, b)) b = next++->second;
}

// Per segment: the one that it stands next to. A lane or a label follows the segment that its leg starts
// from, a connector the segment that it serves, and a box stands where its first member does.
Array<int> find_leaders(const SparseGraph& sparse, int nodes) {
  const int segments = count_of(sparse.segments),
            end_connector = sparse.first_connector + count_of(sparse.connectors);
  const auto is_connector = [&](int b) { return b >= sparse.first_connector && b < end_connector; };
  Array<int> leader = tabulate(segments, [](int b) { return b; }), last_leg = filled(segments, kNone);
  const Array<int> connecting = select(count_of(sparse.legs), [&](int i) {
    const Leg& leg = sparse.legs[i];
    if (leg.lane != kNone && sparse.segments[leg.lane].kind != SegmentKind::kWall)
      shared::raise(last_leg[leg.lane], i);
    if (leg.segment[1] >= end_connector) leader[leg.segment[1]] = leg.segment[0];
    return is_connector(leg.segment[0]) || is_connector(leg.segment[1]);
  });
  for_each_index(segments - nodes, [&](int i) {
    if (last_leg[nodes + i] != kNone) leader[nodes + i] = leader[sparse.legs[last_leg[nodes + i]].segment[0]];
  });
  for (const int i : connecting)
    for (const int end : {0, 1})
      if (const int b = sparse.legs[i].segment[end]; is_connector(b) && leader[b] == b)
        leader[b] = leader[sparse.legs[i].segment[1 - end]];
  if (sparse.boxes.empty()) return leader;
  for_each_index(nodes, [&](NodeId v) {
    if (const int box = sparse.segments[v].box; box != kNone)
      shared::lower(leader[sparse.boxes[box].left_border], v);
  });
  for (auto box = sparse.boxes.rbegin(); box != sparse.boxes.rend(); ++box)
    if (box->parent != kNone)
      shared::lower(leader[sparse.boxes[box->parent].left_border], leader[box->left_border]);
  return leader;
}

}  // namespace

Array<int> initial_order(const SparseGraph& sparse) {
  const int segments = count_of(sparse.segments), boxes = count_of(sparse.boxes);
  const Array<int> leader = find_leaders(sparse, sparse.first_connector);
  // Per segment: a number made of its box and its half, or kNone for a wall and for a right border.
  const Array<int> place = tabulate(segments, [&](int b) {
    const Segment& segment = sparse.segments[b];
    if (segment.kind == SegmentKind::kRightBorder || segment.kind == SegmentKind::kWall) return kNone;
    const int box = segment.kind == SegmentKind::kLeftBorder ? sparse.boxes[segment.box].parent : segment.box;
    return 3 * (box + 1) + (segment.half == Half::kLeft ? 0 : segment.half == Half::kEither ? 1 : 2);
  });
  const Buckets by_leader(segments, segments, [&](int b) { return place[b] == kNone ? kNone : leader[b]; });
  const Array<int>& sorted = by_leader.members();
  const Buckets by_box(3 * (boxes + 1), count_of(sorted), [&](int i) { return place[sorted[i]]; });
  Array<int> members = tabulate(count_of(sorted), [&](int i) { return sorted[by_box.members()[i]]; });
  const auto members_of = [&](int box) {
    return std::span(members.data() + by_box.first(3 * (box + 1)),
                     members.data() + by_box.first(3 * (box + 2)));
  };
  for_each_index(boxes > 0 ? 3 * (boxes + 1) : 0, [&](int bucket) {
    deal_boxes_into_tracks(sparse, {members.data() + by_box.first(bucket), by_box[bucket].size()});
  });

  // Parents come before their children, so sizes add up backwards and places are handed down forwards.
  std::vector<int> size(boxes), start(boxes);
  for (int box = boxes - 1; box >= 0; --box) {
    size[box] += count_of(members_of(box)) + 1;
    if (sparse.boxes[box].parent != kNone) size[sparse.boxes[box].parent] += size[box];
  }
  Array<int> order(segments);
  const auto inside = [&](int b) { return is_box(sparse, b) ? size[sparse.segments[b].box] : 0; };
  const auto put = [&](int b, int& at) {
    order[at++] = b;
    if (!is_box(sparse, b)) return;
    start[sparse.segments[b].box] = at;
    at += inside(b);
    order[at - 1] = b + 1;
  };
  const int walls = sparse.first_wall != kNone;
  if (walls) order.front() = sparse.first_wall, order.back() = sparse.first_wall + 1;
  const std::span outermost = members_of(kNone);
  Offsets<int>(count_of(outermost), walls, [&](int i) {
    return 1 + inside(outermost[i]);
  }).for_each([&](int i, int& at) { put(outermost[i], at); });
  for (int box = 0; box < boxes; ++box)
    for (const int b : members_of(box)) put(b, start[box]);
  return order;
}

}  // namespace opweave::layered
