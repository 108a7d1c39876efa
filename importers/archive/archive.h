// Zip archives that hold a graph as text: torch.export's .pt2 and nnabla's .nnp.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "importers/input/bytes.h"
#include "importers/input/file_copy.h"

namespace opweave {

struct ArchivedGraph {
  std::string name;  // "model.pt2/model/models/model.json", for messages.
  Bytes content;
};

inline bool starts_archive(std::string_view bytes) { return bytes.starts_with("PK\x03\x04"); }

// Fetches those parts of an archive that `graph_in_archive` will read.
void fetch_graph_in_archive(FileCopy& file);

// Nothing unless `bytes` are a zip archive. Only the graph's entry is read. Throws InputError.
std::optional<ArchivedGraph> graph_in_archive(std::string_view bytes, const std::string& name);

}  // namespace opweave
