#include "importers/text/charsets.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "core/error.h"
#include "core/utf8.h"

namespace opweave {

std::string to_utf8(std::string_view bytes, const char* charset, std::size_t unit_bytes) {
  iconv_t opened = iconv_open("UTF-8", charset);
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw MachineError(std::string("this system's iconv cannot read ") + charset +
                       "; save the file as UTF-8");
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text;
  text.reserve(bytes.size() / unit_bytes);
  std::array<char, 16384> piece{};
  char* in = const_cast<char*>(bytes.data());
  for (std::size_t in_left = bytes.size(); in_left >= unit_bytes;) {
    char* out = piece.data();
    std::size_t out_left = piece.size();
    const bool is_stuck = iconv(opened, &in, &in_left, &out, &out_left) == SIZE_MAX && errno != E2BIG;
    text.append(piece.data(), out);
    if (!is_stuck || in_left < unit_bytes) continue;
    append_utf8(text, 0xfffd);
    in += unit_bytes;
    in_left -= unit_bytes;
  }
  return text;
}

std::string repair_utf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (true) {
    const std::size_t valid = valid_utf8_length(bytes);
    text.append(bytes.substr(0, valid));
    if (valid == bytes.size()) return text;
    static const auto text_of_byte = [] {
      std::array<std::string, 256> all;
      for (std::size_t byte = 0x80; byte < all.size(); ++byte)
        all[byte] = to_utf8(std::string(1, static_cast<char>(byte)), "WINDOWS-1252", 1);
      return all;
    }();
    text += text_of_byte[static_cast<unsigned char>(bytes[valid])];
    bytes.remove_prefix(valid + 1);
  }
}

}  // namespace opweave
