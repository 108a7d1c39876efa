#pragma once

#include <cstdint>
#include <span>

#include "core/ids.h"
#include "core/parallel.h"

namespace opweave {

// The numbers 0 .. count, sorted into buckets and ascending in each. Bucket kNone is left out.
class Buckets {
 public:
  // `bucket_of` is called from several threads.
  template <class BucketOf>
  Buckets(int bucket_count, int count, const BucketOf& bucket_of) {
    sort(bucket_count, tabulate(count, [&](int i) -> int { return bucket_of(i); }));
  }

  std::span<const int> operator[](int bucket) const {
    return {members_.data() + first_[bucket], members_.data() + first_[bucket + 1]};
  }
  [[nodiscard]] const Array<int>& members() const { return members_; }
  // Where a bucket starts among the members. Takes the number of buckets too.
  [[nodiscard]] int first(int bucket) const { return first_[bucket]; }

 private:
  void sort(int bucket_count, const Array<int>& bucket_of);

  Array<int> first_, members_;
};

// A stable sort by the high 32 bits. `spare` has room for as many keys. Returns the one that holds the
// result.
const std::uint64_t* sort_by_high_half(std::uint64_t* keys, std::uint64_t* spare, int count);

}  // namespace opweave
