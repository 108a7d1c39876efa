#include "app/bench/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <memory>

#include "core/error.h"
#include "core/platform/system.h"
#include "core/threads.h"
#include "engine/timings.h"
#include "importers/input/bytes.h"

namespace opweave {
namespace {

struct ScratchFile {
  explicit ScratchFile(std::string_view content) {
    if (!file || pwrite(descriptor(), content.data(), content.size(), 0) != std::ssize(content))
      throw MachineError("no room for another program's input");
  }
  [[nodiscard]] int descriptor() const { return fileno(file.get()); }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::tmpfile(), std::fclose};
};

// Returns 0 if the program cannot be started.
pid_t start(std::vector<std::string>& arguments, const ScratchFile& input, const ScratchFile& output) {
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t process = 0;
  const int error = posix_spawnp(&process, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? process : 0;
}

}  // namespace

ProcessRun run_process(std::vector<std::string> arguments, const std::string& input, int most_seconds) {
  const ScratchFile in(input), out("");
  const Timer timer;
  const pid_t process = start(arguments, in, out);
  ProcessRun run;
  if (process == 0) return run;
  // It then ends even if this process is killed first.
  limit_cpu_seconds(process, std::int64_t{most_seconds + 1} * thread_count());
  // The peak that wait4 tells would include that of this process, from before the exec.
  int status = -1;
  while (waitpid(process, &status, WNOHANG) == 0) {
    if (const std::int64_t peak = peak_rss_bytes_of(process); peak > 0) run.peak_rss_bytes = peak;
    if (timer.seconds() > most_seconds) kill(process, SIGKILL);
    usleep(1000);
  }
  run.seconds = timer.seconds();
  using enum ProcessRun::End;
  run.end = status == 0 ? kDone : run.seconds > most_seconds ? kTimedOut : kFailed;
  if (run.end == kDone) run.output = Bytes::read("/dev/fd/" + std::to_string(out.descriptor())).view();
  return run;
}

}  // namespace opweave
