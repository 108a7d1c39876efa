#include "app/command.h"

#include <algorithm>

#include "app/comparison.h"
#include "app/graphviz_names.h"
#include "app/layout_flags.h"
#include "app/view_flags.h"
#include "core/style/sheet.h"
#include "render/output/png.h"

namespace opweave {
namespace {

constexpr std::string_view kUsage =
    R"(usage: opweave [FILE] [options]              open the viewer; a folder or several files make a timeline
       opweave FILE --render OUT [options]   draw to a file; needs no display
       opweave FILE -TFORMAT [-o OUT]        the same, with Graphviz's flags
       opweave FILE --info                   print the graph's counts as JSON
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
  opweave step.jaxpr --render step.png --size 3840x2160      the whole network, at 4K
  opweave step.mlir --collapse repeats --render step.svg     each repeated block once
  opweave step.hlo --focus op:dot --radius 1 --render a.pdf  the ops around each product
  opweave huge.jaxpr.zst --save huge.opw                     lay out here, and open elsewhere
  opweave diff before.hlo after.hlo --render change.svg      what a pass changed
  opweave mesh.mtx --layout force --render mesh.png          a graph that has no direction

Exit codes: 0 done, 1 bad input, 2 bad usage, 3 the machine lacks something.
)";

std::string style_names(std::string_view separator) {
  std::string names;
  for (const BuiltInStyle& style : built_in_styles().subspan(1))
    names.append(names.empty() ? "" : separator).append(style.name);
  return names;
}

Setting setting(std::string_view text) {
  const std::size_t sign = text.find('=');
  if (text.empty() || sign == 0) throw UsageError("expected name=value");
  return {std::string(text.substr(0, sign)),
          sign == std::string_view::npos ? "true" : std::string(text.substr(sign + 1))};
}

PixelSize pixel_size(std::string_view text) {
  const std::size_t times = text.find_first_of("xX");
  if (times == std::string_view::npos) throw UsageError("expected WIDTHxHEIGHT, such as 1920x1080");
  const std::int64_t width = whole_number(text.substr(0, times), 1, kMaxPixels);
  const std::int64_t height = whole_number(text.substr(times + 1), 1, kMaxPixels);
  if (width * height > kMaxPixels) throw UsageError("passes the limit of 400,000,000 pixels");
  return {static_cast<int>(width), static_cast<int>(height)};
}

class CommandParser {
 public:
  explicit CommandParser(std::string_view engine) : engine_(engine.empty() ? "dot" : engine) {
    if (!engine.empty()) behave_as_graphviz();
    add_output_flags();
    add_layout_flags(flags_, command_.pipeline.layout, command_.threads);
    view_flags_.add_to(flags_);
    add_style_flags();
    add_graphviz_flags();
    add_general_flags();
  }

  Command parse(std::span<const std::string> arguments) && {
    command_.diff = !command_.as_graphviz && !arguments.empty() && arguments.front() == "diff";
    parsed_ = parse_flags(flags_, arguments.subspan(command_.diff ? 1 : 0));
    if (!command_.reply.empty()) return std::move(command_);
    command_.inputs = command_.diff ? list_dumps(parsed_.files) : parsed_.files;
    command_.pipeline.view = std::move(view_flags_).steps();
    if (command_.as_graphviz) add_graphviz_defaults();
    pair_formats_with_paths();
    choose_layout();
    check();
    command_.pipeline.fresh_layout = given({"--layout", "--bundle", "--bundle-strength", "--pull", "--fold",
                                            "--wrap", "--effort", "--seed", "-K", "-n"});
    if (command_.size.width > 0)
      command_.pipeline.layout.aspect = {command_.size.width, command_.size.height};
    return std::move(command_);
  }

  [[nodiscard]] const std::vector<Flag>& flags() const { return flags_; }

 private:
  void behave_as_graphviz() {
    command_.as_graphviz = true;
    command_.legend = false;
    command_.pipeline.layout.fold = command_.pipeline.layout.wrap = Choice::kOff;
  }

  void add_graphviz_defaults() {
    if (command_.inputs.empty()) command_.inputs = {"-"};
    if (formats_.empty() && command_.outputs.empty() && !command_.info) formats_ = {"dot"};
  }

  void choose_layout() {
    if (command_.pipeline.given_positions > 0)
      return refuse({"--layout", "--pull", "--fold", "--wrap", "--effort", "--seed"},
                    "has no effect, since -n keeps the positions");
    LayoutOptions& layout = command_.pipeline.layout;
    // As in Graphviz, the file wins over -K, which the Python package graphviz always passes.
    command_.pipeline.obeys_layout_attr =
        !given({"--layout", "--fold", "--wrap", "--pull"}) && !command_.opens_viewer();
    if (engine_ != "dot" && !given({"--layout"})) layout.method = Method::kForce;
    if (layout.method != Method::kLayered)
      refuse({"--fold", "--wrap"}, "has no effect outside the layered layout");
    if (layout.method == Method::kLayered) refuse({"--pull"}, "has no effect on the layered layout");
  }

