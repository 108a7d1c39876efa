#include "importers/model_formats.h"

#include <array>

#include "importers/json/json_formats.h"
#include "importers/matrix/matrix.h"
#include "importers/nnabla/nnabla.h"
#include "importers/onnx/onnx.h"
#include "importers/tensorflow/tensorflow.h"

namespace opweave {
namespace {

struct TextFormat {
  bool (*starts)(std::string_view text);
  Graph (*read)(const Text& text, const LoadOptions& options);
};

bool starts_json_graph(std::string_view text) {
  return starts_json(text) && (text.find("\"nodes\"") != std::string_view::npos ||
                               text.find("opweave-graph") != std::string_view::npos ||
                               text.find("\"graph_module\"") != std::string_view::npos);
}

constexpr std::array kTextFormats{
    TextFormat{starts_graphdef_text, read_graphdef_text},
    TextFormat{starts_nnabla, read_nnabla},
    TextFormat{starts_matrix_market, read_matrix_market},
    TextFormat{starts_json_graph, read_json},
};

}  // namespace

std::optional<Graph> read_binary_model(std::string_view bytes, const std::string& name,
                                       const LoadOptions& options) {
  if (starts_graphdef(bytes)) return read_graphdef(bytes, name);
  if (starts_onnx(bytes)) return read_onnx(bytes, name, options);
  return std::nullopt;
}

std::optional<Graph> read_text_model(std::string_view window, const Text& text, const LoadOptions& options) {
  for (const TextFormat& format : kTextFormats)
    if (format.starts(window)) return format.read(text, options);
  return std::nullopt;
}

std::optional<Graph> read_unmarked_model(const Text& text, const LoadOptions& options) {
  if (starts_json(text.bytes)) return read_json(text, options);
  if (starts_edge_list(text.bytes)) return read_edge_list(text, options);
  return std::nullopt;
}

}  // namespace opweave
