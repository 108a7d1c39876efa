// A released interface to the engine, step by step. New programs use <opweave/opweave.h>.
#pragma once

#include <functional>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/style/styled.h"
#include "core/views/steps.h"
#include "engine/context.h"
#include "engine/timings.h"
#include "importers/load.h"
#include "render/output/opw.h"
#include "render/text/fonts.h"

namespace opweave {

struct PipelineOptions {
  LoadOptions load;  // Its `warn` and `progress` serve every step.
  LayoutOptions layout;
  std::vector<std::string> styles;  // Built-in names or paths. They replace those of an .opw file.
  std::string data_path;
  int given_positions = 0;  // Graphviz's -n: 1 keeps the nodes' `pos`, and 2 that of the edges too.
  std::vector<ViewStep> view;
  bool fresh_layout = false;  // Sets aside the layout of an .opw file.
  // A layout will follow the reading of a file, so CUDA may start while a large one is parsed.
  bool expects_layout = false;
  bool obeys_layout_attr = false;  // The engine that a DOT graph's `layout` names replaces `layout.method`.
};

struct Drawing {
  Graph graph;
  Styled styled;
  Layout layout;
  std::vector<StyleSource> styles;
  DataTable data;
  // From an .opw file: the node sizes that `layout` was made for, and where its author was looking.
  std::optional<std::vector<Size>> saved_size;
  std::optional<SavedView> saved_view;
};

class Pipeline {
 public:
  explicit Pipeline(PipelineOptions options);

  // The graph with its styles and data, and its layout if the file holds one.
  Drawing read(const std::string& path);
  // The two halves of `read`, for a graph that is made from others. Neither keeps what an .opw file adds.
  Graph read_graph(const std::string& path);
  std::vector<Graph> read_graphs(const std::string& path);  // DOT can hold several.
  Drawing adopt(Graph graph) const;
  // Replaces the graph and its data with the view that the options ask for, if any.
  Drawing apply_view(Drawing drawing);
  // Styles the graph, and lays it out unless it has a layout that fits.
  Drawing draw(Drawing drawing);
  // `adjust` has the last word on what the layout is given.
  Layout lay_out(const Graph& graph, const Styled& styled, const Progress& progress,
                 const std::function<void(LayoutInput&, LayoutOptions&)>& adjust = {}) const;

  void warn(const std::vector<std::string>& messages) const { context_.warn(messages); }
  [[nodiscard]] const PipelineOptions& options() const { return options_; }
  Fonts& fonts() { return context_.fonts; }
  Timings& timings() { return context_.timings; }
  Context& context() { return context_; }

 private:
  void attach_data(Drawing& drawing) const;

  PipelineOptions options_;
  Context context_;
};

}  // namespace opweave
