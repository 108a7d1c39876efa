#pragma once

#include <optional>
#include <string>
#include <utility>

#include "importers/input/bytes.h"
#include "importers/input/decompress.h"

namespace opweave {

// The content of a file that may be compressed, or of standard input for "-". Throws InputError.
inline Bytes read_unpacked(const std::string& path) {
  Bytes bytes = Bytes::read(path);
  if (std::optional<Bytes> content = decompress(bytes.view(), display_name(path))) return std::move(*content);
  return bytes;
}

}  // namespace opweave
