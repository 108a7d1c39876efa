// A folder into which a compiler has dumped its graphs.
#pragma once

#include <string>
#include <vector>

namespace opweave {

// The folder's dumps in the order in which they were written. Of a folder that XLA or torch.compile has
// filled, at any depth, these are the graphs, each in one form. Of any other, they are all files, by their
// names, with numbers by value: 2_fold before 10_fuse. Subfolders count only where there is no file beside
// them.
std::vector<std::string> dumps_in_folder(const std::string& folder);

// By its name: a profile of JAX, which also holds the compiled program.
bool is_xplane(const std::string& path);

// Whether comparing two neighbours among those says anything: not so across XLA's modules, from a forward to
// a backward graph, or from an fx graph to Inductor's IR.
bool is_next_pass(const std::string& before, const std::string& after);

}  // namespace opweave
