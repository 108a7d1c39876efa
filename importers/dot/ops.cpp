#include "importers/dot/ops.h"

#include <algorithm>
#include <optional>
#include <string>

#include "importers/text/strings.h"

namespace opweave::dot {
namespace {

std::string first_html_line(std::string_view label) {
  static constexpr std::array<std::pair<std::string_view, char>, 5> kEntities{
      {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&nbsp;", ' '}}};
  std::string line;
  bool has_text = false;
  while (!label.empty()) {
    std::size_t length = 1;
    if (label.front() == '<') {
      std::string tag(label.substr(1, 3));
      for (char& c : tag) c = static_cast<char>(c | 0x20);
      if (has_text && (tag.starts_with("br") || tag == "/td")) break;
      length = std::min(label.find('>'), label.size() - 1) + 1;
    } else {
      const auto entity =
          std::ranges::find_if(kEntities, [&](auto& e) { return label.starts_with(e.first); });
      line += entity == kEntities.end() ? label.front() : entity->second;
      if (entity != kEntities.end()) length = entity->first.size();
      has_text = has_text || static_cast<unsigned char>(line.back()) > ' ';
    }
    label.remove_prefix(length);
  }
  return on_one_line(line);
}

std::string first_plain_line(std::string_view label, std::string_view name, bool record) {
  std::string line;
  for (std::size_t at = 0; at < label.size(); ++at) {
    const char c = label[at];
    bool ends_line = c == '\n' || (record && (c == '{' || c == '}' || c == '|'));
    if (c == '\\' && at + 1 < label.size()) {
      const char escaped = label[++at];
      ends_line = escaped == 'n' || escaped == 'l' || escaped == 'r';
      if (!ends_line) line += escaped == 'N' ? name : label.substr(at, 1);
    } else if (record && c == '<') {
      at = std::min(label.find('>', at), label.size());
    } else if (!ends_line) {
      line += c;
    }
    if (!ends_line) continue;
    if (!trim(line).empty()) break;
    line.clear();
  }
  return std::string(trim(line));
}

}  // namespace

void name_ops(Graph& graph) {
  const StringId label_key = graph.strings.find("label");
  std::vector<std::optional<StringId>> op_of_list(graph.first_attr.size());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const AttrListId list = graph.node_attrs[v];
    std::optional<StringId> op = op_of_list[list];
    if (!op) {
      const std::span<const Attr> attrs = graph.attrs(list);
      const auto found = std::ranges::find(attrs, label_key, &Attr::key);
      const Attr label = found == attrs.end() ? Attr{} : *found;
      const std::string_view text = graph.strings[label.value];
      const bool depends_on_name = text.find("\\N") != std::string_view::npos;
      const bool record = graph.attr(list, "shape").ends_with("record");
      op = graph.strings.intern(label.html ? first_html_line(text)
                                           : first_plain_line(text, graph.strings[graph.name[v]], record));
      if (!depends_on_name) op_of_list[list] = op;
    }
    graph.op[v] = *op == kEmptyString ? graph.name[v] : *op;
  }
}

}  // namespace opweave::dot
