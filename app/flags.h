// Command-line flags as a table, from which the parser, the help text and shell completion follow.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"
#include "engine/options.h"

namespace opweave {

struct Flag {
  std::string name;   // "--render" or "-T".
  std::string value;  // What help calls the value: empty for none, in [brackets] if it may be left out.
  std::string help;
  // May throw UsageError with what it expects; the parser adds the flag and the value.
  std::function<void(std::string_view value)> apply;
  std::string words{};  // What completion offers, with spaces between. A value named FILE or OUT is a file.
};

struct ParsedFlags {
  std::vector<std::string> given;  // The flags' names.
  std::vector<std::string> files;
};

// Applies the flags in the order given. Throws UsageError.
ParsedFlags parse_flags(std::span<const Flag> flags, std::span<const std::string> arguments);

// For help and completion, which outlive what `apply` refers to.
std::vector<Flag> without_actions(std::vector<Flag> flags);

std::string describe_flags(std::span<const Flag> flags);

template <typename T>
T one_of(std::string_view text, std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  throw UsageError("expected one of " + names);
}

}  // namespace opweave
