// Counting sorts on all threads.
#include "core/buckets.h"

#include <array>
#include <numeric>

namespace opweave {
namespace {

constexpr int kMostBins = 1024, kMostChunks = 64, kFewestInBin = 2048, kFewestInBucket = 64;

// Sorts `numbers` into buckets low .. high, the end excluded, from `start` on.
template <class NumberAt>
void sort_bin(int count, const NumberAt& number_at, const int* bucket_of, int low, int high, int start,
              int* first, int* members) {
  std::fill(first + low, first + high, 0);
  for (int i = 0; i < count; ++i)
    if (const int bucket = bucket_of[number_at(i)]; bucket != kNone) ++first[bucket];
  for (int bucket = low; bucket < high; ++bucket) first[bucket] = start += first[bucket];
  for (int i = count - 1; i >= 0; --i)
    if (const int bucket = bucket_of[number_at(i)]; bucket != kNone) members[--first[bucket]] = number_at(i);
}

// Sorts in one pass if the buckets never fall, as those of edges by their heads do not. Returns false if they
// do.
bool sort_ascending(int bucket_count, const Array<int>& bucket_of, Array<int>& first, Array<int>& members) {
  struct Stretch {
    int members = 0, low = INT_MAX, high = kNone;
    bool falls = false;
  };
  const Chunks chunks{static_cast<int>(bucket_of.size()), 2 * kGrain};
  std::vector<Stretch> stretches(chunks.count());
  chunks.for_each([&](int chunk, int begin, int end) {
    Stretch own;
    for (int i = begin; i < end && !own.falls; ++i) {
      if (bucket_of[i] == kNone) continue;
      own = {own.members + 1, std::min(own.low, bucket_of[i]), bucket_of[i], bucket_of[i] < own.high};
    }
    stretches[chunk] = own;
  });
  // Each entry now takes in all that comes before its chunk.
  Stretch all;
  for (Stretch& stretch : stretches) {
    if (stretch.falls || stretch.low < all.high) return false;
    stretch = std::exchange(all, {all.members + stretch.members, 0, std::max(all.high, stretch.high)});
  }
  members.resize(all.members);
  chunks.for_each([&](int chunk, int begin, int end) {
    for (int i = begin, place = stretches[chunk].members, bucket = stretches[chunk].high; i < end; ++i) {
      while (bucket < bucket_of[i]) first[++bucket] = place;
      if (bucket_of[i] != kNone) members[place++] = i;
    }
  });
  std::fill(first.begin() + all.high + 1, first.begin() + bucket_count + 1, all.members);
  return true;
}

}  // namespace

// Chunks of the numbers are dealt into bins by the high bits of their bucket, and then each bin, which fits
// into the cache, is sorted by the low bits.
void Buckets::sort(int bucket_count, const Array<int>& bucket_of) {
  const auto count = static_cast<int>(bucket_of.size());
  first_.resize(bucket_count + 1);
  if (count + bucket_count < 8 * kGrain) {
    members_.resize(first_.back() = count - static_cast<int>(std::ranges::count(bucket_of, kNone)));
    return sort_bin(
        count, [](int i) { return i; }, bucket_of.data(), 0, bucket_count, 0, first_.data(), members_.data());
  }
  if (sort_ascending(bucket_count, bucket_of, first_, members_)) return;
  const int most_bins = std::min(kMostBins, (count + bucket_count) / kFewestInBin);
  int shift = 0;
  const bool are_few = bucket_count <= std::clamp(count / kFewestInBucket, kMostBins, 4 * kMostBins);
  while (!are_few && bucket_count >> shift >= most_bins) ++shift;
  const int bins = (bucket_count + (1 << shift) - 1) >> shift;

  // Per chunk and bin. Bucket kNone shifts to bin -1.
  const Chunks chunks{count, std::max(2 * kGrain, count / kMostChunks + 1)};
  std::vector<int> places(static_cast<std::size_t>(chunks.count()) * (bins + 1)), first_in_bin(bins + 1);
  const auto places_of = [&](int chunk) { return &places[static_cast<std::size_t>(chunk) * (bins + 1)] + 1; };
  chunks.for_each([&](int chunk, int first, int end) {
    int* const place = places_of(chunk);
    for (int i = first; i < end; ++i) ++place[bucket_of[i] >> shift];
  });
  for (int bin = 0, sum = 0; bin < bins; first_in_bin[++bin] = sum)
    for (int chunk = 0; chunk < chunks.count(); ++chunk) sum += std::exchange(places_of(chunk)[bin], sum);
  Array<int> binned(first_.back() = first_in_bin.back());
  chunks.for_each([&](int chunk, int first, int end) {
    int* const place = places_of(chunk);
    for (int i = first; i < end; ++i)
      if (bucket_of[i] != kNone) binned[place[bucket_of[i] >> shift]++] = i;
  });
  if (shift == 0) {
    first_.assign(first_in_bin.begin(), first_in_bin.end());
    members_ = std::move(binned);
    return;
  }
  members_.resize(binned.size());
  for_each_task(bins, [&](int bin) {
    const int* const numbers = binned.data() + first_in_bin[bin];
    sort_bin(
        first_in_bin[bin + 1] - first_in_bin[bin], [numbers](int i) { return numbers[i]; }, bucket_of.data(),
        bin << shift, std::min((bin + 1) << shift, bucket_count), first_in_bin[bin], first_.data(),
        members_.data());
  });
}

const std::uint64_t* sort_by_high_half(std::uint64_t* keys, std::uint64_t* spare, int count) {
  constexpr unsigned kDigitBits = 8, kDigits = 1U << kDigitBits;
  const Chunks chunks{count, std::max(2 * kGrain, count / kMostChunks + 1)};
  std::vector<std::array<int, kDigits>> places(chunks.count());
  for (unsigned shift = 32; shift < 64; shift += kDigitBits, std::swap(keys, spare)) {
    chunks.for_each([&places, keys, shift](int chunk, int first, int end) {
      std::array<int, kDigits> seen{};
      for (int i = first; i < end; ++i) ++seen[(keys[i] >> shift) % kDigits];
      places[chunk] = seen;
    });
    int sum = 0;
    for (unsigned digit = 0; digit < kDigits; ++digit)
      for (auto& place : places) sum += std::exchange(place[digit], sum);
    chunks.for_each([&places, keys, spare, shift](int chunk, int first, int end) {
      std::array<int, kDigits> place = places[chunk];
      for (int i = first; i < end; ++i) spare[place[(keys[i] >> shift) % kDigits]++] = keys[i];
    });
  }
  return keys;
}

}  // namespace opweave
