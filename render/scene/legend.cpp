#include "render/scene/legend.h"

#include <array>

#include "core/style/cascade.h"

namespace opweave {
namespace {

// In multiples of the text's size.
constexpr double kSwatch = 1.5, kBar = 9, kSpace = 0.45, kGap = 1.4, kRow = 1.6, kPadding = 0.7;

bool is_scale(const LegendEntry& entry) {
  return entry.kind == LegendEntry::Kind::kColorScale || entry.kind == LegendEntry::Kind::kWidthScale;
}

}  // namespace

Legend::Legend(const std::vector<LegendEntry>& entries, const Theme& theme, TextMeasurer& measurer,
               double text_px, double widest_px)
    : theme_(theme), em_(text_px) {
  const auto width_of = [&](const std::string& text) { return measurer.width_em(text, {}) * em_; };
  Vec at{kPadding * em_, (kPadding + kRow) / 2 * em_};
  for (const LegendEntry& entry : entries) {
    const double text = width_of(entry.text), low = width_of(entry.low);
    const double width = text + (is_scale(entry) ? low + width_of(entry.high) + (kBar + 4 * kSpace) * em_
                                                 : (kSwatch + kSpace) * em_);
    if (!placed_.empty() && at.x + width + kPadding * em_ > widest_px)
      at = {kPadding * em_, at.y + kRow * em_};
    placed_.push_back({entry, at, text, low});
    size_ = {std::max(size_.x, at.x + width + kPadding * em_), at.y + (kPadding + kRow) / 2 * em_};
    at.x += width + kGap * em_;
  }
}

void Legend::write(Canvas& canvas, const std::string& text, Vec at) const {
  canvas.text(text, {}, em_, at + Vec{0, 0.35 * em_}, Align::kLeft, theme_.text);
}

void Legend::paint_scale(Canvas& canvas, const Placed& placed, Vec at) const {
  const LegendEntry& entry = placed.entry;
  write(canvas, entry.text, at);
  at.x += placed.text_width + 2 * kSpace * em_;
  write(canvas, entry.low, at);
  at.x += placed.low_width + kSpace * em_;
  const double width = kBar * em_, half = 0.42 * em_;
  if (entry.kind == LegendEntry::Kind::kWidthScale) {
    canvas.polygon(std::array{at, at + Vec{width, -half / 2}, at + Vec{width, half / 2}}, theme_.edge, {});
  } else {
    constexpr int kSteps = 32;
    // Each step runs to the end, under the next, so that no seam shows.
    for (int i = 0; i < kSteps; ++i)
      canvas.box({at + Vec{width * i / kSteps, -half}, at + Vec{width, half}}, 0,
                 palette_color(entry.colors, i / (kSteps - 1.0)), {});
  }
  write(canvas, entry.high, at + Vec{width + kSpace * em_, 0});
}

void Legend::paint(Canvas& canvas, Vec corner) const {
  for (const Placed& placed : placed_) {
    const LegendEntry& entry = placed.entry;
    const Vec at = corner + placed.at;
    if (is_scale(entry)) {
      paint_scale(canvas, placed, at);
      continue;
    }
    if (entry.kind == LegendEntry::Kind::kLine)
      canvas.line(at, at + Vec{kSwatch * em_, 0}, {entry.colors[0], em_ / 6});
    else
      canvas.box({at - Vec{0, 0.45 * em_}, at + Vec{kSwatch * em_, 0.45 * em_}}, em_ / 5, entry.colors[0],
                 {entry.colors[1], em_ / 10});
    write(canvas, entry.text, at + Vec{(kSwatch + kSpace) * em_, 0});
  }
}

}  // namespace opweave
