#include "core/string_table.h"

#include <algorithm>
#include <cstring>

#include "core/hash.h"

namespace opweave {
namespace {

template <typename Word>
std::uint64_t word_at(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// The last byte is added as it is, so that names which count up (v10, v11, ...) share cache lines.
inline std::uint32_t hash_of(std::string_view text) {
  const char* at = text.data();
  std::size_t left = text.size() - 1;
  std::uint64_t hash = left;
  for (; left > 8; left -= 8, at += 8) hash = hash_pair(hash, word_at<std::uint64_t>(at));
  std::uint64_t rest = 0;
  if (left >= 4) {
    rest = word_at<std::uint32_t>(at) << 32 | word_at<std::uint32_t>(at + left - 4);
  } else if (left > 0) {
    rest = word_at<std::uint8_t>(at) << 16 | word_at<std::uint8_t>(at + left / 2) << 8 |
           word_at<std::uint8_t>(at + left - 1);
  }
  return static_cast<std::uint32_t>(hash_pair(hash, rest)) + static_cast<unsigned char>(text.back());
}

// Most names are too short to be worth a call of memcmp.
bool same_text(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  if (a.size() < 4 || a.size() > 8) return a == b;
  const std::size_t last = a.size() - 4;
  return word_at<std::uint32_t>(a.data()) == word_at<std::uint32_t>(b.data()) &&
         word_at<std::uint32_t>(a.data() + last) == word_at<std::uint32_t>(b.data() + last);
}

// Odd, so that probing reaches every slot, and alike for such names, so that they move on together.
std::size_t stride_of(std::uint32_t hash) { return (hash >> 16) | 1; }

}  // namespace

inline std::size_t StringTable::probe(std::string_view text, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + stride_of(hash)) & mask) {
    const std::uint64_t slot = slots_[at];
    if (slot == 0 || (slot >> 32 == hash && same_text((*this)[static_cast<StringId>(slot)], text))) return at;
  }
}

void StringTable::grow() {
  std::vector<std::uint64_t> larger(std::max<std::size_t>(256, 2 * slots_.size()));
  const std::size_t mask = larger.size() - 1;
  for (const std::uint64_t slot : slots_) {
    if (slot == 0) continue;
    std::size_t at = (slot >> 32) & mask;
    while (larger[at] != 0) at = (at + stride_of(slot >> 32)) & mask;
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
  if (slots_.empty() || text.empty()) return kEmptyString;
  return static_cast<StringId>(slots_[probe(text, hash_of(text))]);
}

}  // namespace opweave
