// The names of node kinds, as files and messages spell them.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/graph.h"

namespace opweave {

inline constexpr std::array<std::string_view, 6> kNodeKindNames{"op",       "input",  "parameter",
                                                                "constant", "output", "value"};

inline std::string_view name_of(NodeKind kind) { return kNodeKindNames[static_cast<std::size_t>(kind)]; }

inline std::optional<NodeKind> node_kind_named(std::string_view name) {
  for (std::size_t kind = 0; kind < kNodeKindNames.size(); ++kind)
    if (kNodeKindNames[kind] == name) return static_cast<NodeKind>(kind);
  return std::nullopt;
}

}  // namespace opweave
