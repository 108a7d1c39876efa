#include "core/layout/layered/gap_routing.h"

#include <algorithm>

namespace opweave::layered {
namespace {

void sort(Span<std::uint64_t> list) { std::sort(list.data(), list.data() + list.size()); }

}  // namespace

int GapRouter::route(int first_link, int end_link) {
  list_.clear();
  for (int link = first_link; link < end_link; ++link)
    if (rules_.moves(link)) list_.push_back(SortRoom::entry(rules_.low_key(link), link));
  const Span<std::uint64_t> list = list_;
  sort(list);
  int tracks = 0;
  for (int first = 0, end = 0; first < list.size(); first = end) {
    std::int64_t reach = 0;
    bool is_slight = true;
    do {
      reach = std::max(reach, rules_.reach(BusRules::link_at(list, end)));
      is_slight &= rules_.is_slight(BusRules::link_at(list, end));
    } while (++end < list.size() && rules_.overlaps(BusRules::link_at(list, end), reach));
    const Span<std::uint64_t> set = list.subspan(first, end - first);
    if (const Verdict verdict = is_slight ? Verdict::kCurves : rules_.judge(set); verdict != Verdict::kCurves)
      tracks = std::max(tracks, lay_tracks(set, verdict));
  }
  return std::min(tracks, BusRules::kMostTracks);
}

int GapRouter::lay_tracks(Span<std::uint64_t> set, Verdict verdict) {
  const int count = set.size();
  if (count_of(numbers_) < count) numbers_.resize(count);
  for (int i = 0; i < count; ++i)
    set[i] = SortRoom::entry(rules_.bus_key(BusRules::link_at(set, i)), BusRules::link_at(set, i));
  sort(set);
  // To make the next sort a stable one, its entries hold their places, and `numbers_` their links.
  for (int first = 0, end = 0; first < count; first = end) {
    end = rules_.bus_end(set, first);
    const std::uint32_t key = rules_.form_bus(set.subspan(first, end - first), verdict);
    for (int i = first; i < end; ++i)
      numbers_[i] = SortRoom::value_of(std::exchange(set[i], SortRoom::entry(key, i)));
  }
  sort(set);
  for (int i = 0; i < count; ++i) set[i] = SortRoom::entry(0, numbers_[SortRoom::value_of(set[i])]);

  int total = 0;
  for (int from = 0; from < count; from += BusRules::kPiece) {
    const auto [first, end] = rules_.piece_from(set, from);
    const int before = total;
    total += rules_.number_tracks(set.subspan(first, end - first), numbers_);
    for (int i = first; i < end; ++i) rules_.routes[BusRules::link_at(set, i)].track += before;
  }
  for (int i = 0; i < count; ++i) rules_.set_height(BusRules::link_at(set, i), 0, total);
  return total;
}

}  // namespace opweave::layered
