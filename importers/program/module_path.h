#pragma once

#include <string_view>

#include "importers/program/program.h"

namespace opweave {

// Follows PyTorch's stack of modules, in which each has its full name: "encoder", "encoder.layers.0".
class ModulePath {
 public:
  explicit ModulePath(Program& program) : program_(program) {}

  // `full_name` must outlive the next call.
  void enter(std::string_view full_name) {
    std::string_view name = full_name;
    if (name.starts_with(outer_) && name.substr(outer_.size()).starts_with('.'))
      name.remove_prefix(outer_.size() + 1);
    scope_ = program_.scopes.child(scope_, program_.builder.intern(name));
    outer_ = full_name;
  }
  [[nodiscard]] ScopeId scope() const { return scope_; }

 private:
  Program& program_;
  ScopeId scope_ = kOutermostScope;
  std::string_view outer_;
};

}  // namespace opweave
