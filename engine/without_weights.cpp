#include "engine/without_weights.h"

#include <map>

#include "core/real_number.h"
#include "core/types/parse_type.h"
#include "core/views/compact.h"

namespace opweave {
namespace {

bool is_one_number(std::string_view text) {
  constexpr std::string_view kSplat = "dense<";
  if (text.starts_with(kSplat) && text.ends_with('>'))
    text = text.substr(kSplat.size(), text.size() - kSplat.size() - 1);
  double number = 0;
  return real_from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size();
}

bool holds_weights(const Graph& graph, NodeId v, std::string_view value) {
  using Kind = ElementType::Kind;
  constexpr int kWidestQuantised = 16;
  const ValueType type = parse_type(graph.strings[graph.type[v]], type_dialect_of(graph.format));
  const bool is_integer = type.element.kind == Kind::kSigned || type.element.kind == Kind::kUnsigned;
  if (type.element.kind == Kind::kBool || (is_integer && type.element.bits > kWidestQuantised)) return false;
  if (graph.kind[v] == NodeKind::kParameter) return true;
  return type.element.kind != Kind::kOther && type.elements() != 1 && !is_one_number(value);
}

}  // namespace

Graph without_weights(const Graph& graph) {
  Graph copy = graph;
  std::map<AttrListId, AttrListId> shortened;
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const AttrListId list = graph.node_attrs[v];
    const std::string_view value = graph.attr(list, "value");
    if (value.empty() || graph.kind[v] == NodeKind::kValue || !holds_weights(graph, v, value)) continue;
    const auto [entry, is_new] =
        shortened.try_emplace(list, static_cast<AttrListId>(copy.first_attr.size() - 1));
    copy.node_attrs[v] = entry->second;
    if (!is_new) continue;
    for (const Attr& attr : graph.attrs(list))
      if (graph.strings[attr.key] != "value") copy.attr_pool.push_back(attr);
    copy.first_attr.push_back(static_cast<std::uint32_t>(copy.attr_pool.size()));
  }
  return compacted(copy);
}

}  // namespace opweave
