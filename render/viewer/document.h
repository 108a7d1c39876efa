// An open graph with all that is needed to draw it. It never changes: an edit makes a new one, which shares
// what it can with the old.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "render/scene/backdrop.h"
#include "render/viewer/host.h"
#include "render/viewer/outline.h"

namespace opweave {

// What a document is made from.
struct Recipe {
  std::string path, data_path;
  std::vector<StyleSource> styles;
  // The styles were not chosen by the user, so those of an .opw file replace them.
  bool takes_saved_styles = true;
  bool dark = false;
};

// Which files to read again.
enum class Reread : std::uint8_t { kNothing, kData, kAll };

struct Document {
  Recipe recipe;
  std::shared_ptr<const Graph> graph;
  std::shared_ptr<const DataTable> data;
  Styled styled;
  std::shared_ptr<const Layout> layout;
  bool layout_was_saved = false;
  std::optional<Scene> scene;
  Overview overview;
  GraphOutline outline;
  std::optional<SavedView> saved_view;
  std::string characters;  // Each one beyond ASCII that the graph or the data has.
  std::vector<std::string> warnings;
};

// `last` may be null only if all is read. Throws InputError, MachineError and Cancelled.
std::shared_ptr<const Document> build_document(const ViewerHost& host, Recipe recipe, Reread reread,
                                               const Document* last, const Progress& progress);

// Keeps its document alive.
inline std::shared_ptr<const Scene> scene_of(const std::shared_ptr<const Document>& document) {
  return {document, &*document->scene};
}

// The node of `to` that stands for node `v` of `from`, or kNone.
NodeId counterpart(const Document& from, NodeId v, const Document& to);

}  // namespace opweave
