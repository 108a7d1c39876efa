#include "app/command.h"

#include <algorithm>

#include "app/graphviz_names.h"
#include "app/layout_flags.h"
#include "engine/timeline.h"

namespace opweave {
namespace {

constexpr std::string_view kUsage =
    R"(usage: opweave [FILE] [options]              open the viewer; a folder or a log makes a timeline
       opweave FILE --render OUT [options]   draw to a file; needs no display
       opweave FILE -TFORMAT [-o OUT]        the same, with Graphviz's flags
       opweave FILE --info                   print the graph's counts as JSON
       opweave serve [FILE] [options]        show it in a browser, also over SSH
       opweave diff OLD NEW [options]        draw or count what changed
       opweave bench [options]               measure layout throughput
       opweave link-graphviz FOLDER          put links named dot, neato, sfdp and fdp there
       opweave doctor                        check the back ends, OpenGL and fonts
       opweave completion bash|zsh|fish      print a shell's completion script

FILE may be - for standard input, and compressed with zstd or gzip.

)";

constexpr std::string_view kExamples = R"(
examples:
  opweave model.onnx                                         explore it in a window
  opweave model.onnx --render model.html                     the viewer and the graph, in one file
  opweave step.jaxpr --render step.png --size 3840x2160      the whole network, at 4K
  opweave step.mlir --collapse repeats --render step.svg     each repeated block once
  opweave step.hlo --focus op:dot --radius 1 --render a.pdf  the ops around each product
  opweave huge.jaxpr.zst --save huge.opw                     lay out here, and open elsewhere
  opweave diff before.hlo after.hlo --render change.svg      what a pass changed
  opweave mesh.mtx --layout force --render mesh.png          a graph that has no direction

Exit codes: 0 done, 1 bad input, 2 bad usage, 3 the machine lacks something.
)";

class CommandParser {
 public:
  explicit CommandParser(std::string_view engine) : engine_(engine.empty() ? "dot" : engine) {
    if (!engine.empty()) behave_as_graphviz();
    add_output_flags();
    add_option_flags(flags_, recipe_);
    add_server_flags();
    add_general_flags();
  }

  Command parse(std::span<const std::string> arguments) && {
    if (!command_.as_graphviz && !arguments.empty() && arguments.front() == "serve") {
      command_.serving.emplace();
      arguments = arguments.subspan(1);
    }
    command_.diff = !command_.as_graphviz && !arguments.empty() && arguments.front() == "diff";
    parsed_ = parse_flags(flags_, arguments.subspan(command_.diff ? 1 : 0));
    if (!command_.reply.empty()) return std::move(command_);
    command_.inputs = command_.diff ? list_dumps_to_compare(parsed_.files) : parsed_.files;
    if (command_.as_graphviz) add_graphviz_defaults();
    if (!command_.inputs.empty())
      recipe_.input.path = command_.diff ? command_.inputs.back() : command_.inputs.front();
    if (command_.diff) {
      recipe_.baseline.path = command_.inputs.front();
      recipe_.timeline = command_.inputs;
    }
    pair_formats_with_paths();
    check();
    finish_options(recipe_);
    // A page would set the whole map of a large network aside, so that is not laid out.
    recipe_.prefers_overview = command_.writes_only_pages() && !recipe_.picture.drawn_only;
    return std::move(command_);
  }

  [[nodiscard]] const std::vector<Flag>& flags() const { return flags_; }

 private:
  void behave_as_graphviz() {
    command_.as_graphviz = true;
    recipe_.picture.legend = false;
    recipe_.arrangement.engine = engine_;
    recipe_.arrangement.options.fold = recipe_.arrangement.options.wrap = Choice::kOff;
  }

  void add_graphviz_defaults() {
    if (command_.inputs.empty()) command_.inputs = {"-"};
    if (formats_.empty() && command_.outputs.empty() && !command_.info) formats_ = {"dot"};
  }

  void add_output_flags() {
    flags_.push_back({"--render", "OUT", "write a picture, in the format of its extension", [&](auto path) {
                        command_.outputs.push_back({&writer_for_path(path), std::string(path)});
                      }});
    flags_.push_back({"-T", "FORMAT", format_names(),
                      [&](auto name) {
                        writer_named(name);
                        formats_.emplace_back(name);
                      },
                      format_names(" ")});
    flags_.push_back({"-o", "OUT", "where the matching -T goes (default: standard output)",
                      [&](auto path) { paths_.emplace_back(path); }});
    flags_.push_back({"-O", "", "name each -T output after its input: FILE.FORMAT", [](auto) {}});
    flags_.push_back(
        {"--save", "OUT.opw", "store the graph and its layout, to open elsewhere", [&](auto path) {
           command_.outputs.push_back({&writer_named("opw"), std::string(path)});
         }});
    flags_.push_back({"--info", "", "print the graph's counts as JSON, without a layout",
                      [&](auto) { command_.info = true; }});
    flags_.push_back({"--stats", "FILE", "write times and memory as JSON",
                      [&](auto path) { command_.stats_path = path; }});
  }

