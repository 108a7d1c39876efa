#include "importers/load.h"

#include "importers/formats.h"
#include "importers/read_unpacked.h"

namespace opweave {

std::vector<Graph> load_all(const std::string& path, const LoadOptions& options) {
  const Bytes bytes = read_unpacked(path);
  Contents contents(bytes.view(), display_name(path), options);
  std::vector<Graph> graphs;
  for (std::size_t i = 0; i < contents.size(); ++i) graphs.push_back(contents.take(i));
  return graphs;
}

Graph load(const std::string& path, const LoadOptions& options) {
  const Bytes bytes = read_unpacked(path);
  return Contents(bytes.view(), display_name(path), options).take_first();
}

Graph load_bytes(std::string_view bytes, const std::string& name, const LoadOptions& options) {
  const std::optional<Bytes> content = decompress(bytes, name);
  return Contents(content ? content->view() : bytes, name, options).take_first();
}

}  // namespace opweave
