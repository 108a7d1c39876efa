#include "app/reports.h"

#include "app/machine.h"
#include "core/json_writer.h"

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

}  // namespace

void write_info(const Graph& graph, const std::vector<Repeat>& repeats, const Comparison* comparison,
                const Sink& sink) {
  JsonWriter json(sink, 2);
  json.begin_object().field("format", graph.format).field("nodes", graph.node_count());
  json.field("edges", graph.edge_count()).field("groups", graph.group_count());
  json.field("ops_top_level", graph.ops_top_level).field("ops_total", graph.ops_total);
  if (comparison != nullptr) write_comparison(json, *comparison);
  json.key("repeats").begin_array();
  for (const Repeat& repeat : repeats) {
    json.begin_object().field("count", repeat.count).field("ops_per_block", repeat.ops_per_block);
    if (repeat.parent != kNone) json.field("within", repeat.parent);
    json.end_object();
  }
  json.end_array().end_object();
}

void write_stats(const Drawing& drawing, const Timings& timings, double total_seconds, const Sink& sink) {
  const LayoutReport& report = drawing.layout.report;
  Timings seconds{{{"import"}, {"layout"}, {"render"}, {"total", total_seconds}}};
  for (const PassTime& step : timings.steps) seconds.add(step.name, step.seconds);
  for (const PassTime& pass : report.passes) seconds.add(pass.name, pass.seconds);

  JsonWriter json(sink, 2);
  json.begin_object().field("backend", report.backend.empty() ? "none" : report.backend);
  json.field("device", report.device).field("threads", thread_count());
  json.field("nodes", drawing.graph.node_count()).field("edges", drawing.graph.edge_count());
  json.field("peak_rss_bytes", peak_rss_bytes()).key("seconds").begin_object();
  for (const PassTime& step : seconds.steps) json.field(step.name, step.seconds);
  json.end_object().end_object();
}

}  // namespace opweave
