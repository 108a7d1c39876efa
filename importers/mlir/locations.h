// What `loc(...)` says, through any aliases.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/string_table.h"

namespace opweave::mlir {

struct Location {
  std::string name;    // JAX puts an op's scopes here: "jit(f)/layer0/dot_general".
  std::string source;  // "file:line:column" of the innermost frame.
  std::string_view undefined_alias;
};

class Locations {
 public:
  // Both take views of the file's text, which must outlive this.
  void define(std::string_view alias, std::string_view text) {
    const StringId id = aliases_.intern(alias);
    if (id == definitions_.size()) definitions_.emplace_back();
    if (id != kEmptyString) definitions_[id] = text;
  }
  [[nodiscard]] Location resolve(std::string_view text) const;

 private:
  StringTable aliases_;
  std::vector<std::string_view> definitions_{1};  // By id in `aliases_`.
};

}  // namespace opweave::mlir
