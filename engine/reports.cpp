#include "engine/reports.h"

#include "core/json_writer.h"
#include "engine/machine.h"
#include "importers/text/strings.h"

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

// The loops that the source itself keeps rolled are groups with the attribute `times`.
void write_rolled_loops(JsonWriter& json, const Graph& graph) {
  std::vector<std::int64_t> ops(graph.group_count());
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.group[v] != kNone && graph.kind[v] == NodeKind::kOp) ++ops[graph.group[v]];
  for (GroupId g = graph.group_count(); g-- > 0;)
    if (graph.group_parent[g] != kNone) ops[graph.group_parent[g]] += ops[g];
  for (GroupId g = 0; g < graph.group_count(); ++g)
    if (const auto times = parse_count(graph.attr(graph.group_attrs[g], "times")))
      json.begin_object()
          .field("count", *times)
          .field("ops_per_block", ops[g])
          .field("rolled", true)
          .end_object();
}

}  // namespace

void write_info(const Document& document, Context& context, const Sink& sink) {
  const auto timed = context.timings.measure("repeats");
  const Graph& graph = document.graph();
  const std::vector<Repeat>& repeats = document.whole->analyses->repeats().list;
  JsonWriter json(sink, 2);
  json.begin_object().field("format", graph.format).field("nodes", graph.node_count());
  json.field("edges", graph.edge_count()).field("groups", graph.group_count());
  json.field("ops_top_level", graph.ops_top_level).field("ops_total", graph.ops_total);
  if (const auto& comparison = document.source->comparison) write_comparison(json, *comparison);
  json.key("repeats").begin_array();
  for (const Repeat& repeat : repeats) {
    json.begin_object().field("count", repeat.count).field("ops_per_block", repeat.ops_per_block);
    if (repeat.parent != kNone) json.field("within", repeat.parent);
    json.end_object();
  }
  write_rolled_loops(json, document.whole->graph());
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
  json.field("layout_serial_seconds", timings.serial_layout_seconds);
  if (report.backend == "cuda") json.field("layout_host_seconds", report.host_seconds);
  json.field("peak_rss_bytes", peak_rss_bytes()).key("seconds").begin_object();
  for (const PassTime& step : seconds.steps) json.field(step.name, step.seconds);
  json.end_object().end_object();
}

}  // namespace opweave
