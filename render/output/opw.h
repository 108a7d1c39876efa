// The .opw file: a drawing, with the graph and the options that it was made from. See docs/opw.md.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/dot/settings.h"
#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/query/data_table.h"
#include "core/style/sheet.h"
#include "render/output/sink.h"
#include "render/scene/camera.h"

namespace opweave {

inline constexpr std::uint32_t kOpwVersion = 2;

struct SavedView {
  Vec centre;
  double zoom = 1;
  NodeId selected = kNone;
};

// A group of the source, one of SavedSource::repeats or a part of the overview; and the node or group of the
// drawing that shows it.
struct SavedBox {
  std::int32_t drawn_as = kNone;
  GroupId group = kNone;
  std::int32_t repeat = kNone;
  std::int32_t part = kNone;
};

// Another release may find or number repeats differently, so one is known by its count and a node within it.
struct SavedRepeat {
  NodeId node = kNone;
  std::int32_t count = 0;
  std::int32_t instance = 0;  // The block that is shown, or -1 if all are.
};

// The graph that a drawing is a view of.
struct SavedSource {
  Graph graph;
  DataTable data;
  std::vector<Setting> views;               // The options that make the drawing from it.
  std::vector<NodeId> node_of, origin;      // From its nodes to the drawing's, and back.
  std::vector<SavedBox> groups, collapsed;  // The drawing's groups, and its collapsed nodes.
  std::vector<SavedBox> opened, closed;     // By hand, against the views.
  std::vector<SavedRepeat> repeats;
  // Tells whether the overview's parts are still numbered as they were. Empty without an overview.
  std::vector<std::uint64_t> parts_hash;
  std::vector<std::array<std::int32_t, 2>> stacks;  // A part, and the block that it shows or -1.
};

// What `write_opw` stores.
struct DrawingToSave {
  const Graph& graph;
  const std::vector<Size>& size;  // Per node, as laid out.
  const Layout& layout;
  const std::vector<StyleSource>& styles;
  const DataTable* data = nullptr;
  std::optional<SavedView> view{};
  const SavedSource* source = nullptr;
  std::vector<Setting> layout_options{};
  std::vector<NodeId> pinned{};
};

// Other fonts give other sizes: after styling the graph, put `size` into Styled::size to match the layout.
struct SavedDrawing {
  Graph graph;
  std::vector<Size> size;
  Layout layout;
  std::vector<StyleSource> styles;
  DataTable data;
  std::optional<SavedView> view;
  std::optional<SavedSource> source{};  // Empty if `graph` is all there is.
  std::vector<Setting> layout_options{};
  std::vector<NodeId> pinned{};  // Nodes of `graph`.
};

void write_opw(const DrawingToSave& drawing, const Sink& sink);

// Also true of a file that is cut off within its signature.
bool is_opw(std::string_view bytes);
// Throws InputError, naming `file`, if it is cut off, damaged or of a later version.
SavedDrawing read_opw(std::string_view bytes, const std::string& file);

}  // namespace opweave
