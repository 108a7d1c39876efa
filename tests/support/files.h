// Where tests find their input and put their output.
#pragma once

#include <string>
#include <string_view>

namespace opweave::testing {

// A path below the repository's root.
std::string source_path(std::string_view relative);

// A path below the folder of large test data, ../shared, which a checkout may lack.
std::string shared_path(std::string_view relative);
bool has_shared(std::string_view relative);

// A path in a folder that is private to this process and removed when it exits.
std::string scratch_path(std::string_view name);

std::string read_file(const std::string& path);
// Writes scratch_path(name) and returns that path.
std::string write_scratch(std::string_view name, std::string_view bytes);

}  // namespace opweave::testing

#define OPWEAVE_SKIP_WITHOUT_SHARED(relative) \
  if (!::opweave::testing::has_shared(relative)) GTEST_SKIP() << "../shared/" << (relative) << " is absent"
