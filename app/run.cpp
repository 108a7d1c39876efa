#include "app/run.h"

#include <cstdio>
#include <future>

#include "app/bench/bench.h"
#include "app/command.h"
#include "app/completion.h"
#include "app/console.h"
#include "app/doctor.h"
#include "app/graphviz_names.h"
#include "app/serve/serve.h"
#include "app/view.h"
#include "core/error.h"
#include "core/threads.h"
#include "engine/output_set.h"
#include "engine/reports.h"
#include "engine/timeline.h"
#include "engine/web_page.h"
#include "render/gl/headless.h"

namespace opweave {
namespace {

enum ExitCode : std::uint8_t { kDone, kBadInput, kBadUsage, kMachineLacks };

void check_paths(const Command& command) {
  std::vector<std::string> paths;
  for (const Output& output : command.outputs) paths.push_back(output.path);
  if (!command.stats_path.empty()) paths.push_back(command.stats_path);
  std::vector<std::string> inputs;
  for (const std::string& input : list_dumps(command.inputs)) inputs.push_back(split_dump_path(input).file);
  for (const StyleSource& style : command.recipe.styles.value_or(std::vector<StyleSource>{}))
    inputs.push_back(style.name);
  if (!command.recipe.data_path.empty()) inputs.push_back(command.recipe.data_path);
  std::ranges::copy(command.recipe.profile_paths, std::back_inserter(inputs));
  check_output_paths(paths, inputs);
}

// One run of a command that writes files.
class Job {
 public:
  explicit Job(const Command& command) : command_(command), console_(command.quiet) {
    context_.on_warning = [&](const std::string& message) { console_.warn(message); };
    context_.on_progress = [&](std::string_view step, double fraction) {
      console_.show_progress(step, fraction);
    };
  }

  void run() {
    check_paths(command_);
    const auto needs_opengl = [](const Output& output) { return output.format->needs_opengl; };
    // It runs when it is waited for, if no thread can be had.
    if (std::ranges::any_of(command_.outputs, needs_opengl) &&
        tries_opengl(command_.recipe.picture.renderer, command_.recipe.arrangement.options.device))
      opengl_loading_ = std::async(std::launch::async | std::launch::deferred, load_opengl_driver_for,
                                   command_.recipe.arrangement.options.device);
    if (command_.inputs.empty())
      for (const Output& output : command_.outputs)
        files_.open(output.automatic.empty() ? output.path : "-")(empty_page());
    else if (command_.as_graphviz)
      for (const std::string& input : command_.inputs) write_each_graph(input);
    else
      write(command_.recipe, 0);
    files_.commit();
  }

 private:
  void write_each_graph(const std::string& input) {
    Recipe recipe = command_.recipe;
    std::size_t index = 0;
    for (std::shared_ptr<const Source>& source : sources_of_file(input, recipe, context_)) {
      recipe.input = {input, std::move(source)};
      write(recipe, index++);
    }
  }

  void write(const Recipe& recipe, std::size_t index) {
    const Document document = make_document(
        recipe, context_,
        {.draws = command_.needs_layout(),
         .for_picture = std::ranges::any_of(command_.outputs,
                                            [](const Output& output) { return output.format->is_picture; })});
    console_.clear_progress();
    if (command_.info) write_info(document, context_, files_.open("-"));
    for (const Output& output : command_.outputs) {
      const auto timed = context_.timings.measure("render");
      if (opengl_loading_.valid()) opengl_loading_.wait();
      const std::string path = output.automatic.empty()
                                   ? output.path
                                   : automatic_output_name(recipe.input.path, index, output.automatic);
      output.format->write({document, context_, recipe.picture}, files_.open(path));
      console_.clear_progress();
    }
    if (!command_.stats_path.empty())
      write_stats(document, context_.timings, timer_.seconds(), files_.open(command_.stats_path));
    // A run over many files must not hold them all open.
    if (std::ranges::all_of(command_.outputs, [](const Output& output) { return !output.automatic.empty(); }))
      files_.commit();
  }

  const Timer timer_;
  const Command& command_;
  Console console_;
  Context context_;
  OutputSet files_;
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
  if (command.serving) return run_server(command);
  with_threads(command.recipe.threads,
               [&] { command.opens_viewer() ? run_viewer(command) : Job(command).run(); });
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
