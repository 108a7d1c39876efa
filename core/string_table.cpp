#include "core/string_table.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "core/hash.h"
#include "core/large_arrays.h"

namespace opweave {
namespace {

constexpr std::size_t kLongestRecent = 16, kMostRecent = 1024;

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
  const std::size_t count = std::max<std::size_t>(256, 2 * slots_.size());
  std::vector<std::uint64_t> larger;
  reserve_large(larger, count);
  larger.resize(count);
  if (recent_.size() < kMostRecent) recent_.assign(count / 8, {});
  const std::size_t mask = larger.size() - 1;
  for (const std::uint64_t slot : slots_) {
    if (slot == 0) continue;
    std::size_t at = (slot >> 32) & mask;
    while (larger[at] != 0) at = (at + stride_of(slot >> 32)) & mask;
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

inline std::size_t StringTable::place_among_recent(std::string_view text, Recent& entry) const {
  const char* at = text.data();
  const std::size_t size = text.size();
  entry.size = static_cast<std::uint32_t>(size);
  if (size >= 8) {
    entry.first = word_at<std::uint64_t>(at);
    entry.last = word_at<std::uint64_t>(at + size - 8);
  } else if (size >= 4) {
    entry.first = word_at<std::uint32_t>(at) << 32 | word_at<std::uint32_t>(at + size - 4);
  } else {
    entry.first = word_at<std::uint8_t>(at) << 16 | word_at<std::uint8_t>(at + size / 2) << 8 |
                  word_at<std::uint8_t>(at + size - 1);
  }
  return ((entry.first ^ std::rotl(entry.last, 29)) * 0x9e3779b97f4a7c15 >> 54) & (recent_.size() - 1);
}

[[gnu::noinline]] StringId StringTable::intern_in_slots(std::string_view text) {
  if (2 * size() >= slots_.size()) grow();
  const std::uint32_t hash = hash_of(text);
  std::uint64_t& slot = slots_[probe(text, hash)];
  if (slot == 0) {
    slot = std::uint64_t{hash} << 32 | size();
    // The text may be a part of one that is here, and so move as the bytes do.
    const bool is_own = std::less_equal<>()(bytes_.data(), text.data()) &&
                        std::less<>()(text.data(), bytes_.data() + bytes_.size());
    if (!is_own) make_room(bytes_, text.size());
    bytes_.append(text);
    make_room(ends_);
    ends_.push_back(bytes_.size());
  }
  return static_cast<StringId>(slot);
}

StringId StringTable::intern(std::string_view text) {
  if (text.empty()) return kEmptyString;
  if (text.size() > kLongestRecent || recent_.empty()) return intern_in_slots(text);
  Recent entry;
  const std::size_t place = place_among_recent(text, entry);
  if (const Recent& known = recent_[place];
      known.first == entry.first && known.last == entry.last && known.size == entry.size)
    return known.id;
  entry.id = intern_in_slots(text);
  recent_[place] = entry;
  return entry.id;
}

StringId StringTable::find(std::string_view text) const {
  if (slots_.empty() || text.empty()) return kEmptyString;
  if (Recent entry; text.size() <= kLongestRecent)
    if (const Recent& known = recent_[place_among_recent(text, entry)];
        known.first == entry.first && known.last == entry.last && known.size == entry.size)
      return known.id;
  return static_cast<StringId>(slots_[probe(text, hash_of(text))]);
}

}  // namespace opweave
