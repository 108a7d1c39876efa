// What `loc(...)` says, through any aliases.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace opweave::mlir {

struct Location {
  std::string name;    // JAX puts an op's scopes here: "jit(f)/layer0/dot_general".
  std::string source;  // "file:line:column" of the innermost frame.
  std::string_view undefined_alias;
};

class Locations {
 public:
  // Both take views of the file's text, which must outlive this.
  void define(std::string_view alias, std::string_view text) { aliases_[alias] = text; }
  [[nodiscard]] Location resolve(std::string_view text) const;

 private:
  std::unordered_map<std::string_view, std::string_view> aliases_;
};

}  // namespace opweave::mlir
