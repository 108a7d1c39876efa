#include "app/bench/frames.h"

#include <algorithm>
#include <cstdio>

#include "app/layout_flags.h"
#include "core/json_writer.h"
#include "core/threads.h"
#include "engine/document.h"
#include "engine/output_set.h"
#include "render/scene/frame.h"
#include "viewer/desktop/flight.h"

namespace opweave {
namespace {

constexpr std::string_view kUsage = R"(usage: opweave bench --frames FILE [--json] [options]

Flies a fixed path through all zoom levels at 1920x1080, without a window, and times each frame.

)";

double percentile(std::vector<double> values, std::size_t percent) {
  std::sort(values.begin(), values.end());
  return values.empty() ? 0 : values[(values.size() * percent + 99) / 100 - 1];
}

void print_json(const FlightReport& report, NodeId nodes) {
  OutputSet files;
  JsonWriter json(files.open("-"), 1);
  const auto times = [&](std::string_view key, const std::vector<double>& ms) -> JsonWriter& {
    json.key(key).begin_object().field("count", ms.size()).field("p50_ms", percentile(ms, 50));
    return json.field("p95_ms", percentile(ms, 95)).field("max_ms", percentile(ms, 100));
  };
  json.begin_object()
      .field("renderer", report.renderer)
      .field("threads", thread_count())
      .field("nodes", nodes);
  times("frames", report.frame_ms)
      .field("max_primitives", report.max_primitives)
      .field("primitive_cap", kMaxPrimitives)
      .end_object();
  times("picks", report.pick_ms).end_object();
  times("keystrokes", report.search_ms).end_object().end_object();
  files.commit();
}

void print_table(const FlightReport& report, NodeId nodes) {
  std::printf("%s, %d threads, %d nodes\n\n%-12s%8s%10s%10s%10s\n", report.renderer.c_str(), thread_count(),
              nodes, "", "count", "p50 ms", "p95 ms", "max ms");
  for (const auto& [name, ms] :
       {std::pair{"frames", &report.frame_ms}, {"picks", &report.pick_ms}, {"keystrokes", &report.search_ms}})
    std::printf("%-12s%8zu%10.2f%10.2f%10.2f\n", name, ms->size(), percentile(*ms, 50), percentile(*ms, 95),
                percentile(*ms, 100));
  std::printf("\nat most %zu primitives in a frame; the cap is %zu\n", report.max_primitives, kMaxPrimitives);
}

}  // namespace

void run_frames_bench(std::span<const std::string> arguments) {
  Recipe recipe;
  bool as_json = false, help = false;
  std::vector<std::string> files;
  std::vector<Flag> flags{
      {"--frames", "FILE", "the graph to fly over", [&](auto path) { files.emplace_back(path); }},
      {"--json", "", "print JSON in place of the table", [&](auto) { as_json = true; }},
      {"--style", "NAME|FILE", "style rules", [&](auto name) { set_option(recipe, "style", name); }},
      {"--help", "", "print this help", [&](auto) { help = true; }}};
  add_layout_flags(flags, recipe.arrangement.options, recipe.threads);
  // As elsewhere in `bench`, `--json -` means standard output.
  for (const std::string& file : parse_flags(flags, arguments).files)
    if (file != "-") files.push_back(file);
  if (help) return print(std::string(kUsage) + describe_flags(flags));
  if (files.size() != 1) throw UsageError("--frames takes one file");

  recipe.input.path = files[0];
  finish_options(recipe);

  with_threads(recipe.threads, [&] {
    Context context;
    const Document document = make_document(recipe, context);
    const FlightReport report =
        fly(std::make_shared<const Scene>(document.graph(), *document.styled, *document.layout),
            context.fonts, recipe.arrangement.options.device);
    (as_json ? print_json : print_table)(report, document.graph().node_count());
  });
}

}  // namespace opweave
