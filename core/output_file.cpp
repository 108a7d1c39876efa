#include "core/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/error.h"
#include "core/platform/system.h"

namespace opweave {
namespace {

constexpr std::size_t kBufferBytes = 1 << 18;
constexpr mode_t kNewFileMode = 0666;  // Less the umask.

std::string resolve_links(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> resolved(realpath(path.c_str(), nullptr), std::free);
  return resolved ? resolved.get() : path;
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

// Whoever takes a name out of its slot owns it, so a signal handler never reads freed memory.
std::array<std::atomic<char*>, 256> temporary_names;

}  // namespace

// A hidden file beside the target, which is removed with this object or by `remove_temporary_files`.
class OutputFile::TemporaryName {
 public:
  // `create` makes a file of the name that it is given, or sets errno. Returns null if it cannot.
  template <typename Create>
  static std::unique_ptr<TemporaryName> beside(const std::string& target, Create create) {
    static std::atomic<unsigned> serial;
    do {
      std::string path = folder_of(target) + ".opweave-" + std::to_string(getpid()) + "-" +
                         std::to_string(serial++) + ".tmp";
      auto name = std::make_unique<TemporaryName>(std::move(path));
      if (create(name->path.c_str())) return name;
      name->path.clear();
    } while (errno == EEXIST);
    return nullptr;
  }

  explicit TemporaryName(std::string name) : path(std::move(name)) {
    char* const copy = strdup(path.c_str());
    for (std::atomic<char*>& slot : temporary_names)
      if (char* vacant = nullptr; slot.compare_exchange_strong(vacant, copy)) {
        slot_ = &slot;
        return;
      }
    std::free(copy);
  }
  ~TemporaryName() {
    if (!path.empty()) unlink(path.c_str());
    if (slot_ != nullptr) std::free(slot_->exchange(nullptr));
  }
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;

  std::string path;  // Empty once there is nothing to remove.

 private:
  std::atomic<char*>* slot_ = nullptr;
};

void remove_temporary_files() {
  for (std::atomic<char*>& slot : temporary_names)
    if (const char* name = slot.exchange(nullptr)) unlink(name);
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  // Renaming over /dev/stdout would replace the file that the shell redirected it to.
  if (path_ == "-" || path_ == "/dev/stdout") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (path_ == "/dev/stderr") {
    descriptor_ = dup(STDERR_FILENO);
  } else if (exists && (!S_ISREG(existing.st_mode) || path_.starts_with("/dev/fd/"))) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    open_beside_target();
    if (exists && descriptor_ >= 0) fchmod(descriptor_, existing.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  }
  if (descriptor_ < 0 && (errno == ENOSPC || errno == EDQUOT)) fail_to_write();
  if (descriptor_ < 0)
    throw UsageError(path_ + ": cannot write here: " + std::strerror(errno) + "; choose another path");
}

void OutputFile::open_beside_target() {
  target_ = resolve_links(path_);
  descriptor_ = open_unnamed_file(folder_of(target_), kNewFileMode);
  if (descriptor_ >= 0) return;
  temporary_ = TemporaryName::beside(target_, [&](const char* name) {
    descriptor_ = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kNewFileMode);
    return descriptor_ >= 0;
  });
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) {
    write_through(buffer_);
    buffer_.clear();
  }
  if (bytes.size() > kBufferBytes) {
    write_through(bytes);
  } else {
    buffer_.append(bytes);
  }
}

void OutputFile::finish() {
  if (descriptor_ < 0) return;
  write_through(buffer_);
  buffer_.clear();
  if (!target_.empty() && !temporary_) {
    temporary_ =
        TemporaryName::beside(target_, [&](const char* name) { return name_file(descriptor_, name); });
    if (!temporary_) fail_to_write();
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to_write();
}

void OutputFile::commit() {
  finish();
  if (!temporary_) return;
  if (std::rename(temporary_->path.c_str(), target_.c_str()) != 0) fail_to_write();
  temporary_->path.clear();
  temporary_.reset();
}

void OutputFile::write_through(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::fail_to_write() const {
  throw MachineError(path_ + ": cannot write: " + std::strerror(errno));
}

}  // namespace opweave
