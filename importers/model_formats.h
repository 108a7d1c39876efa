// The formats in which models and plain graphs are saved, as opposed to compilers' dumps.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

// The graph that `bytes` hold, if they are in a binary format.
std::optional<Graph> read_binary_model(std::string_view bytes, const std::string& name,
                                       const LoadOptions& options);

// The graph that begins at `text.start`, if one does. `window` is the start of that text.
std::optional<Graph> read_text_model(std::string_view window, const Text& text, const LoadOptions& options);

// The last resort, for text in which no line begins a graph for certain.
std::optional<Graph> read_unmarked_model(const Text& text, const LoadOptions& options);

}  // namespace opweave
