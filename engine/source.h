// A graph as it was read, before any view, with all that its file holds beside it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/diff/diff.h"
#include "engine/context.h"
#include "engine/recipe.h"
#include "importers/profile/profile.h"
#include "render/output/opw.h"

namespace opweave {

// What an .opw file adds to its graph.
struct StoredDrawing {
  Structure structure;
  std::shared_ptr<const ShownGraph> shown;  // What `structure` gave when the file was saved.
  std::shared_ptr<const Layout> layout;     // Null if attributes that it follows have been changed.
  std::vector<Size> size;                   // Per node, as laid out.
  std::vector<Setting> layout_options;
  std::set<NodeId> pinned;
  std::vector<StyleSource> styles;
  std::optional<SavedView> view;
};

using ChangeCounts = std::array<std::int64_t, kChangeNames.size()>;

struct Comparison {
  struct Step {
    std::string old_path, new_path;
    ChangeCounts counts;
  };
  ChangeCounts counts{};
  std::vector<Step> steps;              // From each dump to the next, if there are more than two.
  std::shared_ptr<const Analyses> own;  // The newer graph alone.
  std::vector<NodeId> node_of_own;
};

// What a server has added to the graph that it sent.
struct Served {
  std::optional<ProfileSummary> profile;
  std::optional<std::vector<StyleSource>> styles;
};

struct Source {
  std::shared_ptr<const ShownGraph> whole;  // Of a comparison: both graphs as one.
  std::optional<StoredDrawing> stored{};
  std::optional<Comparison> comparison{};
  // If the recipe prefers a timeline and the file holds several graphs: the path of each, and which this is.
  std::vector<std::string> timeline{};
  std::size_t step = 0;
  std::shared_ptr<const profile::Trace> trace{};  // If the graph came out of one.
  std::optional<Served> served{};

  [[nodiscard]] const Graph& graph() const { return whole->graph(); }
};

std::shared_ptr<const Source> source_of(Graph graph);

// All of these throw InputError. Of the recipe, the first three take only -G, -N and -E.
std::shared_ptr<const Source> source_of_bytes(std::string_view bytes, const std::string& name,
                                              const Recipe& recipe, Context& context);
// `path` may choose a graph within the file (engine/timeline.h). Of a folder, the first dump is read.
// `expects_layout` lets CUDA start while a large file is parsed.
std::shared_ptr<const Source> source_of_file(const std::string& path, const Recipe& recipe, Context& context,
                                             bool expects_layout = false);
// Every graph of the file: DOT can hold several.
std::vector<std::shared_ptr<const Source>> sources_of_file(const std::string& path, const Recipe& recipe,
                                                           Context& context);
// The recipe's input, compared with its baseline if it has one, and with its graph attributes.
std::shared_ptr<const Source> read_source(const Recipe& recipe, Context& context, bool expects_layout);

}  // namespace opweave
