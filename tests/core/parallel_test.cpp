#include "core/parallel.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <stdexcept>

#include "core/buckets.h"
#include "core/head_start.h"

namespace opweave {
namespace {

// Round the edges of a chunk, and enough for many.
constexpr int kCounts[] = {0, 1, kGrain - 1, kGrain, kGrain + 1, 30 * kGrain + 7};

std::vector<int> random_values(int count, int low, int high) {
  std::mt19937 chance(count);
  std::vector<int> values(count);
  for (int& value : values) value = std::uniform_int_distribution(low, high)(chance);
  return values;
}

TEST(Parallel, GivesWhatSerialLoopsGive) {
  for (const int count : kCounts) {
    SCOPED_TRACE(count);
    const std::vector<int> values = random_values(count, 0, 1000);
    const auto value_of = [&](int i) { return values[i]; };
    EXPECT_TRUE(std::ranges::equal(tabulate(count, value_of), values));
    EXPECT_EQ(sum_of(count, value_of), std::accumulate(values.begin(), values.end(), 0));
    EXPECT_EQ(greatest_of(count, value_of), count == 0 ? INT_MIN : std::ranges::max(values));
    EXPECT_EQ(holds_for_any(count, [&](int i) { return i == count - 1; }), count > 0);

    std::vector<int> odd, sums(count), places(count);
    for (int i = 0; i < count; ++i)
      if (values[i] % 2 == 1) odd.push_back(i);
    EXPECT_TRUE(std::ranges::equal(select(count, [&](int i) { return values[i] % 2 == 1; }), odd));
    std::exclusive_scan(values.begin(), values.end(), sums.begin(), 0);
    Offsets<int>(count, 0, value_of).for_each([&](int i, int& place) {
      places[i] = std::exchange(place, place + values[i]);
    });
    EXPECT_EQ(places, sums);
  }
}

TEST(Parallel, LosesNoSharedChange) {
  constexpr int kCount = 100 * kGrain;
  int total = 0, greatest = 0, least = kCount;
  for_each_index(kCount, [&](int i) {
    shared::add(total, 1);
    shared::raise(greatest, i);
    shared::lower(least, i);
  });
  EXPECT_EQ(total, kCount);
  EXPECT_EQ(greatest, kCount - 1);
  EXPECT_EQ(least, 0);
}

TEST(Parallel, PassesOnWhatATaskThrows) {
  const auto task = [](int index) {
    if (index == 70) throw std::range_error("seventy");
  };
  EXPECT_THROW(for_each_task(100, task), std::range_error);
}

TEST(Buckets, KeysSortStablyByTheirHighHalf) {
  for (const int count : kCounts) {
    std::mt19937_64 random(count);
    std::vector<std::uint64_t> keys(count), spare(count);
    // Two bits in each high byte leave many ties.
    for (std::uint64_t& key : keys) key = random() & 0x81'81'81'81'ff'ff'ff'ffULL;
    std::vector<std::uint64_t> expected = keys;
    std::ranges::stable_sort(expected, {}, [](std::uint64_t key) { return key >> 32U; });
    const std::uint64_t* const sorted = sort_by_high_half(keys.data(), spare.data(), count);
    EXPECT_TRUE(std::ranges::equal(std::span(sorted, count), expected)) << count;
  }
}

void expect_sorted_into(int bucket_count, const std::vector<int>& bucket_of) {
  const auto count = static_cast<int>(bucket_of.size());
  SCOPED_TRACE(testing::Message() << count << " into " << bucket_count);
  std::vector<std::vector<int>> expected(bucket_count);
  for (int i = 0; i < count; ++i)
    if (bucket_of[i] != kNone) expected[bucket_of[i]].push_back(i);
  const Buckets buckets(bucket_count, count, [&](int i) { return bucket_of[i]; });
  for (int bucket = 0; bucket < bucket_count; ++bucket)
    ASSERT_TRUE(std::ranges::equal(buckets[bucket], expected[bucket])) << bucket;
}

TEST(Buckets, SortStablyAndLeaveOutWhatHasNone) {
  for (const int count : kCounts)
    for (const int bucket_count : {1, 700, 1024, 1025, 300'000})
      expect_sorted_into(bucket_count, random_values(count, kNone, bucket_count - 1));
}

TEST(Buckets, TakeNumbersThatAreSortedOrNearlySo) {
  constexpr int kBuckets = 30'000;
  std::vector<int> bucket_of = random_values(50'000, 5, kBuckets - 5);
  std::ranges::sort(bucket_of);
  for (std::size_t i = 0; i < bucket_of.size(); i += 7) bucket_of[i] = kNone;
  std::fill_n(bucket_of.begin() + 4 * kGrain, 4 * kGrain, kNone);
  expect_sorted_into(kBuckets, bucket_of);
  // They now fall just where a chunk begins.
  bucket_of[2 * kGrain] = 0;
  expect_sorted_into(kBuckets, bucket_of);
}

TEST(HeadStart, DropsErrorsAndOutlivesNoTask) {
  if (worker_count() < 2) GTEST_SKIP() << "there is no spare thread";
  std::atomic<bool> has_begun = false;
  int sum = 0;
  {
    const HeadStart adding([&] {
      has_begun = true;
      has_begun.notify_one();
      sum = sum_of(100 * kGrain, [](int) { return 1; });
      throw std::runtime_error("dropped");
    });
    has_begun.wait(false);
  }
  EXPECT_EQ(sum, 100 * kGrain);
}

}  // namespace
}  // namespace opweave
