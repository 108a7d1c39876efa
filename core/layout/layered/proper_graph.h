// The proper layered graph, in which every link joins two neighbouring layers.
#pragma once

#include <vector>

#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {

// Owns the arrays that a ProperView shows to the passes. records.h describes them.
struct ProperGraph {
  std::vector<int> first_vertex;
  Array<int> segment_of_vertex;
  Array<Trait> trait;
  Array<int> first_half_link[2];
  Array<HalfLink> half_links[2];
  Array<int>
      link_of_half_link_above;  // A half-link that leads down needs no such map: it has its link's number.
  Array<int> leg_of_link;       // kNone for a link within a segment.
  Array<int> top_vertex;        // Per segment.
  std::vector<int> segments_begun;  // Per layer: how many segments have their top vertex in it.
  std::vector<int> first_link;      // Per layer, and one more: of the gap below it.
};

// A proper graph and its legs, in the memory of a machine.
struct ProperArrays {
  ProperView graph;
  Span<const int> link_of_half_link_above, leg_of_link, top_vertex;
  Span<const Leg> legs;
};

// Lists all segments from left to right. Boxes nest, the halves of a fold lie apart, and the rest follows the
// order of the source.
Array<int> initial_order(const SparseGraph& sparse);

// Gives each segment a vertex in every layer that it reaches, and joins the vertices by links. It also tells
// each leg its links.
//
// Ensures: within each layer, the vertices' numbers are a valid order: boxes nest, and the halves lie apart.
ProperGraph make_proper_graph(const LayoutInput& input, const Degrees& degrees, SparseGraph& sparse);

// Returns the vertex in each slot.
//
// Requires: `sparse.root_way` is set.
// Ensures:  no links cross.
Array<int> order_tree(const LayoutInput& input, const SparseGraph& sparse, const ProperGraph& proper);

inline ProperView view_of(const SparseGraph& sparse, const ProperGraph& proper) {
  return {.layer_count = sparse.layer_count,
          .first_vertex = proper.first_vertex,
          .trait = proper.trait,
          .segment_of_vertex = proper.segment_of_vertex,
          .segments = sparse.segments,
          .first_half_link = {proper.first_half_link[kAbove], proper.first_half_link[kBelow]},
          .half_links = {proper.half_links[kAbove], proper.half_links[kBelow]}};
}

}  // namespace opweave::layered
