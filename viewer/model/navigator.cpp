#include "viewer/model/navigator.h"

namespace opweave {
namespace {

constexpr double kNearestZoom = 8, kNearestFit = 1.25, kReadableZoom = 0.6, kRevealZoom = 0.9;
constexpr double kStepSeconds = 0.12, kJumpSeconds = 0.3, kFirstFrameSeconds = 0.016;

// How far a move must zoom out for its two ends to be in view together; 1 if they are already.
double detour(const Camera& from, const Camera& to) {
  return std::max(1.0,
                  length(to.centre - from.centre) * std::min(from.scale, to.scale) / length(from.size_px));
}

// Zooms at a steady rate and about a fixed point, with an arc outwards if the way is long.
Camera part_way(const Camera& from, const Camera& to, double t) {
  const double ratio = from.scale / to.scale, arc = detour(from, to);
  double along = std::abs(ratio - 1) < 1e-6 ? t : (std::pow(ratio, t) - 1) / (ratio - 1);
  if (arc > 1) along = std::pow(along, 3) / (std::pow(along, 3) + std::pow(1 - along, 3));
  Camera camera = to;
  camera.scale = from.scale * std::pow(ratio, -t) * std::pow(arc, -4 * t * (1 - t));
  camera.centre = from.centre + (to.centre - from.centre) * along;
  return camera;
}

}  // namespace

Camera Navigator::whole() const {
  const double margin = 12 * camera_.density, legend = 30 * camera_.density;
  return camera_.fitted(world_, {{margin, margin}, camera_.size_px - Vec{margin, margin + legend}},
                        kNearestFit);
}

double Navigator::allowed_scale(double scale) const {
  return std::clamp(scale, whole().scale / 2, kNearestZoom * kNaturalScale * camera_.density);
}

// Some of the drawing always stays in view.
Camera Navigator::kept_near(Camera camera) const {
  const Vec reach = camera.size_px * (0.45 / camera.scale);
  camera.centre = {std::clamp(camera.centre.x, world_.low.x - reach.x, world_.high.x + reach.x),
                   std::clamp(camera.centre.y, world_.low.y - reach.y, world_.high.y + reach.y)};
  return camera;
}

void Navigator::resize(Vec size_px, double density) {
  if (size_px == camera_.size_px && density == camera_.density) return;
  camera_ = goal();
  move_.reset();
  camera_.scale *= density / camera_.density;
  camera_.size_px = size_px;
  camera_.density = density;
  if (whole_) camera_ = whole();
}

void Navigator::set_world(const Rect& world) {
  world_ = world;
  move_.reset();
  camera_ = whole();
  whole_ = true;
}

void Navigator::place(Vec centre, double zoom) {
  move_.reset();
  whole_ = false;
  camera_.centre = centre;
  camera_.scale = std::min(zoom, kNearestZoom) * kNaturalScale * camera_.density;
  camera_ = kept_near(camera_);
}

void Navigator::pan(Vec by_px) { place(camera_.centre - by_px * (1 / camera_.scale), camera_.zoom()); }

void Navigator::move_to(const Camera& to, double seconds) {
  whole_ = false;
  move_ = {camera_, to, seconds, std::nullopt};
}

void Navigator::glide(Vec by_px) {
  Camera to = goal();
  to.centre = to.centre - by_px * (1 / to.scale);
  move_to(kept_near(to), kStepSeconds);
}

void Navigator::zoom_at(Vec screen, double factor) {
  Camera to = camera_;
  to.scale = allowed_scale(goal().scale * factor);
  to.centre = camera_.to_world(screen) - (screen - to.size_px * 0.5) * (1 / to.scale);
  move_to(kept_near(to), kStepSeconds);
}

void Navigator::stretch(Vec screen, double factor) {
  zoom_at(screen, factor);
  place(goal().centre, goal().zoom());
}

void Navigator::jump_to(const Camera& to) {
  if (to == goal()) return;
  ++jumps_;
  move_to(to, kJumpSeconds +
                  0.05 * (2 * std::log(detour(camera_, to)) + std::abs(std::log(to.scale / camera_.scale))));
}

void Navigator::fit() {
  jump_to(whole());
  whole_ = true;
}

void Navigator::jump(Vec centre, double zoom) {
  jump_to({centre, allowed_scale(zoom * kNaturalScale * camera_.density), camera_.size_px, camera_.density});
}

void Navigator::reveal(const Rect& world) {
  const double wanted = goal().zoom() < kReadableZoom ? kRevealZoom : goal().zoom();
  jump(world.centre(),
       camera_.fitted(world, {camera_.size_px * 0.06, camera_.size_px * 0.94}, wanted).zoom());
}

void Navigator::return_to(const Camera& camera) {
  move_to({camera.centre, camera.zoom() * kNaturalScale * camera_.density, camera_.size_px, camera_.density},
          1.5 * kJumpSeconds);
}

void Navigator::advance(double now) {
  if (!move_) return;
  if (!move_->start) move_->start = now - kFirstFrameSeconds;
  const double t = (now - *move_->start) / move_->seconds;
  if (t < 1) {
    // A step must answer at once; a jump eases in as well.
    camera_ =
        part_way(move_->from, move_->to, move_->seconds == kStepSeconds ? t * (2 - t) : t * t * (3 - 2 * t));
  } else {
    camera_ = move_->to;
    move_.reset();
  }
}

}  // namespace opweave
