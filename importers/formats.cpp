#include "importers/formats.h"

#include <algorithm>
#include <array>
#include <optional>

#include "importers/archive/archive.h"
#include "importers/dot/dot.h"
#include "importers/hlo/hlo.h"
#include "importers/input/encoding.h"
#include "importers/jaxpr/jaxpr.h"
#include "importers/mlir/mlir.h"
#include "importers/model_formats.h"
#include "importers/text/strings.h"
#include "importers/tvm/tvm.h"

namespace opweave {
namespace {

constexpr std::string_view kKnownFormats =
    "jaxpr, MLIR, HLO, ONNX, .pt2, GraphDef, nnabla, Relay, Relax, DOT, Matrix Market, edge lists, and its "
    "own or Model Explorer's graph JSON";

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

std::vector<Graph> only(Graph graph, const LoadOptions& options) {
  apply_defaults(graph, options);
  std::vector<Graph> graphs;
  graphs.push_back(std::move(graph));
  return graphs;
}

struct TextFormat {
  bool (*starts)(std::string_view text);
  Graph (*read)(const Text& text, const LoadOptions& options);
};

constexpr std::array kTextFormats{
    TextFormat{starts_hlo, read_hlo},
    TextFormat{starts_mlir, read_mlir},
    TextFormat{starts_relay, read_relay},
    TextFormat{starts_relax, read_relax},
};

// The graph that begins on the line at `text.start`, if one does.
std::optional<std::vector<Graph>> read_from_line(Text text, const LoadOptions& options) {
  const std::string_view window = text.bytes.substr(text.start, kWindowBytes);
  if (kLetter(window.front()) && starts_dot(window, true)) return read_dot(text, options);
  for (const TextFormat& format : kTextFormats)
    if (format.starts(window)) return only(format.read(text, options), options);
  if (auto model = read_text_model(window, text, options)) return only(std::move(*model), options);
  const std::optional<std::size_t> column = find_jaxpr(window.substr(0, window.find('\n')));
  if (!column) return std::nullopt;
  text.start += *column;
  return only(read_jaxpr(text, options), options);
}

[[noreturn]] void fail_unknown(const Text& text) {
  const Scanner scanner(text, {});
  if (trim(text.bytes).empty()) scanner.fail("the file is empty; check the command that wrote it");
  if (text.bytes.starts_with("version https://git-lfs"))
    scanner.fail("this is a Git LFS pointer, not the file itself; run 'git lfs pull'");
  scanner.fail("this is not a graph in a known format; opweave reads " + std::string(kKnownFormats));
}

}  // namespace

std::vector<Graph> read_any_format(std::string_view bytes, const std::string& name,
                                   const LoadOptions& options) {
  if (auto model = read_binary_model(bytes, name, options)) return only(std::move(*model), options);

  const std::optional<ArchivedGraph> archived = graph_in_archive(bytes, name);
  std::string storage;
  const Text text{archived ? archived->name : name,
                  clean_text(archived ? archived->content.view() : bytes, storage)};
  // DOT may begin with comments that hold anything.
  if (starts_dot(text.bytes, true)) return read_dot(text, options);
  const std::string_view preamble = text.bytes.substr(0, kPreambleBytes);
  for (std::size_t at = 0; (at = preamble.find_first_not_of(" \t\n", at)) != std::string_view::npos;
       at = preamble.find('\n', at))
    if (auto graphs = read_from_line({text.name, text.bytes, at}, options)) return std::move(*graphs);

  // Nothing is certain. The likeliest reader can say what is wrong.
  if (starts_dot(text.bytes, false)) return read_dot(text, options);
  if (auto model = read_unmarked_model(text, options)) return only(std::move(*model), options);
  fail_unknown(text);
}

}  // namespace opweave
