// Chooses the parts of a graph that are laid out by themselves, and then placed as if each were one node.
#pragma once

#include <vector>

#include "core/layout/layered/sections.h"

namespace opweave::layered {

// A large body, or one of several equal blocks. In a folded drawing, a block and its counterpart in the other
// half are one piece.
struct Piece {
  int parent = kNone;
  GroupId group =
      kNone;  // The innermost group that holds all of it. That group's box is drawn round the piece.
  Section section = Section::kFirst;
  bool is_body = false;
};

inline constexpr int kWholeGraph = 0;

struct Pieces {
  std::vector<Piece> list;  // The whole graph comes first, and a parent before its children.
  Array<int> of_node;       // The innermost.
  // Per edge, or empty if none is. A wrapped drawing cuts the edges into the section that follows the fold,
  // and those by which a value that all blocks share reaches each of them.
  std::vector<std::uint8_t> is_cut{};
};

// Whether a body is large enough to be a piece in any drawing.
bool has_large_body(const LayoutInput& input);

// `section` may be empty. Without blocks, only bodies are pieces.
//
// Ensures:  no path leaves a piece and comes back to the same half of it.
// Cost:     O((nodes + edges) x the depth of the groups).
Pieces find_pieces(const LayoutInput& input, const std::vector<Section>& section, bool wraps,
                   bool with_blocks);

}  // namespace opweave::layered
