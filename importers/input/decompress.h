#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "importers/input/bytes.h"

namespace opweave {

// The content of zstd or gzip data, or nothing for any other bytes.
// Throws InputError if the data is damaged, cut off or past a limit.
std::optional<Bytes> decompress(std::string_view bytes, const std::string& name);

// Throws InputError if content of this size is past a limit.
void check_expansion(std::uint64_t content_bytes, std::uint64_t compressed_bytes, const std::string& name);

}  // namespace opweave
