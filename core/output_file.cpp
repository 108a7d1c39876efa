#include "core/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/error.h"

namespace opweave {
namespace {

constexpr std::size_t kBufferBytes = 1 << 18;
constexpr mode_t kNewFileMode = 0666;  // Less the umask.

std::string resolve_links(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> resolved(realpath(path.c_str(), nullptr), std::free);
  return resolved ? resolved.get() : path;
}

}  // namespace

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
    open_temporary();
    if (exists && descriptor_ >= 0) fchmod(descriptor_, existing.st_mode & ACCESSPERMS);
  }
  if (descriptor_ < 0)
    throw UsageError(path_ + ": cannot write here: " + std::strerror(errno) + "; choose another path");
}

void OutputFile::open_temporary() {
  target_ = resolve_links(path_);
  const std::string folder = target_.substr(0, target_.rfind('/') + 1);
  for (int attempt = 0;; ++attempt) {
    temporary_ = folder + ".opweave-" + std::to_string(getpid()) + "-" + std::to_string(attempt) + ".tmp";
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kNewFileMode);
    if (descriptor_ >= 0 || errno != EEXIST) return;
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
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

void OutputFile::commit() {
  write_through(buffer_);
  buffer_.clear();
  const int closed = close(descriptor_);
  descriptor_ = -1;
  if (closed != 0) fail_to_write();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write();
  temporary_.clear();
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
