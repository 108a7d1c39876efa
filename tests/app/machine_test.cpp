// The program on machines that lack something: a card, an OpenGL library, threads.
#include <gmock/gmock.h>

#include "tests/app/program.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

TEST(Machine, DoctorRefusesACardThatDoesNotExist) {
  const Outcome outcome = run("opweave doctor --device 999");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("no GPU with the device number 999"));
  EXPECT_EQ(run("opweave doctor --device first").code, 2);
}

TEST(Machine, WithoutAnOpenGlLibraryTheCpuDraws) {
  // The loader stops at these empty files, and so does not find the machine's libraries.
  const Outcome outcome =
      run("mkdir -p no-gl && touch no-gl/libGL.so.1 no-gl/libOpenGL.so.0 && "
          "LD_LIBRARY_PATH=$PWD/no-gl opweave examples/pipeline.dot --render no-gl.png --renderer gl");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("libopengl0"));
  EXPECT_THAT(
      output_of("LD_LIBRARY_PATH=$PWD/no-gl opweave examples/pipeline.dot -q --render no-gl.png --stats -"),
      HasSubstr(R"("renderer": "cpu")"));
}

TEST(Machine, BenchShowsTheColdRun) {
  EXPECT_THAT(output_of("opweave bench examples/pipeline.dot --runs 1 --backend cpu --json cold.json"),
              ContainsRegex("cold ms +median ms.* cpu +[0-9]+\\.[0-9] +[0-9]+\\.[0-9] "));
  EXPECT_THAT(read_file(scratch_path("cold.json")), ContainsRegex(R"("cold": [0-9])"));
}

TEST(Machine, FewAddressesForManyThreadsGiveTheSameDrawingOrStatus3) {
  if (run("ulimit -v 1000000 && opweave --version").code != 0)
    GTEST_SKIP() << "this build needs more addresses to start, as one with a sanitizer does";
  output_of("(echo 'digraph {'; seq 20000 | awk '{ print $1, \"->\", $1 + 1 }'; echo '}') > long.dot");
  const std::string draw = "opweave long.dot --backend cpu --threads 64 -Tplain";
  const std::string expected = output_of(draw);
  for (const std::string megabytes : {"150", "250", "400", "1000"}) {
    const Outcome outcome = run("ulimit -v " + megabytes + "000 && " + draw);
    EXPECT_TRUE(outcome.code == 0 || (outcome.code == 3 && megabytes != "1000"))
        << megabytes << " MB: " << outcome.err;
    EXPECT_TRUE(outcome.code != 0 || outcome.out == expected) << megabytes << " MB";
  }
}

}  // namespace
}  // namespace opweave::testing
