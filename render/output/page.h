// Where the drawing and its legend go in an image or on a page.
#pragma once

#include <optional>

#include "core/progress.h"
#include "render/output/renderer_choice.h"
#include "render/scene/detail.h"
#include "render/scene/legend.h"
#include "render/scene/scene.h"

namespace opweave {

struct MapKey;

struct ImageOptions {
  int width = 0, height = 0;           // In pixels. 0: a size that suits the drawing.
  std::optional<Camera> view;          // Draws this view, at its size, in place of the whole drawing.
  const Emphasis* emphasis = nullptr;  // Drawn into a PNG, if set.
  bool legend = true;
  int tile_px = 4096;  // Larger images are drawn in pieces.
  Progress progress;
  int device = kAnyDevice;      // The GPU that draws a PNG, numbered as in LayoutOptions.
  const MapKey* key = nullptr;  // Stands to the left of the whole drawing, if set.
  RendererChoice renderer = RendererChoice::kAuto;
};

struct Page {
  Camera camera;
  double text_px = 12;  // Of the legend, and of names that keep their size.
  std::optional<Legend> legend;
  Vec legend_corner;
  const MapKey* key = nullptr;
  Rect key_area{};
  double shrunk_to = 1;  // The share of its size that the limits on pixels have left the drawing.

  // With a patch of the background under it if it lies on the drawing.
  void paint_legend(const Theme& theme, Canvas& canvas) const;
  // The key, if there is one, and its regions on the drawing.
  void paint_key(const Scene& scene, TextMeasurer& measurer, Canvas& canvas) const;
};

// Without a size in `options` the page is as large as the drawing, as DOT's `size` and
// `dpi` amend it. A page of pixels is then shrunk to 33 million of them, and to 32,000 on a side.
Page plan_page(const Scene& scene, TextMeasurer& measurer, const ImageOptions& options, bool in_pixels);

// The legend in the lower left corner of a view.
Page plan_view(const Scene& scene, TextMeasurer& measurer, const Camera& camera, bool with_legend);

}  // namespace opweave