  void add_output_flags() {
    flags_.push_back({"--render", "OUT", "write a picture, in the format of its extension", [&](auto path) {
                        command_.outputs.push_back({&format_of_path(path), std::string(path)});
                      }});
    flags_.push_back({"-T", "FORMAT", format_names(),
                      [&](auto name) {
                        format_named(name);
                        formats_.emplace_back(name);
                      },
                      format_names(" ")});
    flags_.push_back({"-o", "OUT", "where the matching -T goes (default: standard output)",
                      [&](auto path) { paths_.emplace_back(path); }});
    flags_.push_back(
        {"--save", "OUT.opw", "store the graph and its layout, to open elsewhere", [&](auto path) {
           command_.outputs.push_back({&format_named("opw"), std::string(path)});
         }});
    flags_.push_back({"--size", "WxH", "a picture's size in pixels, and the shape to wrap to",
                      [&](auto text) { command_.size = pixel_size(text); }});
    flags_.push_back({"--info", "", "print the graph's counts as JSON, without a layout",
                      [&](auto) { command_.info = true; }});
    flags_.push_back({"--stats", "FILE", "write times and memory as JSON",
                      [&](auto path) { command_.stats_path = path; }});
  }

  void add_style_flags() {
    PipelineOptions& pipeline = command_.pipeline;
    flags_.push_back({"--style", "NAME|FILE",
                      "a TOML file of rules, or " + style_names(", ") + "; may be repeated",
                      [&](auto name) { pipeline.styles.emplace_back(name); }, style_names(" ")});
    flags_.push_back({"--data", "FILE", "values for rules and queries: CSV or JSON, keyed by node name",
                      [&](auto path) { pipeline.data_path = path; }});
    flags_.push_back(
        {"--no-legend", "", "leave the legend out of a picture", [&](auto) { command_.legend = false; }});
  }

  [[nodiscard]] bool given(std::initializer_list<std::string_view> names) const {
    return std::ranges::find_first_of(parsed_.given, names) != parsed_.given.end();
  }

  void add_graphviz_flags() {
    LoadOptions& load = command_.pipeline.load;
    flags_.push_back({"-O", "", "name each -T output after its input: FILE.FORMAT", [](auto) {}});
    flags_.push_back({"-K", "ENGINE", "the layout, by Graphviz's name",
                      [&](auto name) {
                        if (graphviz_engine(name) != name || name.empty())
                          throw UsageError("expected one of dot, neato, sfdp, fdp");
                        engine_ = name;
                      },
                      "dot neato sfdp fdp"});
    flags_.push_back({"-n", "[2]", "keep the nodes' pos; -n2 keeps that of edges too", [&](auto level) {
                        command_.pipeline.given_positions =
                            level.empty() ? 1 : static_cast<int>(whole_number(level, 0, 2));
                      }});
    flags_.push_back({"-V", "", "print the version as Graphviz does", [&](auto) {
                        command_.reply = graphviz_version_line(engine_);
                        command_.replies_on_stderr = true;
                      }});
    flags_.push_back({"-G", "NAME=VALUE", "set a graph attribute",
                      [&](auto text) { load.graph_defaults.push_back(setting(text)); }});
    flags_.push_back({"-N", "NAME=VALUE", "set the nodes' default",
                      [&](auto text) { load.node_defaults.push_back(setting(text)); }});
    flags_.push_back({"-E", "NAME=VALUE", "set the edges' default",
                      [&](auto text) { load.edge_defaults.push_back(setting(text)); }});
  }

  void add_general_flags() {
    const auto help = [&](auto) {
      command_.reply = std::string(kUsage).append(describe_flags(flags_)).append(kExamples);
    };
    flags_.push_back({"-q", "[LEVEL]", "no warnings and no progress", [&](auto) { command_.quiet = true; }});
    flags_.push_back({"--version", "", "print the version",
                      [&](auto) { command_.reply = "opweave " OPWEAVE_VERSION "\n"; }});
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
        command_.outputs.push_back({i < formats_.size() ? &format_named(formats_[i]) : &format_of_path(path),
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

  void check() const {
    if (command_.inputs.empty() && !command_.opens_viewer())
      throw UsageError("name a file to read, or - for standard input");
    if (command_.inputs.size() > 1 && !command_.diff && !command_.as_graphviz && !command_.opens_viewer())
      throw UsageError("name one file, not " + std::to_string(command_.inputs.size()));
    if (command_.opens_viewer())
      return refuse({"--stats"}, "needs something to write: --render, --save, -T or --info");
    const bool lays_out =
        std::ranges::any_of(command_.outputs, [](const Output& out) { return out.format->needs_layout; });
    if (!lays_out)
      refuse({"--layout", "--bundle", "--bundle-strength", "--pull", "--fold", "--wrap", "--effort", "--seed",
              "--size", "--style", "--no-legend", "-K", "-n"},
             "has no effect, since nothing is laid out");
  }

  Command command_;
  std::vector<Flag> flags_;
  ViewFlags view_flags_;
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
