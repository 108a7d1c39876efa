#include "core/layout/layered/columns.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {
namespace {

// Choice::kAuto wraps a drawing taller than this, if the nodes then show this much larger.
constexpr double kEasyHeight = 40.0 * kInch, kWorthwhileGain = 1.5;
constexpr int kFewestLayers = 3;
// To find a gap that few edges cross, a cut may move by this share of a column's height, and by more in a
// short column.
constexpr double kCutFreedom = 0.05, kMostFreedom = 0.17, kFreeDistance = 4.0 * kInch;
// Placement leaves gaps: a column is this much wider than its fullest layer.
constexpr double kLooseness = 1.45;
constexpr Length kLaneRoom = 100, kBoxRoom = 400;
// A longer edge is likely to leave its column, and then takes no lane.
constexpr int kLocalSpan = 64;

// Cutting through a repeated block counts as much as severing this many trunks.
constexpr int kBlockWorth = 16;

void add_blocks(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                Coverage<>& severed) {
  if (input.block.empty()) return;
  const int nodes = count_of(input.block);
  std::vector<std::pair<int, int>> span(greatest_of(nodes, [&](NodeId v) { return input.block[v]; }) + 1,
                                        {INT_MAX - 1, kNone});
  for_each_index(nodes, [&](NodeId v) {
    if (input.block[v] == kNone || degrees.of(v) <= 1) return;
    auto& [top, bottom] = span[input.block[v]];
    shared::lower(top, layering.layer[v]);
    shared::raise(bottom, layering.layer[v]);
  });
  for (const auto& [top, bottom] : span) severed.add(top + 1, bottom + 1, kBlockWorth);
}

}  // namespace

Survey survey_layers(const LayoutInput& input, const Degrees& degrees, const Layering& layering) {
  const int nodes = count_of(input.size), groups = count_of(input.group_parent);
  const Array<int>& layer = layering.layer;
  const auto copy_layer = [&](NodeId v) { return layer[v]; };
  Array<int> top = tabulate(nodes, copy_layer), bottom = tabulate(nodes, copy_layer);
  for_each_index(count_of(input.tail), [&](EdgeId e) {
    const NodeId tail = input.tail[e];
    const int far = layer[input.head[e]];
    if (std::abs(far - layer[tail]) > kLocalSpan || is_leaf_edge(input, layering, degrees, e)) return;
    far < layer[tail] ? shared::lower(top[tail], far) : shared::raise(bottom[tail], far);
  });
  std::vector<int> group_top(groups, INT_MAX), group_bottom(groups, kNone);
  std::vector<std::int64_t> width(layering.layer_count);
  std::vector<Length> height(layering.layer_count);
  Coverage<> severed(layering.layer_count);
  Coverage<std::int64_t> passing(layering.layer_count);
  for_each_index(nodes, [&](NodeId v) {
    const Size size = upright(input.size[v], input.direction);
    shared::add(width[layer[v]], size.width + input.node_gap);
    shared::raise(height[layer[v]], size.height);
    severed.add(top[v] + 1, bottom[v] + 1);
    passing.add(top[v] + 1, bottom[v], kLaneRoom);
    if (const GroupId g = value_or(input.group, v, kNone); g != kNone) {
      shared::lower(group_top[g], layer[v]);
      shared::raise(group_bottom[g], layer[v]);
    }
  });
  std::vector<double> titles(layering.layer_count), head_room(groups);
  for (GroupId g = groups - 1; g >= 0; --g) {
    if (group_bottom[g] == kNone) continue;
    severed.add(group_top[g] + 1, group_bottom[g] + 1, 2);
    passing.add(group_top[g], group_bottom[g] + 1, kBoxRoom);
    head_room[g] += value_or(input.group_title, g, {}).height + kBoxRoom / 2.0;
    titles[group_top[g]] = std::max(titles[group_top[g]], head_room[g]);
    if (const GroupId parent = input.group_parent[g]; parent != kNone) {
      if (group_top[g] <= group_top[parent]) head_room[parent] = head_room[g];
      group_top[parent] = std::min(group_top[parent], group_top[g]);
      group_bottom[parent] = std::max(group_bottom[parent], group_bottom[g]);
    }
  }
  add_blocks(input, degrees, layering, severed);
  Survey survey{std::vector<double>(layering.layer_count + 1), std::vector<double>(layering.layer_count),
                severed.totals()};
  const std::vector<std::int64_t> lanes = passing.totals();
  for (int l = 0; l < layering.layer_count; ++l) {
    survey.width[l] = static_cast<double>(width[l] + lanes[l]);
    survey.depth[l + 1] =
        survey.depth[l] + height[l] + std::max<double>(input.layer_gap, input.layer_gap / 2.0 + titles[l]);
  }
  return survey;
}

