// Attributes that are given beside a file, as by Graphviz's -G.
#pragma once

#include <span>
#include <string>

#include "core/graph.h"

namespace opweave {

struct Setting {
  std::string key;
  std::string value;
  bool operator==(const Setting&) const = default;
};

// They replace the graph's own attributes of the same names.
void set_graph_attrs(Graph& graph, std::span<const Setting> settings);

}  // namespace opweave
