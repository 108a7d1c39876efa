// Writes protocol buffer fields, for tests to assemble small binary files from.
#pragma once

#include <cstdint>
#include <string>

namespace opweave::testing {

inline std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

inline std::string number_field(int tag, std::int64_t number) { return varint(tag << 3) + varint(number); }
inline std::string field_header(int tag, std::uint64_t size) { return varint(tag << 3 | 2) + varint(size); }
inline std::string field(int tag, const std::string& bytes) {
  return field_header(tag, bytes.size()) + bytes;
}

}  // namespace opweave::testing
