// The part of a graph that the user has chosen to see: filtered, rolled up and collapsed, in that order.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/repeats/repeats.h"
#include "core/views/steps.h"
#include "render/scene/scene.h"

namespace opweave {

// Names a box whatever else is rolled up or collapsed: a group of the source, or a repeat.
struct BoxKey {
  GroupId group = kNone;
  std::int32_t repeat = kNone;
  auto operator<=>(const BoxKey&) const = default;
};

struct Structure {
  std::vector<ViewStep> steps;
  bool rolled = false;
  std::map<std::int32_t, std::int32_t> instance_of_repeat;  // Or kUnrolled. Others show their first.
  int depth = 0;                     // Groups this deep or deeper are collapsed; 0: none.
  std::optional<Query> collapse;     // So are groups that it matches wholly.
  std::map<BoxKey, bool> collapsed;  // Overrides both.

  // Takes over the last steps where it can, so that the user can undo them box by box.
  static Structure of(std::vector<ViewStep> steps);
  // Repeats are counted anew after a change to the steps.
  void add_step(ViewStep step);
};

struct ShownGraph {
  std::shared_ptr<const Graph> graph;
  std::shared_ptr<const DataTable> data;
  std::vector<NodeId> node_of, origin;  // From the source's nodes, and back.
  std::vector<BoxKey> key_of_group;
  std::map<NodeId, BoxKey> key_of_collapsed;

  // What the repeats were found in: the graph after the steps.
  std::shared_ptr<const Graph> filtered;
  std::shared_ptr<const Repeats> repeats;
  std::vector<NodeId> node_of_filtered;
};

ShownGraph show_structure(std::shared_ptr<const Graph> source, std::shared_ptr<const DataTable> data,
                          const Structure& structure, const std::function<void(const std::string&)>& warn);

// The instances in which some op has other attributes than it has in most instances.
std::vector<std::int32_t> unusual_instances(const ShownGraph& shown, std::int32_t repeat);

// Names each written-out block that no group names, and the run of them in each column.
void add_step_landmarks(const ShownGraph& shown, const Structure& structure, Scene& scene);

}  // namespace opweave