ColumnPlanner::ColumnPlanner(const LayoutInput& input, const Degrees& degrees, const Layering& layering)
    : survey_(survey_layers(input, degrees, layering)), widest_in_run_(survey_.width.size() / kRun + 1) {
  for (std::size_t l = 0; l < survey_.width.size(); ++l)
    widest_in_run_[l / kRun] = std::max(widest_in_run_[l / kRun], survey_.width[l]);
}

double ColumnPlanner::widest(int first, int end) const {
  double width = 0;
  while (first < end) {
    const bool is_run = first % kRun == 0 && first + kRun <= end;
    width = std::max(width, is_run ? widest_in_run_[first / kRun] : survey_.width[first]);
    first += is_run ? kRun : 1;
  }
  return width;
}

int ColumnPlanner::layer_at(double depth) const {
  return std::min(static_cast<int>(std::ranges::lower_bound(survey_.depth, depth) - survey_.depth.begin()),
                  count_of(survey_.width));
}

ColumnPlanner::Extent ColumnPlanner::predict(int count) const {
  const double height = survey_.depth.back() / count;
  double width = 0;
  for (int c = 0, first = 0, end = 0; c < count; ++c, first = end) {
    end = layer_at(height * (c + 1));
    if (first < end) width += widest(first, end) * kLooseness + kGutter;
  }
  return {width * correction_.width, (height + (count > 1 ? 2 * kInch : 0)) * correction_.height};
}

int ColumnPlanner::best_count(Choice choice, Size aspect) const {
  if (choice == Choice::kOff || (choice == Choice::kAuto && survey_.depth.back() <= kEasyHeight)) return 1;
  const auto scale = [&](int count) {
    const Extent extent = predict(count);
    return std::min(aspect.width / extent.width, aspect.height / extent.height);
  };
  int best = 1;
  double best_scale = scale(1) * (choice == Choice::kAuto ? kWorthwhileGain : 1);
  for (int count = 2; count * kFewestLayers <= count_of(survey_.width); count += 1 + count / 32) {
    const Extent extent = predict(count);
    if (const double s = std::min(aspect.width / extent.width, aspect.height / extent.height);
        s > best_scale) {
      best = count;
      best_scale = s;
    }
    if (extent.width * aspect.height > 1.5 * extent.height * aspect.width) break;
  }
  return best;
}

void ColumnPlanner::calibrate(int count, Size actual) {
  calibrate_width(count, actual.width);
  correction_.height *= std::max(actual.height, 1) / predict(count).height;
}

void ColumnPlanner::calibrate_width(int count, Length width) {
  correction_.width *= std::max(width, 1) / predict(count).width;
}

std::vector<int> ColumnPlanner::cut(int count) const {
  std::vector<int> firsts{0};
  const double height = survey_.depth.back() / count;
  const double freedom = std::clamp(kFreeDistance / height, kCutFreedom, kMostFreedom);
  for (int c = 1; c < count; ++c) {
    const int low = std::max(layer_at(height * (c - freedom)), firsts.back() + 1);
    const int high = std::min(layer_at(height * (c + freedom)), count_of(survey_.width) - 1);
    const auto cost = [&](int l) {
      return std::pair{survey_.severed[l], std::abs(survey_.depth[l] - height * c)};
    };
    int best = low;
    for (int l = low + 1; l <= high; ++l)
      if (cost(l) < cost(best)) best = l;
    if (best < count_of(survey_.width)) firsts.push_back(best);
  }
  return firsts;
}

}  // namespace opweave::layered
