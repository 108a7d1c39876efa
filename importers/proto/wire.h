// Walks a binary protocol buffer without a schema. The bytes of a field are not touched unless asked for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/limits.h"

namespace opweave::proto {

// A problem at an address within the file.
struct Error {
  const char* where;
  std::string problem;
};

struct Field {
  enum class Kind : std::uint8_t { kVarint, kFixed32, kFixed64, kBytes };
  std::uint32_t tag = 0;
  Kind kind = Kind::kVarint;
  std::uint64_t bits = 0;
  std::string_view bytes;  // Empty unless kBytes.

  [[nodiscard]] std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
  // Valid UTF-8, whatever the file holds.
  [[nodiscard]] std::string text() const;
  // Each appends the values of a repeated field, packed or not, until `values` has `at_most`.
  void append_integers(std::vector<std::int64_t>& values, std::size_t at_most) const;
  void append_floats(std::vector<double>& values, std::size_t at_most) const;
  void append_doubles(std::vector<double>& values, std::size_t at_most) const;
};

// for (const Field& field : Fields(message)) ...; throws Error.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) { ++*this; }

  [[nodiscard]] Fields begin() const { return *this; }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }
  bool operator==(std::nullptr_t) const { return field_.tag == 0; }
  const Field& operator*() const { return field_; }
  Fields& operator++();

 private:
  std::string_view rest_;
  Field field_;
};

// The last field with this tag, or an empty one with tag 0.
Field find(std::string_view message, std::uint32_t tag);

// Runs `read`, and reports its failures as InputError with a byte offset.
template <typename Read>
auto with_place(std::string_view file, const std::string& name, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw InputError(name + ": byte " + std::to_string(error.where - file.data()) + ": " + error.problem);
  } catch (const LimitError& error) {
    throw InputError(name + ": " + error.what());
  }
}

}  // namespace opweave::proto
