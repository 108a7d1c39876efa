#include "core/layout/free_edges.h"

#include <algorithm>

#include "core/layout/bundling/backends.h"
#include "core/layout/indexing.h"

namespace opweave {
namespace {

using bundling::Twin;

std::vector<Twin> find_twins(const LayoutInput& input) {
  const int nodes = count_of(input.size);
  const Buckets by_lower(nodes, count_of(input.tail),
                         [&](EdgeId e) { return std::min(input.tail[e], input.head[e]); });
  std::vector<Twin> twins(input.tail.size());
  std::vector<int> seen(nodes);
  for (NodeId v = 0; v < nodes; ++v) {
    const auto seen_of = [&](EdgeId e) -> int& { return seen[std::max(input.tail[e], input.head[e])]; };
    for (const EdgeId e : by_lower[v]) twins[e].index = seen_of(e)++;
    for (const EdgeId e : by_lower[v]) twins[e].count = seen_of(e);
    for (const EdgeId e : by_lower[v]) seen_of(e) = 0;
  }
  return twins;
}

void copy_old_paths(const Layout& old, bundling::Paths& paths) {
  for_each_index(count_of(old.first_point) - 1, [&](EdgeId e) {
    const std::uint32_t first = old.first_point[e], count = old.first_point[e + 1] - first;
    if (count == 0) return;
    std::copy_n(old.points.begin() + first, count, paths.points.begin() + paths.first_point[e]);
    std::copy_n(old.step.begin() + first, count, paths.step.begin() + paths.first_point[e]);
    if (!paths.label_centre.empty()) paths.label_centre[e] = old.label_centre[e];
  });
}

}  // namespace

void draw_free_edges(const LayoutInput& input, double bundling, BackendChoice& backend, Layout& layout) {
  layout.label_centre.resize(input.label_size.size());
  if (input.tail.empty()) return layout.first_point.resize(1);
  layout.first_point.resize(layout.points.empty() ? 0 : input.tail.size() + 1);
  const std::vector<Twin> twins = find_twins(input);
  const bundling::Job job{input, layout.centre, twins, layout.first_point, bundling};
  const auto on_cpu = [&] { return bundling::run_on_cpu(job); };
  // Paths that are not bundled take less time to write than to copy from a device.
  bundling::Paths paths = bundling > 0 && backend.has_cuda_for(1)
                              ? backend.run(on_cpu, [&] { return bundling::run_on_cuda(job); })
                              : on_cpu();
  if (!layout.points.empty()) copy_old_paths(layout, paths);
  layout.first_point = std::move(paths.first_point);
  layout.points = std::move(paths.points);
  layout.step = std::move(paths.step);
  layout.label_centre = std::move(paths.label_centre);
  layout.bundled = paths.bundled;
}

}  // namespace opweave
