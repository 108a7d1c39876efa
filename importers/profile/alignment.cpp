#include "importers/profile/alignment.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace opweave::profile {
namespace {

// A *place* is a step of the graph in some run: run × steps + step.
class Aligner {
 public:
  Aligner(std::span<const Step> events, std::span<const Step> graph)
      : events_(events), graph_(graph), steps_(std::ssize(graph)) {
    for (std::int32_t s = 0; s < steps_; ++s)
      if (graph[s].is_landmark) landmarks_.push_back(s);
    result_.of_event.resize(events.size());
  }

  Alignment run() && {
    if (landmarks_.empty()) return std::move(result_);
    std::vector<Pair> pairs = match_landmarks();
    if (pairs.empty()) return std::move(result_);
    // What looks like the start of one more run may be a loss or an optimiser.
    const auto in_last_run = [&](const Pair& pair) {
      return pair.place / steps_ == pairs.back().place / steps_;
    };
    if (const auto count = std::ranges::count_if(pairs, in_last_run);
        pairs.back().place >= steps_ && 10 * count < 9 * std::ssize(landmarks_))
      pairs.resize(pairs.size() - count);
    result_.runs = static_cast<std::int32_t>(pairs.back().place / steps_ + 1);
    std::vector<std::int32_t> seen(graph_.size());
    Pair last{-1, -1};
    for (const Pair pair : pairs) {
      ++seen[pair.place % steps_];
      match_between(std::exchange(last, pair), pair);
      note(pair);
    }
    match_between(last, {std::ssize(events_), result_.runs * steps_});
    const auto with = [&](std::int32_t count) {
      return std::ranges::count_if(landmarks_, [&](std::int32_t s) { return seen[s] == count; });
    };
    result_.is_whole =
        with(result_.runs) + with(0) == std::ssize(landmarks_) && 20 * with(0) <= std::ssize(landmarks_);
    return std::move(result_);
  }

 private:
  struct Pair {
    std::int64_t event, place;
  };

  [[nodiscard]] bool fits(Pair pair) const { return events_[pair.event].fits(graph_[pair.place % steps_]); }
  void note(Pair pair) {
    result_.of_event[pair.event] = {static_cast<std::int32_t>(pair.place / steps_),
                                    static_cast<std::int32_t>(pair.place % steps_)};
  }

  // A few landmarks are passed over only if the next two events agree with what follows them.
  [[nodiscard]] std::vector<Pair> match_landmarks() const {
    constexpr int kMostSkipped = 4;
    const auto count = std::ssize(landmarks_);
    const auto place_of = [&](std::int64_t k) { return k / count * steps_ + landmarks_[k % count]; };
    std::unordered_set<std::int32_t> ops;
    for (const std::int32_t s : landmarks_) ops.insert(graph_[s].op);
    std::vector<std::int64_t> candidates;
    for (std::int64_t e = 0; e < std::ssize(events_); ++e)
      if (ops.contains(events_[e].op)) candidates.push_back(e);
    std::vector<Pair> pairs;
    for (std::int64_t i = 0, next = 0; i < std::ssize(candidates); ++i) {
      for (int skipped = 0; skipped <= std::min<std::int64_t>(kMostSkipped, count - 1); ++skipped) {
        const Pair pair{candidates[i], place_of(next + skipped)};
        const bool is_confirmed = skipped == 0 || (i + 1 < std::ssize(candidates) &&
                                                   fits({candidates[i + 1], place_of(next + skipped + 1)}));
        if (!fits(pair) || !is_confirmed) continue;
        pairs.push_back(pair);
        next += skipped + 1;
        break;
      }
    }
    return pairs;
  }

  // Both ends are excluded. A long stretch is taken a window at a time.
  void match_between(Pair from, Pair to) {
    constexpr std::int64_t kWindow = 400;
    for (++from.event, ++from.place; from.event < to.event && from.place < to.place;) {
      if (fits(from)) {
        note(from);
        ++from.event, ++from.place;
        continue;
      }
      const std::int64_t rows = std::min(to.event - from.event, kWindow),
                         columns = std::min(to.place - from.place, kWindow);
      lengths_.assign((rows + 1) * (columns + 1), 0);
      const auto length = [&](std::int64_t r, std::int64_t c) -> std::int16_t& {
        return lengths_[r * (columns + 1) + c];
      };
      const auto at = [&](std::int64_t r, std::int64_t c) { return Pair{from.event + r, from.place + c}; };
      for (std::int64_t r = rows; r-- > 0;)
        for (std::int64_t c = columns; c-- > 0;)
          length(r, c) = fits(at(r, c)) ? static_cast<std::int16_t>(length(r + 1, c + 1) + 1)
                                        : std::max(length(r + 1, c), length(r, c + 1));
      std::int64_t r = 0, c = 0;
      while (r < rows && c < columns) {
        if (fits(at(r, c))) {
          note(at(r++, c++));
        } else {
          ++(length(r + 1, c) >= length(r, c + 1) ? r : c);
        }
      }
      from = at(r, c);
    }
  }

  std::span<const Step> events_, graph_;
  std::int64_t steps_;
  std::vector<std::int32_t> landmarks_;
  std::vector<std::int16_t> lengths_;
  Alignment result_;
};

}  // namespace

Alignment align(std::span<const Step> events, std::span<const Step> graph) {
  return Aligner(events, graph).run();
}

}  // namespace opweave::profile
