// A protocol buffer as a tree of named fields, whether it was text or binary.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "importers/text/scanner.h"

namespace opweave::proto {

struct Message {
  std::string_view name;  // Of the field that holds it.
  const char* where = nullptr;
  std::string value;  // Of a scalar, as text. A long string is cut short.
  std::vector<Message> fields;

  // The last field of this name, or an empty message.
  const Message& operator[](std::string_view field) const;
  [[nodiscard]] bool exists() const { return where != nullptr; }
  [[nodiscard]] std::vector<const Message*> all(std::string_view field) const;
  // A scalar's value; the only field's, for one that wraps another; else a list of them.
  [[nodiscard]] std::string spelled() const;
};

// Reads fields until the text stops looking like them.
Message parse_text(Scanner& in);

// `name {` or `name: {`
bool starts_text_field(std::string_view text, std::string_view name);

// What the binary form leaves out. Fields that the schema does not list are stepped over.
struct SchemaField {
  enum Kind : std::uint8_t { kMessage, kString, kInteger, kFloat, kBool };
  std::string_view in_type;
  std::uint32_t tag;
  std::string_view name;
  Kind kind;
  std::string_view type{};  // Of a message.
};

// Throws proto::Error.
Message parse_binary(std::string_view bytes, std::string_view type, std::span<const SchemaField> schema);

}  // namespace opweave::proto
