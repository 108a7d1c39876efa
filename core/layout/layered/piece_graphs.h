// Gives each piece a graph of its own, in which its children are single nodes.
//
// An edge crosses a piece's border at a *gate* (o). That is a node without size in the piece's graph, and a
// port of the piece in its parent's. An edge that is cut does not cross. Instead each of its ends gets a
// *tag* (7), which is drawn as a connector.
//
//     +-------o---o------+
//     |       |   |      |
//     |      [a] [b]-(7) |
//     |        \ /       |
//     |        [c]       |
//     +---------o--------+
#pragma once

#include <vector>

#include "core/layout/layered/one_piece.h"
#include "core/layout/layered/passes/stamp_edges.h"
#include "core/layout/layered/pieces.h"

namespace opweave::layered {

// What a node of a piece's graph stands for.
struct StandIn {
  // A junction gathers the edges of a child's gate, so that they share a trunk. A bus is one with a count.
  enum Kind : std::uint8_t { kNode, kPiece, kGate, kTagOut, kTagIn, kJunction, kBus };
  Kind kind = kNode;
  bool mixes = false;  // For a gate: different values pass through it.
  // The node, the piece or the tag's number. For a gate or a bus, how many values it carries.
  int number = 0;
};

// What an edge of a piece's graph stands for. The fields with two entries are for its tail and its head.
struct Passage {
  int gate[2] = {kNone, kNone};  // If that end is a piece: the gate, as a node of that piece's graph.
  int via[2] = {kNone, kNone};   // If that end is a junction: the edge between it and the piece.
};

struct PieceGraph {
  // Of several equal pieces, only the prototype keeps these three. Its sizes are the largest of all.
  LayoutInput input;
  Bearings bearings;
  std::vector<Passage> passages;  // Per edge.

  int prototype = kNone;
  int height = 0;                     // In the tree of pieces.
  std::vector<StandIn> stand_ins;     // Per node.
  std::vector<GroupId> source_group;  // Per group.
  // Per edge: the first of the input's edges that take it, which is the one that inks it. A *guide* has none:
  // it only keeps two equal pieces in line.
  std::vector<EdgeId> owners;
};

struct PieceGraphs {
  std::vector<PieceGraph> of_piece;
  // Edge e takes stages[first_stage[e] .. first_stage[e + 1]].
  Array<int> first_stage;
  Array<Stage> stages;
  int tag_count = 0;
};

// The children's sizes and ports are left for the caller to fill in, once it has drawn them.
//
// Ensures:  pieces with the same prototype have the same graph, but for the sizes.
PieceGraphs make_piece_graphs(const LayoutInput& input, const std::vector<Section>& section,
                              const Pieces& pieces);

// Gives each of `pieces`, which are those of one height, the first equal one as its prototype.
void find_prototypes(std::span<const int> pieces, PieceGraphs& graphs);

// Draws each prototype. The result has an entry for each piece.
std::vector<Layout> draw_pieces(const LayoutInput& input, const LayoutOptions& options, const Pieces& pieces,
                                PieceGraphs& graphs, bool wraps, Packing packing, BackendChoice& backend,
                                Stopwatch& stopwatch);

// Puts a copy of its prototype's drawing in the place of each piece, and joins the stages of each edge.
Layout stamp_pieces(const LayoutInput& input, const PieceGraphs& graphs, const std::vector<Layout>& drawings,
                    BackendChoice& backend);

}  // namespace opweave::layered
