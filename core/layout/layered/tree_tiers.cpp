// A wide tree is narrowed by keeping its small subtrees whole, and setting them in rows like words on a page.
// They are taken depth first, so only the edges of a subtree's ancestors pass a row in lanes.
#include <algorithm>
#include <cmath>

#include "core/layout/layered/layer_widths.h"

namespace opweave::layered {
namespace {

// A tree narrower than this is left alone.
constexpr double kEasyWidth = 60.0 * kInch;

class Tree {
 public:
  // `parent` and `child` are the two ends of the edges. Holds fewer than all nodes if they are no tree.
  Tree(const LayoutInput& input, const std::vector<NodeId>& parent, const std::vector<NodeId>& child)
      : parent_(input.size.size(), kNone), width_(input.size.size()), height_(input.size.size(), 1) {
    for (EdgeId e = 0; e < count_of(child); ++e) {
      if (parent_[child[e]] != kNone) return;
      parent_[child[e]] = parent[e];
    }
    const Buckets out(count_of(input.size), count_of(parent), [&](EdgeId e) { return parent[e]; });
    std::vector<NodeId> waiting{static_cast<NodeId>(std::ranges::find(parent_, kNone) - parent_.begin())};
    std::vector<EdgeId> edges;
    while (!waiting.empty()) {
      depth_first_.push_back(waiting.back());
      waiting.pop_back();
      edges.assign(out[depth_first_.back()].begin(), out[depth_first_.back()].end());
      std::ranges::sort(edges, std::greater{}, [&](EdgeId e) {
        return std::pair{value_or(input.sequence, e, e), e};
      });
      for (const EdgeId e : edges) waiting.push_back(child[e]);
    }
    for (auto v = depth_first_.rbegin(); v != depth_first_.rend(); ++v) {
      width_[*v] = std::max<double>(width_[*v], width_of(input, *v));
      if (parent_[*v] == kNone) continue;
      width_[parent_[*v]] += width_[*v];
      height_[parent_[*v]] = std::max(height_[parent_[*v]], height_[*v] + 1);
    }
  }

  [[nodiscard]] bool is_whole() const { return depth_first_.size() == parent_.size(); }
  [[nodiscard]] double width() const { return width_[depth_first_.front()]; }
  [[nodiscard]] int height() const { return height_[depth_first_.front()]; }

  // Writes each node's layer, counted from the root, for rows of that width. Returns the number of layers.
  int set_in_rows(double limit, Array<int>& layer) const {
    const auto is_large = [&](NodeId v) { return width_[v] > limit / 4 && height_[v] > 1; };
    int top = 0, end = 1;
    double used = 0;
    layer[depth_first_.front()] = 0;
    for (const NodeId v : std::span(depth_first_).subspan(1)) {
      layer[v] = layer[parent_[v]] + 1;
      if (!is_large(parent_[v])) continue;
      if (used > 0 && used + (is_large(v) ? limit / 8 : width_[v]) > limit) top = end, used = 0;
      layer[v] = std::max(layer[v], top);
      if (is_large(v)) continue;
      used += width_[v];
      end = std::max(end, layer[v] + height_[v]);
    }
    return end;
  }

 private:
  std::vector<NodeId> parent_, depth_first_;
  // Per node, of its subtree: the width of its leaves side by side, and its layers.
  std::vector<double> width_;
  std::vector<int> height_;
};

}  // namespace

bool narrow_wide_tree(const LayoutInput& input, Size aspect, Ranking& ranking) {
  if (input.tail.size() + 1 != input.size.size() || !input.group_parent.empty() || !input.rank_sets.empty() ||
      !input.min_length.empty() || !input.constraint.empty())
    return false;
  for (const bool root_on_top : {true, false}) {
    const Tree tree(input, root_on_top ? input.tail : input.head, root_on_top ? input.head : input.tail);
    if (!tree.is_whole()) continue;
    // The width that gives one layer the wanted shape.
    const double per_layer = mean_pitch(input) * aspect.width / aspect.height;
    if (tree.width() <= std::max(kEasyWidth, 2 * per_layer * tree.height())) return false;
    double limit = std::sqrt(tree.width() * per_layer * tree.height());
    int layers = tree.set_in_rows(limit, ranking.layer);
    for (int round = 0; round < 2; ++round) {
      // Subtrees interlock, so a row takes less than its leaves side by side would.
      constexpr double kLooseness = 1.4;
      std::vector<double> width(layers);
      for (NodeId v = 0; v < count_of(input.size); ++v) width[ranking.layer[v]] += width_of(input, v);
      limit *= std::sqrt(per_layer * layers / std::min(limit, kLooseness * std::ranges::max(width)));
      layers = tree.set_in_rows(limit, ranking.layer);
    }
    if (!root_on_top)
      for (int& layer : ranking.layer) layer = layers - 1 - layer;
    return true;
  }
  return false;
}

}  // namespace opweave::layered
