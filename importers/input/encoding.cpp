#include "importers/input/encoding.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>

#include <array>

#include "core/utf8.h"
#include "importers/text/charsets.h"

namespace opweave {
namespace {

struct Charset {
  const char* name;
  std::size_t unit_bytes;
};

// RapidJSON goes by a byte order mark or else, as RFC 4627 does, by the zeros among the first four bytes.
Charset charset_of(std::string_view bytes) {
  // In the order of rapidjson::UTFType.
  constexpr std::array<Charset, 5> kCharsets{
      {{"UTF-8", 1}, {"UTF-16LE", 2}, {"UTF-16BE", 2}, {"UTF-32LE", 4}, {"UTF-32BE", 4}}};
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  return kCharsets[rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>(stream).GetType()];
}

std::string without_control_codes(std::string_view text) {
  std::string clean;
  clean.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\x1b' && text.substr(at + 1, 1) == "[") {
      at += 2;
      while (at < text.size() && text[at] >= ' ' && text[at] < '@') ++at;
      // A code ends in an ASCII letter. The first byte of another character stays.
      if (at < text.size() && (text[at] & 0x80) != 0) clean += text[at];
    } else if (text[at] == '\r') {
      while (text.substr(at + 1, 1) == "\r") ++at;
      if (text.substr(at + 1, 1) != "\n") clean += '\n';
    } else {
      clean += text[at];
    }
  }
  return clean;
}

}  // namespace

std::string_view clean_text(std::string_view bytes, std::string& storage) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string_view text = bytes;
  if (const Charset charset = charset_of(bytes); charset.unit_bytes > 1)
    text = storage = to_utf8(bytes, charset.name, charset.unit_bytes);
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (!is_utf8(text)) text = storage = repair_utf8(text);
  if (text.find('\r') != std::string_view::npos || text.find('\x1b') != std::string_view::npos)
    text = storage = without_control_codes(text);
  if (text.ends_with('\x1a')) text.remove_suffix(1);  // The end-of-file mark of DOS tools.
  return text;
}

}  // namespace opweave
