#include "app/run.h"

#include <cstdio>

#include "app/bench/bench.h"
#include "app/command.h"
#include "app/console.h"
#include "app/machine.h"
#include "app/output_set.h"
#include "app/reports.h"
#include "app/view.h"
#include "core/error.h"

namespace opweave {
namespace {

enum ExitCode : std::uint8_t { kDone, kBadInput, kBadUsage, kMachineLacks };

void check_paths(const Command& command) {
  std::vector<std::string> paths;
  for (const Output& output : command.outputs) paths.push_back(output.path);
  if (!command.stats_path.empty()) paths.push_back(command.stats_path);
  std::vector<std::string> inputs = command.inputs;
  inputs.insert(inputs.end(), command.pipeline.styles.begin(), command.pipeline.styles.end());
  if (!command.pipeline.data_path.empty()) inputs.push_back(command.pipeline.data_path);
  check_output_paths(paths, inputs);
}

void run_command(const Command& command) {
  const Stopwatch total;
  check_paths(command);
  Console console(command.quiet);
  PipelineOptions options = command.pipeline;
  options.load.warn = [&](const std::string& message) { console.warn(message); };
  options.load.progress = [&](std::string_view step, double fraction) {
    console.show_progress(step, fraction);
  };
  Pipeline pipeline(std::move(options));

  Comparison comparison;
  Drawing drawing = command.diff ? compare_dumps(command.inputs, pipeline, comparison)
                                 : pipeline.read(command.inputs.front());
  std::optional<Repeats> repeats;
  if (command.info) {
    const auto timed = pipeline.timings().measure("repeats");
    repeats = find_repeats(drawing.graph);
  }
  drawing = pipeline.apply_view(std::move(drawing));
  if (std::ranges::any_of(command.outputs, [](const Output& output) { return output.format->needs_layout; }))
    drawing = pipeline.draw(std::move(drawing));

  OutputSet files;
  console.clear_progress();
  if (repeats)
    write_info(drawing.graph, repeats->list, command.diff ? &comparison : nullptr, files.open("-"));
  for (const Output& output : command.outputs) {
    const auto timed = pipeline.timings().measure("render");
    output.format->write({drawing, pipeline, command.size, command.legend}, files.open(output.path));
    console.clear_progress();
  }
  if (!command.stats_path.empty())
    write_stats(drawing, pipeline.timings(), total.seconds(), files.open(command.stats_path));
  files.commit();
}

void dispatch(std::span<const std::string> arguments) {
  if (arguments.size() > 1 && arguments[1] == "bench") return run_bench(arguments.subspan(2));
  const Command command = parse_command(arguments.subspan(1));
  if (command.reply.empty())
    return with_threads(command.threads,
                        [&] { (command.opens_viewer() ? run_viewer : run_command)(command); });
  std::fputs(command.reply.c_str(), stdout);
}

}  // namespace

int run_program(std::span<const std::string> arguments) {
  try {
    dispatch(arguments);
    return kDone;
  } catch (const InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return kBadInput;
  } catch (const UsageError& error) {
    std::fprintf(stderr, "opweave: %s\nSee 'opweave --help'.\n", error.what());
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    std::fputs("opweave: out of memory; draw a part of the graph, or use a larger machine\n", stderr);
    return kMachineLacks;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opweave: %s\n", error.what());
    return kMachineLacks;
  }
}

}  // namespace opweave
