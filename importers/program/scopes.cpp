#include "importers/program/scopes.h"

#include <algorithm>

#include "core/limits.h"

namespace opweave {
namespace {

std::size_t first_part_length(std::string_view path, char separator = '/') {
  int depth = 0;
  for (std::size_t at = 0; at < path.size(); ++at) {
    const char c = path[at];
    if (c == separator && depth <= 0) return at;
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
  }
  return path.size();
}

}  // namespace

ScopeId Scopes::child(ScopeId parent, StringId name) {
  if (name == kEmptyString) return parent;
  const auto [found, is_new] =
      by_parent_and_name_.try_emplace(static_cast<std::uint64_t>(parent) << 32 | name, scopes_.size());
  if (is_new) {
    const int depth = scopes_[parent].depth + 1;
    check_nesting(depth);
    check_node_count(std::ssize(scopes_));
    scopes_.push_back({parent, name, depth});
  }
  return found->second;
}

ScopeId Scopes::of_path(std::string_view path, GraphBuilder& builder) {
  ScopeId scope = kOutermostScope;
  if (path.empty()) return scope;
  if (path == last_path_) return last_scope_;
  const std::string whole(path);
  while (!path.empty()) {
    const std::size_t length = first_part_length(path);
    scope = child(scope, builder.intern(path.substr(0, length)));
    path.remove_prefix(std::min(length + 1, path.size()));
  }
  last_path_ = whole;
  last_path_is_closed_ = false;
  return last_scope_ = scope;
}

ScopeId Scopes::around(std::string_view path, GraphBuilder& builder) {
  if (path.find(';') == std::string_view::npos) return around_one(path, builder);
  ScopeId shared = kNone;
  while (!path.empty()) {
    const std::string_view one = path.substr(0, first_part_length(path, ';'));
    if (one.find('/') != std::string_view::npos) shared = common(shared, around_one(one, builder));
    path.remove_prefix(std::min(one.size() + 1, path.size()));
  }
  return std::max(shared, kOutermostScope);
}

ScopeId Scopes::around_one(std::string_view path, GraphBuilder& builder) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return kOutermostScope;
  if (path.substr(0, slash + 1) == last_path_ && last_path_is_closed_) return last_scope_;
  std::size_t last_part = 0;
  for (std::size_t at = 0; at < path.size(); at += first_part_length(path.substr(at)) + 1) last_part = at;
  const ScopeId scope = of_path(path.substr(0, last_part), builder);
  if (last_part > 0) last_path_is_closed_ = true;
  return scope;
}

ScopeId Scopes::common(ScopeId a, ScopeId b) const {
  if (a == kNone || b == kNone) return std::max(a, b);
  while (a != b) {
    ScopeId& later = a > b ? a : b;
    later = parent(later);
  }
  return a;
}

}  // namespace opweave
