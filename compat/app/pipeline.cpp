#include "app/pipeline.h"

#include "engine/arrange.h"
#include "engine/document.h"
#include "engine/options.h"
#include "importers/data/data_file.h"

namespace opweave {
namespace {

// Without the data, which a Drawing holds.
Recipe recipe_of(const PipelineOptions& options) {
  Recipe recipe;
  recipe.graph_attrs = options.load.graph_defaults;
  recipe.node_attrs = options.load.node_defaults;
  recipe.edge_attrs = options.load.edge_defaults;
  recipe.arrangement.options = options.layout;
  recipe.arrangement.given_positions = options.given_positions;
  recipe.arrangement.method_is_chosen = !options.obeys_layout_attr;
  return recipe;
}

std::vector<StyleSource> read_styles(const std::vector<std::string>& names) {
  Recipe recipe;
  for (const std::string& name : names) set_option(recipe, "style", name);
  finish_options(recipe);
  return recipe.styles.value_or(std::vector<StyleSource>{});
}

}  // namespace

Pipeline::Pipeline(PipelineOptions options)
    : options_(std::move(options)), context_{options_.load.progress, options_.load.warn} {}

void Pipeline::attach_data(Drawing& drawing) const {
  if (!options_.data_path.empty())
    drawing.data = load_data(options_.data_path, drawing.graph, options_.load.warn);
}

Drawing Pipeline::read(const std::string& path) {
  Drawing drawing;
  drawing.styles = read_styles(options_.styles);
  const auto source = source_of_file(path, recipe_of(options_), context_, options_.expects_layout);
  const std::optional<StoredDrawing>& stored = source->stored;
  const ShownGraph& shown = stored ? *stored->shown : *source->whole;
  drawing.graph = shown.graph();
  drawing.data = *shown.data;
  if (stored && options_.styles.empty()) drawing.styles = stored->styles;
  if (stored && !options_.fresh_layout) {
    drawing.layout = *stored->layout;
    drawing.saved_size = stored->size;
    drawing.saved_view = stored->view;
  }
  attach_data(drawing);
  return drawing;
}

Graph Pipeline::read_graph(const std::string& path) {
  const auto source = source_of_file(path, recipe_of(options_), context_, options_.expects_layout);
  return source->stored ? source->stored->shown->graph() : source->graph();
}

std::vector<Graph> Pipeline::read_graphs(const std::string& path) {
  const auto timed = timings().measure("import");
  return load_all(path, options_.load);
}

Drawing Pipeline::adopt(Graph graph) const {
  Drawing drawing;
  drawing.styles = read_styles(options_.styles);
  drawing.graph = std::move(graph);
  attach_data(drawing);
  return drawing;
}

Drawing Pipeline::apply_view(Drawing drawing) {
  if (options_.view.empty()) return drawing;
  const auto timed = timings().measure("view");
  const auto whole =
      show_whole(std::make_shared<const Analyses>(borrowed(drawing.graph)), borrowed(drawing.data));
  const auto shown = show_structure(whole, {options_.view}, options_.load.warn);
  drawing.graph = shown->graph();
  drawing.data = *shown->data;
  drawing.saved_size.reset();
  return drawing;
}

Layout Pipeline::lay_out(const Graph& graph, const Styled& styled, const Progress& progress,
                         const std::function<void(LayoutInput&, LayoutOptions&)>& adjust) const {
  const Source source{show_whole(std::make_shared<const Analyses>(borrowed(graph)), nullptr)};
  return arrange(*source.whole->analyses, styled, arrangement_for(recipe_of(options_), source), progress,
                 adjust);
}

Drawing Pipeline::draw(Drawing drawing) {
  Source source{
      show_whole(std::make_shared<const Analyses>(borrowed(drawing.graph)), borrowed(drawing.data))};
  Recipe recipe = recipe_of(options_);
  recipe.graph_attrs.clear();
  recipe.input.source = borrowed(source);
  recipe.styles = drawing.styles;
  if (drawing.saved_size) {
    StoredDrawing& stored = source.stored.emplace();
    stored.shown = source.whole;
    stored.layout = borrowed(drawing.layout);
    stored.size = *drawing.saved_size;
    stored.view = drawing.saved_view;
    stored.layout_options = spell_layout_options(arrangement_for(recipe, {source.whole}).options);
    if (options_.styles.empty()) stored.styles = drawing.styles;
  }
  const Document document = make_document(std::move(recipe), context_);
  drawing.styled = *document.styled;
  if (!document.layout_was_saved) drawing.layout = *document.layout;
  drawing.saved_view = document.saved_view;
  return drawing;
}

}  // namespace opweave
