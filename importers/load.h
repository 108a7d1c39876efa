// Reads a graph in any supported format, which is told from the content.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/dot/settings.h"
#include "core/graph.h"
#include "core/progress.h"

namespace opweave {

struct LoadOptions {
  // Graphviz's -G, -N and -E: they replace the outermost graph's attributes and defaults, and yield to those
  // of a subgraph, a node or an edge.
  std::vector<Setting> graph_defaults, node_defaults, edge_defaults;
  // Told about input that was read, but perhaps not as its author meant. May be empty.
  std::function<void(const std::string& message)> warn;
  Progress progress;
  // Numbers for symbolic sizes, by name. ONNX's types are inferred from them.
  std::map<std::string, std::int64_t, std::less<>> fixed_sizes{};
};

// `path` may be "-" for standard input, and the content may be compressed with zstd or gzip.
// Throws InputError, and never returns part of a graph.
Graph load(const std::string& path, const LoadOptions& options = {});

// Every graph of the file: DOT can hold several, of which `load` gives the first.
std::vector<Graph> load_all(const std::string& path, const LoadOptions& options = {});

// As `load`, for content in memory. `name` stands for the file in messages.
Graph load_bytes(std::string_view bytes, const std::string& name, const LoadOptions& options = {});

}  // namespace opweave
