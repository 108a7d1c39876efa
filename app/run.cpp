#include "app/run.h"

#include <cstdio>
#include <future>

#include "app/bench/bench.h"
#include "app/command.h"
#include "app/completion.h"
#include "app/console.h"
#include "app/doctor.h"
#include "app/graphviz_names.h"
#include "app/output_set.h"
#include "app/reports.h"
#include "app/view.h"
#include "core/error.h"
#include "engine/machine.h"
#include "render/gl/headless.h"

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

// One run of a command that writes files.
class Job {
 public:
  explicit Job(const Command& command)
      : command_(command), console_(command.quiet), pipeline_(reporting(command.pipeline)) {}

  void run() {
    check_paths(command_);
    const auto is_png = [](const Output& output) { return output.format->name == "png"; };
    if (std::ranges::any_of(command_.outputs, is_png))
      opengl_loading_ = std::async(std::launch::async | std::launch::deferred, load_opengl_driver);
    const std::string& first = command_.inputs.front();
    if (command_.diff) {
      write(compare_dumps(command_.inputs, pipeline_, comparison_.emplace()), command_.inputs.back(), 0);
    } else if (command_.as_graphviz) {
      for (const std::string& input : command_.inputs) write_each_graph(input);
    } else {
      write(pipeline_.read(first), first, 0);
    }
    files_.commit();
  }

 private:
  [[nodiscard]] bool needs_layout() const {
    return std::ranges::any_of(command_.outputs,
                               [](const Output& output) { return output.format->needs_layout; });
  }

  PipelineOptions reporting(PipelineOptions options) {
    options.expects_layout = needs_layout();
    options.load.warn = [&](const std::string& message) { console_.warn(message); };
    options.load.progress = [&](std::string_view step, double fraction) {
      console_.show_progress(step, fraction);
    };
    return options;
  }

  void write_each_graph(const std::string& input) {
    std::vector<Graph> graphs = pipeline_.read_graphs(input);
    for (std::size_t index = 0; index < graphs.size(); ++index)
      write(pipeline_.adopt(std::move(graphs[index])), input, index);
  }

  void write(Drawing drawing, const std::string& input, std::size_t index) {
    std::vector<Repeat> repeats;
    if (command_.info) {
      const auto timed = pipeline_.timings().measure("repeats");
      repeats = find_repeats(drawing.graph).list;
    }
    drawing = pipeline_.apply_view(std::move(drawing));
    if (needs_layout()) drawing = pipeline_.draw(std::move(drawing));

    console_.clear_progress();
    if (command_.info)
      write_info(drawing.graph, repeats, comparison_ ? &*comparison_ : nullptr, files_.open("-"));
    for (const Output& output : command_.outputs) {
      const auto timed = pipeline_.timings().measure("render");
      if (opengl_loading_.valid()) opengl_loading_.wait();
      const std::string path =
          output.automatic.empty() ? output.path : automatic_output_name(input, index, output.automatic);
      output.format->write({drawing, pipeline_, command_.size, command_.legend}, files_.open(path));
      console_.clear_progress();
    }
    if (!command_.stats_path.empty())
      write_stats(drawing, pipeline_.timings(), timer_.seconds(), files_.open(command_.stats_path));
    // A run over many files must not hold them all open.
    if (std::ranges::all_of(command_.outputs, [](const Output& output) { return !output.automatic.empty(); }))
      files_.commit();
  }

  const Timer timer_;
  const Command& command_;
  Console console_;
  Pipeline pipeline_;
  OutputSet files_;
  std::optional<Comparison> comparison_;
  std::future<void> opengl_loading_;
};

void dispatch(std::span<const std::string> arguments) {
  if (arguments.empty()) throw UsageError("the program was started without a name");
  const std::string_view engine = graphviz_engine(arguments[0]);
  const std::string word = engine.empty() && arguments.size() > 1 ? arguments[1] : "";
  if (word == "bench") return run_bench(arguments.subspan(2));
  if (word == "link-graphviz") return link_graphviz_names(arguments.subspan(2));
  if (word == "doctor") return run_doctor(arguments.subspan(2));
  if (word == "completion") return run_completion(arguments.subspan(2));
  const Command command = parse_command(arguments.subspan(1), engine);
  if (!command.reply.empty())
    return command.replies_on_stderr ? void(std::fputs(command.reply.c_str(), stderr)) : print(command.reply);
  with_threads(command.threads, [&] { command.opens_viewer() ? run_viewer(command) : Job(command).run(); });
}

}  // namespace

int run_program(std::span<const std::string> arguments) {
  remove_partial_outputs_on_signals();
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
