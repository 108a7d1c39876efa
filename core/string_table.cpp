#include "core/string_table.h"

#include <algorithm>
#include <functional>

namespace opweave {
namespace {

std::uint32_t hash_of(std::string_view text) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
}

}  // namespace

std::size_t StringTable::probe(std::string_view text, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const std::uint64_t slot = slots_[at];
    if (slot == 0 || (slot >> 32 == hash && (*this)[static_cast<StringId>(slot)] == text)) return at;
  }
}

void StringTable::grow() {
  std::vector<std::uint64_t> larger(std::max<std::size_t>(256, 2 * slots_.size()));
  const std::size_t mask = larger.size() - 1;
  for (const std::uint64_t slot : slots_) {
    if (slot == 0) continue;
    std::size_t at = (slot >> 32) & mask;
    while (larger[at] != 0) at = (at + 1) & mask;
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

StringId StringTable::intern(std::string_view text) {
  if (text.empty()) return kEmptyString;
  if (3 * size() >= 2 * slots_.size()) grow();
  const std::uint32_t hash = hash_of(text);
  std::uint64_t& slot = slots_[probe(text, hash)];
  if (slot == 0) {
    slot = std::uint64_t{hash} << 32 | size();
    bytes_.append(text);
    ends_.push_back(bytes_.size());
  }
  return static_cast<StringId>(slot);
}

StringId StringTable::find(std::string_view text) const {
  if (slots_.empty()) return kEmptyString;
  return static_cast<StringId>(slots_[probe(text, hash_of(text))]);
}

}  // namespace opweave
