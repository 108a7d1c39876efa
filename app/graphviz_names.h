// Standing in for Graphviz's programs.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace opweave {

// "dot", "neato", ... if the program was started under that name, else empty.
std::string_view graphviz_engine(std::string_view program);

// What -V prints. Callers look for "graphviz version X.Y.Z " in it.
std::string graphviz_version_line(std::string_view program);

// The name that -O gives to the picture of a file's `index`-th graph. `format` is as given to -T.
std::string automatic_output_name(const std::string& input, std::size_t index, std::string_view format);

// `opweave link-graphviz FOLDER`. `arguments` follow that word.
void link_graphviz_names(std::span<const std::string> arguments);

}  // namespace opweave
