// Opens a file in the viewer's model, without a window, and exports all of it.
// usage: opweave_drive_viewer_model OUT FILE [FLAG...]
#include <cstdio>
#include <thread>

#include "app/command.h"
#include "engine/source.h"
#include "viewer/model/workspace.h"

namespace {

bool finish(opweave::Workspace& workspace) {
  for (; workspace.progress(); workspace.poll(0)) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  for (const opweave::Notice& notice : workspace.notices) {
    if (notice.kind != opweave::Notice::Kind::kError) continue;
    std::fprintf(stderr, "%s\n", notice.text.c_str());
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  opweave::Workspace workspace(nullptr);
  workspace.navigator.resize({800, 600}, 1);
  workspace.start(opweave::parse_command(std::span(arguments).subspan(1)).recipe);
  if (!finish(workspace)) return 1;
  workspace.export_to(arguments.at(0), true);
  return finish(workspace) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
