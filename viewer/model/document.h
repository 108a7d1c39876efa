// An open graph with all that is needed to draw it. It never changes: an edit makes a new one, which shares
// what it can with the old.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/diff/diff.h"
#include "render/scene/backdrop.h"
#include "viewer/model/arrangement.h"
#include "viewer/model/host.h"
#include "viewer/model/outline.h"
#include "viewer/model/structure.h"

namespace opweave {

// What a document is made from.
struct Recipe {
  std::string path, data_path;
  std::vector<std::string>
      timeline;               // If not empty: one file for each pass of a compiler, `path` among them.
  bool shows_changes = true;  // Since the pass before.
  Structure structure;
  Arrangement arrangement;
  std::vector<StyleSource> styles;
  // The styles were not chosen by the user, so those of an .opw file replace them.
  bool takes_saved_styles = true;
  bool dark = false;

  [[nodiscard]] std::size_t pass() const {
    return std::find(timeline.begin(), timeline.end(), path) - timeline.begin();
  }
};

// How far back a change reaches. Each includes those before it.
enum class Redo : std::uint8_t { kStyle, kStructure, kData, kFile };

struct SourceGraph {
  std::shared_ptr<const Graph> graph;  // As in the file, or merged with the pass before.
  std::shared_ptr<const Graph> own;    // As in the file.
  std::vector<NodeId> node_of_own;     // Empty unless merged.
  std::optional<std::array<std::int64_t, kChangeNames.size()>> changes;
};

struct Document {
  Recipe recipe;
  std::shared_ptr<const SourceGraph> source;
  std::shared_ptr<const DataTable> source_data;
  std::shared_ptr<const ShownGraph> shown;
  Styled styled;
  std::shared_ptr<const Layout> layout;
  bool layout_was_saved = false;
  std::optional<Scene> scene;
  Overview overview;
  GraphOutline outline;
  std::optional<SavedView> saved_view;
  std::string characters;  // Each one beyond ASCII that the graph or the data has.
  std::vector<std::string> warnings;

  // Whether it shows the same program as the document before it. If so, each node's counterpart there and
  // back, or kNone.
  bool continues = false;
  std::vector<NodeId> from_last, to_last;

  [[nodiscard]] const Graph& graph() const { return *shown->graph; }
  [[nodiscard]] const DataTable& data() const { return *shown->data; }
};

// `last` may be null only with Redo::kFile. Throws InputError, MachineError and Cancelled.
std::shared_ptr<const Document> build_document(const ViewerHost& host, Recipe recipe, Redo redo,
                                               const Document* last, const Progress& progress,
                                               SketchBoard& board);

// Keeps its document alive.
inline std::shared_ptr<const Scene> scene_of(const std::shared_ptr<const Document>& document) {
  return {document, &*document->scene};
}

// The recipe's styles, after those that the document itself calls for.
std::vector<StyleSource> styles_of(const Document& document);

}  // namespace opweave
