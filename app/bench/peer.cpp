#include "app/bench/peer.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "app/timings.h"

namespace opweave {

std::string measure_peer(const LayoutInput& input, Method method, int most_seconds,
                         Measurement& measurement) {
  measurement.backend = method == Method::kLayered ? "dot" : "sfdp";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  if (!file) return "no temporary file could be made";
  fmt::print(file.get(), "digraph {{ overlap=true; node [shape=box, fixedsize=true, label=\"\"];\n");
  for (std::size_t v = 0; v < input.size.size(); ++v)
    fmt::print(file.get(), "{} [width={:.3f}, height={:.3f}];\n", v, input.size[v].width / double{kInch},
               input.size[v].height / double{kInch});
  for (std::size_t e = 0; e < input.tail.size(); ++e)
    fmt::print(file.get(), "{} -> {};\n", input.tail[e], input.head[e]);
  fmt::print(file.get(), "}}\n");
  std::fflush(file.get());

  const std::string command = fmt::format("timeout --foreground {} {} -q -Tplain /dev/fd/{} >/dev/null 2>&1",
                                          most_seconds, measurement.backend, fileno(file.get()));
  const Timer timer;
  const int status = std::system(command.c_str());
  const double seconds = timer.seconds();
  // These are the exit codes of `timeout`.
  constexpr int kTimedOut = 124, kNotFound = 127;
  if (WEXITSTATUS(status) == kTimedOut) return fmt::format("stopped after {} s", most_seconds);
  if (status != 0) return WEXITSTATUS(status) == kNotFound ? "not installed" : "failed";
  measurement.times = {seconds, seconds, seconds, {}, {}};
  return "";
}

}  // namespace opweave
