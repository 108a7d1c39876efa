// Where a tall drawing is cut into columns.
#pragma once

#include <algorithm>
#include <vector>

#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {

// The first layer of each column.
using Cuts = std::vector<int>;

// What is worth giving up some of the nodes' size for.
struct CutPreferences {
  bool even_columns = true;
  bool clean_cuts = false;
};

// Predicts a wrapped drawing's size from its layers alone, and chooses its cuts by that.
class ColumnPlanner {
 public:
  ColumnPlanner(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                CutPreferences preferences);

  // Columns that are about equally tall and no taller than `height`, unless a single layer is. They end where
  // few edges, boxes and blocks are severed, and where wide layers then share a column.
  [[nodiscard]] Cuts cut(double height) const;
  // Of the cuts for `height` or somewhat less, those that take the least area.
  [[nodiscard]] Cuts tightest_cuts(double height) const;
  // The cuts that show the nodes largest within `aspect`. Under Choice::kAuto there is one column unless the
  // drawing is long and wrapping gains much.
  [[nodiscard]] Cuts best_cuts(Choice choice, Size aspect) const;

  struct Extent {
    double width, height;
    [[nodiscard]] double scale_to_fit(Size aspect) const {
      return std::min(aspect.width / width, aspect.height / height);
    }
  };
  [[nodiscard]] Extent predict(const Cuts& cuts) const;

  // Each corrects later predictions by what came of some cuts: the lanes that the layers have to hold, or the
  // true heights of the layers and widths of the columns.
  void calibrate(const SparseGraph& sparse);
  void calibrate(const Cuts& cuts, const Layout& layout);

 private:
  [[nodiscard]] int layer_count() const { return count_of(width_); }
  [[nodiscard]] double widest(int first, int end) const;
  [[nodiscard]] std::vector<int> candidates(double height) const;
  [[nodiscard]] double clutter(const Cuts& cuts) const;
  void index_widths();

  static constexpr int kRun = 64;
  const LayoutInput& input_;
  double short_column_cost_;
  // Per layer: the height of all that is above it. It has one more entry, for the total.
  std::vector<double> depth_;
  std::vector<double> width_;
  std::vector<Length> widest_node_;
  std::vector<int> severed_;  // Per layer: the trunks, boxes and blocks that a cut above it would sever.
  Array<NodeId> witness_;     // Per layer: a node that no cut moves out of it, or kNone.
  std::vector<double> widest_in_run_;  // Per kRun layers.
};

}  // namespace opweave::layered
