#include "importers/profile/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/style/numbers.h"
#include "importers/load.h"
#include "importers/log/folder.h"
#include "importers/profile/placement.h"

namespace opweave {
namespace {

using namespace profile;

Placement place(const Trace& trace, const Analyses& graph) {
  const auto has = [&](Event::Kind kind) { return std::ranges::count(trace.events, kind, &Event::kind) > 0; };
  if (has(Event::Kind::kInstruction)) return place_instructions(trace, graph);
  if (has(Event::Kind::kTorchOp)) return place_torch_ops(trace, graph);
  if (has(Event::Kind::kOnnxNode)) return place_onnx_nodes(trace, graph);
  if (has(Event::Kind::kLayer)) return place_layers(trace, graph);
  throw InputError(
      trace.file +
      ": this file has no times of ops; run the model while the profiler is on, and wait for its results");
}

void add_column(std::string_view name, std::vector<double> numbers, DataTable& data) {
  DataColumn& column = data.columns.emplace_back(DataColumn{std::string(name), {}, std::move(numbers)});
  for (const double number : column.number)
    column.text.push_back(std::isnan(number) ? kEmptyString
                                             : data.strings.intern(fmt::format("{:.8g}", number)));
}

}  // namespace

Trace read_profile(const std::vector<std::string>& paths) {
  std::optional<Trace> trace;
  std::vector<std::string> others;
  for (const std::string& path : paths) {
    // Of the folder that JAX's profiler was given, the latest run.
    const std::vector<std::string> runs = dumps_in_folder(path);
    std::optional<Trace> next = read_trace(!runs.empty() && is_xplane(runs.back()) ? runs.back() : path);
    if (next && trace)
      throw InputError(path + ": --profile takes one trace, and has " + trace->file + " already");
    next ? void(trace = std::move(next)) : others.push_back(path);
  }
  if (!trace)
    throw InputError(paths.front() +
                     ": this is no trace in a known format; opweave reads those of JAX, PyTorch, ONNX "
                     "Runtime and trtexec");
  for (const std::string& path : others) trace->modules.insert(trace->modules.begin(), load(path));
  return std::move(*trace);
}

Profile place_profile(const Trace& trace, const Analyses& graph, std::int32_t run, const Warn& warn) {
  const Placement placement = place(trace, graph);
  if (run > placement.runs)
    throw InputError(fmt::format("{}: there is no run {}; the trace has {}", trace.file, run,
                                 counted(placement.runs, "run")));
  Profile result{{.runs = placement.runs, .is_approximate = placement.is_approximate}, {}};
  ProfileSummary& summary = result.summary;
  std::vector<double> time(graph.graph().node_count(), std::nan("")), backward = time;
  for (const Sample& sample : placement.samples) {
    if (run > 0 && sample.run != run - 1) continue;
    const double us = run > 0 ? sample.us : sample.us / placement.runs;
    summary.total_us += us;
    if (sample.node == kNone) continue;
    summary.matched_us += us;
    time[sample.node] = std::fmax(time[sample.node], 0) + us;
    if (sample.is_backward) backward[sample.node] = std::fmax(backward[sample.node], 0) + us;
  }
  add_column(summary.is_approximate ? kApproximateTime : kProfileTime, std::move(time), result.data);
  if (std::ranges::any_of(placement.samples, &Sample::is_backward))
    add_column(kBackwardTime, std::move(backward), result.data);

  const double left = summary.total_us - summary.matched_us;
  if (warn && left > summary.total_us / 100)
    warn(fmt::format("{}: {} of the op time ({}) could not be placed on the graph", trace.file,
                     share_text(left, summary.total_us), amount_text(left, Unit::kMicroseconds)));
  if (warn && summary.is_approximate)
    warn(trace.file +
         ": the times are approximate: each fused kernel's is shared among the ops that it was made from");
  return result;
}

}  // namespace opweave
