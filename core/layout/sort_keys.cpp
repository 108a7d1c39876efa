#include "core/layout/sort_keys.h"

#include <bit>
#include <utility>

#include "core/parallel.h"

namespace opweave {

std::uint64_t* sort_short_keys(std::uint64_t* keys, std::uint64_t* spare, int count, int bits) {
  // A pass takes a digit with about as many values as there are keys, while their counts fit the nearest
  // cache.
  constexpr int kFewestDigitBits = 4, kMostDigitBits = 11, kMostChunks = 32;
  const int widest = std::clamp(static_cast<int>(std::bit_width(static_cast<unsigned>(count))),
                                kFewestDigitBits, kMostDigitBits);
  const int passes = std::max(1, (bits + widest - 1) / widest), digit_bits = (bits + passes - 1) / passes;
  const std::size_t digits = std::size_t{1} << digit_bits;
  const Chunks chunks{count, std::max(2 * kGrain, count / kMostChunks + 1)};
  Array<int> places(chunks.count() * digits);
  for (int pass = 0; pass < passes; ++pass, std::swap(keys, spare)) {
    const auto digit_of = [shift = 32 + pass * digit_bits, digits](std::uint64_t key) {
      return key >> shift & (digits - 1);
    };
    chunks.for_each([&places, digits, digit_of, keys](int chunk, int first, int end) {
      int* const seen = &places[chunk * digits];
      std::fill_n(seen, digits, 0);
      for (int i = first; i < end; ++i) ++seen[digit_of(keys[i])];
    });
    int sum = 0;
    for (std::size_t digit = 0; digit < digits; ++digit)
      for (std::size_t at = digit; at < places.size(); at += digits) sum += std::exchange(places[at], sum);
    chunks.for_each([&places, digits, digit_of, keys, spare](int chunk, int first, int end) {
      int* const place = &places[chunk * digits];
      const auto own_digit_of = digit_of;
      for (int i = first; i < end; ++i) spare[place[own_digit_of(keys[i])]++] = keys[i];
    });
  }
  return keys;
}

}  // namespace opweave
