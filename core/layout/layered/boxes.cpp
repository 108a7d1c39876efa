// The boxes of groups: which layers they reach and how much room their margins and titles take.
#include <algorithm>
#include <climits>
#include <unordered_map>

#include "core/layout/layered/contracts.h"
#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {
namespace {

constexpr Length kMargin = 90, kClearance = 60;
// The margin under the last nodes is larger, because their types may be written there.
constexpr Length kFootMargin = 170;

// A box costs two vertices in each of its layers, so the heights of all boxes may sum to at most this.
std::int64_t layer_budget(const LayoutInput& input) {
  return 2'000'000 + std::int64_t{8} * count_of(input.size);
}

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

// Leaves out the tallest boxes until the rest fit the budget. Otherwise thousands of groups that each run the
// length of the drawing would cost quadratic time and memory.
void drop_tallest_boxes(const LayoutInput& input, SparseGraph& sparse) {
  std::vector<int> heights;
  for (const LayeredBox& box : sparse.boxes) heights.push_back(box.last_layer - box.first_layer + 1);
  const int tallest = longest_within(heights, layer_budget(input));
  std::vector<int> stand_in(sparse.boxes.size());
  std::vector<LayeredBox> kept;
  for (int b = 0; b < count_of(sparse.boxes); ++b) {
    LayeredBox box = sparse.boxes[b];
    stand_in[b] = box.parent = box.parent == kNone ? kNone : stand_in[box.parent];
    if (heights[b] > tallest) continue;
    stand_in[b] = count_of(kept);
    kept.push_back(box);
  }
  if (kept.size() == sparse.boxes.size()) return;
  sparse.notices.push_back(std::to_string(sparse.boxes.size() - kept.size()) +
                           " groups that each span more than " + std::to_string(tallest) +
                           " layers are drawn without a box");
  sparse.boxes = std::move(kept);
  for (Segment& segment : sparse.segments)
    if (segment.box != kNone) segment.box = stand_in[segment.box];
}

}  // namespace

void add_boxes(const LayoutInput& input, SparseGraph& sparse) {
  if (input.group_parent.empty()) return;
  make_boxes(input, sparse);
  drop_tallest_boxes(input, sparse);
  assert(boxes_reach_their_segments(sparse, layer_budget(input)));
}

void add_borders(const LayoutInput& input, SparseGraph& sparse) {
  const bool sideways = is_sideways(input.direction);
  for (int b = count_of(sparse.boxes) - 1; b >= 0; --b) {
    LayeredBox& box = sparse.boxes[b];
    const Size title = value_or(input.group_title, box.group, {});
    box.head_room += kMargin + (input.direction == Direction::kDown ? title.height : 0);
    box.foot_room = std::max(box.foot_room, kFootMargin - kMargin);
    box.foot_room += kMargin + (input.direction == Direction::kUp ? title.height : 0);
    if (sideways) {
      // The title runs along the flow. Every gap is at least half the nominal one.
      Length lack = title.width + 2 * kMargin - box.head_room - box.foot_room + input.layer_gap / 2;
      for (int l = box.first_layer; l <= box.last_layer && lack > 0; ++l)
        lack -= sparse.height[l] + input.layer_gap / 2;
      box.head_room += std::max(lack, 0) / 2;
      box.foot_room += (std::max(lack, 0) + 1) / 2;
    }
    if (box.parent != kNone) {
      LayeredBox& parent = sparse.boxes[box.parent];
      if (parent.first_layer == box.first_layer) parent.head_room = std::max(parent.head_room, box.head_room);
      if (parent.last_layer == box.last_layer) parent.foot_room = std::max(parent.foot_room, box.foot_room);
    }
    box.left_border = count_of(sparse.segments);
    const Length inside = kMargin - 20;
    sparse.segments.push_back({.first_layer = box.first_layer,
                               .last_layer = box.last_layer,
                               .left = kClearance,
                               .right = inside + (sideways ? title.height : 0),
                               .size = {sideways ? 0 : title.width + 2 * kMargin, 0},
                               .box = b,
                               .kind = SegmentKind::kLeftBorder,
                               .half = box.half,
                               .guards_title = input.titles_on_left && input.direction == Direction::kDown});
    sparse.segments.push_back({.first_layer = box.first_layer,
                               .last_layer = box.last_layer,
                               .left = inside,
                               .right = kClearance,
                               .box = b,
                               .kind = SegmentKind::kRightBorder,
                               .half = box.half});
  }
}

}  // namespace opweave::layered
