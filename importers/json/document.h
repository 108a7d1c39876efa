// A parsed JSON text whose errors have a line and a column.
#pragma once

#include <rapidjson/document.h>

#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include "importers/text/scanner.h"

namespace opweave::json {

// RapidJSON does not check what its own allocator returns. The names are those that it calls.
struct CheckedAllocator : rapidjson::CrtAllocator {
  // NOLINTBEGIN(readability-identifier-naming)
  void* Malloc(std::size_t size) { return Realloc(nullptr, 0, size); }
  void* Realloc(void* memory, std::size_t size, std::size_t wanted) {
    void* grown = CrtAllocator::Realloc(memory, size, wanted);
    if (grown == nullptr && wanted > 0) throw std::bad_alloc();
    return grown;
  }
  // NOLINTEND(readability-identifier-naming)
};

using Pool = rapidjson::MemoryPoolAllocator<CheckedAllocator>;
using Json = rapidjson::GenericValue<rapidjson::UTF8<>, Pool>;

inline std::string_view text_of(const Json& string) { return {string.GetString(), string.GetStringLength()}; }

// Null unless `object` is an object with this key.
const Json& member(const Json& object, std::string_view key);

// A string as itself, and anything else as JSON.
std::string spell(const Json& value, int depth = 0);

// The getters take an object and a key. A missing or null member gives the fallback, or nothing; one of
// another type throws InputError at the member.
class Document {
 public:
  // Reads one value, and leaves `scanner` behind it.
  explicit Document(Scanner& scanner);

  [[nodiscard]] const Json& root() const { return document_; }
  [[nodiscard]] std::string_view string(const Json& object, std::string_view key) const;
  [[nodiscard]] std::int64_t integer(const Json& object, std::string_view key, std::int64_t fallback) const;
  [[nodiscard]] bool boolean(const Json& object, std::string_view key, bool fallback) const;
  [[nodiscard]] std::span<const Json> array(const Json& object, std::string_view key) const;
  [[nodiscard]] std::span<const Json> objects(const Json& object, std::string_view key) const;
  [[nodiscard]] std::span<const Json::Member> members(const Json& object, std::string_view key) const;

  [[nodiscard]] const Scanner& scanner() const { return scanner_; }
  // These point at the member `key` of `object`, or failing that at the object.
  [[nodiscard]] std::size_t offset_of(const Json& object, std::string_view key) const;
  [[noreturn]] void fail(const Json& object, std::string_view key, const std::string& problem) const;

 private:
  const Json& typed(const Json& object, std::string_view key, bool (Json::*has_type)() const,
                    const char* type) const;

  const Scanner& scanner_;
  std::size_t start_;
  std::string buffer_;  // Parsed in place, so that the address of a key tells its offset.
  rapidjson::GenericDocument<rapidjson::UTF8<>, Pool, CheckedAllocator> document_;
};

}  // namespace opweave::json
