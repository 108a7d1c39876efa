// The key of a map: its overview, drawn beside it, and the regions of the map that the overview's boxes stand
// for.
#pragma once

#include <string>
#include <vector>

#include "render/scene/canvas.h"

namespace opweave {

struct Region {
  std::string name;
  Color fill, border;
  std::vector<Rect>
      boxes;            // One for each column and each half of a fold that it reaches. The first is named.
  std::size_t end = 0;  // The regions within it are those after it, up to this one.
};

struct MapKey {
  const Scene& overview;
  std::vector<Region> regions;
};

// Marks and names the innermost regions that have room for their names.
void paint_regions(const MapKey& key, const Scene& map, const Camera& camera, double text_px,
                   TextMeasurer& measurer, Canvas& canvas);

// Fits the overview into `area`.
void paint_key(const MapKey& key, const Rect& area, const Camera& page, Canvas& canvas);

}  // namespace opweave
