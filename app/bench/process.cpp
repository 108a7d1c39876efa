#include "app/bench/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/error.h"
#include "engine/machine.h"
#include "engine/timings.h"
#include "importers/input/bytes.h"

namespace opweave {
namespace {

struct MemoryFile {
  explicit MemoryFile(std::string_view content) : descriptor(memfd_create("opweave", MFD_CLOEXEC)) {
    if (pwrite(descriptor, content.data(), content.size(), 0) == std::ssize(content)) return;
    close(descriptor);
    throw MachineError("no memory for another program's input");
  }
  ~MemoryFile() { close(descriptor); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  const int descriptor;
};

// Returns 0 if the program cannot be started.
pid_t start(std::vector<std::string>& arguments, const MemoryFile& input, const MemoryFile& output) {
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t process = 0;
  const int error = posix_spawnp(&process, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? process : 0;
}

}  // namespace

ProcessRun run_process(std::vector<std::string> arguments, const std::string& input, int most_seconds) {
  const MemoryFile in(input), out("");
  const Timer timer;
  const pid_t process = start(arguments, in, out);
  ProcessRun run;
  if (process == 0) return run;
  // It then ends even if this process is killed first.
  const auto cpu_seconds = static_cast<rlim_t>(most_seconds + 1) * thread_count();
  const rlimit limit{cpu_seconds, cpu_seconds};
  prlimit(process, RLIMIT_CPU, &limit, nullptr);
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
  if (run.end == kDone) run.output = Bytes::read("/proc/self/fd/" + std::to_string(out.descriptor)).view();
  return run;
}

}  // namespace opweave
