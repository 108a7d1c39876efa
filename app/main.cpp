#include <cstdio>
#include <string_view>

#include "core/error.h"
#include "core/json_writer.h"
#include "importers/load.h"

int main(int argc, char** argv) {
  if (argc != 3 || std::string_view(argv[2]) != "--info") {
    std::fputs("usage: opweave FILE --info\n", stderr);
    return 2;
  }
  try {
    const opweave::Graph graph = opweave::load(argv[1]);
    opweave::JsonWriter json([](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); },
                             1);
    json.begin_object().field("format", graph.format).field("nodes", graph.node_count());
    json.field("edges", graph.edge_count()).field("groups", graph.group_count());
    json.field("ops_top_level", graph.ops_top_level).field("ops_total", graph.ops_total).end_object();
  } catch (const opweave::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
