#include "app/pipeline.h"

#include "core/style/layout_input.h"

namespace opweave {

void Pipeline::warn(const std::vector<std::string>& messages) const {
  if (!options_.load.warn) return;
  for (const std::string& message : messages) options_.load.warn(message);
}

Graph Pipeline::read(const std::string& path) {
  const auto timed = timings_.measure("import");
  return load(path, options_.load);
}

Drawing Pipeline::draw(Graph graph) {
  Drawing drawing{std::move(graph), {}, {}};
  {
    const auto timed = timings_.measure("style");
    if (options_.load.progress) options_.load.progress("style", 0);
    drawing.styled = style_graph(drawing.graph, fonts_);
    warn(drawing.styled.warnings);
  }
  const auto timed = timings_.measure("layout");
  LayoutOptions options = options_.layout;
  options.progress = options_.load.progress;
  drawing.layout = layered_layout(make_layout_input(drawing.graph, drawing.styled), options);
  warn(drawing.layout.report.notices);
  return drawing;
}

}  // namespace opweave
