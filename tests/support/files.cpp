#include "tests/support/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace opweave::testing {
namespace {

struct ScratchFolder {
  std::string path = std::filesystem::temp_directory_path() / "opweave-test-XXXXXX";

  ScratchFolder() {
    if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot create " + path);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

}  // namespace

std::string source_path(std::string_view relative) { return OPWEAVE_SOURCE_DIR "/" + std::string(relative); }

std::string shared_path(std::string_view relative) { return source_path("../shared/").append(relative); }

bool has_shared(std::string_view relative) { return std::filesystem::exists(shared_path(relative)); }

std::string scratch_path(std::string_view name) {
  static const ScratchFolder folder;
  return folder.path + "/" + std::string(name);
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string write_scratch(std::string_view name, std::string_view bytes) {
  std::string path = scratch_path(name);
  if (!(std::ofstream(path, std::ios::binary) << bytes)) throw std::runtime_error("cannot write " + path);
  return path;
}

}  // namespace opweave::testing
