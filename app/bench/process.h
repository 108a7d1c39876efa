// Runs another program, and measures it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opweave {

struct ProcessRun {
  enum class End : std::uint8_t { kDone, kFailed, kTimedOut, kNotFound };
  End end = End::kNotFound;
  double seconds = 0;
  std::optional<std::int64_t> peak_rss_bytes;  // Sampled every millisecond.
  std::string output;
};

// The program is looked for on PATH, and reads `input` from its standard input, which is a file.
// Throws MachineError if there is no memory for that.
ProcessRun run_process(std::vector<std::string> arguments, const std::string& input, int most_seconds);

}  // namespace opweave
