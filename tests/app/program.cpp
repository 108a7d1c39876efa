#include "tests/app/program.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>

#include "tests/support/files.h"

namespace opweave::testing {

Outcome run(const std::string& command) {
  const std::string setup = "cd '" + scratch_path("") + "' && ln -sfn '" + source_path("examples") +
                            "' examples && PATH='" OPWEAVE_PROGRAM_DIR "':$PATH";
  const int status = std::system((setup + " && (" + command + ") </dev/null >stdout 2>stderr").c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(scratch_path("stdout")),
          read_file(scratch_path("stderr"))};
}

std::string output_of(const std::string& command) {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.code, 0) << command << "\n" << outcome.err;
  return outcome.out;
}

}  // namespace opweave::testing
