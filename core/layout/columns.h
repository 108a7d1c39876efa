// Where a tall drawing is cut into columns.
#pragma once

#include <vector>

#include "core/layout/layers.h"

namespace opweave::layered {

// Predicts a wrapped drawing's size from its layers alone.
class ColumnPlanner {
 public:
  ColumnPlanner(const LayoutInput& input, const Layering& layering);

  // The number of columns that shows the nodes largest. Under Choice::kAuto it is 1 unless the drawing
  // is long and wrapping gains much.
  [[nodiscard]] int best_count(Choice choice, Size aspect) const;

  // Corrects later predictions by the true size of a drawing in `count` columns.
  void calibrate(int count, Size actual);
  void calibrate_width(int count, Length width);

  // The first layer of each column. Columns are about equally tall, and end where few edges cross.
  [[nodiscard]] std::vector<int> cut(int count) const;

 private:
  struct Extent {
    double width, height;
  };
  [[nodiscard]] Extent predict(int count) const;
  [[nodiscard]] int layer_at(double depth) const;

  std::vector<double> depth_;  // Per layer, and one more: the height of all that is above it.
  std::vector<double> width_;  // Per layer.
  std::vector<int> severed_;   // Per layer: the trunks and boxes that a cut above it would sever.
  Extent correction_{1, 1};
};

}  // namespace opweave::layered
