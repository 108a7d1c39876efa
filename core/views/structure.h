// Which part of a graph is shown: views, one after another, and the boxes that the user has opened or closed.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/analysis/analyses.h"
#include "core/query/folded_nodes.h"
#include "core/views/steps.h"
#include "core/views/totals.h"
#include "core/warn.h"

namespace opweave {

struct ChosenCut;

// Names a box whatever else is rolled up or collapsed: a group of the source, a repeat, or a part of the
// overview.
struct BoxKey {
  GroupId group = kNone;
  std::int32_t repeat = kNone;
  std::int32_t part = kNone;
  auto operator<=>(const BoxKey&) const = default;
};

struct Structure {
  std::vector<ViewStep> steps;
  // For the first step that rolls up: the block that a repeat shows, or kUnrolled. Others show their first.
  std::map<std::int32_t, std::int32_t> instance_of_repeat{};
  std::map<BoxKey, bool> collapsed{};  // Overrides the steps.

  // For the overview: the most nodes that it may have, and the picture in which they must be legible.
  static constexpr int kUsualBudget = 60;
  int budget = kUsualBudget;
  int width_px = 1920, height_px = 1080;
  int room_percent = 100;  // Of that picture, as the cut may estimate it. The engine sets this.
  std::map<std::int32_t, std::int32_t> instance_of_stack{};  // By part, as for a repeat.

  bool operator==(const Structure& other) const;
  [[nodiscard]] bool has(ViewStep::Kind kind) const;
  [[nodiscard]] bool is_rolled() const { return has(ViewStep::Kind::kRollRepeats); }
  // How many steps come before the place at which repeats are rolled up, or would be.
  [[nodiscard]] std::size_t steps_before_rolling() const;
};

// A graph after some of the steps, with maps to and from the source.
struct ShownGraph {
  std::shared_ptr<const Analyses> analyses;
  std::shared_ptr<const DataTable> data;
  std::vector<NodeId> node_of, origin;
  std::vector<EdgeId> edge_of;  // Empty for the source itself, and for a drawing that was stored.
  std::vector<Totals> totals;   // Per node. Empty for the source itself.
  std::vector<BoxKey> key_of_group;
  std::map<NodeId, BoxKey> key_of_collapsed;

  // The graph that this one was made from, and what was done to it. Null for the source itself.
  std::shared_ptr<const ShownGraph> before;
  std::string made_by;
  ViewStep::Kind made_as = ViewStep::Kind::kRollRepeats;
  std::shared_ptr<const ChosenCut> chosen;  // Of an overview: its cut before the user opened anything.

  [[nodiscard]] const Graph& graph() const { return analyses->graph(); }
  [[nodiscard]] const ShownGraph& source() const;
  // `totals`, also for the source.
  [[nodiscard]] std::vector<Totals> all_totals() const;
  // These two refer to this.
  [[nodiscard]] NodeFields fields() const;
  [[nodiscard]] FoldedNodes folded_nodes() const;
  // Fills in `data` and `totals` from the source's, once the maps and `before` are set.
  void sum_up();
};

std::shared_ptr<const ShownGraph> show_whole(std::shared_ptr<const Analyses> source,
                                             std::shared_ptr<const DataTable> data);

// `view` must be a view of the graph of `before`.
std::shared_ptr<ShownGraph> show_view(const std::shared_ptr<const ShownGraph>& before, View view);

// Each query sees the graph that the steps before it have made, and reaches into what they have folded.
// `warn` hears of steps that find nothing to do. Throws InputError if a focus matches no node.
//
// `earlier` may be null. The steps at the start that it has in common with `structure` are not run again.
std::shared_ptr<const ShownGraph> show_structure(std::shared_ptr<const ShownGraph> whole,
                                                 const Structure& structure, const Warn& warn,
                                                 const std::shared_ptr<const ShownGraph>& earlier = nullptr);

// The graph that `structure` makes an overview of, or would. `shown` is what `structure` shows.
std::shared_ptr<const ShownGraph> before_overview(const std::shared_ptr<const ShownGraph>& shown,
                                                  const Structure& structure);

// The graph whose repeats `structure` rolls up, or would. `shown` is what `structure` shows.
std::shared_ptr<const ShownGraph> before_rolling(const std::shared_ptr<const ShownGraph>& shown,
                                                 const Structure& structure);

}  // namespace opweave
