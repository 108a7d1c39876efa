// Reads a FlatBuffer without generated code. Each access is checked, and fetches only the pages that it
// needs, so that the weights between the tables are never copied.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "importers/input/file_copy.h"

namespace opweave::tflite {

// Every failure throws InputError with the byte.
class FlatFile {
 public:
  // `copy` is null if all of `bytes` are there already.
  FlatFile(std::string_view bytes, std::string name, FileCopy* copy);

  void check(std::uint64_t at, std::uint64_t size) const;
  std::string_view read(std::uint64_t at, std::uint64_t size);
  template <typename Number>
  Number number(std::uint64_t at) {
    Number value{};
    std::memcpy(&value, read(at, sizeof value).data(), sizeof value);
    return value;
  }

  [[nodiscard]] std::string place(std::uint64_t at) const;
  [[noreturn]] void fail(std::uint64_t at, const std::string& problem) const;

 private:
  std::string_view bytes_;
  std::string name_;
  FileCopy* copy_;
  std::vector<bool> page_is_fetched_;
  std::uint64_t bytes_read_ = 0;
};

// Fields are named by their slot, which is their place in the schema. A table that is absent has no fields.
class FlatTable {
 public:
  struct Extent {
    std::uint64_t at = 0, count = 0;
  };

  FlatTable() = default;
  // The table to which the offset at `pointer` leads.
  FlatTable(FlatFile& file, std::uint64_t pointer);

  [[nodiscard]] std::uint64_t place() const { return at_; }
  [[nodiscard]] bool has(int slot) const { return field(slot) != 0; }

  template <typename Number>
  [[nodiscard]] Number number(int slot, Number fallback = 0) const {
    const std::uint64_t at = field(slot);
    return at == 0 ? fallback : file_->number<Number>(at);
  }
  // Where a vector's elements lie. They are checked to be within the file, but not read.
  [[nodiscard]] Extent extent(int slot, std::size_t element_bytes) const;
  template <typename Stored, typename Wide = std::int64_t>
  [[nodiscard]] std::vector<Wide> numbers(int slot) const {
    const Extent vector = extent(slot, sizeof(Stored));
    std::vector<Wide> all;
    for (std::uint64_t i = 0; i < vector.count; ++i)
      all.push_back(file_->number<Stored>(vector.at + i * sizeof(Stored)));
    return all;
  }
  // Valid UTF-8, whatever the file holds.
  [[nodiscard]] std::string text(int slot) const;
  [[nodiscard]] FlatTable table(int slot) const;
  [[nodiscard]] std::vector<FlatTable> tables(int slot) const;

 private:
  // 0 if it is absent.
  [[nodiscard]] std::uint64_t field(int slot) const;

  FlatFile* file_ = nullptr;
  std::uint64_t at_ = 0;
  std::string_view slots_;  // The offset of each field, in two bytes.
};

}  // namespace opweave::tflite
