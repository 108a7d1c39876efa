#include "engine/landmarks.h"

#include <algorithm>
#include <utility>

#include "core/analysis/phases.h"
#include "core/style/numbers.h"
#include "engine/arrange.h"

namespace opweave {
namespace {

// The box of those of a block's nodes that lie in one column with its middle node.
Box block_box(const Scene& scene, std::span<const NodeId> block, const Rect& column) {
  Rect all = scene.node_rect(block[block.size() / 2]);
  for (const NodeId v : block)
    if (const Rect rect = scene.node_rect(v); column.contains(rect.centre())) all = all.joined(rect);
  const auto point = [](Vec at) { return Point{static_cast<Length>(at.x), static_cast<Length>(at.y)}; };
  return {point(all.low), point(all.high)};
}

}  // namespace

void add_step_landmarks(const Document& document, Scene& scene) {
  constexpr std::int32_t kFewestOps = 12, kFewestBlocks = 3;
  if (!lacks_groups(scene.graph) || document.arrangement.options.method == Method::kForce) return;
  const Repeats& repeats = document.shown->analyses->plain_repeats();
  const std::vector<Box>& columns = scene.layout.columns;
  std::vector<Landmark> runs, blocks;
  for (const Repeat& repeat : repeats.list) {
    const auto middle = [&](std::int32_t i) { return repeats.block(repeat, i)[repeat.period / 2]; };
    if (repeat.parent != kNone || repeat.period < kFewestOps || repeat.count < kFewestBlocks ||
        scene.graph.group[middle(0)] != scene.graph.group[middle(1)])
      continue;
    // An optimiser treats each layer's weights alike, but those are no steps of the network.
    if (folds_by_phases(scene.graph, document.arrangement) &&
        document.shown->analyses->phases().phase[middle(0)] == Phase::kUpdate)
      continue;
    const std::string word = !scene.layout.returns.empty() && scene.layout.returns[middle(repeat.count / 2)]
                                 ? "back step"
                                 : "step";
    auto last_column = columns.end();
    for (std::int32_t i = 0, run_start = 0; i < repeat.count; ++i) {
      const auto column = std::find_if(columns.begin(), columns.end(), [&](const Box& box) {
        return to_rect(box).contains(to_vec(scene.layout.centre[middle(i)]));
      });
      if (column == columns.end()) continue;
      blocks.push_back(
          {block_box(scene, repeats.block(repeat, i), to_rect(*column)), word + " " + with_commas(i + 1)});
      if (word != "step" || columns.size() == 1 || repeat.count < 4 * columns.size()) continue;
      if (std::exchange(last_column, column) != column) {
        run_start = i;
        runs.push_back({*column, ""});
      }
      runs.back().name = with_commas(run_start + 1) + "–" + with_commas(i + 1);
    }
  }
  scene.landmarks.insert(scene.landmarks.begin(), runs.begin(), runs.end());
  scene.landmarks.insert(scene.landmarks.begin() + std::ssize(runs), blocks.begin(), blocks.end());
}

}  // namespace opweave
