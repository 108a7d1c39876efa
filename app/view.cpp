#include "app/view.h"

#include <filesystem>

#include "app/comparison.h"
#include "app/style_files.h"
#include "importers/data/data_file.h"
#include "importers/input/bytes.h"
#include "viewer/desktop/viewer.h"

namespace opweave {

ViewerHost viewer_host(const PipelineOptions& options) {
  ViewerHost host;
  host.open = [options](const std::string& path, const Reporter& reporter) {
    PipelineOptions bare;
    bare.load = options.load;
    bare.load.warn = reporter.warn;
    bare.load.progress = reporter.progress;
    bare.fresh_layout = options.fresh_layout;
    Drawing read = Pipeline(bare).read(path);
    return SavedDrawing{std::move(read.graph),  std::move(read.saved_size).value_or(std::vector<Size>{}),
                        std::move(read.layout), std::move(read.styles),
                        std::move(read.data),   read.saved_view};
  };
  host.read_data = [](const std::string& path, const Graph& graph, const Reporter& reporter) {
    return load_data(path, graph, reporter.warn);
  };
  host.list_files = list_dumps;
  host.read_style = read_style_source;
  host.lay_out = [options](const Graph& graph, const Styled& styled, Method method, const Progress& progress,
                           const AdjustLayout& adjust) {
    PipelineOptions chosen = options;
    chosen.layout.method = method;
    return Pipeline(chosen).lay_out(graph, styled, progress, adjust);
  };
  return host;
}

void run_viewer(const Command& command) {
  ViewerOptions options{{}, command.size.width, command.size.height, command.legend};
  Recipe& recipe = options.recipe;
  std::error_code ignored;
  if (command.inputs.size() > 1 ||
      (!command.inputs.empty() && std::filesystem::is_directory(command.inputs[0], ignored)))
    recipe.timeline = list_dumps(command.inputs);
  if (!command.inputs.empty())
    recipe.path = recipe.timeline.empty() ? command.inputs[0] : recipe.timeline[command.diff ? 1 : 0];
  recipe.arrangement.method = command.pipeline.layout.method;
  recipe.arrangement.bundling = command.pipeline.layout.bundling;
  recipe.structure = Structure::of(command.pipeline.view);
  recipe.data_path = command.pipeline.data_path;
  for (const std::string& name : command.pipeline.styles) recipe.styles.push_back(read_style_source(name));
  recipe.takes_saved_styles = recipe.styles.empty();
  // A slip on the command line is answered on the command line.
  parse_styles(recipe.styles);
  std::vector<std::string> paths = command.inputs;
  paths.push_back(recipe.data_path);
  for (const std::string& path : paths)
    if (!path.empty() && path != "-" && !std::filesystem::exists(path, ignored)) Bytes::read(path);
#ifdef OPWEAVE_HAS_VIEWER
  constexpr double kLookAtFilesSeconds = 0.35;
  Viewer viewer(viewer_host(command.pipeline), options);
  for (bool open = true; open;) open = viewer.step(kLookAtFilesSeconds);
#else
  throw MachineError("this build has no viewer; draw to a file with --render out.png");
#endif
}

}  // namespace opweave
