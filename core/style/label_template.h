// Labels such as `{op}\n{type}`, filled in from a node's fields.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "core/query/fields.h"

namespace opweave {

// The ops and names of one graph that pass a limit, each cut with regard to those of the other nodes of its
// kind.
class ShortTexts {
 public:
  // `text` is the value of `field` for `v`.
  std::string cut(NodeFields& fields, FieldRef field, NodeId v, std::string_view text, std::size_t limit);

 private:
  using Key = std::tuple<FieldRef::Kind, std::uint32_t, NodeKind, std::size_t>;
  std::map<Key, std::unordered_map<std::string, std::string>> known_;
};

// `{a|b}` is the first of two fields that has a value, and `{{` is a brace. A template within `<` and `>`
// is markup; the values put into it never are. Besides the fields there is `{short_op}`, the op's short name.
class LabelTemplate {
 public:
  LabelTemplate(std::string_view text, const NodeFields& fields);

  [[nodiscard]] bool is_markup() const { return markup_; }
  // The fields that it names and that no node has.
  [[nodiscard]] const std::vector<std::string>& unknown_fields() const { return unknown_; }
  // Appends to `out`. Each value is shortened to `limit` characters, by `short_texts` if there is one.
  void expand(NodeFields& fields, NodeId v, std::size_t limit, std::string& out,
              ShortTexts* short_texts = nullptr) const;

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
