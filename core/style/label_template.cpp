#include "core/style/label_template.h"

#include "core/style/rich_text.h"

namespace opweave {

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
      const FieldRef field = fields.find(name);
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

void LabelTemplate::expand(NodeFields& fields, NodeId v, std::size_t limit, std::string& out) const {
  for (const Part& part : parts_) {
    out += part.before;
    for (const FieldRef field : part.choices) {
      const std::string_view value = fields.text(field, v);
      if (value.empty()) continue;
      if (markup_)
        out += escape_markup(shortened(value, limit));
      else if (limit == 0 || value.size() <= limit)
        out += value;
      else
        out += shortened(value, limit);
      break;
    }
  }
}

}  // namespace opweave
