// Chooses among the layouts, and finishes those that place nodes freely.
#include "core/layout/boxes.h"
#include "core/layout/force/force.h"
#include "core/layout/free_edges.h"
#include "core/layout/indexing.h"
#include "core/layout/validate.h"

namespace opweave {
namespace {

void move_to_origin(const LayoutInput& input, Layout& layout) {
  Box bounds{layout.centre.front(), layout.centre.front()};
  const auto include = [&](Point p, Size size) {
    bounds = joined(bounds, box_around(p, (size.width + 1) / 2, (size.height + 1) / 2));
  };
  for (std::size_t v = 0; v < input.size.size(); ++v) include(layout.centre[v], input.size[v]);
  for (std::size_t e = 0; e < input.label_size.size(); ++e)
    if (input.label_size[e].width > 0) include(layout.label_centre[e], input.label_size[e]);
  bounds = reduce(
      count_of(layout.points), bounds,
      [&](int i) {
        return Box{layout.points[i], layout.points[i]};
      },
      [](const Box& a, const Box& b) { return joined(a, b); });
  for (const GroupBox& group : layout.group_boxes) include(group.box.low, {}), include(group.box.high, {});

  const auto move = [&](Point& p) { p = {p.x - bounds.low.x, p.y - bounds.low.y}; };
  for (std::vector<Point>* points : {&layout.centre, &layout.points, &layout.label_centre})
    for_each_index(count_of(*points), [&](int i) { move((*points)[i]); });
  for (GroupBox& group : layout.group_boxes) move(group.box.low), move(group.box.high);
  layout.extent = {bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y};
  layout.columns = {{{}, {layout.extent.width, layout.extent.height}}};
}

// `place` returns the layout that is to be completed.
template <class Place>
Layout place_freely(const LayoutInput& input, const LayoutOptions& options, double bundling, Place place) {
  validate(input, options);
  if (input.size.empty()) return layered_layout(input, options);
  LayoutReport report;
  BackendChoice backend(options, input.size.size(), report);
  Stopwatch stopwatch(report.passes, options.progress);
  Layout layout = place(backend, stopwatch);
  stopwatch.begin(bundling > 0 ? "bundle" : "edges", 0.9);
  draw_free_edges(input, bundling, backend, layout);
  move_to_origin(input, layout);
  stopwatch.end();
  backend.finish();
  layout.report = std::move(report);
  return layout;
}

}  // namespace

Layout complete_layout(const LayoutInput& input, const LayoutOptions& options, Layout layout) {
  if (layout.centre.size() != input.size.size()) throw InputError("layout input: every node needs a centre");
  return place_freely(input, options, options.bundling,
                      [&](BackendChoice&, Stopwatch&) { return std::move(layout); });
}

Layout lay_out(const LayoutInput& input, const LayoutOptions& options) {
  if (options.method == Method::kLayered && !options.keep_positions) return layered_layout(input, options);
  const bool in_blocks = options.method == Method::kHybrid && !options.keep_positions;
  const double bundling = in_blocks && options.bundling == 0 ? kUsualBundling : options.bundling;
  return place_freely(input, options, bundling, [&](BackendChoice& backend, Stopwatch& stopwatch) {
    if (in_blocks) return force::place_blocks(input, options, {backend, stopwatch});
    if (options.method == Method::kForce) return force::place_by_force(input, options, {backend, stopwatch});
    Layout layout;
    layout.centre = input.position;
    return layout;
  });
}

}  // namespace opweave
