// `opweave diff`: two or more dumps of one program, compared in order.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "app/pipeline.h"
#include "core/diff/diff.h"

namespace opweave {

// Replaces each folder with its files, in the order of their names, numbers by value: 2_fold before 10_fuse.
// Throws UsageError unless that gives two or more.
std::vector<std::string> list_dumps(const std::vector<std::string>& paths);

using ChangeCounts = std::array<std::int64_t, kChangeNames.size()>;

struct Comparison {
  struct Step {
    std::string old_path, new_path;
    ChangeCounts counts;
  };
  ChangeCounts counts{};    // From the first dump to the last.
  std::vector<Step> steps;  // From each dump to the next, if there are more than two.
};

// Returns the first and the last dump as one graph, with the style that marks the changes.
Drawing compare_dumps(const std::vector<std::string>& dumps, Pipeline& pipeline, Comparison& comparison);

// Colours nodes by the attribute `diff`.
StyleSource diff_style();

}  // namespace opweave
