// Index structures that the host's layout passes share.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/buckets.h"
#include "core/ids.h"

namespace opweave {

template <class Container>
int count_of(const Container& container) {
  return static_cast<int>(container.size());
}

// Entry `index` of a column that may have been left empty.
template <class T, class Allocator>
T value_or(const std::vector<T, Allocator>& column, int index, std::type_identity_t<T> otherwise) {
  return column.empty() ? otherwise : column[index];
}

// The greatest length for which all of `lengths` that are no greater sum to at most `budget`, or INT_MAX
// if all of them do.
inline int longest_within(std::span<const int> lengths, std::int64_t budget) {
  if (std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0}) <= budget) return INT_MAX;
  std::vector<std::int64_t> total(std::ranges::max(lengths) + 1);
  for (const int length : lengths) total[length] += length;
  int longest = 0;
  while ((budget -= total[longest + 1]) >= 0) ++longest;
  return longest;
}

// Each set is named by its smallest member.
class DisjointSets {
 public:
  explicit DisjointSets(int count) : parent_(count) { std::iota(parent_.begin(), parent_.end(), 0); }

  int find(int member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }
  void join(int a, int b) {
    a = find(a);
    b = find(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<int> parent_;
};

// A forest in which parents come before their children, under a common root kNone.
class Nesting {
 public:
  explicit Nesting(std::vector<int> parent) : parent_(std::move(parent)), depth_(parent_.size()) {
    for (int i = 0; i < size(); ++i) depth_[i] = depth(parent_[i]) + 1;
  }

  [[nodiscard]] int size() const { return count_of(parent_); }
  [[nodiscard]] int parent(int member) const { return parent_[member]; }
  [[nodiscard]] int depth(int member) const { return member == kNone ? 0 : depth_[member]; }

  // The deepest member that holds both, and its children on the way to each (kNone if it is that one).
  struct Meeting {
    int common, towards_a, towards_b;
  };
  [[nodiscard]] Meeting meet(int a, int b) const {
    int towards_a = kNone, towards_b = kNone;
    while (a != b) {
      if (depth(a) >= depth(b)) {
        towards_a = a;
        a = parent_[a];
      } else {
        towards_b = b;
        b = parent_[b];
      }
    }
    return {a, towards_a, towards_b};
  }

 private:
  std::vector<int> parent_;
  std::vector<int> depth_;
};

// How many intervals cover each position: add them all, from any threads, then read.
template <class T = int>
class Coverage {
 public:
  explicit Coverage(int positions) : steps_(positions + 1) {}

  // Covers first .. end, the end excluded.
  void add(int first, int end, T amount = 1) {
    if (first >= end) return;
    shared::add(steps_[first], amount);
    shared::add(steps_[end], -amount);
  }
  [[nodiscard]] std::vector<T> totals() const {
    std::vector<T> sums(steps_.size() - 1);
    std::partial_sum(steps_.begin(), steps_.end() - 1, sums.begin());
    return sums;
  }

 private:
  std::vector<T> steps_;
};

}  // namespace opweave
