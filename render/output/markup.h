// What the formats that other programs display have in common: XML's text, links and generic fonts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/dot/attrs.h"

namespace opweave {

// Bytes and characters that XML cannot hold become U+FFFD.
std::string xml_text(std::string_view text);

// DOT's `URL` or `href`, `target` and `id`, with the names put in.
struct Anchor {
  Anchor(const Graph& graph, AttrListId attrs, const DotNames& names);

  std::string url;  // Empty if it would run a script.
  std::string target, id;
};

enum class GenericFamily : std::uint8_t { kSansSerif, kSerif, kMonospace };
GenericFamily generic_family(std::string_view family);

}  // namespace opweave
