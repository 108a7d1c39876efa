#include "importers/model_formats.h"

#include <algorithm>
#include <array>

#include "importers/json/json_formats.h"
#include "importers/matrix/matrix.h"
#include "importers/nnabla/nnabla.h"
#include "importers/onnx/onnx.h"
#include "importers/onnx/text.h"
#include "importers/plain/plain.h"
#include "importers/refusals.h"
#include "importers/tensorflow/tensorflow.h"
#include "importers/tflite/tflite.h"

namespace opweave {
namespace {

struct TextFormat {
  bool (*starts)(std::string_view text);
  Graph (*read)(const Text& text, const LoadOptions& options);
};

bool starts_json_graph(std::string_view text) {
  constexpr std::array<std::string_view, 5> kMarks{"\"nodes\"", "opweave-graph", "\"graph_module\"",
                                                   "\"Layers\"", "\"LayerType\""};
  return starts_json(text) && std::ranges::any_of(kMarks, [&](std::string_view mark) {
           return text.find(mark) != std::string_view::npos;
         });
}

constexpr std::array kTextFormats{
    TextFormat{starts_onnx_textproto, read_onnx_textproto},
    TextFormat{starts_onnx_syntax, read_onnx_syntax},
    TextFormat{starts_graphml, read_graphml},
    TextFormat{starts_gml, read_gml},
    TextFormat{starts_graphdef_text, read_graphdef_text},
    TextFormat{starts_nnabla, read_nnabla},
    TextFormat{starts_matrix_market, read_matrix_market},
    TextFormat{starts_json_graph, read_json},
};

}  // namespace

std::optional<Graph> read_binary_model(std::string_view bytes, const std::string& name,
                                       const LoadOptions& options) {
  if (const auto refusal = binary_refusal(bytes))
    throw InputError(name + ": byte 0: " + std::string(*refusal));
  if (starts_tflite(bytes)) return read_tflite(bytes, name, options);
  if (starts_graphdef(bytes)) return read_graphdef(bytes, name, options);
  if (starts_onnx(bytes)) return read_onnx(bytes, name, options);
  return std::nullopt;
}

std::optional<Graph> read_text_model(std::string_view window, const Text& text, const LoadOptions& options) {
  for (const TextFormat& format : kTextFormats)
    if (format.starts(window)) return format.read(text, options);
  if (const auto refusal = text_refusal(window)) Scanner(text, {}).fail(*refusal);
  // Asking every format about each line of a long edge list would take longer than reading it.
  constexpr std::size_t kLongList = 256 << 10;
  return text.start == 0 && text.bytes.size() > kLongList ? read_even_edge_list(text, options) : std::nullopt;
}

std::optional<Graph> read_unmarked_model(const Text& text, const LoadOptions& options) {
  if (starts_json(text.bytes)) return read_json(text, options);
  return read_edge_list(text, options);
}

}  // namespace opweave
