// HLO as a protocol buffer (xla/service/hlo.proto). It gives the graph that its text gives.
#pragma once

#include <string>
#include <string_view>

#include "core/graph.h"

namespace opweave::hlo {

// Whether `bytes` begin as an HloModuleProto does, or as an HloProto or an HloSnapshot around one.
bool starts_proto(std::string_view bytes);

// Reads any of those three. `message` may be a part of `file`, such as a module that a profile embeds; errors
// give `name` and an offset into `file`. Throws InputError.
Graph read_proto(std::string_view message, std::string_view file, const std::string& name);

}  // namespace opweave::hlo
