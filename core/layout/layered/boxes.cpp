// The boxes of groups: which layers they reach and how much room their margins and titles take.
#include <algorithm>
#include <climits>
#include <unordered_map>

#include "core/layout/layered/contracts.h"
#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {
namespace {

constexpr Length kInside = kBoxMargin - 20, kClearance = 60;
// The margin under the last nodes is larger, because their types may be written there.
constexpr Length kFootMargin = 170;

// A box costs two vertices in each of its layers, so the heights of all boxes may sum to at most this.
std::int64_t layer_budget(const LayoutInput& input) {
  return 2'000'000 + std::int64_t{8} * count_of(input.size);
}

// A box is *hollow* if it has many layers for each of its nodes. Such boxes show little and widen the whole
// drawing, so in a large graph their heights may only sum to this.
constexpr int kMostLayersPerMember = 8, kFewestNodesToLimitHollow = 20'000;
std::int64_t hollow_budget(const LayoutInput& input) { return 150'000 + count_of(input.size); }

void make_boxes(const LayoutInput& input, SparseGraph& sparse) {
  const std::vector<int> column = sparse.column_of_layer();
  std::unordered_map<std::uint64_t, int> box_of;
  box_of.reserve(input.group_parent.size());
  std::vector<GroupId> missing;
  const Array<NodeId> grouped =
      select(count_of(input.group), [&](NodeId v) { return input.group[v] != kNone; });
  std::pair<std::uint64_t, int> last{~std::uint64_t{0}, kNone};
  for (const NodeId v : grouped) {
    Segment& segment = sparse.segments[v];
    const auto place =
        static_cast<std::uint64_t>(2 * column[segment.first_layer] + (segment.half == Half::kRight)) << 32U;
    if (last.first == place + input.group[v]) segment.box = last.second;
    for (GroupId g = input.group[v]; g != kNone && segment.box == kNone; g = input.group_parent[g]) {
      const auto found = box_of.find(place + g);
      found == box_of.end() ? missing.push_back(g) : void(segment.box = found->second);
    }
    for (; !missing.empty(); missing.pop_back()) {
      sparse.boxes.push_back({.group = missing.back(),
                              .parent = segment.box,
                              .first_layer = INT_MAX,
                              .last_layer = kNone,
                              .half = segment.half});
      box_of[place + missing.back()] = segment.box = count_of(sparse.boxes) - 1;
    }
    last = {place + input.group[v], segment.box};
  }
  const auto extend = [&](int box, int first, int last) {
    if (box == kNone) return;
    sparse.boxes[box].first_layer = std::min(sparse.boxes[box].first_layer, first);
    sparse.boxes[box].last_layer = std::max(sparse.boxes[box].last_layer, last);
  };
  for (const NodeId v : grouped) extend(sparse.segments[v].box, sparse.layer_of(v), sparse.layer_of(v));
  for (int b = count_of(sparse.boxes) - 1; b >= 0; --b)
    extend(sparse.boxes[b].parent, sparse.boxes[b].first_layer, sparse.boxes[b].last_layer);
}

int height_of(const LayeredBox& box) { return box.last_layer - box.first_layer + 1; }

// Removes the boxes for which `goes` holds. What they held moves into the nearest box round them that stays.
template <class Goes>
void remove_boxes(SparseGraph& sparse, const Goes& goes) {
  std::vector<int> stand_in(sparse.boxes.size());
  std::vector<LayeredBox> kept;
  for (int b = 0; b < count_of(sparse.boxes); ++b) {
    LayeredBox box = sparse.boxes[b];
    stand_in[b] = box.parent = box.parent == kNone ? kNone : stand_in[box.parent];
    if (goes(b)) continue;
    stand_in[b] = count_of(kept);
    kept.push_back(box);
  }
  sparse.boxes = std::move(kept);
  for (Segment& segment : sparse.segments)
    if (segment.box != kNone) segment.box = stand_in[segment.box];
}

// Turns each box that holds nothing but one other box into a Wrapper, which costs no vertices. In a wrapped
// drawing of deeply nested groups, most boxes are of that kind.
void make_wrappers(SparseGraph& sparse) {
  // A node counts for two, so that only a lone box gives 1.
  std::vector<int> contents(sparse.boxes.size());
  for (const Segment& segment : sparse.segments)
    if (segment.box != kNone) contents[segment.box] += 2;
  for (const LayeredBox& box : sparse.boxes)
    if (box.parent != kNone) ++contents[box.parent];
  for (int b = 0; b < count_of(sparse.boxes); ++b) {
    if (contents[b] == 1) continue;
    LayeredBox& box = sparse.boxes[b];
    box.first_wrapper = count_of(sparse.wrappers);
    for (int outer = box.parent; outer != kNone && contents[outer] == 1; outer = sparse.boxes[outer].parent)
      sparse.wrappers.push_back({.group = sparse.boxes[outer].group});
    box.end_wrapper = count_of(sparse.wrappers);
  }
  remove_boxes(sparse, [&](int b) { return contents[b] == 1; });
}

// Per box: its height if it is hollow, and otherwise 0.
Array<int> hollow_heights(const SparseGraph& sparse) {
  std::vector<int> members(sparse.boxes.size());
  for (const Segment& segment : sparse.segments)
    if (segment.box != kNone) ++members[segment.box];
  for (int b = count_of(sparse.boxes) - 1; b >= 0; --b)
    if (sparse.boxes[b].parent != kNone) members[sparse.boxes[b].parent] += members[b];
  return tabulate(count_of(sparse.boxes), [&](int b) {
    const int height = height_of(sparse.boxes[b]);
    return height / kMostLayersPerMember > members[b] ? height : 0;
  });
}

// Leaves out the tallest boxes until the rest fit the budget. Otherwise thousands of groups that each run the
// length of the drawing would cost quadratic time and memory.
void drop_tallest_boxes(const Array<int>& heights, std::int64_t budget, SparseGraph& sparse) {
  const int tallest = longest_within(heights, budget);
  int dropped = 0;
  for (int b = 0; b < count_of(heights); ++b)
    if (heights[b] > tallest) dropped += 1 + sparse.boxes[b].end_wrapper - sparse.boxes[b].first_wrapper;
  if (dropped == 0) return;
  sparse.notices.push_back(std::to_string(dropped) + " groups that each span more than " +
                           std::to_string(tallest) + " layers are drawn without a box");
  remove_boxes(sparse, [&](int b) { return heights[b] > tallest; });
}

// Gives the box's wrappers their distances from it, and widens the box for their titles. Returns the
// outermost distances.
Wrapper measure_wrappers(const LayoutInput& input, const LayeredBox& box, Length& least_width,
                         SparseGraph& sparse) {
  const bool sideways = is_sideways(input.direction);
  Wrapper outer;
  for (int w = box.first_wrapper; w < box.end_wrapper; ++w) {
    outer.group = sparse.wrappers[w].group;
    const Size title = value_or(input.group_title, outer.group, {});
    outer.side_room[0] += kInside + kClearance + (sideways ? title.height : 0);
    outer.side_room[1] += kInside + kClearance;
    outer.head_room += kBoxMargin + (input.direction == Direction::kDown ? title.height : 0);
    outer.foot_room += kBoxMargin + (input.direction == Direction::kUp ? title.height : 0);
    if (sideways) outer.head_room = std::max(outer.head_room, title.width + 2 * kBoxMargin - box.head_room);
    if (!sideways) least_width = std::max(least_width, title.width + 2 * kBoxMargin - outer.side_room[0]);
    sparse.wrappers[w] = outer;
  }
  return outer;
}

}  // namespace

void add_boxes(const LayoutInput& input, SparseGraph& sparse) {
  if (input.group_parent.empty()) return;
  make_boxes(input, sparse);
  // A wrapper's title widens the box inside it, so a drawing has them only if its borders would cost much.
  if (sum_of(count_of(sparse.boxes), [&](int b) -> std::int64_t { return height_of(sparse.boxes[b]); }) >
      layer_budget(input) / 4)
    make_wrappers(sparse);
  if (count_of(input.size) >= kFewestNodesToLimitHollow)
    drop_tallest_boxes(hollow_heights(sparse), hollow_budget(input), sparse);
  drop_tallest_boxes(tabulate(count_of(sparse.boxes), [&](int b) { return height_of(sparse.boxes[b]); }),
                     layer_budget(input), sparse);
  assert(boxes_reach_their_segments(sparse, layer_budget(input)));
}

void add_borders(const LayoutInput& input, SparseGraph& sparse) {
  const bool sideways = is_sideways(input.direction);
  for (int b = count_of(sparse.boxes) - 1; b >= 0; --b) {
    LayeredBox& box = sparse.boxes[b];
    const Size title = value_or(input.group_title, box.group, {});
    box.head_room += kBoxMargin + (input.direction == Direction::kDown ? title.height : 0);
    box.foot_room = std::max(box.foot_room, kFootMargin - kBoxMargin);
    box.foot_room += kBoxMargin + (input.direction == Direction::kUp ? title.height : 0);
    if (sideways) {
      // The title runs along the flow. Every gap is at least half the nominal one.
      Length lack = title.width + 2 * kBoxMargin - box.head_room - box.foot_room + input.layer_gap / 2;
      for (int l = box.first_layer; l <= box.last_layer && lack > 0; ++l)
        lack -= sparse.height[l] + input.layer_gap / 2;
      box.head_room += std::max(lack, 0) / 2;
      box.foot_room += (std::max(lack, 0) + 1) / 2;
    }
    Length least_width = sideways ? 0 : title.width + 2 * kBoxMargin;
    const Wrapper outer = measure_wrappers(input, box, least_width, sparse);
    const int title_way = least_width <= 2 * kBoxMargin         ? kNone
                          : input.direction == Direction::kDown ? kAbove
                                                                : kBelow;
    if (box.parent != kNone) {
      LayeredBox& parent = sparse.boxes[box.parent];
      if (parent.first_layer == box.first_layer)
        parent.head_room = std::max(parent.head_room, box.head_room + outer.head_room);
      if (parent.last_layer == box.last_layer)
        parent.foot_room = std::max(parent.foot_room, box.foot_room + outer.foot_room);
    }
    box.left_border = count_of(sparse.segments);
    sparse.segments.push_back({.first_layer = box.first_layer,
                               .last_layer = box.last_layer,
                               .left = kClearance + outer.side_room[0],
                               .right = kInside + (sideways ? title.height : 0),
                               .size = {least_width, 0},
                               .box = b,
                               .kind = SegmentKind::kLeftBorder,
                               .half = box.half,
                               .title_way = static_cast<std::int8_t>(title_way)});
    sparse.segments.push_back({.first_layer = box.first_layer,
                               .last_layer = box.last_layer,
                               .left = kInside,
                               .right = kClearance + outer.side_room[1],
                               .box = b,
                               .kind = SegmentKind::kRightBorder,
                               .half = box.half});
  }
}

}  // namespace opweave::layered
