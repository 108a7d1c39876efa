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
  // The slot that holds `text`, or the free one where it belongs.
  [[nodiscard]] std::size_t probe(std::string_view text, std::uint32_t hash) const;
  void grow();

  std::string bytes_;
  std::vector<std::size_t> ends_{0, 0};
  std::vector<std::uint64_t> slots_;  // Open addressing: a hash above an id, or 0 if free.
};

}  // namespace opweave
