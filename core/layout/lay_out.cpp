// Chooses among the layouts, and finishes those that place nodes freely.
#include <algorithm>

#include "core/layout/force/force.h"
#include "core/layout/free_edges.h"
#include "core/layout/validate.h"

namespace opweave {
namespace {

void move_to_origin(const LayoutInput& input, Layout& layout) {
  Box bounds{layout.centre.front(), layout.centre.front()};
  const auto include = [&](Point p, Size size) {
    const Length x = (size.width + 1) / 2, y = (size.height + 1) / 2;
    bounds = {{std::min(bounds.low.x, p.x - x), std::min(bounds.low.y, p.y - y)},
              {std::max(bounds.high.x, p.x + x), std::max(bounds.high.y, p.y + y)}};
  };
  for (std::size_t v = 0; v < input.size.size(); ++v) include(layout.centre[v], input.size[v]);
  for (std::size_t e = 0; e < input.label_size.size(); ++e)
    if (input.label_size[e].width > 0) include(layout.label_centre[e], input.label_size[e]);
  for (const Point p : layout.points) include(p, {});
  for (const GroupBox& group : layout.group_boxes) include(group.box.low, {}), include(group.box.high, {});

  const auto move = [&](Point& p) { p = {p.x - bounds.low.x, p.y - bounds.low.y}; };
  for (std::vector<Point>* points : {&layout.centre, &layout.points, &layout.label_centre})
    std::ranges::for_each(*points, move);
  for (GroupBox& group : layout.group_boxes) move(group.box.low), move(group.box.high);
  layout.extent = {bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y};
  layout.columns = {{{}, {layout.extent.width, layout.extent.height}}};
}

}  // namespace

Layout lay_out(const LayoutInput& input, const LayoutOptions& options) {
  if (input.size.empty() || (options.method == Method::kLayered && !options.keep_positions))
    return layered_layout(input, options);
  validate(input, options);
  LayoutReport report;
  BackendChoice backend(options.backend, input.size.size(), report);
  Stopwatch stopwatch(report.passes, options.progress);
  Layout layout;
  double bundling = options.bundling;
  if (options.keep_positions) {
    layout.centre = input.position;
  } else if (options.method == Method::kForce) {
    layout.centre = force::place_by_force(input, options, backend, stopwatch);
  } else {
    layout = force::place_blocks(input, options, backend, stopwatch);
    if (bundling == 0) bundling = kUsualBundling;
  }
  stopwatch.begin(bundling > 0 ? "bundle" : "edges", 0.9);
  backend.uses_cuda();
  draw_free_edges(input, bundling, backend, layout);
  move_to_origin(input, layout);
  stopwatch.end();
  layout.report = std::move(report);
  return layout;
}

}  // namespace opweave
