#include "viewer/desktop/flight.h"

#include <chrono>

#include "render/gl/headless.h"
#include "render/gl/map_renderer.h"
#include "render/output/page.h"
#include "render/scene/describe.h"
#include "viewer/model/search.h"

namespace opweave {
namespace {

template <class Work>
double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void time_searches(const Scene& scene, FlightReport& report) {
  if (scene.graph.node_count() == 0) return;
  NodeFields fields(scene.graph);
  Search search;
  const NodeId middle = scene.graph.node_count() / 2;
  for (const std::string& text :
       {std::string(node_name(scene.graph, middle).substr(0, 40)),
        "op:" + std::string(scene.graph.strings[scene.graph.op[middle]].substr(0, 40)),
        std::string("name:*a*b"), std::string("degree > 3")})
    for (std::size_t typed = 1; typed <= text.size(); ++typed)
      report.search_ms.push_back(milliseconds([&] { search.run(text.substr(0, typed), fields); }));
}

}  // namespace

std::vector<Camera> flight_path(const Scene& scene, Vec size_px) {
  constexpr int kZoomSteps = 40, kPanEvery = 8, kPanSteps = 6;
  constexpr double kNearestZoom = 3, kPanPx = 37;
  const Camera whole = Camera{{}, kNaturalScale, size_px}.fitted(scene.bounds, {{0, 0}, size_px}, 1);
  std::vector<Camera> path;
  for (const double share : {0.15, 0.5, 0.85}) {
    const Vec target =
        scene.layout.centre.empty()
            ? whole.centre
            : to_vec(scene.layout.centre[static_cast<std::size_t>(share * scene.graph.node_count())]);
    for (int step = 0; step <= kZoomSteps; ++step) {
      const double depth = 1.0 * step / kZoomSteps;
      Camera camera = whole;
      camera.scale *= std::pow(kNearestZoom * kNaturalScale / whole.scale, depth);
      camera.centre = target + (whole.centre - target) * ((1 - depth) * whole.scale / camera.scale);
      for (int pan = 0; pan <= (step % kPanEvery == kPanEvery / 2 ? kPanSteps : 0); ++pan) {
        path.push_back(camera);
        camera.centre = camera.centre + Vec{0.4, 1} * (kPanPx / camera.scale);
      }
    }
  }
  return path;
}

FlightReport fly(const std::shared_ptr<const Scene>& scene, Fonts& fonts, int device) {
  constexpr Point kSize{1920, 1080};
  const HeadlessContext context(device);
  context.resize(kSize.x, kSize.y);
  FlightReport report;
  report.renderer = context.renderer();
  MapRenderer map(fonts, {});
  map.show(scene, first_overview(*scene));
  map.refine({}, true);
  const auto draw = [&](const Camera& camera) {
    DrawList& list = map.select(camera, {});
    plan_view(*scene, fonts, camera, true).paint_legend(scene->styled.theme, list);
    map.draw();
    Renderer::finish();
    report.max_primitives = std::max(report.max_primitives, list.primitives());
  };
  const std::vector<Camera> path = flight_path(*scene, to_vec(kSize));
  // The driver compiles each shader at its first use.
  for (std::size_t at = 1; at < path.size(); at += path.size() / 10) draw(path[at]);
  for (const Camera& camera : path) {
    report.frame_ms.push_back(milliseconds([&] { draw(camera); }));
    report.pick_ms.push_back(
        milliseconds([&] { static_cast<void>(scene->pick(camera, camera.size_px * 0.5)); }));
  }
  time_searches(*scene, report);
  return report;
}

}  // namespace opweave
