// Labels such as `{op}\n{type}`, filled in from a node's fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/query/fields.h"

namespace opweave {

// `{a|b}` is the first of two fields that has a value, and `{{` is a brace. A template within `<` and `>`
// is markup; the values put into it never are.
class LabelTemplate {
 public:
  LabelTemplate(std::string_view text, const NodeFields& fields);

  [[nodiscard]] bool is_markup() const { return markup_; }
  // The fields that it names and that no node has.
  [[nodiscard]] const std::vector<std::string>& unknown_fields() const { return unknown_; }
  // Appends to `out`. Each value is shortened to `limit` characters.
  void expand(NodeFields& fields, NodeId v, std::size_t limit, std::string& out) const;

 private:
  struct Part {
    std::string before;
    std::vector<FieldRef> choices;
  };
  std::vector<Part> parts_;
  std::vector<std::string> unknown_;
  bool markup_ = false;
};

}  // namespace opweave
