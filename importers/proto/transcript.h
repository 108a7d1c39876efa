// A binary protocol buffer that is written from text, so that one reader serves both forms.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "importers/proto/message.h"

namespace opweave::proto {

class Transcript {
 public:
  // Fields go into the innermost message that is open. `place` is its offset in the text.
  void open(std::uint32_t tag, std::size_t place);
  void close();
  void add_integer(std::uint32_t tag, std::int64_t number);
  void add_text(std::uint32_t tag, std::string_view text);
  // `kind` is that of a number. Returns false if `word` spells none.
  bool add_number(std::uint32_t tag, SchemaField::Kind kind, std::string_view word);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  // The place of the last message to begin at or before this address within `bytes`.
  [[nodiscard]] std::size_t place_of(const char* where) const;

 private:
  void add_varint(std::uint64_t number);

  std::string bytes_;
  std::vector<std::size_t> open_;
  std::vector<std::pair<std::size_t, std::size_t>> places_;
};

// Transcribes the text format, until the text stops looking like fields of `type`. The `type` of an integer
// in `schema` may list the names of its values from 0 on, each before a space. In a message of `bulk_type`,
// only the first thousand or so numbers and bytes of a field are kept.
void transcribe_text(Scanner& in, std::string_view type, std::span<const SchemaField> schema,
                     std::string_view bulk_type, Transcript& out);

// The place of `word` in a list of words, each before a space; or -1.
std::int64_t index_in(std::string_view words, std::string_view word);

}  // namespace opweave::proto
