#include "importers/formats.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.h"
#include "importers/dot/dot.h"
#include "importers/hlo/hlo.h"
#include "importers/hlo/hlo_proto.h"
#include "importers/input/encoding.h"
#include "importers/jaxpr/jaxpr.h"
#include "importers/mlir/mlir.h"
#include "importers/model_formats.h"
#include "importers/profile/xplane.h"
#include "importers/text/strings.h"
#include "importers/torch/torch.h"
#include "importers/tvm/tvm.h"

namespace opweave {
namespace {

constexpr std::string_view kKnownFormats =
    "jaxpr, MLIR, HLO, fx graphs, Inductor's IR, .pt2, ONNX, LiteRT, TensorRT's layers, GraphDef, nnabla, "
    "Relay, Relax, DOT, GraphML, GML, Matrix Market, edge lists, and its own, NetworkX's or Model Explorer's "
    "graph JSON";

// How much of a line, and of what follows it, may decide that a graph begins there.
constexpr std::size_t kWindowBytes = 4096;
// How much log text may precede a graph.
constexpr std::size_t kPreambleBytes = 16 << 20;

// DOT's reader applies the defaults itself, as it goes.
void apply_defaults(Graph& graph, const LoadOptions& options) {
  if (options.warn && !(options.node_defaults.empty() && options.edge_defaults.empty()))
    options.warn("-N and -E apply only to DOT; use --style for " + graph.format);
  set_graph_attrs(graph, options.graph_defaults);
}

struct TextFormat {
  bool (*starts)(std::string_view text);
  Graph (*read)(const Text& text, const LoadOptions& options);
};

constexpr std::array kTextFormats{
    TextFormat{starts_relay, read_relay},
    TextFormat{starts_relax, read_relax},
};

// The formats of which a log may hold many graphs.
constexpr std::array kLogFormats{hlo::find_stages, mlir::find_stages, torch::find_stages, jaxpr::find_stages};

[[noreturn]] void fail_unknown(const Text& text) {
  const Scanner scanner(text, {});
  if (trim(text.bytes).empty()) scanner.fail("the file is empty; check the command that wrote it");
  if (text.bytes.starts_with("version https://git-lfs"))
    scanner.fail("this is a Git LFS pointer, not the file itself; run 'git lfs pull'");
  if (text.bytes.find("async_compile = AsyncCompile()") != std::string_view::npos)
    scanner.fail(
        "this is the code that Inductor generated, not a graph; open ir_post_fusion.txt beside it, or log "
        "with TORCH_LOGS=ir_post_fusion");
  scanner.fail("this is not a graph in a known format; opweave reads " + std::string(kKnownFormats));
}

}  // namespace

Contents::Contents(std::string_view bytes, std::string name, LoadOptions options)
    : name_(std::move(name)), options_(std::move(options)) {
  if (options_.progress) options_.progress("read", 0);
  if (profile::starts_xplane(bytes)) {
    open_trace(bytes);
    return;
  }
  // A GraphDef begins much as HLO does, and is the harder to tell.
  if (hlo::starts_proto(bytes) && keep(hlo::read_proto(bytes, bytes, name_))) return;
  if (keep(read_binary_model(bytes, name_, options_))) return;

  archived_ = graph_in_archive(bytes, name_);
  if (archived_) name_ = archived_->name;
  const Text text{name_, clean_text(archived_ ? archived_->content.view() : bytes, storage_)};
  log_ = Log(text.bytes);
  // DOT may begin with comments that hold anything.
  const std::string_view preamble = text.bytes.substr(0, starts_dot(text.bytes, true) ? 0 : kPreambleBytes);
  for (std::size_t at = 0; (at = preamble.find_first_not_of(" \t\n", at)) != std::string_view::npos;
       at = preamble.find('\n', at))
    if (find_on_line(at)) return;

  // The likeliest reader can say what is wrong.
  if (starts_dot(text.bytes, true) || starts_dot(text.bytes, false)) {
    graphs_ = read_dot(text, options_);
  } else if (!keep(read_unmarked_model(text, options_))) {
    fail_unknown(text);
  }
}

void Contents::open_trace(std::string_view bytes) {
  trace_ = std::make_shared<const profile::Trace>(profile::read_xplane(bytes, name_));
  if (trace_->modules.empty())
    throw InputError(
        name_ + ": this trace holds no compiled module; open the model, and give the trace with --profile");
  for (const Graph& module : trace_->modules) keep(module);
}

// Returns whether a graph begins on the line at `offset`.
bool Contents::find_on_line(std::size_t offset) {
  const Text text{name_, log_.text(), offset};
  const std::string_view window = text.bytes.substr(offset, kWindowBytes);
  if (kLetter(window.front()) && starts_dot(window, true)) return graphs_ = read_dot(text, options_), true;
  for (const TextFormat& format : kTextFormats)
    if (format.starts(window)) return keep(format.read(text, options_));
  for (const auto find_stages : kLogFormats)
    if (stages_ = find_stages(log_, offset); !stages_.empty()) return true;
  return keep(read_text_model(window, text, options_));
}

bool Contents::keep(std::optional<Graph> graph) {
  if (graph) apply_defaults(graphs_.emplace_back(std::move(*graph)), options_);
  return graph.has_value();
}

Graph Contents::take(std::size_t index) {
  if (stages_.empty()) return std::move(graphs_[index]);
  const Stage& stage = stages_[index];
  Graph graph = stage.read({name_, log_.text().substr(0, stage.end), stage.start}, options_);
  if (graph.title.empty()) graph.title = stage.title;
  apply_defaults(graph, options_);
  return graph;
}

Graph Contents::take_first() {
  Graph graph = take(0);
  if (size() > 1 && options_.warn) options_.warn(only_the_first(name_, size()));
  return graph;
}

}  // namespace opweave
