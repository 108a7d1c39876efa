#include "importers/profile/trace.h"

#include <utility>

#include "importers/input/bytes.h"
#include "importers/input/encoding.h"
#include "importers/profile/chrome.h"
#include "importers/profile/pieces.h"
#include "importers/profile/xplane.h"

namespace opweave::profile {
namespace {

// An object with a key, or an array of objects. A jaxpr begins with a brace too, and a log's line with a
// bracket.
bool starts_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n"),
                    second = text.find_first_not_of(" \t\r\n", first + 1);
  if (first == std::string_view::npos || second == std::string_view::npos) return false;
  return (text[first] == '{' && text[second] == '"') ||
         (text[first] == '[' && (text[second] == '{' || text[second] == ']'));
}

}  // namespace

std::optional<Trace> parse_trace(std::string_view bytes, const std::string& name) {
  if (starts_xplane(bytes)) return read_xplane(bytes, name);
  std::string storage;
  std::string_view text = clean_text(bytes, storage);
  if (!starts_json(text)) return std::nullopt;
  return read_chrome_trace([&] { return std::exchange(text, {}); }, name);
}

std::optional<Trace> read_trace(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  Pieces pieces(path);
  std::string_view first = pieces.next();
  if (first.starts_with(kByteOrderMark)) first.remove_prefix(kByteOrderMark.size());
  if (starts_json(first) && !starts_xplane(first))
    return read_chrome_trace([&] { return first.empty() ? pieces.next() : std::exchange(first, {}); }, path);
  Bytes whole;
  for (std::string_view piece = first; !piece.empty(); piece = pieces.next()) {
    piece.copy(whole.room(piece.size()), piece.size());
    whole.extend(piece.size());
  }
  return parse_trace(whole.view(), path);
}

}  // namespace opweave::profile
