#include "importers/input/bytes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <new>
#include <thread>
#include <utility>

#include "core/limits.h"
#include "core/platform/system.h"
#include "importers/weights.h"

namespace opweave {
namespace {

constexpr std::size_t kReadBytes = 1 << 20;

[[noreturn]] void fail_to_read(const std::string& path) {
  throw InputError(display_name(path) + ": cannot read: " + std::strerror(errno) + "; check the path");
}

struct OpenFile {
  explicit OpenFile(const std::string& path)
      : descriptor(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor < 0) fail_to_read(path);
  }
  ~OpenFile() { close(descriptor); }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  int descriptor;
};

// A mapping of the file would end the process with SIGBUS as soon as a writer truncated it.
Bytes copy_of_one_version(int descriptor, const std::string& path) {
  constexpr int kAttempts = 4;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    std::this_thread::sleep_for(attempt * std::chrono::milliseconds(50));
    FileCopy copy(descriptor, path);
    fetch_without_weights(copy);
    if (copy.is_consistent()) return std::move(copy).take();
  }
  throw InputError(path + ": the file keeps changing while it is read; open it again once it is written");
}

}  // namespace

Bytes::Bytes(Bytes&& other) noexcept { *this = std::move(other); }

Bytes& Bytes::operator=(Bytes&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  return *this;
}

Bytes::~Bytes() {
  if (data_ != nullptr) unmap(data_, capacity_);
}

char* Bytes::room(std::size_t bytes) {
  if (size_ + bytes > capacity_) {
    const std::size_t capacity = std::max(size_ + bytes, capacity_ + capacity_ / 2);
    void* memory = grow_mapping(data_, capacity_, capacity);
    if (memory == nullptr) throw std::bad_alloc();
    advise_huge_pages(memory, capacity);
    data_ = static_cast<char*>(memory);
    capacity_ = capacity;
  }
  return data_ + size_;
}

Bytes Bytes::zeros(std::size_t size) {
  Bytes bytes;
  if (size == 0) return bytes;
  void* memory = map_zeros(size);
  if (memory == nullptr) throw std::bad_alloc();
  // Else one byte written could take a page of two megabytes.
  advise_huge_pages(memory, size, false);
  bytes.data_ = static_cast<char*>(memory);
  bytes.size_ = bytes.capacity_ = size;
  return bytes;
}

Bytes Bytes::read(const std::string& path) {
  const OpenFile file(path);
  struct stat status {};
  if (path != "-" && fstat(file.descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
    return copy_of_one_version(file.descriptor, path);
  Bytes bytes;
  while (true) {
    const ssize_t count = ::read(file.descriptor, bytes.room(kReadBytes), kReadBytes);
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) fail_to_read(path);
    if (count > 0) bytes.extend(count);
    if (bytes.size_ > kMaxTextBytes)
      throw InputError(display_name(path) + ": the input passes the limit of 8 GiB; export a part of it");
  }
}

}  // namespace opweave
