// The tree of scope names ("encoder/layer3/attention") that becomes groups.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph_builder.h"

namespace opweave {

using ScopeId = std::int32_t;
inline constexpr ScopeId kOutermostScope = 0;

// A parent's id is below its children's.
class Scopes {
 public:
  // `parent` itself for an empty name.
  ScopeId child(ScopeId parent, StringId name);
  // Splits `path` at each '/' outside brackets.
  ScopeId of_path(std::string_view path, GraphBuilder& builder);
  // The same without the last part, which names the op itself. An op that a compiler has made of several has
  // all their paths, joined by ';', and lies in the scope that they share.
  ScopeId around(std::string_view path, GraphBuilder& builder);
  // The innermost scope that holds both. kNone stands for no scope yet.
  [[nodiscard]] ScopeId common(ScopeId a, ScopeId b) const;

  [[nodiscard]] std::size_t size() const { return scopes_.size(); }
  [[nodiscard]] ScopeId parent(ScopeId scope) const { return scopes_[scope].parent; }
  [[nodiscard]] StringId name(ScopeId scope) const { return scopes_[scope].name; }
  // Those of the scope's groups.
  [[nodiscard]] AttrListId attrs(ScopeId scope) const { return scopes_[scope].attrs; }
  void set_attrs(ScopeId scope, AttrListId attrs) { scopes_[scope].attrs = attrs; }

 private:
  ScopeId around_one(std::string_view path, GraphBuilder& builder);

  struct Scope {
    ScopeId parent = kNone;
    StringId name = kEmptyString;
    int depth = 0;
    AttrListId attrs = 0;
  };

  std::vector<Scope> scopes_{Scope{}};
  std::unordered_map<std::uint64_t, ScopeId> by_parent_and_name_;
  // Most ops have the scope of the op before them.
  std::string last_path_;
  ScopeId last_scope_ = kOutermostScope;
  bool last_path_is_closed_ = false;  // It ends in a '/' outside brackets.
};

}  // namespace opweave
