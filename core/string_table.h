#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opweave {

using StringId = std::uint32_t;
inline constexpr StringId kEmptyString = 0;

// Interned UTF-8 text: equal strings have equal ids. Views stay valid until the next `intern`.
class StringTable {
 public:
  StringId intern(std::string_view text);
  // The id of `text`, or kEmptyString if the table does not hold it.
  [[nodiscard]] StringId find(std::string_view text) const;
  [[nodiscard]] std::size_t size() const { return ends_.size() - 1; }
  std::string_view operator[](StringId id) const {
    return {bytes_.data() + ends_[id], ends_[id + 1] - ends_[id]};
  }

 private:
  // All of a text of up to 16 bytes, and its id.
  struct Recent {
    std::uint64_t first = 0, last = 0;
    std::uint32_t size = 0;
    StringId id = kEmptyString;
  };

  [[nodiscard]] std::size_t place_among_recent(std::string_view text, Recent& entry) const;
  StringId intern_in_slots(std::string_view text);
  // The slot that holds `text`, or the free one where it belongs.
  [[nodiscard]] std::size_t probe(std::string_view text, std::uint32_t hash) const;
  void grow();

  std::string bytes_;
  std::vector<std::size_t> ends_{0, 0};
  std::vector<std::uint64_t> slots_;  // Open addressing: a hash above an id, or 0 if free.
  // The short texts interned last. Most words of a program are ops, types and the names of values just made.
  std::vector<Recent> recent_;
};

}  // namespace opweave
