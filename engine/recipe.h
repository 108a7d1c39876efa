// What to show. Every front end fills one in, through the table of engine/options.h, and gets a Document for
// it.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/dot/settings.h"
#include "core/layout/layout.h"
#include "core/style/sheet.h"
#include "core/views/structure.h"
#include "render/output/renderer_choice.h"

namespace opweave {

struct Source;

// A file, or a graph that is in memory already.
struct Input {
  std::string path;
  std::shared_ptr<const Source> source{};

  [[nodiscard]] bool empty() const { return path.empty() && !source; }
};

// How the graph is laid out.
struct Arrangement {
  LayoutOptions options;
  std::string engine;             // Graphviz's -K. A DOT graph's own `layout` wins over it.
  int given_positions = 0;        // Graphviz's -n: 1 keeps the nodes' `pos`, and 2 that of the edges too.
  bool method_is_chosen = false;  // Else a file's own choice replaces `options.method`.
  bool afresh = false;            // Sets aside the layout of an .opw file.
  std::set<NodeId> pinned;        // Of the source. A force layout leaves them where they are.

  // These hold for one layout only.
  std::optional<std::pair<NodeId, Point>> moved;  // A node of the source, and where it was dragged to.
  bool settle_again = false;
};

struct PixelSize {
  int width = 0, height = 0;  // 0: a size that suits the drawing.
};

// How a finished document is written.
struct Picture {
  PixelSize size;
  bool legend = true;
  bool drawn_only = false;  // An .opw or HTML file leaves out what is collapsed or rolled up.
  RendererChoice renderer = RendererChoice::kAuto;
};

struct Recipe {
  Input input;
  Input baseline;                     // If not empty, the document shows what has changed since this.
  std::vector<std::string> timeline;  // If not empty: one path for each pass of a compiler.
  bool prefers_timeline = false;      // A file with several graphs becomes the timeline.
  std::vector<Setting> graph_attrs, node_attrs, edge_attrs;      // Graphviz's -G, -N and -E.
  std::map<std::string, std::int64_t, std::less<>> fixed_sizes;  // --dim

  std::string data_path;
  std::shared_ptr<const std::string> data_text;  // In place of a file.
  std::vector<std::string> profile_paths;  // A trace, and perhaps the compiled module that it was taken of.
  std::int32_t profile_run = 0;            // From 1; 0 is the mean of all.

  Structure structure;  // Comes after the views of an .opw file.
  bool expand = false;  // Sets those aside.
  std::optional<int> radius;
  bool prefers_overview = false;  // A large network with no view of its own starts as its overview.

  std::optional<std::vector<StyleSource>> styles;  // If absent: those of an .opw file.
  std::string look;                                // A built-in style that lies under them.
  std::string color_by;                            // A field, whose heat scale lies over them.
  bool dark = false;                               // The viewer's theme, which is never saved.

  Arrangement arrangement;
  Picture picture;
  int threads = 0;  // 0: one for each core.

  std::vector<Setting> given;  // The options that have been set, in order: each one's flag and value.
  bool is_served = false;      // The paths name files of a server, which reads them (engine/exchange.h).

  [[nodiscard]] bool was_given(std::string_view flag) const {
    return std::ranges::count(given, flag, &Setting::key) > 0;
  }
};

}  // namespace opweave
