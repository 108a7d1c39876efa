#include "importers/json/json_formats.h"

#include "importers/json/graph_json.h"
#include "importers/json/model_explorer.h"
#include "importers/json/torch_export.h"
#include "importers/text/trailer.h"

namespace opweave {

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
    if (json::is_model_explorer(document.root())) return json::read_model_explorer(document);
    return json::read_graph_json(document);
  });
  skip_trailer(scanner, options);
  return graph;
}

}  // namespace opweave
