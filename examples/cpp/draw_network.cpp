// Draws a model's file, or else a graph that is built here, in the format that the output's name asks for.
#include <cstdio>
#include <exception>

#include "app/outputs.h"
#include "core/graph_builder.h"
#include "core/output_file.h"

namespace {

opweave::Graph residual_block() {
  opweave::GraphBuilder builder;
  const opweave::NodeId x = builder.add_node({.op = builder.intern("x"), .kind = opweave::NodeKind::kInput});
  const opweave::NodeId conv = builder.add_node({.op = builder.intern("conv")});
  const opweave::NodeId add = builder.add_node({.op = builder.intern("add")});
  builder.add_edge(x, conv);
  builder.add_edge(conv, add);
  builder.add_edge(x, add);
  return std::move(builder).finish();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) {
    std::fputs("usage: draw_network OUT.svg [MODEL]\n", stderr);
    return 2;
  }
  opweave::Pipeline pipeline({});
  const opweave::Drawing drawing =
      pipeline.draw(argc == 3 ? pipeline.read(argv[2]) : pipeline.adopt(residual_block()));
  opweave::OutputFile file(argv[1]);
  opweave::format_of_path(argv[1]).write({drawing, pipeline, {}},
                                         [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
  std::printf("%d nodes\n", drawing.graph.node_count());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
