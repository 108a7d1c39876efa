#include "app/serve/serve.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "app/console.h"
#include "app/serve/server.h"
#include "app/view.h"
#include "engine/output_set.h"
#include "engine/web_page.h"
#include "render/gl/headless.h"
#include "render/task.h"

namespace opweave {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

void run_server(const Command& command) {
  const Serving& serving = *command.serving;
  const Recipe recipe = recipe_to_view(command);
  require_device(recipe.arrangement.options.device);
  if (recipe.arrangement.options.backend == Backend::kCuda) lay_out({}, recipe.arrangement.options);
  std::string page;
  write_served_page(recipe, [&](std::string_view piece) { page += piece; });
  const Guard guard(serving.allowed_hosts);
  Supplier supplier(recipe);
  const Server server(serving.port, guard, supplier, std::move(page));
  // Whoever started it may read the first line and close the pipe.
  std::signal(SIGPIPE, SIG_IGN);
  print(
      fmt::format("http://127.0.0.1:{0}/?token={1}\n"
                  "Open that in a browser. On another machine, first run this there:\n"
                  "  ssh -N -L {0}:127.0.0.1:{0} {2}\nCtrl+C stops the server.\n",
                  server.port(), guard.token(), host_name()));

  // The graph is read while the user is still opening the browser.
  const Task<void> head_start(
      [&](const Progress& progress) {
        try {
          if (!recipe.input.empty()) supplier.source({.run = recipe.profile_run}, progress);
        } catch (const std::runtime_error& error) {
          Console(command.quiet).warn(error.what());
        }
      },
      {});
  while (serving.quit_after_seconds == 0 || server.idle_seconds() < serving.quit_after_seconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    supplier.look_at_files();
  }
}

}  // namespace opweave
