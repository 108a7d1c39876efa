// Draws a model's file, or else a graph that is built here, in the format that the output's name asks for.
#include <opweave/opweave.h>

#include <cstdio>
#include <exception>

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
  const opweave::Diagram diagram =
      argc == 3 ? opweave::Diagram::open(argv[2]) : opweave::Diagram::of(residual_block());
  diagram.render(argv[1]);
  std::printf("%d nodes\n", diagram.graph().node_count());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
