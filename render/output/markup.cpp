#include "render/output/markup.h"

#include "core/style/rich_text.h"
#include "render/text/utf8.h"

namespace opweave {
namespace {

// A link may lead to a page or a file, but may not run a script.
bool is_harmless_link(std::string_view url) {
  const std::size_t end = url.find_first_of(":/?#");
  if (end == std::string_view::npos || url[end] != ':') return !url.empty();
  const std::string scheme = lowered(url.substr(0, end));
  return scheme == "http" || scheme == "https" || scheme == "file" || scheme == "mailto";
}

}  // namespace

std::string xml_text(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const char* start = text.data();
    const std::uint32_t code = take_character(text);
    if (code == kBadCharacter || (code < ' ' && code != '\n' && code != '\t'))
      out += "\xef\xbf\xbd";
    else if (code == '&')
      out += "&amp;";
    else if (code == '<')
      out += "&lt;";
    else if (code == '>')
      out += "&gt;";
    else if (code == '"')
      out += "&quot;";
    else
      out.append(start, text.data());
  }
  return out;
}

Anchor::Anchor(const Graph& graph, AttrListId attrs, const DotNames& names) {
  substitute_names(graph.attr(attrs, graph.attr(attrs, "URL").empty() ? "href" : "URL"), names, false, url);
  if (!is_harmless_link(url)) url.clear();
  substitute_names(graph.attr(attrs, "target"), names, false, target);
  substitute_names(graph.attr(attrs, "id"), names, false, id);
}

GenericFamily generic_family(std::string_view family) {
  const std::string name = lowered(family);
  const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  if (has("mono") || has("courier")) return GenericFamily::kMonospace;
  return has("times") || has("palatino") || name == "serif" ? GenericFamily::kSerif
                                                            : GenericFamily::kSansSerif;
}

}  // namespace opweave
