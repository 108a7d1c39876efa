#pragma once

#include "importers/proto/message.h"
#include "importers/proto/wire.h"
#include "importers/text/trailer.h"

namespace opweave::proto {

// Runs `read` on a scanner for text protocol buffers. A proto::Error gets its line and column.
template <typename Read>
Graph read_text(const Text& text, const LoadOptions& options, Read read) {
  Scanner scanner(text, {.hash = true});
  try {
    Graph graph = scanner.with_place([&] { return read(scanner); });
    skip_trailer(scanner, options);
    return graph;
  } catch (const Error& error) {
    scanner.fail_at(error.where == nullptr ? scanner.offset() : error.where - text.bytes.data(),
                    error.problem);
  }
}

}  // namespace opweave::proto