  Serving& serving() {
    if (!command_.serving) throw UsageError("only 'opweave serve' takes this");
    return *command_.serving;
  }

  void add_server_flags() {
    flags_.push_back({"--port", "N", "serve: the port to listen on (default: any free one)", [&](auto text) {
                        serving().port = static_cast<int>(whole_number(text, 0, UINT16_MAX));
                      }});
    flags_.push_back(
        {"--allow-host", "NAME", "serve: answer to a proxy's host name too; may be repeated", [&](auto name) {
           if (name.empty() || name.find_first_of("/* ") != name.npos)
             throw UsageError("expected a host name, such as hub.example.org");
           serving().allowed_hosts.emplace_back(name);
         }});
    flags_.push_back(
        {"--quit-after", "SECONDS", "serve: stop once no page has been open for so long", [&](auto text) {
           serving().quit_after_seconds = static_cast<int>(whole_number(text, 1, INT32_MAX));
         }});
  }

  [[nodiscard]] bool given(std::initializer_list<std::string_view> names) const {
    return std::ranges::find_first_of(parsed_.given, names) != parsed_.given.end();
  }

  void add_general_flags() {
    const auto help = [&](auto) {
      command_.reply = std::string(kUsage).append(describe_flags(flags_)).append(kExamples);
    };
    flags_.push_back({"-q", "[LEVEL]", "no warnings and no progress", [&](auto) { command_.quiet = true; }});
    flags_.push_back({"--version", "", "print the version",
                      [&](auto) { command_.reply = "opweave " OPWEAVE_VERSION "\n"; }});
    flags_.push_back({"-V", "", "print the version as Graphviz does", [&](auto) {
                        command_.reply = graphviz_version_line(
                            recipe_.arrangement.engine.empty() ? engine_ : recipe_.arrangement.engine);
                        command_.replies_on_stderr = true;
                      }});
    flags_.push_back({"--help", "", "print this help", help});
    flags_.push_back({"-h", "", "the same", help});
  }

  // As in Graphviz, the n-th -o belongs to the n-th -T.
  void pair_formats_with_paths() {
    if (given({"-O"})) refuse({"-o"}, "has no effect beside -O");
    if (formats_.empty()) refuse({"-O"}, "needs a -T");
    for (std::size_t i = 0; i < std::max(formats_.size(), paths_.size()); ++i) {
      const std::string path = i < paths_.size() ? paths_[i] : "-";
      try {
        command_.outputs.push_back({i < formats_.size() ? &writer_named(formats_[i]) : &writer_for_path(path),
                                    path, given({"-O"}) ? formats_[i] : ""});
      } catch (const UsageError& error) {
        throw UsageError("-o '" + path + "' has no -T, so " + error.what());
      }
    }
  }

  void refuse(std::initializer_list<std::string_view> names, std::string_view reason) const {
    for (const std::string_view name : names)
      if (std::ranges::find(parsed_.given, name) != parsed_.given.end())
        throw UsageError(std::string(name) + " " + std::string(reason));
  }

  [[nodiscard]] bool writes(std::string_view format) const {
    return std::ranges::any_of(command_.outputs,
                               [&](const Output& out) { return out.format->name == format; });
  }

  void check() const {
    if (command_.serving)
      refuse({"--render", "--save", "-T", "-o", "--info", "--stats"}, "has no effect on a server");
    if (command_.inputs.empty() && !command_.opens_viewer() && !command_.writes_only_pages())
      throw UsageError("name a file to read, or - for standard input");
    if (command_.inputs.size() > 1 && !command_.diff && !command_.as_graphviz && !command_.opens_viewer())
      throw UsageError("name one file, not " + std::to_string(command_.inputs.size()));
    if (command_.opens_viewer())
      return refuse({"--stats"}, "needs something to write: --render, --save, -T or --info");
    if (!command_.needs_layout())
      refuse_options(recipe_, Option::kNeedsLayout, "has no effect, since nothing is laid out");
    if (!writes("opw") && !writes("html"))
      refuse({"--drawn-only"}, "has no effect without an .opw or HTML file to write");
  }

  Command command_;
  Recipe& recipe_ = command_.recipe;
  std::vector<Flag> flags_;
  ParsedFlags parsed_;
  std::string engine_;
  std::vector<std::string> formats_;
  std::vector<std::string> paths_;
};

}  // namespace

std::vector<Flag> command_flags() { return without_actions(CommandParser("").flags()); }

Command parse_command(std::span<const std::string> arguments, std::string_view engine) {
  return CommandParser(engine).parse(arguments);
}

}  // namespace opweave
