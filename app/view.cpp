#include "app/view.h"

#include <filesystem>

#include "engine/timeline.h"
#include "importers/input/bytes.h"
#include "viewer/desktop/viewer.h"

namespace opweave {

Recipe recipe_to_view(const Command& command) {
  Recipe recipe = command.recipe;
  recipe.prefers_overview = true;
  std::error_code ignored;
  if (command.inputs.size() > 1 ||
      (!command.inputs.empty() && std::filesystem::is_directory(command.inputs[0], ignored))) {
    recipe.timeline = list_dumps(command.inputs);
    if (!command.diff) recipe.input.path = recipe.timeline[0];
  }
  // A slip on the command line is answered on the command line.
  std::vector<std::string> paths = command.inputs;
  paths.push_back(recipe.data_path);
  paths.insert(paths.end(), recipe.profile_paths.begin(), recipe.profile_paths.end());
  for (const std::string& path : paths)
    if (!path.empty() && path != "-" && !std::filesystem::exists(split_dump_path(path).file, ignored))
      Bytes::read(path);
  return recipe;
}

void run_viewer(const Command& command) {
  Recipe recipe = recipe_to_view(command);
#ifdef OPWEAVE_HAS_VIEWER
  constexpr double kLookAtFilesSeconds = 0.35;
  Viewer viewer(std::move(recipe));
  for (bool open = true; open;) open = viewer.step(kLookAtFilesSeconds);
#else
  throw MachineError(
      "this build has no window; 'opweave serve FILE' shows it in a browser, and --render out.png draws to a "
      "file");
#endif
}

}  // namespace opweave
