#include "render/output/names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/style/rich_text.h"

namespace opweave {

std::vector<std::string> unique_names(const Graph& graph) {
  std::vector<std::string> names(graph.node_count());
  std::vector<bool> taken(graph.strings.size());
  taken[kEmptyString] = graph.format != "dot";
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    names[v] = graph.strings[graph.name[v]];
    if (taken[graph.name[v]]) {
      do names[v].append("#").append(std::to_string(v));
      while (graph.strings.find(names[v]) != kEmptyString);
    }
    taken[graph.name[v]] = true;
  }
  return names;
}

std::string dot_quoted(std::string_view text) {
  constexpr std::array<std::string_view, 6> kKeywords{"node",    "edge",     "graph",
                                                      "digraph", "subgraph", "strict"};
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto in_word = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_digit(text[0]) ? +is_digit : +in_word) &&
      std::find(kKeywords.begin(), kKeywords.end(), lowered(text)) == kKeywords.end())
    return std::string(text);
  std::string quoted = "\"";
  bool escaping = false;
  for (const char c : text) {
    if (escaping && (c == '"' || c == '\n')) quoted += '\\';
    if (c == '"' || c == '\n') quoted += '\\';
    if (c != '\r') quoted += c == '\n' ? 'n' : c;
    escaping = c == '\\' && !escaping;
  }
  return quoted.append(escaping ? "\\\"" : "\"");
}

std::string label_text(const Graph& graph, AttrListId list, const Styled& styled, LabelId label) {
  const std::string_view written =
      graph.format == "dot" && !styled.labels[label].from_rule ? graph.attr(list, "label") : "";
  if (!written.empty() && written.find("\\N") == std::string_view::npos) return std::string(written);
  std::string text;
  const std::vector<TextRun>& runs = styled.labels[label].runs;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (i > 0 && runs[i].at.y != runs[i - 1].at.y) text += "\\n";
    const std::string_view run = styled.strings[runs[i].text];
    const bool may_hold_entity = run.find(';') != std::string_view::npos;
    for (const char c : run) {
      text.append(c == '\\' ? 2 : 1, c);
      if (c == '&' && may_hold_entity) text += "amp;";
    }
  }
  return text;
}

std::string_view dash_name(Dash dash) {
  return dash == Dash::kDashed ? "dashed" : dash == Dash::kDotted ? "dotted" : "solid";
}

}  // namespace opweave
