// The ways in which the events of each kind of trace find their nodes.
#pragma once

#include <span>
#include <vector>

#include "core/analysis/analyses.h"
#include "importers/profile/trace.h"

namespace opweave::profile {

// A stretch of op time. No two overlap on one thread.
struct Sample {
  double us = 0;
  std::int32_t run = 0;
  NodeId node = kNone;       // kNone if it could not be placed.
  bool is_backward = false;  // It is the backward function's of that node.
};

struct Placement {
  std::vector<Sample> samples;
  std::int32_t runs = 1;
  bool is_approximate = false;
};

// Each throws InputError if the trace is of another model.
Placement place_instructions(const Trace& trace, const Analyses& graph);
Placement place_torch_ops(const Trace& trace, const Analyses& graph);
Placement place_onnx_nodes(const Trace& trace, const Analyses& graph);
Placement place_layers(const Trace& trace, const Analyses& graph);

[[noreturn]] void fail_other_model(const Trace& trace, const std::string& evidence);

using Events = std::vector<const Event*>;

// By their start, and the longer first.
Events events_of(const Trace& trace, Event::Kind kind);
// Per event: the innermost one round it on its thread, or kNone.
std::vector<std::int32_t> find_parents(const Events& events);
// Per event: its duration without those of the events within it. `parent` is from find_parents().
std::vector<double> own_times(const Events& events, const std::vector<std::int32_t>& parent);
// Per string of the trace: the op of that name, or kNone.
std::vector<NodeId> ops_by_name(const Trace& trace, const Graph& graph);
// Per event, from 0. Most ops run once in a run, so the first of those begins each.
std::vector<std::int32_t> count_off_runs(std::span<const Event* const> events);
// Divides time among nodes, by the work that each does.
std::vector<double> shares_of(std::span<const NodeId> nodes, const Analyses& graph);

}  // namespace opweave::profile
