// What a page and its server, or its worker, say to each other. Both ends are of one build, so unlike a
// file's, this format may change at any time. The readers throw InputError.
#pragma once

#include <string>
#include <string_view>

#include "engine/document.h"

namespace opweave {

// Which of a server's graphs is wanted. No request names a path.
struct SourceChoice {
  int step = kNone;      // In the timeline. kNone: what the server was started on.
  int baseline = kNone;  // The step to compare with.
  int run = 0;           // Of the profile.
  bool operator==(const SourceChoice&) const = default;

  static SourceChoice of(const Recipe& recipe);
  // As the query of a URL.
  [[nodiscard]] std::string query() const;
};

// Reads the recipe's files, and packs the graph with its data, its styles and the warnings. Fills in the
// recipe's timeline if its file holds several graphs.
std::string pack_source(Recipe& recipe, const Progress& progress);
// Gives `recipe` the paths of what was read.
std::shared_ptr<const Source> unpack_source(std::string_view bytes, Recipe& recipe, const Context& context);

std::string pack_layout_request(const LayoutInput& input, const LayoutOptions& options);
// Of `here`, the back end, the device and the progress count.
std::string answer_layout_request(std::string_view request, const LayoutOptions& here);
Layout unpack_layout(std::string_view answer, const LayoutInput& input);

}  // namespace opweave
