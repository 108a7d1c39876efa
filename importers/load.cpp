#include "importers/load.h"

#include "importers/formats.h"
#include "importers/input/bytes.h"
#include "importers/input/decompress.h"

namespace opweave {
namespace {

std::vector<Graph> read_graphs(std::string_view bytes, const std::string& name, const LoadOptions& options) {
  if (options.progress) options.progress("read", 0);
  const std::optional<Bytes> content = decompress(bytes, name);
  return read_any_format(content ? content->view() : bytes, name, options);
}

Graph first_of(std::vector<Graph> graphs, const std::string& name, const LoadOptions& options) {
  if (graphs.size() > 1 && options.warn)
    options.warn(name + ": holds " + std::to_string(graphs.size()) + " graphs; only the first is used");
  return std::move(graphs.front());
}

}  // namespace

std::vector<Graph> load_all(const std::string& path, const LoadOptions& options) {
  return read_graphs(Bytes::read(path).view(), display_name(path), options);
}

Graph load(const std::string& path, const LoadOptions& options) {
  return first_of(load_all(path, options), display_name(path), options);
}

Graph load_bytes(std::string_view bytes, const std::string& name, const LoadOptions& options) {
  return first_of(read_graphs(bytes, name, options), name, options);
}

}  // namespace opweave
