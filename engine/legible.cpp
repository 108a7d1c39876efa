#include "engine/legible.h"

#include <algorithm>

#include "core/style/sheet.h"
#include "engine/arrange.h"
#include "render/scene/scene.h"

namespace opweave {
namespace {

// Of the text of 12 points, which is the smallest but for that on edges.
double text_px(const ShownGraph& shown, const Structure& structure, Context& context) {
  constexpr double kShareOfPage = 0.98;
  const std::vector<StyleSource> style{{"overview", std::string(find_built_in_style("overview")->text)}};
  const Styled styled = style_graph(shown.graph(), context.fonts, {parse_styles(style)});
  Arrangement arrangement;
  arrangement.options.backend = Backend::kCpu;
  arrangement.options.aspect = {structure.width_px, structure.height_px};
  const Layout layout = arrange(*shown.analyses, styled, arrangement, {}, {});
  const Rect bounds = Scene(shown.graph(), styled, layout).bounds;
  return 12 * kPoint * kShareOfPage *
         std::min(structure.width_px / bounds.width(), structure.height_px / bounds.height());
}

}  // namespace

int legible_room(const std::shared_ptr<const ShownGraph>& whole, Structure structure, Context& context) {
  constexpr double kLeastPx = 11.05;
  constexpr int kLeastRoom = 50, kFewestNodes = 8;
  const auto overview = std::ranges::find(structure.steps, ViewStep::Kind::kOverview, &ViewStep::kind);
  structure.steps.erase(overview + 1, structure.steps.end());
  structure.instance_of_stack.clear();
  std::erase_if(structure.collapsed, [](const auto& box) { return box.first.part != kNone; });
  std::shared_ptr<const ShownGraph> shown;
  int best = 100;
  double largest = 0;
  for (structure.room_percent = 100; structure.room_percent >= kLeastRoom && largest < kLeastPx;) {
    shown = show_structure(whole, structure, {}, shown);
    if (shown->graph().node_count() == 0 || (largest > 0 && shown->graph().node_count() < kFewestNodes))
      break;
    const double size = text_px(*shown, structure, context);
    if (size > largest) best = structure.room_percent;
    largest = std::max(largest, size);
    structure.room_percent -= std::max(4, static_cast<int>(50 * (1 - size / kLeastPx)));
  }
  return best;
}

}  // namespace opweave
