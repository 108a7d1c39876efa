// The keys that a Machine sorts: a rank in the high half, and the number of the thing that has it in the low.
#pragma once

#include <cstdint>

#include "core/layout/portable.h"

namespace opweave {

OPWEAVE_HOST_DEVICE constexpr std::uint64_t make_key(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32U | low;
}
OPWEAVE_HOST_DEVICE constexpr int high_half(std::uint64_t key) { return static_cast<int>(key >> 32U); }
OPWEAVE_HOST_DEVICE constexpr int low_half(std::uint64_t key) { return static_cast<int>(key & 0xffffffffU); }

// A stable sort on the host's threads, by high halves that have at most `bits` bits. `spare` has room for as
// many keys. Returns the one that holds the result.
std::uint64_t* sort_short_keys(std::uint64_t* keys, std::uint64_t* spare, int count, int bits);

}  // namespace opweave
