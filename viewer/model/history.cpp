#include "viewer/model/history.h"

#include <set>

namespace opweave {

void History::note(Place place) {
  constexpr std::size_t kMostSteps = 200, kMostExhibits = 24;
  constexpr std::int64_t kMostNodes = 1'500'000;
  const Place last = std::exchange(now_, std::move(place));
  const Exhibit *before = last.exhibit.get(), *now = now_.exhibit.get();
  const bool is_step = before != now || last.selected != now_.selected || last.jumps != now_.jumps;
  steps_ += is_step ? 1 : 0;
  if (before == nullptr || before->whole != now->whole || before->styles != now->styles ||
      before->recipe.dark != now->recipe.dark) {
    back_.clear();
    forward_.clear();
    return;
  }
  if (!is_step) return;
  back_.push_back(last);
  forward_.clear();
  // Each exhibit holds a drawing, so only so many are kept.
  std::set<const Exhibit*> kept{now};
  std::int64_t nodes = 0;
  auto oldest = back_.end();
  for (; oldest != back_.begin() && back_.end() - oldest < kMostSteps; --oldest) {
    const Exhibit* exhibit = std::prev(oldest)->exhibit.get();
    if (kept.insert(exhibit).second) nodes += exhibit->graph().node_count();
    if (kept.size() > 2 && (kept.size() > kMostExhibits || nodes > kMostNodes)) break;
  }
  back_.erase(back_.begin(), oldest);
}

std::optional<Place> History::go(bool back) {
  if (!can_go(back)) return std::nullopt;
  std::vector<Place>& from = back ? back_ : forward_;
  (back ? forward_ : back_).push_back(now_);
  Place place = std::move(from.back());
  from.pop_back();
  return place;
}

std::shared_ptr<const Exhibit> History::find(const std::function<bool(const Exhibit&)>& holds) const {
  for (auto place = back_.rbegin(); place != back_.rend(); ++place)
    if (holds(*place->exhibit)) return place->exhibit;
  return nullptr;
}

}  // namespace opweave
