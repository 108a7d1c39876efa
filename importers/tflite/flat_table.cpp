#include "importers/tflite/flat_table.h"

#include "core/limits.h"
#include "importers/text/strings.h"

namespace opweave::tflite {
namespace {

constexpr std::size_t kPageBytes = 16 << 10;
// Tables may share their parts, so a small file could stand for a huge one.
constexpr std::uint64_t kMostReadings = 64, kFreeBytes = 1 << 20;

}  // namespace

FlatFile::FlatFile(std::string_view bytes, std::string name, FileCopy* copy)
    : bytes_(bytes), name_(std::move(name)), copy_(copy), page_is_fetched_(bytes.size() / kPageBytes + 1) {}

void FlatFile::check(std::uint64_t at, std::uint64_t size) const {
  if (at > bytes_.size() || size > bytes_.size() - at)
    fail(std::min<std::uint64_t>(at, bytes_.size()),
         "a part of the model lies past the end of the file; is it cut off or damaged?");
}

std::string_view FlatFile::read(std::uint64_t at, std::uint64_t size) {
  check(at, size);
  if ((bytes_read_ += size) > kFreeBytes + kMostReadings * bytes_.size())
    fail(at, "the model refers to the same bytes over and over; is it damaged?");
  for (std::size_t page = at / kPageBytes; copy_ != nullptr && page * kPageBytes < at + size; ++page)
    if (!page_is_fetched_[page]) {
      page_is_fetched_[page] = true;
      copy_->fetch(page * kPageBytes, kPageBytes);
    }
  return bytes_.substr(at, size);
}

std::string FlatFile::place(std::uint64_t at) const { return name_ + ": byte " + std::to_string(at); }

void FlatFile::fail(std::uint64_t at, const std::string& problem) const {
  throw InputError(place(at) + ": " + problem);
}

FlatTable::FlatTable(FlatFile& file, std::uint64_t pointer)
    : file_(&file), at_(pointer + file.number<std::uint32_t>(pointer)) {
  constexpr std::size_t kHeadBytes = 4, kMostSlotBytes = 64;
  const std::uint64_t layout = at_ - file.number<std::int32_t>(at_);
  const std::size_t size = file.number<std::uint16_t>(layout);
  if (size < kHeadBytes) file.fail(at_, "this is not a valid table; is the file damaged?");
  file.check(at_, file.number<std::uint16_t>(layout + 2));
  slots_ = file.read(layout + kHeadBytes, std::min(size - kHeadBytes, kMostSlotBytes));
}

std::uint64_t FlatTable::field(int slot) const {
  std::uint16_t offset = 0;
  if (2 * slot + 2 <= std::ssize(slots_))
    std::memcpy(&offset, slots_.data() + sizeof offset * slot, sizeof offset);
  return offset == 0 ? 0 : at_ + offset;
}

FlatTable::Extent FlatTable::extent(int slot, std::size_t element_bytes) const {
  const std::uint64_t pointer = field(slot);
  if (pointer == 0) return {};
  const std::uint64_t start = pointer + file_->number<std::uint32_t>(pointer);
  const Extent vector{start + sizeof(std::uint32_t), file_->number<std::uint32_t>(start)};
  file_->check(vector.at, vector.count * element_bytes);
  return vector;
}

std::string FlatTable::text(int slot) const {
  const Extent string = extent(slot, 1);
  if (string.count == 0) return {};
  check_token_bytes(static_cast<std::int64_t>(string.count));
  const std::string_view bytes = file_->read(string.at, string.count);
  return is_utf8(bytes) ? std::string(bytes) : repair_utf8(bytes);
}

FlatTable FlatTable::table(int slot) const {
  const std::uint64_t pointer = field(slot);
  return pointer == 0 ? FlatTable() : FlatTable(*file_, pointer);
}

std::vector<FlatTable> FlatTable::tables(int slot) const {
  const Extent vector = extent(slot, sizeof(std::uint32_t));
  check_node_count(static_cast<std::int64_t>(vector.count));
  std::vector<FlatTable> all;
  for (std::uint64_t i = 0; i < vector.count; ++i)
    all.emplace_back(*file_, vector.at + i * sizeof(std::uint32_t));
  return all;
}

}  // namespace opweave::tflite
