// Each step but drawing, on a generated recurrent network of several sizes.
#include <benchmark/benchmark.h>

#include <string>

#include "app/bench/edits.h"
#include "app/bench/networks.h"
#include "core/diff/diff.h"
#include "core/graph_json.h"
#include "core/overview/architecture.h"
#include "core/style/layout_input.h"
#include "core/views/roll.h"
#include "engine/document.h"
#include "engine/options.h"
#include "importers/load.h"
#include "render/text/fonts.h"

namespace opweave {
namespace {

Graph network(const benchmark::State& state) { return generate_network("recurrent", state.range(0)); }

// How a format writes a graph: its start, then for each node its name, its op and its operands.
struct Spelling {
  std::string_view start, before_name, before_op, before_operands, before_operand, between_operands,
      after_operands, end;
};

constexpr Spelling kJaxpr{"{ lambda ; . let\n", "    v", ":f32[8,32] = ", "[axis=0] ", "v", " ", "\n",
                          "  in () }\n"};
constexpr Spelling kMlir{"func.func @main() {\n", "    %", " = stablehlo.", " ", "%", ", ",
                         " : tensor<8x32xf32>\n", "}\n"};
constexpr Spelling kHlo{
    "HloModule m\nENTRY main {\n", "  v", " = f32[8,32]{1,0} x", "(", "v", ", ", ")\n", "}\n"};
constexpr Spelling kDot{"digraph {\n", "v", " [label=", "]; {", "v", " ", "} -> v", "}\n"};
constexpr Spelling kRelay{
    "def @main() {\n", "  %", " = ", "(", "%", ", ", ") /* ty=Tensor[(8, 32), float32] */;\n", "  %0\n}\n"};
constexpr Spelling kGraphDef{
    "", "node {\n  name: \"v", "\"\n  op: \"", "\"\n  input: [", "\"v", "\", ", "]\n}\n", ""};

std::string spelled(const Graph& graph, const Spelling& spelling) {
  std::string text(spelling.start);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    text.append(spelling.before_name).append(std::to_string(v)).append(spelling.before_op);
    text.append(graph.strings[graph.op[v]]).append(spelling.before_operands);
    for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e) {
      const bool is_last = e + 1 == graph.first_operand[v + 1];
      text.append(spelling.before_operand).append(std::to_string(graph.tail[e]));
      text.append(!is_last ? spelling.between_operands : &spelling == &kGraphDef ? "\"" : "");
    }
    text.append(spelling.after_operands);
    if (&spelling == &kDot) text.append(std::to_string(v)).append("\n");
  }
  return text.append(spelling.end);
}

void time_import(benchmark::State& state, const std::string& text) {
  for ([[maybe_unused]] auto run : state) benchmark::DoNotOptimize(load_bytes(text, "generated"));
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

void import_text(benchmark::State& state, const Spelling* spelling) {
  time_import(state, spelled(network(state), *spelling));
}

void import_graph_json(benchmark::State& state) {
  std::string text;
  write_graph_json(network(state), [&](std::string_view piece) { text += piece; });
  time_import(state, text);
}

template <typename Step>
void time_step(benchmark::State& state, const Graph& graph, Step step) {
  for ([[maybe_unused]] auto run : state) benchmark::DoNotOptimize(step());
  state.SetItemsProcessed(state.iterations() * graph.ops_total);
}

void repeats(benchmark::State& state) {
  const Graph graph = network(state);
  time_step(state, graph, [&] { return find_repeats(graph); });
}

void roll(benchmark::State& state) {
  const Graph graph = network(state);
  const Repeats found = find_repeats(graph);
  time_step(state, graph, [&] { return roll_repeats(graph, found); });
}

void diff_100_edits(benchmark::State& state) {
  const Graph graph = network(state), edited = edit_graph(graph, {.edits = 100});
  time_step(state, graph, [&] { return diff_graphs(graph, edited); });
}

void style(benchmark::State& state) {
  const Graph graph = network(state);
  Fonts fonts;
  time_step(state, graph, [&] { return style_graph(graph, fonts); });
}

void layout_on_cpu(benchmark::State& state) {
  const Graph graph = network(state);
  Fonts fonts;
  const LayoutInput input = make_layout_input(graph, style_graph(graph, fonts));
  LayoutOptions options;
  options.backend = Backend::kCpu;
  time_step(state, graph, [&] { return layered_layout(input, options); });
}

void architecture(benchmark::State& state) {
  const Graph graph = network(state);
  for ([[maybe_unused]] auto run : state) {
    state.PauseTiming();
    const Analyses analyses(network(state));
    state.ResumeTiming();
    benchmark::DoNotOptimize(&analyses.architecture());
  }
  state.SetItemsProcessed(state.iterations() * graph.ops_total);
}

// What the viewer does to open as many of the overview's layers as hold 2,000 nodes, down to their ops.
void open_a_box(benchmark::State& state) {
  constexpr int kMostNodes = 2000;
  const auto analyses = std::make_shared<const Analyses>(generate_network("transformer", state.range(0)));
  Recipe recipe;
  recipe.input.source =
      std::make_shared<const Source>(Source{show_whole(analyses, std::make_shared<const DataTable>())});
  set_option(recipe, "overview", "");
  set_option(recipe, "backend", "cpu");
  Context context;
  const Document closed = make_document(recipe, context);

  const Architecture& tree = analyses->architecture();
  for (PartId p = 0; p < std::ssize(tree.parts) && tree.parts[p].first_node < kMostNodes; ++p) {
    recipe.structure.collapsed[{.part = p}] = false;
    recipe.structure.instance_of_stack[p] = kUnrolled;
  }
  for ([[maybe_unused]] auto run : state)
    state.counters["nodes"] =
        make_document(recipe, context, {.last = &closed, .redo = Redo::kStructure}).graph().node_count();
}

void sizes(benchmark::internal::Benchmark* timed) {
  timed->RangeMultiplier(10)->Range(10'000, 1'000'000)->Unit(benchmark::kMillisecond)->UseRealTime();
}

BENCHMARK_CAPTURE(import_text, dot, &kDot)->Apply(sizes);
BENCHMARK_CAPTURE(import_text, jaxpr, &kJaxpr)->Apply(sizes);
BENCHMARK_CAPTURE(import_text, mlir, &kMlir)->Apply(sizes);
BENCHMARK_CAPTURE(import_text, hlo, &kHlo)->Apply(sizes);
BENCHMARK_CAPTURE(import_text, relay, &kRelay)->Apply(sizes);
BENCHMARK_CAPTURE(import_text, graphdef, &kGraphDef)->Apply(sizes);
BENCHMARK(import_graph_json)->Apply(sizes);
BENCHMARK(repeats)->Apply(sizes);
BENCHMARK(roll)->Apply(sizes);
BENCHMARK(architecture)->Apply(sizes);
BENCHMARK(open_a_box)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(diff_100_edits)->Apply(sizes);
BENCHMARK(style)->Apply(sizes);
BENCHMARK(layout_on_cpu)->Apply(sizes);

}  // namespace
}  // namespace opweave

BENCHMARK_MAIN();
