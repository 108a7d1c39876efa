// Where a tall drawing is cut into columns.
#pragma once

#include <vector>

#include "core/layout/layered/layer_assignment.h"

namespace opweave::layered {

// Estimates for each layer, made before any vertex is placed.
struct Survey {
  // The height of all that is above it. It has one more entry, for the total.
  std::vector<double> depth;
  std::vector<double> width;
  std::vector<int> severed;  // The trunks and boxes that a cut above it would sever.
};

Survey survey_layers(const LayoutInput& input, const Degrees& degrees, const Layering& layering);

// Predicts a wrapped drawing's size from its layers alone.
class ColumnPlanner {
 public:
  ColumnPlanner(const LayoutInput& input, const Degrees& degrees, const Layering& layering);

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
  [[nodiscard]] double widest(int first, int end) const;

  static constexpr int kRun = 64;
  Survey survey_;
  std::vector<double> widest_in_run_;  // Per kRun layers.
  Extent correction_{1, 1};
};

}  // namespace opweave::layered
