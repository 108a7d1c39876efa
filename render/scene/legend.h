// The key to a drawing's colours and widths, in rows.
#pragma once

#include <vector>

#include "render/scene/canvas.h"
#include "render/scene/scene.h"

namespace opweave {

class Legend {
 public:
  // `text_px` is the size of its text, which all else follows.
  Legend(const std::vector<LegendEntry>& entries, const Theme& theme, TextMeasurer& measurer, double text_px,
         double widest_px);

  // Without area if there is nothing to explain.
  [[nodiscard]] Vec size() const { return size_; }
  void paint(Canvas& canvas, Vec corner) const;

 private:
  struct Placed {
    LegendEntry entry;
    Vec at;  // The left end of its middle line.
    double text_width, low_width;
  };
  void paint_scale(Canvas& canvas, const Placed& placed, Vec at) const;
  void write(Canvas& canvas, const std::string& text, Vec at) const;

  const Theme& theme_;
  double em_;
  Vec size_;
  std::vector<Placed> placed_;
};

}  // namespace opweave
