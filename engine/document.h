// The one pipeline, from a Recipe to a Document.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/style/styled.h"
#include "engine/arrange.h"
#include "engine/source.h"

namespace opweave {

// Never changes once it is made, so threads may share it. Copies share their parts.
struct Document {
  Recipe recipe;  // As it was asked for.
  std::shared_ptr<const Source> source;
  std::shared_ptr<const ShownGraph> whole;  // The source's graph, with the recipe's data.
  std::shared_ptr<const ShownGraph> shown;
  std::optional<ProfileSummary> profile;

  // The recipe's, with what it leaves to the file filled in.
  Structure structure;
  Arrangement arrangement;
  std::vector<StyleSource> styles;

  // Both are null unless it has been drawn.
  std::shared_ptr<const Styled> styled;
  std::shared_ptr<const Layout> layout;
  bool layout_was_saved = false;
  std::optional<SavedView> saved_view;  // Where the author of a saved layout was looking.

  [[nodiscard]] const Graph& graph() const { return shown->graph(); }
  [[nodiscard]] const DataTable& data() const { return *shown->data; }
  // `styles`, after those that the adapter and a comparison call for, and before that of --color-by.
  [[nodiscard]] std::vector<StyleSource> all_styles() const;
};

// How far back a change reaches. Each includes those before it.
enum class Redo : std::uint8_t { kStyle, kStructure, kData, kFile };

struct Making {
  bool draws = true;               // Else it stops before styles and layout.
  const Document* last = nullptr;  // Lends all that `redo` does not reach.
  Redo redo = Redo::kFile;
  // Told every node's centre now and then while a force layout settles. May be empty.
  std::function<void(const Graph&, const Styled&, const std::vector<Point>&)> watch{};
  bool for_picture = false;  // The recipe's picture will be drawn, so its key is prepared beside the layout.
  // A page puts these two in other hands. The first may amend the recipe.
  std::function<std::shared_ptr<const Source>(Recipe&, Context&, bool expects_layout)> read = read_source;
  Layouter layouter = lay_out;
};

// The user's choice of method comes first. An .opw file's options come next, and the user's others amend
// them. A DOT graph's `layout` comes last, though before -K, which the Python package graphviz always passes.
Arrangement arrangement_for(Recipe recipe, const Source& source);

// Whether the recipe leaves it to the graph of `read` to be shown as its overview, and that graph calls for
// it.
bool starts_as_overview(const Recipe& recipe, const Document& read);

// Throws InputError, MachineError and Cancelled.
Document make_document(Recipe recipe, Context& context, const Making& making = {});

}  // namespace opweave
