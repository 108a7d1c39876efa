// A run that is cut short leaves no partial output, and the file that was there.
#include <gmock/gmock.h>

#include "tests/app/program.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;

class Interrupted : public ::testing::Test {
 protected:
  // As DOT this is more than a pipe holds, and less than an output's buffer.
  void SetUp() override {
    write_scratch("long.dot", "digraph { a [comment=\"" + std::string(150'000, 'x') + "\"] a -> b }");
    write_scratch("longer.dot", "digraph { a [comment=\"" + std::string(900'000, 'x') + "\"] a -> b }");
    output_of("rm -rf out pipe && mkdir out && mkfifo pipe && echo before > out/kept.dot");
  }
  void TearDown() override {
    EXPECT_EQ(output_of("ls -A out && head -c 20 out/kept.dot"), "kept.dot\nbefore\n");
  }

  // Signals the program while it waits for a full pipe, with its files written. Returns its exit status.
  static std::string status_after(const std::string& signal, const std::string& input) {
    return output_of("env --default-signal opweave " + input +
                     " --render out/kept.dot --render out/new.dot -Tdot -o pipe & "
                     "exec 3<pipe; head -c 1 <&3 >/dev/null; kill -" +
                     signal + " $!; wait $!; printf $?");
  }
};

TEST_F(Interrupted, ByCtrlC) {
  EXPECT_EQ(status_after("INT", "long.dot"), "130");
  EXPECT_EQ(status_after("INT", "longer.dot"), "130");
}

TEST_F(Interrupted, BySigtermOrHangup) {
  EXPECT_EQ(status_after("TERM", "long.dot"), "143");
  EXPECT_EQ(status_after("HUP", "longer.dot"), "129");
}

TEST_F(Interrupted, ByAClosedPipe) {
  for (const std::string input : {"long.dot", "longer.dot"})
    EXPECT_EQ(run("(env --default-signal opweave " + input +
                  " --render out/kept.dot -Tdot; printf $? >&2) | head -c 1")
                  .err,
              "141");
}

TEST_F(Interrupted, ByAClosedPipeWhoseSignalIsIgnored) {
  EXPECT_EQ(run("(env --ignore-signal=PIPE opweave long.dot --render out/kept.dot -Tdot; printf $? >&2) | "
                "head -c 1")
                .err,
            "opweave: -: cannot write: Broken pipe\n3");
}

TEST_F(Interrupted, ByAFullDeviceUnderALaterOutput) {
  const Outcome outcome = run("opweave examples/pipeline.dot --render out/kept.dot -Tplain -o /dev/full");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
  EXPECT_EQ(run("opweave --help >/dev/full").code, 3);
}

TEST_F(Interrupted, ByALimitOnFileSize) {
  const Outcome outcome =
      run("ulimit -f 64; opweave longer.dot --render out/new.plain --render out/kept.dot");
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("out/kept.dot: cannot write: File too large"));
}

}  // namespace
}  // namespace opweave::testing
