#include "importers/load.h"

#include "importers/formats.h"
#include "importers/input/bytes.h"
#include "importers/input/decompress.h"

namespace opweave {

std::vector<Graph> load_all(const std::string& path, const LoadOptions& options) {
  Bytes bytes = Bytes::read(path);
  if (std::optional<Bytes> content = decompress(bytes.view(), display_name(path)))
    bytes = std::move(*content);
  Contents contents(bytes.view(), display_name(path), options);
  std::vector<Graph> graphs;
  for (std::size_t i = 0; i < contents.size(); ++i) graphs.push_back(contents.take(i));
  return graphs;
}

Graph load(const std::string& path, const LoadOptions& options) {
  return load_bytes(Bytes::read(path).view(), display_name(path), options);
}

Graph load_bytes(std::string_view bytes, const std::string& name, const LoadOptions& options) {
  const std::optional<Bytes> content = decompress(bytes, name);
  Contents contents(content ? content->view() : bytes, name, options);
  Graph graph = contents.take(0);
  if (contents.size() > 1 && options.warn) options.warn(only_the_first(name, contents.size()));
  return graph;
}

}  // namespace opweave
