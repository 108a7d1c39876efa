#include "engine/output_set.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <set>

#include "core/error.h"

namespace opweave {

namespace fs = std::filesystem;

void check_output_paths(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  std::set<fs::path> taken;
  std::error_code error;
  for (const std::string& path : outputs) {
    const fs::file_status status = fs::status(path, error);
    if (path == "-" || path.starts_with("/dev/") || fs::is_other(status)) continue;
    if (path.empty() || fs::is_directory(status))
      throw UsageError("'" + path + "' is no file to write; name one");
    const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
    if (access(resolved.parent_path().c_str(), W_OK) != 0)
      throw UsageError(path + ": cannot write here: " + std::strerror(errno) + "; choose another path");
    if (!taken.insert(resolved).second)
      throw UsageError(path + ": named for two outputs; give each its own file");
    for (const std::string& input : inputs)
      if (fs::equivalent(input, path, error))
        throw UsageError(path + ": this is also an input; write to another file");
  }
}

void remove_partial_outputs_on_signals() {
  // Passing `ulimit -f` is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM}) {
    struct sigaction action {};
    // What the caller ignores, as nohup does, stays ignored.
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    sigfillset(&action.sa_mask);
    action.sa_handler = [](int received) {
      remove_temporary_files();
      std::signal(received, SIG_DFL);
      std::raise(received);
    };
    sigaction(number, &action, nullptr);
  }
}

void print(std::string_view text) {
  OutputFile output("-");
  output.write(text);
  output.commit();
}

Sink OutputSet::open(const std::string& path) {
  return [this, path](std::string_view bytes) {
    const std::size_t index = std::ranges::find(paths_, path) - paths_.begin();
    if (index == paths_.size()) {
      files_.emplace_back(path);
      paths_.push_back(path);
    }
    files_[index].write(bytes);
  };
}

void OutputSet::commit() {
  for (OutputFile& file : files_) file.finish();
  for (OutputFile& file : files_) file.commit();
  files_.clear();
  paths_.clear();
}

}  // namespace opweave
