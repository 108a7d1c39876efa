#include "engine/reports.h"

#include <cmath>

#include "core/analysis/motifs.h"
#include "core/costs/costs.h"
#include "core/costs/measures.h"
#include "core/costs/memory.h"
#include "core/json_writer.h"
#include "core/platform/system.h"
#include "core/threads.h"
#include "engine/comparison.h"

namespace opweave {

namespace {

void write_counts(JsonWriter& json, const ChangeCounts& counts) {
  for (std::size_t change = 0; change < counts.size(); ++change)
    json.field(kChangeNames[change], counts[change]);
}

void write_comparison(JsonWriter& json, const Comparison& comparison) {
  write_counts(json, comparison.counts);
  if (comparison.steps.empty()) return;
  json.key("steps").begin_array();
  for (const Comparison::Step& step : comparison.steps) {
    write_counts(json.begin_object().field("old", step.old_path).field("new", step.new_path), step.counts);
    json.end_object();
  }
  json.end_array();
}

// The loops that the source itself keeps rolled, where their trips are known.
void write_rolled_loops(JsonWriter& json, const Flow& flow) {
  if (flow.loops.empty()) return;
  const std::vector<Totals> totals = group_totals(flow.graph, node_totals(flow.graph));
  for (const Loop& loop : flow.loops)
    if (loop.trips > 0)
      json.begin_object()
          .field("count", loop.trips)
          .field("ops_per_block", totals[loop.group].ops)
          .field("rolled", true)
          .end_object();
}

// A count may pass what 64 bits hold.
void write_count(JsonWriter& json, std::string_view key, double count) {
  std::abs(count) < 9e18 ? json.field(key, static_cast<std::int64_t>(count)) : json.field(key, count);
}

void write_peak(JsonWriter& json, const Graph& graph, const Memory& memory) {
  constexpr std::size_t kMostListed = 10;
  const auto name = [&](NodeId v) {
    return graph.strings[graph.name[v] == kEmptyString ? graph.op[v] : graph.name[v]];
  };
  json.field("peak_at", name(memory.peak_node)).key("live_at_peak").begin_array();
  for (const Memory::Value& value :
       std::span(memory.at_peak).first(std::min(memory.at_peak.size(), kMostListed))) {
    write_count(json.begin_object(), "bytes", value.bytes);
    json.field("made_by", name(value.maker));
    if (value.last_user != kNone) json.field("last_used_by", name(value.last_user));
    json.end_object();
  }
  json.end_array();
}

// By way of the fields, since a drawing that was stored without its source has them as columns.
void write_costs(JsonWriter& json, const ShownGraph& source, const Analyses& analyses) {
  NodeFields fields = source.fields();
  const auto total = [&](std::string_view name) {
    const FieldRef field = fields.find(name);
    double all = std::nan("");
    bool has_unknown = false;
    for (NodeId v = 0; v < source.graph().node_count(); ++v) {
      has_unknown |= std::isnan(fields.number(field, v));
      all = combined(combine_for(name), all, fields.number(field, v));
    }
    return has_unknown && all == 0 ? std::nan("") : all;
  };
  write_count(json, "flops", total("flops"));
  write_count(json, "matmul_flops", total("matmul_flops"));
  write_count(json, "peak_bytes", total("live_bytes"));
  if (fields.find("live_bytes").kind == FieldRef::Kind::kMeasure && !states_costs(source.graph()) &&
      analyses.memory().peak_node != kNone)
    write_peak(json, source.graph(), analyses.memory());
  json.field("untyped_ops", analyses.costs().untyped_ops)
      .field("uncounted_ops", analyses.costs().uncounted_ops);
  if (const auto unknown = std::ranges::count(analyses.flow().loops, 0, &Loop::trips); unknown > 0)
    json.field("loops_counted_once", unknown);
}

void write_analyses(JsonWriter& json, const ShownGraph& source) {
  const Graph& graph = source.graph();
  const Analyses& analyses = *source.analyses;
  const auto whole = [](double count) { return static_cast<std::int64_t>(std::min(count, 1e18)); };
  json.field("parameters", whole(group_totals(graph, source.all_totals()).back().parameters));
  std::array<std::int64_t, kPhaseNames.size()> ops{};
  const std::vector<Phase>& phase = analyses.phases().phase;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    ops[static_cast<std::size_t>(phase[v])] += graph.kind[v] == NodeKind::kOp;
  json.key("phases").begin_object();
  for (std::size_t i = 0; i < ops.size(); ++i)
    if (i == 0 || ops[i] > 0) json.field(kPhaseNames[i], ops[i]);
  json.end_object().key("motifs").begin_object();
  for (const auto& [name, count] : analyses.motifs().counts(analyses.flow())) json.field(name, whole(count));
  json.end_object();
}

}  // namespace

void write_info(const Document& document, Context& context, const Sink& sink) {
  const ShownGraph& source = *document.source->whole;
  const Analyses& own = document.source->comparison ? *document.source->comparison->own : *source.analyses;
  {
    const auto timed = context.timings.measure("costs");
    std::ignore = own.costs();
    std::ignore = own.memory();
  }
  const auto timed = context.timings.measure("repeats");
  const Graph& graph = document.graph();
  const std::vector<Repeat>& repeats = document.whole->analyses->repeats().list;
  JsonWriter json(sink, 2);
  json.begin_object().field("format", graph.format).field("nodes", graph.node_count());
  json.field("edges", graph.edge_count()).field("groups", graph.group_count());
  json.field("ops_top_level", graph.ops_top_level).field("ops_total", graph.ops_total);
  if (const auto& comparison = document.source->comparison) {
    write_comparison(json, *comparison);
    write_compared_costs(source, json);
  }
  write_analyses(json, *document.whole);
  write_costs(json, source, own);
  if (const auto& profile = document.profile) {
    json.key("profile")
        .begin_object()
        .field("total_us", profile->total_us)
        .field("matched_us", profile->matched_us);
    json.field("runs", profile->runs).field("approximate", profile->is_approximate).end_object();
  }
  json.key("repeats").begin_array();
  for (const Repeat& repeat : repeats) {
    json.begin_object().field("count", repeat.count).field("ops_per_block", repeat.ops_per_block);
    if (repeat.parent != kNone) json.field("within", repeat.parent);
    json.end_object();
  }
  write_rolled_loops(json, document.whole->analyses->flow());
  json.end_array().end_object();
}

void write_stats(const Document& document, const Timings& timings, double total_seconds, const Sink& sink) {
  const LayoutReport report = document.layout ? document.layout->report : LayoutReport{};
  Timings seconds{{{"import"}, {"layout"}, {"render"}, {"total", total_seconds}}};
  for (const PassTime& step : timings.steps) seconds.add(step.name, step.seconds);
  for (const PassTime& pass : report.passes) seconds.add(pass.name, pass.seconds);

  JsonWriter json(sink, 2);
  json.begin_object().field("backend", report.backend.empty() ? "none" : report.backend);
  json.field("device", report.device).field("threads", thread_count());
  json.field("nodes", document.graph().node_count()).field("edges", document.graph().edge_count());
  if (!timings.renderer.empty()) json.field("renderer", timings.renderer);
  json.field("layout_serial_seconds", timings.serial_layout_seconds);
  if (report.backend == "cuda") json.field("layout_host_seconds", report.host_seconds);
  json.field("peak_rss_bytes", peak_rss_bytes()).key("seconds").begin_object();
  for (const PassTime& step : seconds.steps) json.field(step.name, step.seconds);
  json.end_object().end_object();
}

}  // namespace opweave
