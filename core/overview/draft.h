// The tree while it is being built, and the steps that build it. Parts are in no order yet.
#pragma once

#include <functional>

#include "core/analysis/motifs.h"
#include "core/overview/architecture.h"

namespace opweave::overview {

struct Draft {
  explicit Draft(const Analyses& analyses)
      : graph(analyses.graph()),
        flow(analyses.flow()),
        roles(analyses.roles()),
        phases(analyses.phases()),
        motifs(analyses.motifs()),
        part_of_node(graph.node_count(), kNone) {}

  PartId add(Part part) {
    const auto id = static_cast<PartId>(parts.size());
    for (const PartId child : part.children) parts[child].parent = id;
    parts.push_back(std::move(part));
    return id;
  }
  void adopt(PartId parent, PartId child) {
    parts[parent].children.push_back(child);
    parts[child].parent = parent;
  }
  void set_children(PartId parent, std::vector<PartId> children) {
    for (const PartId child : children) parts[child].parent = parent;
    parts[parent].children = std::move(children);
  }

  const Graph& graph;
  const Flow& flow;
  const Roles& roles;
  const Phases& phases;
  const Motifs& motifs;
  std::vector<Part> parts;
  std::vector<PartId> part_of_node;
};

// Gives every op of the forward pass that computes data to a layer. Returns the outermost layers.
std::vector<PartId> find_layers(Draft& draft);

// Gives each node of a phase that has no part yet to that of its first user, else of an operand, else to
// `rest()`.
void place_the_rest(Draft& draft, Phase phase, const std::function<PartId()>& rest);

std::vector<Link> find_links(const Draft& draft);

// Names the layers, and gives them their tokens.
void name_layers(Draft& draft);
// For a part that has just been made of others.
void name_by_content(Draft& draft, PartId part);
// For some nodes that are nothing in particular: their commonest ops.
std::string name_by_ops(const Graph& graph, std::span<const NodeId> nodes);

// Orders the layers, and gathers them into stacks, loops and blocks. Returns the forward pass.
PartId arrange_layers(Draft& draft, const std::vector<PartId>& layers);

// The backward pass or the update, in the image of the forward pass. kNone if the graph has no such phase.
PartId mirror(Draft& draft, PartId forward, const std::vector<PartId>& layers, Phase phase);

}  // namespace opweave::overview
