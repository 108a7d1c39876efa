#include <gtest/gtest.h>

#include <filesystem>

#include "tests/fuzz/targets.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

// Each file is named after its target: graph-open-quote.
TEST(Fuzz, WhatOnceFailedNoLongerDoes) {
  int findings = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/fuzz/findings"))) {
    const std::string name = entry.path().filename();
    EXPECT_NO_THROW(fuzz(name.substr(0, name.find('-')), read_file(entry.path()))) << name;
    ++findings;
  }
  EXPECT_GT(findings, 0);
}

}  // namespace
}  // namespace opweave::testing
