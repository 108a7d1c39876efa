// Uses the headers of the first release as its programs do. Only add to this: it must go on compiling as it
// is. usage: released GRAPH SCRATCH.opw
#include <cstdio>

#include "app/outputs.h"
#include "app/pipeline.h"
#include "app/timings.h"
#include "core/diff/diff.h"
#include "core/json_writer.h"
#include "core/output_file.h"
#include "core/style/dot_attrs.h"
#include "core/style/dot_layout.h"
#include "core/style/layout_input.h"
#include "core/views/collapse.h"
#include "core/views/roll.h"
#include "render/output/plain.h"
#include "render/text/utf8.h"

namespace {

using namespace opweave;

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

std::string written(std::string_view format, const Drawing& drawing, Pipeline& pipeline) {
  std::string bytes;
  format_named(format).write({drawing, pipeline, {}}, [&](std::string_view more) { bytes += more; });
  return bytes;
}

void use_the_pipeline(const std::string& input, const std::string& saved) {
  PipelineOptions options;
  options.styles = {"dark"};
  options.layout.method = Method::kForce;
  options.view = {{ViewStep::Kind::kRollRepeats}};
  Pipeline pipeline(options);
  const Drawing drawing = pipeline.draw(pipeline.apply_view(pipeline.read(input)));
  require(drawing.graph.node_count() == 40 && drawing.layout.centre.size() == 40,
          "the rolled graph is laid out");
  require(pipeline.timings().steps.front().name == "import", "the steps are timed");
  require(written("png", drawing, pipeline).substr(1, 3) == "PNG", "a PNG is drawn");
  require(format_of_path("a.SVG").is_picture && format_names(" ").starts_with("png svg"),
          "the formats are known");

  OutputFile file(saved);
  file.write(written("opw", drawing, pipeline));
  file.commit();
  Pipeline other({});
  const Drawing opened = other.draw(other.read(saved));
  require(written("svg", opened, other) == written("svg", drawing, pipeline),
          "a saved drawing opens as it was");
  require(read_opw(written("opw", opened, other), saved).layout.centre == drawing.layout.centre,
          "it is saved again");
}

void use_the_parts(const std::string& input) {
  const Graph graph = load(input);
  const View rolled = roll_repeats(graph, find_repeats(graph));
  const View both = compose(rolled, collapse_groups(rolled.graph, groups_at_depth(rolled.graph, 1)));
  const std::vector<ViewStep> steps{{ViewStep::Kind::kRollRepeats}, {ViewStep::Kind::kCollapseDepth, {}, 1}};
  const View made = make_view(graph, {}, steps, {});
  require(made.node_of == both.node_of && made.edge_of == both.edge_of && made.origin == both.origin &&
              made.collapsed_group == both.collapsed_group,
          "steps compose as views do");
  require(diff_graphs(graph, graph).count(Change::kUnchanged) == graph.node_count(), "a graph equals itself");

  LoadOptions sideways;
  sideways.graph_defaults = {Setting{"rankdir", "LR"}};
  const Graph dot = load_bytes("digraph { a -> b }", "text", sideways);
  require(DotAttrs(dot, dot.graph_attrs).text("rankdir") == "LR", "a default is set");
  Fonts fonts;
  const Styled styled = style_graph(dot, fonts);
  const Layout layout = lay_out_as_written(dot, make_layout_input(dot, styled),
                                           [](const LayoutInput& in) { return lay_out(in); });
  require(layout.centre[0].x < layout.centre[1].x, "the layout runs to the right");

  std::string json;
  JsonWriter([&](std::string_view more) { json += more; }, 0).begin_object().field("a", "\"").end_object();
  require(json == "{\"a\": \"\\\"\"}\n", "JSON is written");
  std::string_view text = "é";
  require(take_character(text) == 0xe9 && text.empty(), "UTF-8 is read");
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 3, "there are two arguments");
  use_the_pipeline(argv[1], argv[2]);
  use_the_parts(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "expected that %s\n", error.what());
  return 1;
}
