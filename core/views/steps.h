// The views that a user asks for, applied one after another.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "core/query/query.h"
#include "core/views/view.h"

namespace opweave {

struct ViewStep {
  enum class Kind : std::uint8_t {
    kRollRepeats,
    kCollapseDepth,
    kCollapseGroups,
    kHide,
    kFocus,
    kCopyPerUser,
    kValueNodes,
    kOpsOnEdges,
    kTidy,
    kOverview,
    kOpen,  // Opens the boxes of the overview before it that hold a match.
  };
  Kind kind = Kind::kRollRepeats;
  Query query{};
  int number = 0;                 // A depth or a radius.
  std::string text{};             // Stands for the step in messages: "--hide op:reshape".
  std::string option{}, value{};  // What asks for the step again: "hide" and "op:reshape".

  [[nodiscard]] bool removes() const { return kind == Kind::kHide || kind == Kind::kFocus; }
  [[nodiscard]] bool collapses() const {
    return kind == Kind::kCollapseDepth || kind == Kind::kCollapseGroups;
  }
  // Whether it draws several nodes as one.
  [[nodiscard]] bool folds() const {
    return collapses() || kind == Kind::kRollRepeats || kind == Kind::kOverview || kind == Kind::kOpen;
  }
};

// `steps` must not be empty. Each query sees the graph that the steps before it have made. `warn`, which
// may be empty, hears of steps that find nothing to do. Throws InputError if a focus matches no node.
View make_view(const Graph& graph, const DataTable& data, std::span<const ViewStep> steps,
               const std::function<void(const std::string&)>& warn);

// Gives each node of the view the sum of the values of those that it stands for.
DataTable data_for_view(const DataTable& data, const View& view);

}  // namespace opweave
