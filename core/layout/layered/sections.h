// The sections of a drawing: the half that flows down, the half that climbs back beside it, and what follows
// both.
//
//      first   return          A training step's forward pass, backward pass and update.
//        |       ^             A U-Net has only the two halves, and most graphs only the first section.
//        v       |
//        +-------+
//      after
//        |
//        v
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layered/layer_assignment.h"

namespace opweave::layered {

// Up to kAfter, the values are those of LayoutInput::phase. Only a piece can be in both halves.
enum class Section : std::uint8_t { kFirst, kReturn, kAfter, kBoth };

// Per node, or empty if all are in the first section. An update is set apart if the drawing is folded, or if
// it `wraps`.
//
// Ensures:  no edge of an acyclic graph leads to an earlier section.
// Cost:     O(edges log edges).
std::vector<Section> find_sections(const LayoutInput& input, Choice fold, bool wraps);

// Which way the parts of a graph flow. Any column may be empty.
struct Bearings {
  std::vector<Section> section;      // Per node.
  std::vector<std::uint8_t> climbs;  // Per edge: its head belongs above its tail.
  // Per way: the nodes that must have the first layer to themselves, and the last.
  std::vector<NodeId> gates[2];
};
// For a graph without pieces: an edge climbs if it leads from the returning half to the same.
Bearings bearings_of(const LayoutInput& input, std::vector<Section> section);

// Gives each node its layer.
//
// Ensures:  an edge of an acyclic graph points upwards if it climbs, and otherwise downwards. A rung may
// point either way.
Layering layer_sections(const LayoutInput& input, const Degrees& degrees, const Bearings& bearings,
                        const LayerGoal& goal);

}  // namespace opweave::layered
