// Routes one gap on one of the host's threads, by the rules of passes/buses.h.
#pragma once

#include <vector>

#include "core/layout/layered/passes/buses.h"

namespace opweave::layered {

// It keeps its scratch memory from one gap to the next.
class GapRouter {
 public:
  explicit GapRouter(const BusRules& rules) : rules_(rules) {}

  // Returns the number of tracks that the gap with these links needs.
  int route(int first_link, int end_link);

 private:
  int lay_tracks(Span<std::uint64_t> set, Verdict verdict);

  BusRules rules_;
  std::vector<std::uint64_t> list_;
  std::vector<int> numbers_;
};

}  // namespace opweave::layered
