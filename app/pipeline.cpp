#include "app/pipeline.h"

#include "app/given_layout.h"
#include "app/layout_hints.h"
#include "app/style_files.h"
#include "core/parallel.h"
#include "core/style/dot_layout.h"
#include "core/style/edge_ends.h"
#include "core/style/layout_input.h"
#include "importers/data/data_file.h"
#include "importers/input/bytes.h"
#include "importers/input/decompress.h"

namespace opweave {

void Pipeline::warn(const std::vector<std::string>& messages) const {
  if (!options_.load.warn) return;
  for (const std::string& message : messages) options_.load.warn(message);
}

Drawing Pipeline::start_drawing() const {
  Drawing drawing;
  for (const std::string& name : options_.styles) drawing.styles.push_back(read_style_source(name));
  // A slip in a style shows before a long import.
  parse_styles(drawing.styles);
  return drawing;
}

void Pipeline::attach_data(Drawing& drawing) const {
  if (!options_.data_path.empty())
    drawing.data = load_data(options_.data_path, drawing.graph, options_.load.warn);
}

// The size of a text tells that of its graph. A binary file may be all weights.
void Pipeline::start_cuda_for(std::string_view content) {
  constexpr std::size_t kLargeText = 3 << 20, kSample = 4096;
  const bool is_large = content.size() >= kLargeText &&
                        content.substr(0, kSample).find('\0') == content.npos && options_.view.empty();
  const Backend backend = options_.layout.backend;
  if (options_.expects_layout && !cuda_starting_.valid() &&
      (backend == Backend::kCuda || (backend == Backend::kAuto && is_large)))
    cuda_starting_ = std::async(std::launch::async, cuda_status);
}

SavedDrawing Pipeline::read_file(const std::string& path, bool& has_layout) {
  const auto timed = timings_.measure("import");
  const std::string name = display_name(path);
  Bytes bytes = Bytes::read(path);
  if (std::optional<Bytes> content = decompress(bytes.view(), name)) bytes = std::move(*content);
  has_layout = is_opw(bytes.view());
  if (has_layout) return read_opw(bytes.view(), name);
  start_cuda_for(bytes.view());
  SavedDrawing imported;
  imported.graph = load_bytes(bytes.view(), name, options_.load);
  return imported;
}

Drawing Pipeline::read(const std::string& path) {
  Drawing drawing = start_drawing();
  bool has_layout = false;
  SavedDrawing saved = read_file(path, has_layout);
  drawing.graph = std::move(saved.graph);
  drawing.data = std::move(saved.data);
  if (options_.styles.empty()) drawing.styles = std::move(saved.styles);
  if (has_layout && !options_.fresh_layout) {
    drawing.layout = std::move(saved.layout);
    drawing.saved_size = std::move(saved.size);
    drawing.saved_view = saved.view;
  }
  attach_data(drawing);
  return drawing;
}

Graph Pipeline::read_graph(const std::string& path) {
  bool has_layout = false;
  return read_file(path, has_layout).graph;
}

std::vector<Graph> Pipeline::read_graphs(const std::string& path) {
  const auto timed = timings_.measure("import");
  return load_all(path, options_.load);
}

Drawing Pipeline::adopt(Graph graph) const {
  Drawing drawing = start_drawing();
  drawing.graph = std::move(graph);
  attach_data(drawing);
  return drawing;
}

Drawing Pipeline::apply_view(Drawing drawing) {
  if (options_.view.empty()) return drawing;
  const auto timed = timings_.measure("view");
  View view = make_view(drawing.graph, drawing.data, options_.view, options_.load.warn);
  drawing.data = data_for_view(drawing.data, view);
  drawing.graph = std::move(view.graph);
  drawing.saved_size.reset();
  return drawing;
}

Layout Pipeline::lay_out(const Graph& graph, const Styled& styled, const Progress& progress,
                         const std::function<void(LayoutInput&, LayoutOptions&)>& adjust) const {
  LayoutOptions options = options_.layout;
  options.progress = progress;
  const std::string_view engine = graph.attr(graph.graph_attrs, "layout");
  if (options_.obeys_layout_attr && graph.format == "dot" && !engine.empty())
    options.method = engine == "dot" ? Method::kLayered : Method::kForce;
  LayoutInput input = make_layout_input(graph, styled);
  if (options_.given_positions == 0) add_layout_hints(graph, options.method, input);
  if (adjust) adjust(input, options);
  if (options_.given_positions > 0) return given_layout(graph, input, options, options_.given_positions > 1);
  Layout layout = lay_out_as_written(graph, std::move(input), [&](const LayoutInput& written) {
    return opweave::lay_out(written, options);
  });
  end_edges_on_polygons(graph, styled, layout);
  return layout;
}

Drawing Pipeline::draw(Drawing drawing) {
  {
    const auto timed = timings_.measure("style");
    if (options_.load.progress) options_.load.progress("style", 0);
    drawing.styled = style_graph(drawing.graph, fonts_, {parse_styles(drawing.styles), &drawing.data});
    warn(drawing.styled.warnings);
  }
  if (drawing.saved_size &&
      (options_.styles.empty() || fits_layout(drawing.styled, *drawing.saved_size, drawing.layout))) {
    drawing.styled.size = *drawing.saved_size;
    return drawing;
  }
  const auto timed = timings_.measure("layout");
  drawing.saved_view.reset();
  const SerialClock serial;
  drawing.layout = lay_out(drawing.graph, drawing.styled, options_.load.progress);
  timings_.serial_layout_seconds += serial.seconds();
  warn(drawing.layout.report.notices);
  return drawing;
}

}  // namespace opweave
