// The boxes of groups: which layers they reach and how much room their margins and titles take.
#include <algorithm>
#include <climits>
#include <unordered_map>

#include "core/layout/layered/chart.h"

namespace opweave::layered {
namespace {

constexpr Length kMargin = 90, kClearance = 60;
// Under the last nodes, where their types may be written.
constexpr Length kFootMargin = 170;

// A box costs two items in each of its layers. Those of all boxes may come to this many.
std::int64_t layer_budget(const LayoutInput& input) {
  return 2'000'000 + std::int64_t{8} * count_of(input.size);
}

void make_boxes(const LayoutInput& input, Chart& chart) {
  const std::vector<int> column = chart.column_of_layer();
  std::unordered_map<std::uint64_t, int> box_of;
  box_of.reserve(input.group_parent.size());
  std::vector<GroupId> missing;
  const Array<NodeId> grouped =
      select(count_of(input.group), [&](NodeId v) { return input.group[v] != kNone; });
  std::pair<std::uint64_t, int> last{~std::uint64_t{0}, kNone};
  for (const NodeId v : grouped) {
    Block& block = chart.blocks[v];
    const auto place =
        static_cast<std::uint64_t>(2 * column[block.first_layer] + (block.side == Side::kRight)) << 32U;
    if (last.first == place + input.group[v]) block.box = last.second;
    for (GroupId g = input.group[v]; g != kNone && block.box == kNone; g = input.group_parent[g]) {
      const auto found = box_of.find(place + g);
      found == box_of.end() ? missing.push_back(g) : void(block.box = found->second);
    }
    for (; !missing.empty(); missing.pop_back()) {
      chart.boxes.push_back({missing.back(), block.box, INT_MAX, kNone, block.side});
      box_of[place + missing.back()] = block.box = count_of(chart.boxes) - 1;
    }
    last = {place + input.group[v], block.box};
  }
  const auto extend = [&](int box, int first, int last) {
    if (box == kNone) return;
    chart.boxes[box].first_layer = std::min(chart.boxes[box].first_layer, first);
    chart.boxes[box].last_layer = std::max(chart.boxes[box].last_layer, last);
  };
  for (const NodeId v : grouped) extend(chart.blocks[v].box, chart.layer_of(v), chart.layer_of(v));
  for (int b = count_of(chart.boxes) - 1; b >= 0; --b)
    extend(chart.boxes[b].parent, chart.boxes[b].first_layer, chart.boxes[b].last_layer);
}

// Thousands of groups that each run the length of the drawing would cost the square of its size.
void drop_tallest_boxes(const LayoutInput& input, Chart& chart) {
  std::vector<int> heights;
  for (const Enclosure& box : chart.boxes) heights.push_back(box.last_layer - box.first_layer + 1);
  const int tallest = longest_within(heights, layer_budget(input));
  std::vector<int> stand_in(chart.boxes.size());
  std::vector<Enclosure> kept;
  for (int b = 0; b < count_of(chart.boxes); ++b) {
    Enclosure box = chart.boxes[b];
    stand_in[b] = box.parent = box.parent == kNone ? kNone : stand_in[box.parent];
    if (heights[b] > tallest) continue;
    stand_in[b] = count_of(kept);
    kept.push_back(box);
  }
  if (kept.size() == chart.boxes.size()) return;
  chart.notices.push_back(std::to_string(chart.boxes.size() - kept.size()) +
                          " groups that each span more than " + std::to_string(tallest) +
                          " layers are drawn without a box");
  chart.boxes = std::move(kept);
  for (Block& block : chart.blocks)
    if (block.box != kNone) block.box = stand_in[block.box];
}

}  // namespace

void add_boxes(const LayoutInput& input, Chart& chart) {
  if (input.group_parent.empty()) return;
  make_boxes(input, chart);
  drop_tallest_boxes(input, chart);
}

void add_borders(const LayoutInput& input, Chart& chart) {
  const bool sideways = is_sideways(input.direction);
  for (int b = count_of(chart.boxes) - 1; b >= 0; --b) {
    Enclosure& box = chart.boxes[b];
    const Size title = value_or(input.group_title, box.group, {});
    box.head_room += kMargin + (input.direction == Direction::kDown ? title.height : 0);
    box.foot_room = std::max(box.foot_room, kFootMargin - kMargin);
    box.foot_room += kMargin + (input.direction == Direction::kUp ? title.height : 0);
    if (sideways) {
      // The title runs along the flow. Every gap is at least half the nominal one.
      Length lack = title.width + 2 * kMargin - box.head_room - box.foot_room + input.layer_gap / 2;
      for (int l = box.first_layer; l <= box.last_layer && lack > 0; ++l)
        lack -= chart.height[l] + input.layer_gap / 2;
      box.head_room += std::max(lack, 0) / 2;
      box.foot_room += (std::max(lack, 0) + 1) / 2;
    }
    if (box.parent != kNone) {
      Enclosure& parent = chart.boxes[box.parent];
      if (parent.first_layer == box.first_layer) parent.head_room = std::max(parent.head_room, box.head_room);
      if (parent.last_layer == box.last_layer) parent.foot_room = std::max(parent.foot_room, box.foot_room);
    }
    box.open = count_of(chart.blocks);
    const Length inside = kMargin - 20;
    chart.blocks.push_back({box.first_layer,
                            box.last_layer,
                            kClearance,
                            inside + (sideways ? title.height : 0),
                            {sideways ? 0 : title.width + 2 * kMargin, 0},
                            b,
                            Part::kOpen,
                            box.side,
                            Outline::kBox,
                            input.titles_on_left && input.direction == Direction::kDown});
    chart.blocks.push_back(
        {box.first_layer, box.last_layer, inside, kClearance, {}, b, Part::kClose, box.side});
  }
}

}  // namespace opweave::layered
