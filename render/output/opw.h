// The .opw file: a graph, its layout, its styles and a view of it. See docs/opw.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/query/data_table.h"
#include "core/style/sheet.h"
#include "render/output/sink.h"
#include "render/scene/camera.h"

namespace opweave {

inline constexpr std::uint32_t kOpwVersion = 1;

struct SavedView {
  Vec centre;
  double zoom = 1;
  NodeId selected = kNone;
};

// What `write_opw` stores.
struct DrawingToSave {
  const Graph& graph;
  const std::vector<Size>& size;  // Per node, as laid out.
  const Layout& layout;
  const std::vector<StyleSource>& styles;
  const DataTable* data = nullptr;
  std::optional<SavedView> view{};
};

// Other fonts give other sizes: after styling the graph, put `size` into Styled::size to match the layout.
struct SavedDrawing {
  Graph graph;
  std::vector<Size> size;
  Layout layout;
  std::vector<StyleSource> styles;
  DataTable data;
  std::optional<SavedView> view;
};

void write_opw(const DrawingToSave& drawing, const Sink& sink);

// Also true of a file that is cut off within its signature.
bool is_opw(std::string_view bytes);
// Throws InputError, naming `file`, if it is cut off, damaged or of a later version.
SavedDrawing read_opw(std::string_view bytes, const std::string& file);

}  // namespace opweave
