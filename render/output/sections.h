// The container of an .opw file: a header, then named arrays of 32-bit words or of bytes, each compressed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "render/output/sink.h"

namespace opweave {

inline constexpr std::string_view kOpwSignature = "\x89OPW\r\n\x1a\n";

class SectionWriter {
 public:
  // An element whose size is a multiple of four is stored as words, each less the same word of the element
  // before: ids and coordinates that rise steadily then repeat, and compress to almost nothing.
  template <class Container>
  void add(std::string_view name, const Container& elements) {
    constexpr std::size_t kSize = sizeof(typename Container::value_type);
    add_bytes(name, {reinterpret_cast<const char*>(elements.data()), elements.size() * kSize},
              kSize % 4 == 0 ? kSize / 4 : 0);
  }
  // Goes in front of the names that are added from now on.
  void set_prefix(std::string_view prefix) { prefix_ = prefix; }
  void finish(std::uint32_t version, const Sink& sink) const;

 private:
  void add_bytes(std::string_view name, std::string_view bytes, std::size_t stride);

  std::string body_, prefix_;
};

class SectionReader {
 public:
  // Checks the signature, version, length and checksum. `bytes` must outlive this.
  SectionReader(std::string_view bytes, std::string file, std::uint32_t newest_version);

  // An absent section is empty. May be called from several threads.
  template <class Container>
  void read(std::string_view name, Container& elements) const {
    const auto found = sections_.find(name);
    const std::size_t size = found == sections_.end() ? 0 : found->second.size;
    require(size % sizeof(typename Container::value_type) == 0, name);
    elements.resize(size / sizeof(typename Container::value_type));
    if (size > 0) unpack(name, found->second, elements.data());
  }
  [[nodiscard]] std::vector<std::string_view> names() const {
    std::vector<std::string_view> all;
    for (const auto& entry : sections_) all.push_back(entry.first);
    return all;
  }
  // The sections whose names begin with `prefix`, named without it.
  [[nodiscard]] SectionReader within(std::string_view prefix) const;
  // Throws InputError unless `holds`.
  void require(bool holds, std::string_view section) const;

 private:
  struct Section {
    std::string_view packed;
    std::uint64_t size = 0;
    std::uint32_t stride = 0;
  };
  void unpack(std::string_view name, const Section& section, void* to) const;
  [[noreturn]] void fail(std::size_t offset, const std::string& problem) const;

  std::string_view bytes_;
  std::string file_;
  std::map<std::string_view, Section, std::less<>> sections_;
};

}  // namespace opweave
