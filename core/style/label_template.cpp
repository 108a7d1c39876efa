#include "core/style/label_template.h"

#include "core/query/short_names.h"
#include "core/style/abbreviations.h"
#include "core/style/rich_text.h"

namespace opweave {
namespace {

constexpr FieldRef kShortOp{FieldRef::Kind::kOp, 1};

// Valid until the next call.
std::string_view text_of(NodeFields& fields, FieldRef field, NodeId v, std::string& scratch) {
  if (field.kind != kShortOp.kind || field.index != kShortOp.index) return fields.text(field, v);
  return scratch = short_op_name(fields.graph(), v);
}

}  // namespace

std::string ShortTexts::cut(NodeFields& fields, FieldRef field, NodeId v, std::string_view text,
                            std::size_t limit) {
  const Graph& graph = fields.graph();
  if (graph.format == "dot" || (field.kind != FieldRef::Kind::kOp && field.kind != FieldRef::Kind::kName))
    return shortened(text, limit);
  const auto [entry, is_new] = known_.try_emplace({field.kind, field.index, graph.kind[v], limit});
  auto& short_text = entry->second;
  if (is_new) {
    std::string scratch;
    for (NodeId u = 0; u < graph.node_count(); ++u) {
      if (graph.kind[u] != graph.kind[v]) continue;
      if (const std::string_view whole = text_of(fields, field, u, scratch); whole.size() > limit)
        short_text.try_emplace(std::string(whole));
    }
    std::vector<std::string_view> names;
    names.reserve(short_text.size());
    for (const auto& [name, cut] : short_text) names.emplace_back(name);
    const std::vector<std::string> cuts = abbreviated(names, limit);
    auto next = cuts.begin();
    for (auto& [name, cut] : short_text) cut = *next++;
  }
  const auto found = short_text.find(std::string(text));
  return found == short_text.end() ? shortened(text, limit) : found->second;
}

LabelTemplate::LabelTemplate(std::string_view text, const NodeFields& fields)
    : parts_(1), markup_(text.size() >= 2 && text.front() == '<' && text.back() == '>') {
  if (markup_) text = text.substr(1, text.size() - 2);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const bool doubled = rest.starts_with("{{") || rest.starts_with("}}");
    const std::size_t end = rest[0] == '{' && !doubled ? rest.find('}') : std::string_view::npos;
    if (end == std::string_view::npos) {
      parts_.back().before += rest[0];
      at += doubled ? 1 : 0;
      continue;
    }
    for (std::size_t from = 1; from <= end;) {
      const std::size_t to = std::min(rest.find('|', from), end);
      const std::string_view name = rest.substr(from, to - from);
      FieldRef field = fields.find(name);
      if (field.kind == FieldRef::Kind::kUnknown && name == "short_op") field = kShortOp;
      if (field.kind == FieldRef::Kind::kUnknown)
        unknown_.emplace_back(name);
      else
        parts_.back().choices.push_back(field);
      from = to + 1;
    }
    parts_.emplace_back();
    at += end;
  }
}

void LabelTemplate::expand(NodeFields& fields, NodeId v, std::size_t limit, std::string& out,
                           ShortTexts* short_texts) const {
  std::string scratch, cut;
  for (const Part& part : parts_) {
    out += part.before;
    for (const FieldRef field : part.choices) {
      std::string_view value = text_of(fields, field, v, scratch);
      if (value.empty()) continue;
      if (limit > 0 && value.size() > limit)
        value = cut = short_texts == nullptr ? shortened(value, limit)
                                             : short_texts->cut(fields, field, v, value, limit);
      if (markup_)
        out += escape_markup(value);
      else
        out += value;
      break;
    }
  }
}

}  // namespace opweave
