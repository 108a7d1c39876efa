// The browser viewer as one HTML file. See docs/browser.md.
#pragma once

#include <string>
#include <string_view>

#include "engine/writers.h"

namespace opweave {

// The page with no graph in it. Throws MachineError if this build was made without it.
std::string_view empty_page();
// The page cannot hold a copy of itself, so it hands one over before it writes another.
void set_empty_page(std::string html);

// The .opw file that a page shows. A large network that has no view of its own starts as its overview.
void write_page_graph(const WriteJob& job, const Sink& sink);
// The page, with that graph in it.
void write_page(const WriteJob& job, const Sink& sink);
// The page that asks a server for the recipe's graph.
void write_served_page(const Recipe& recipe, const Sink& sink);

}  // namespace opweave
