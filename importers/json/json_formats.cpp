#include "importers/json/json_formats.h"

#include <array>

#include "importers/json/graph_json.h"
#include "importers/json/model_explorer.h"
#include "importers/json/node_link.h"
#include "importers/json/tensorrt.h"
#include "importers/json/torch_export.h"
#include "importers/text/trailer.h"

namespace opweave {
namespace {

constexpr std::string_view kOnnxJson =
    "this is an ONNX model as JSON, which is not read; convert it with onnx.save(onnx.load(path), "
    "'model.onnx')";

// Known formats that are not read, by a key of their root.
constexpr auto kJsonRefusals = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ir_version", kOnnxJson},
    {"irVersion", kOnnxJson},
    {"adjacency", "this is NetworkX's adjacency JSON, which is not read; write it with node_link_data"},
    {"weightsManifest",
     "this is a TensorFlow.js model, which is not read; name the model that it was converted from"},
});

}  // namespace

bool starts_json(std::string_view text) {
  Scanner scanner({"", text}, {});
  scanner.accept('[');
  return scanner.accept('{') && scanner.accept('"');
}

Graph read_json(const Text& text, const LoadOptions& options) {
  Scanner scanner(text, {});
  const json::Document document(scanner);
  Graph graph = scanner.with_place([&] {
    if (json::is_torch_export(document.root())) return json::read_torch_export(document);
    if (json::is_tensorrt(document.root())) return json::read_tensorrt(document, options);
    if (json::is_node_link(document.root())) return json::read_node_link(document, options);
    if (json::is_model_explorer(document.root())) return json::read_model_explorer(document);
    for (const auto& [key, message] : kJsonRefusals)
      if (!json::member(document.root(), key).IsNull())
        document.fail(document.root(), key, std::string(message));
    return json::read_graph_json(document);
  });
  skip_trailer(scanner, options);
  return graph;
}

}  // namespace opweave
