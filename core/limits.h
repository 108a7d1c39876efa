// The sizes past which input is refused.
#pragma once

#include <cstdint>

#include "core/error.h"

namespace opweave {

inline constexpr std::int64_t kMaxNodes = 20'000'000;
inline constexpr std::int64_t kMaxEdges = 100'000'000;
inline constexpr std::int64_t kMaxGroups = 20'000'000;
// Attributes in all distinct lists. DOT's defaults can make this the square of a file's size.
inline constexpr std::int64_t kMaxAttrs = 100'000'000;
inline constexpr int kMaxNesting = 1000;
inline constexpr std::int64_t kMaxTokenBytes = std::int64_t{64} << 20;
inline constexpr std::int64_t kMaxTextBytes = std::int64_t{8} << 30;
// Past kFreeExpansionBytes, decompressed input may be at most kMaxExpansion times its compressed size.
inline constexpr std::int64_t kFreeExpansionBytes = std::int64_t{256} << 20;
inline constexpr std::int64_t kMaxExpansion = 1000;

// A limit was passed. The message names the limit but no place: an importer catches this and adds its own.
struct LimitError : InputError {
  using InputError::InputError;
};

// Each throws LimitError if `count` is past its limit.
void check_node_count(std::int64_t count);
void check_edge_count(std::int64_t count);
void check_nesting(std::int64_t count);
void check_token_bytes(std::int64_t count);

}  // namespace opweave
