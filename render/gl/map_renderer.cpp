#include "render/gl/map_renderer.h"

namespace opweave {
namespace {

constexpr double kScreenPixels = 1920.0 * 1080;
#ifdef __EMSCRIPTEN__
constexpr double kMostOverviewPixels = 6e6;  // The page stands still while they are painted.
#else
constexpr double kMostOverviewPixels = 20e6;
#endif

bool needs_overview(const Scene& scene) { return scene.graph.node_count() > kMostBackdropNodes; }

}  // namespace

void MapRenderer::show(std::shared_ptr<const Scene> scene, const Overview& overview) {
  subject_ = {std::move(scene), nullptr};
  backdrop_subject_ = fine_subject_ = {};
  first_.upload(overview);
  first_world_ = overview[0].world;
}

bool MapRenderer::refine(const Emphasis& emphasis, bool wait) {
  if (!subject_.scene) return false;
  subject_.lit = emphasis.lit;
  bool changed = false;
  do {
    if (pending_ && (wait || pending_->done())) {
      const Overview overview = pending_->take();
      pending_.reset();
      if (pending_subject_ == subject_) {
        fine_.upload(overview);
        fine_world_ = overview[0].world;
        fine_subject_ = subject_;
        changed = true;
      }
      pending_subject_ = {};
    }
    if (pending_ || fine_subject_ == subject_ || !needs_overview(*subject_.scene)) break;
    pending_subject_ = subject_;
    // As fine as the screen at the zoom where backdrops take over.
    const double pixels = std::min(
        kMostOverviewPixels, 1.5 * kScreenPixels * subject_.scene->graph.node_count() / kMostBackdropNodes);
    pending_ = std::make_unique<Task<Overview>>(
        [subject = subject_, pixels](const Progress&) {
          return paint_overview(*subject.scene, subject.lit.get(), pixels);
        },
        wake_);
  } while (wait);
  return changed;
}

DrawList& MapRenderer::select(const Camera& camera, const FrameOptions& options) {
  camera_ = camera;
  subject_.lit = options.emphasis == nullptr ? nullptr : options.emphasis->lit;
  ground_ = select_frame(*subject_.scene, camera, options, list_);
  return list_;
}

void MapRenderer::draw() {
  renderer_.begin(list_);
  if (ground_ == Ground::kBackdrop) {
    if (backdrop_subject_ != subject_ || backdrop_camera_ != camera_) {
      paint_backdrop(*subject_.scene, camera_, list_.clip(), subject_.lit.get(), backdrop_);
      backdrop_texture_.upload(backdrop_);
      backdrop_subject_ = subject_;
      backdrop_camera_ = camera_;
    }
    renderer_.draw_image(backdrop_texture_, list_.clip());
  } else {
    renderer_.clear(list_.ground());
  }
  if (ground_ == Ground::kOverview) {
    const bool fine = fine_subject_.scene == subject_.scene;
    renderer_.draw_image(fine ? fine_ : first_, camera_.to_screen(fine ? fine_world_ : first_world_));
  }
  renderer_.draw(list_);
}

}  // namespace opweave
