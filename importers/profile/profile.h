// Puts a profiler's times on the nodes of a graph. See docs/profiles.md.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/analyses.h"
#include "core/query/data_table.h"
#include "core/warn.h"
#include "importers/profile/trace.h"

namespace opweave {

struct ProfileSummary {
  double total_us = 0, matched_us = 0;  // Of one run, or the mean.
  std::int32_t runs = 0;
  bool is_approximate = false;  // Some time was shared out among several nodes.
};

struct Profile {
  ProfileSummary summary;
  DataTable data;
};

// `paths` are a trace, and perhaps the compiled module that it was taken of. Throws InputError.
profile::Trace read_profile(const std::vector<std::string>& paths);

// `run` counts from 1, and 0 is the mean of all. Throws InputError if the trace is of another model, or lacks
// that run.
Profile place_profile(const profile::Trace& trace, const Analyses& graph, std::int32_t run, const Warn& warn);

}  // namespace opweave
