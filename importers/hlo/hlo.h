// XLA's HLO text, before or after optimisation, with or without `%`, the types of operands or a header.
#pragma once

#include <vector>

#include "importers/log/log.h"

namespace opweave::hlo {

// The modules from the line at `offset` on. Empty unless one begins on that line.
std::vector<Stage> find_stages(Log& log, std::size_t offset);

Graph read_text(const Text& text, const LoadOptions& options);

// Whether `text` begins with a computation's header, and then an instruction.
bool starts_computation(std::string_view text);

}  // namespace opweave::hlo
