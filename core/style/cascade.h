// Applies rules in order. Nodes to which the same rules apply share one result.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/style/sheet.h"

namespace opweave {

// A rule with its query and scales worked out for one graph.
struct BoundRule {
  const Rule* rule = nullptr;
  Selection selected;
  // Per scale in the order of Rule::scales, then per node: 0 without a value, else 1 .. kScaleLevels.
  std::vector<std::vector<std::uint8_t>> levels;
  std::vector<LegendEntry> scale_legend;
  std::vector<NodeId> marked;
};

inline constexpr int kScaleLevels = 64;

// Throws InputError if a scale names a field that the graph lacks.
BoundRule bind_rule(const Rule& rule, NodeFields& fields, FoldedNodes* folded = nullptr);

struct Cascade {
  struct Outcome {
    Properties properties;
    const Rule* filled_by = nullptr;
  };
  std::vector<Outcome> outcomes{Outcome{}};
  std::vector<std::uint32_t> outcome_of_node;
};

// Of the rules that hold at `zoom`.
Cascade cascade(std::span<const BoundRule> rules, NodeId node_count, double zoom);

// 0, and each zoom at which a rule begins or ends, ascending.
std::vector<double> zoom_steps(std::span<const BoundRule> rules);

// `share` runs from 0 to 1.
Color palette_color(std::span<const Color> stops, double share);

}  // namespace opweave
