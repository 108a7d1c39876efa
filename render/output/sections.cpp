#include "render/output/sections.h"

#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/limits.h"

namespace opweave {
namespace {

static_assert(std::endian::native == std::endian::little, "the file holds little-endian words");

struct Header {
  std::array<char, 8> signature;
  std::uint32_t version, checksum;
  std::uint64_t body_size;
};

struct SectionHeader {
  std::uint32_t name_size, stride;
  std::uint64_t size, packed_size;
};

// Words may be fields of any type, so they are reached as bytes.
using Word = std::uint32_t __attribute__((may_alias));

template <class Record>
std::string_view bytes_of(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

}  // namespace

void SectionWriter::add_bytes(std::string_view name, std::string_view bytes, std::size_t stride) {
  std::vector<std::uint32_t> differences(stride > 0 ? bytes.size() / 4 : 0);
  if (!differences.empty()) {
    std::memcpy(differences.data(), bytes.data(), bytes.size());
    for (std::size_t at = differences.size(); at-- > stride;) differences[at] -= differences[at - stride];
    bytes = {reinterpret_cast<const char*>(differences.data()), bytes.size()};
  }
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 2);
  if (ZSTD_isError(size)) throw std::bad_alloc();
  body_ += bytes_of(SectionHeader{static_cast<std::uint32_t>(prefix_.size() + name.size()),
                                  static_cast<std::uint32_t>(stride), bytes.size(), size});
  body_.append(prefix_).append(name).append(packed, 0, size);
}

void SectionWriter::finish(std::uint32_t version, const Sink& sink) const {
  Header header{{}, version, libdeflate_crc32(0, body_.data(), body_.size()), body_.size()};
  std::copy(kOpwSignature.begin(), kOpwSignature.end(), header.signature.begin());
  sink(bytes_of(header));
  sink(body_);
}

SectionReader::SectionReader(std::string_view bytes, std::string file, std::uint32_t newest_version)
    : bytes_(bytes), file_(std::move(file)) {
  const std::string cut_off = "this .opw file is cut off; copy or save it again";
  Header header{};
  if (!kOpwSignature.starts_with(bytes.substr(0, kOpwSignature.size())))
    fail(0, "this is not an intact .opw file; if it was copied as text, copy it again as binary");
  if (bytes.size() < sizeof header) fail(bytes.size(), cut_off);
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version > newest_version)
    fail(kOpwSignature.size(), "this .opw file has version " + std::to_string(header.version) +
                                   ", newer than the " + std::to_string(newest_version) +
                                   " that this opweave reads; upgrade opweave");
  std::string_view body = bytes.substr(sizeof header);
  if (body.size() < header.body_size) fail(bytes.size(), cut_off);
  if (header.version == 0 || body.size() > header.body_size ||
      libdeflate_crc32(0, body.data(), body.size()) != header.checksum)
    fail(offsetof(Header, checksum),
         "this .opw file is damaged: its checksum does not match; copy or save it again");

  std::uint64_t room =
      std::clamp<std::uint64_t>(bytes.size() * kMaxExpansion, kFreeExpansionBytes, kMaxTextBytes);
  while (!body.empty()) {
    SectionHeader section{};
    require(body.size() >= sizeof section, "header");
    std::memcpy(&section, body.data(), sizeof section);
    body.remove_prefix(sizeof section);
    require(section.name_size <= body.size() && section.packed_size <= body.size() - section.name_size,
            "header");
    if (section.size > room)
      fail(body.data() - bytes.data(),
           "this .opw file expands to more than 1,000 times its size or to more than 8 GiB, which is the "
           "limit");
    room -= section.size;
    sections_[body.substr(0, section.name_size)] = {body.substr(section.name_size, section.packed_size),
                                                    section.size, section.stride};
    body.remove_prefix(section.name_size + section.packed_size);
  }
}

SectionReader SectionReader::within(std::string_view prefix) const {
  SectionReader inner = *this;
  inner.sections_.clear();
  for (const auto& [name, section] : sections_)
    if (name.starts_with(prefix)) inner.sections_[name.substr(prefix.size())] = section;
  return inner;
}

void SectionReader::unpack(std::string_view name, const Section& section, void* to) const {
  require(ZSTD_decompress(to, section.size, section.packed.data(), section.packed.size()) == section.size,
          name);
  Word* words = static_cast<Word*>(to);
  const std::size_t stride = section.stride, count = stride > 0 ? section.size / 4 : 0;
  for (std::size_t at = stride; at < count; ++at) words[at] += words[at - stride];
}

void SectionReader::require(bool holds, std::string_view section) const {
  if (holds) return;
  const auto found = sections_.find(section);
  fail(found == sections_.end() ? 0 : found->second.packed.data() - bytes_.data(),
       "this .opw file is damaged: its section '" + std::string(section) +
           "' does not fit the rest; save it again");
}

void SectionReader::fail(std::size_t offset, const std::string& problem) const {
  throw InputError(file_ + ": byte " + std::to_string(offset) + ": " + problem);
}

}  // namespace opweave
