#include "core/layout/layered/columns.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace opweave::layered {
namespace {

// Choice::kAuto wraps a drawing taller than this, if the nodes then show this much larger.
constexpr double kEasyHeight = 40.0 * kInch, kWorthwhileGain = 1.5;
constexpr int kFewestLayers = 3;
// The height of the spare layers at the two ends of a column.
constexpr double kSpareRoom = 1.0 * kInch;
// A column that lacks the share s of its height counts as 1 + kUnevenness * s * s times as wide.
constexpr double kUnevenness = 1;
// Of the height that a piece leaves unused, about this share stays empty in its parent's column.
constexpr double kShareLost = 0.5;
constexpr Length kLaneRoom = 100, kBoxRoom = 400;
// A longer edge is likely to leave its column, and then takes no lane.
constexpr int kLocalSpan = 64;

// Cutting through a repeated block counts as much as severing this many trunks.
constexpr int kBlockWorth = 16;
// Where clean cuts are preferred, all that a cut severs beyond a clean one counts this many times more.
constexpr int kCleanWorth = 16;
constexpr int kCleanCut = 3;  // One trunk and one box.

// Placement leaves gaps, so a column is wider than its fullest layer.
// A wide piece has its own gaps already.
double loosened(double packed, Length widest_node) {
  const double loose = packed - (widest_node > 6 * kInch ? widest_node : 0);
  return packed + std::min(0.45 * loose, loose / 8 + 3 * kInch);
}

// Severing a trunk counts as much as this area, which is several times that of its two connectors.
double severing_cost(int trunks, double height) { return trunks * 3.0 * kInch * kInch / height; }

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

ColumnPlanner::ColumnPlanner(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                             CutPreferences preferences)
    : input_(input),
      short_column_cost_(preferences.even_columns ? 1.5 : 0),
      depth_(layering.layer_count + 1),
      width_(layering.layer_count),
      widest_node_(layering.layer_count),
      witness_(filled(layering.layer_count, kNone)) {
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
    shared::raise(widest_node_[layer[v]], size.width);
    if (degrees.of(v) != 1) shared::raise(witness_[layer[v]], v);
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
  severed_ = severed.totals();

  if (preferences.clean_cuts)
    for (int& worth : severed_) worth += kCleanWorth * std::max(worth - kCleanCut, 0);
  const std::vector<std::int64_t> lanes = passing.totals();
  for (int l = 0; l < layering.layer_count; ++l) {
    width_[l] = loosened(static_cast<double>(width[l] + lanes[l]), widest_node_[l]);
    depth_[l + 1] =
        depth_[l] + height[l] + std::max<double>(input.layer_gap, input.layer_gap / 2.0 + titles[l]);
  }
  index_widths();
}

void ColumnPlanner::index_widths() {
  widest_in_run_.assign(width_.size() / kRun + 1, 0);
  for (std::size_t l = 0; l < width_.size(); ++l)
    widest_in_run_[l / kRun] = std::max(widest_in_run_[l / kRun], width_[l]);
}

double ColumnPlanner::widest(int first, int end) const {
  double width = 0;
  while (first < end) {
    const bool is_run = first % kRun == 0 && first + kRun <= end;
    width = std::max(width, is_run ? widest_in_run_[first / kRun] : width_[first]);
    first += is_run ? kRun : 1;
  }
  return width;
}

ColumnPlanner::Extent ColumnPlanner::predict(const Cuts& cuts) const {
  Extent extent{-kGutter, 0};
  for (int c = 0; c < count_of(cuts); ++c) {
    const int end = c + 1 < count_of(cuts) ? cuts[c + 1] : layer_count();
    extent.width += widest(cuts[c], end) + kGutter;
    extent.height = std::max(extent.height, depth_[end] - depth_[cuts[c]]);
  }
  return {std::max(extent.width, 1.0), std::max(extent.height, 1.0) + (cuts.size() > 1 ? kSpareRoom : 0)};
}

// The top, the bottom, and between them the cheapest place to cut in each small share of a column's height.
std::vector<int> ColumnPlanner::candidates(double height) const {
  constexpr int kPlacesInColumn = 24;
  std::vector<int> places{0};
  for (int first = 1, end = 0; first < layer_count(); first = end) {
    end = static_cast<int>(std::upper_bound(depth_.begin() + first + 1, depth_.end() - 1,
                                            depth_[first] + height / kPlacesInColumn) -
                           depth_.begin());
    places.push_back(static_cast<int>(std::min_element(severed_.begin() + first, severed_.begin() + end) -
                                      severed_.begin()));
  }
  places.push_back(layer_count());
  return places;
}

// Dynamic programming over the candidates, as in breaking a paragraph into lines. All costs are widths.
Cuts ColumnPlanner::cut(double height) const {
  if (depth_.back() <= height) return {0};
  height = std::max(height - kSpareRoom, height / 2);
  const std::vector<int> places = candidates(height);
  std::vector<double> cost(places.size(), HUGE_VAL), between(places.size());
  std::vector<int> before(places.size());
  cost[0] = 0;
  for (int k = 1; k < count_of(places); ++k) {
    between[k] = widest(places[k - 1], places[k]);
    double width = 0;
    for (int i = k - 1; i >= 0; --i) {
      const double lack = 1 - (depth_[places[k]] - depth_[places[i]]) / height;
      if (lack < 0 && i < k - 1) break;
      width = std::max(width, between[i + 1]);
      // If a column must be short, it had best be the last.
      const double unevenness = places[k] == layer_count() ? kUnevenness / 2 : kUnevenness;
      const double total = cost[i] + (width + kGutter) * (1 + unevenness * std::max(lack, 0.0) * lack);
      if (total < cost[k]) cost[k] = total, before[k] = i;
    }
    if (places[k] < layer_count()) cost[k] += severing_cost(severed_[places[k]], height);
  }
  Cuts cuts;
  for (int k = count_of(places) - 1; k > 0; k = before[k]) cuts.push_back(places[before[k]]);
  std::ranges::reverse(cuts);
  return cuts;
}

// A factor on the area, for what the cuts sever and for short columns.
double ColumnPlanner::clutter(const Cuts& cuts) const {
  const Extent extent = predict(cuts);
  double severing = 0;
  for (const int l : cuts) severing += severing_cost(severed_[l], extent.height);
  double filled = 0;
  for (int c = 0; c < count_of(cuts); ++c) {
    const int end = c + 1 < count_of(cuts) ? cuts[c + 1] : layer_count();
    filled += (widest(cuts[c], end) + kGutter) * (depth_[end] - depth_[cuts[c]]);
  }
  return 1 + severing / extent.width / 2 +
         short_column_cost_ * (1 - filled / (extent.width + kGutter) / extent.height);
}

Cuts ColumnPlanner::tightest_cuts(double height) const {
  if (depth_.back() <= height) return {0};
  Cuts best;
  double least = HUGE_VAL;
  for (int i = 0; i < 8; ++i) {
    Cuts cuts = cut(height * (1 - 0.06 * i));
    const Extent extent = predict(cuts);
    const double area =
        extent.width * (extent.height + kShareLost * std::max(height - extent.height, 0.0)) * clutter(cuts);
    if (area < least) best = std::move(cuts), least = area;
  }
  return best;
}

Cuts ColumnPlanner::best_cuts(Choice choice, Size aspect) const {
  Cuts best{0};
  if (choice == Choice::kOff || (choice == Choice::kAuto && depth_.back() <= kEasyHeight)) return best;
  // The area hardly depends on the height, so a few rounds find about the height that gives the wanted shape.
  double height = depth_.back();
  for (int round = 0; round < 3; ++round) {
    const Extent extent = predict(cut(height));
    height = std::min(std::sqrt(extent.width * extent.height * aspect.height / aspect.width), depth_.back());
  }
  std::vector<double> heights;
  // Among many columns, one more or less makes little difference.
  const int spread = depth_.back() > 40 * height ? 1 : 7;
  for (int i = -spread; i <= spread + 1; ++i) heights.push_back(height * (0.984 + 0.052 * i));
  // No column can be shorter than the tallest piece, and the best may be just as tall as a few.
  double tallest = 0;
  for (int l = 0; l < layer_count(); ++l) tallest = std::max(tallest, depth_[l + 1] - depth_[l]);
  for (int pieces = 1; tallest > height / 8 && tallest * pieces < 1.5 * height; ++pieces)
    for (int i = 0; i < 3 && tallest * pieces > height / 3; ++i)
      heights.push_back(tallest * pieces * (1 + 0.04 * i) + 3 * kInch);
  std::vector<Cuts> tried(heights.size());
  for_each_index(
      count_of(heights), [&](int i) { tried[i] = cut(heights[i]); }, coarse_grain(width_.size()));
  double best_scale = predict(best).scale_to_fit(aspect) * (choice == Choice::kAuto ? kWorthwhileGain : 1);
  for (Cuts& cuts : tried) {
    const double scale = predict(cuts).scale_to_fit(aspect) / std::sqrt(clutter(cuts));
    if (scale <= best_scale || count_of(cuts) * kFewestLayers > layer_count()) continue;
    best = std::move(cuts);
    best_scale = scale;
  }
  return best;
}

void ColumnPlanner::calibrate(const SparseGraph& sparse) {
  const std::vector<int> column = sparse.column_of_layer();
  for (int l = 0; l < layer_count(); ++l) {
    if (witness_[l] == kNone) continue;
    const int own = sparse.layer_of(witness_[l]);
    width_[l] = loosened(static_cast<double>(sparse.width[own]), widest_node_[l]) +
                sparse.outside[0][column[own]] + sparse.outside[1][column[own]];
  }
  index_widths();
}

void ColumnPlanner::calibrate(const Cuts& cuts, const Layout& layout) {
  const std::vector<double> old = depth_;
  const auto along = [&](NodeId v) {
    return is_sideways(input_.direction) ? layout.centre[v].x : layout.centre[v].y;
  };
  for (int c = 0; c < count_of(cuts); ++c) {
    const int first = cuts[c], end = c + 1 < count_of(cuts) ? cuts[c + 1] : layer_count();
    const Box& box = layout.columns[c];
    const Size size = upright({box.high.x - box.low.x, box.high.y - box.low.y}, input_.direction);
    const double wider = size.width / std::max(widest(first, end), 1.0);
    // What two witnesses lie further apart than predicted, which is mostly tracks, goes to the layers between
    // them.
    std::vector<double> height(end - first);
    double sum = 0;
    for (int l = first, last = kNone; l < end; ++l) {
      sum += height[l - first] = old[l + 1] - old[l];
      width_[l] *= wider;
      if (witness_[l] == kNone) continue;
      const double excess = last == kNone ? 0
                                          : std::abs(along(witness_[l]) - along(witness_[last])) -
                                                (old[l] + old[l + 1] - old[last] - old[last + 1]) / 2;
      for (int k = last; excess > 0 && k < l; ++k) height[k - first] += excess / (l - last);
      sum += std::max(excess, 0.0);
      last = l;
    }
    const double taller =
        std::max<double>(size.height - (cuts.size() > 1 ? kSpareRoom : 0), size.height / 2.0) /
        std::max(sum, 1.0);
    for (int l = first; l < end; ++l) depth_[l + 1] = depth_[l] + height[l - first] * taller;
  }
  index_widths();
}

}  // namespace opweave::layered
