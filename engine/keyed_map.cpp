#include "engine/keyed_map.h"

#include <algorithm>
#include <map>

#include "core/analysis/phases.h"
#include "core/analysis/roles.h"
#include "core/overview/architecture.h"
#include "core/style/numbers.h"
#include "engine/color_by.h"
#include "engine/landmarks.h"
#include "engine/options.h"

namespace opweave {
namespace {

// Layers stay closed, so that each has one colour.
Document overview_of(const Document& document, Context& context) {
  Recipe recipe;
  recipe.input.source = std::make_shared<const Source>(Source{document.whole});
  set_option(recipe, "overview", "");
  set_option(recipe, "size", "620x1080");
  set_option(recipe, "backend", "cpu");
  recipe.color_by = colored_by(document.all_styles());
  recipe.dark = is_dark(document.styled->theme.background);
  const std::vector<Part>& parts = document.whole->analyses->architecture().parts;
  for (PartId p = 0; p < std::ssize(parts); ++p)
    if (parts[p].kind == Part::Kind::kLayer && !parts[p].children.empty())
      recipe.structure.collapsed[{.part = p}] = true;
  // The time that the key takes is part of drawing the picture.
  const Timings timings = context.timings;
  Document overview = make_document(recipe, context);
  context.timings = timings;
  return overview;
}

const NodeLook& look_in_key(const Document& overview, NodeId source) {
  return overview.styled
      ->node_looks[overview.styled->bands.back().node_look[overview.shown->node_of[source]]];
}

Styled in_colours_of(const Document& overview, Styled styled) {
  std::map<std::pair<LookId, const NodeLook*>, LookId> mixed;
  for (ZoomBand& band : styled.bands) {
    std::pair<LookId, const NodeLook*> last{};
    LookId id = 0;
    for (NodeId v = 0; v < std::ssize(band.node_look); ++v) {
      if (styled.node_looks[band.node_look[v]].own_color) continue;
      if (const std::pair both(band.node_look[v], &look_in_key(overview, v)); both != last) {
        const auto [known, is_new] = mixed.try_emplace(last = both, styled.node_looks.size());
        id = known->second;
        if (is_new) {
          NodeLook& look = styled.node_looks.emplace_back(NodeLook(styled.node_looks[both.first]));
          look.far = both.second->far;
          look.own_color = true;
        }
      }
      band.node_look[v] = id;
    }
  }
  return styled;
}

// The key's boxes are sums, so the same colour stands for another number there.
Styled with_scale_of(const Document& overview, Styled styled) {
  for (LegendEntry entry : overview.styled->legend) {
    if (entry.kind != LegendEntry::Kind::kColorScale) continue;
    entry.text += " in the key";
    styled.legend.push_back(std::move(entry));
  }
  return styled;
}

// The boxes round the ops of each part, by column and half.
std::vector<std::map<int, Rect>> boxes_of_parts(const Analyses& analyses, const Scene& scene) {
  const Architecture& architecture = analyses.architecture();
  const Roles& roles = analyses.roles();
  const std::vector<Box>& columns = scene.layout.columns;
  std::vector<std::map<int, Rect>> boxes(architecture.parts.size());
  const auto add = [&](PartId p, int place, const Rect& rect) {
    const auto [known, is_new] = boxes[p].try_emplace(place, rect);
    if (!is_new) known->second = known->second.joined(rect);
  };
  std::size_t column = 0;
  for (const NodeId v : architecture.nodes) {
    // A weight or a mask may be drawn far from the layer that it belongs to.
    const PartId p = architecture.part_of_node[v];
    if (roles.role[v] != Role::kActivation) continue;
    // Many outputs lie all over the map, each beside its op.
    if (scene.graph.kind[v] == NodeKind::kOutput && architecture.nodes_in(p).size() > 2) continue;
    const Vec centre = to_vec(scene.layout.centre[v]);
    for (std::size_t tried = 1; tried < columns.size() && !to_rect(columns[column]).contains(centre); ++tried)
      column = (column + 1) % columns.size();
    add(p, static_cast<int>(2 * column) + (scene.layout.returns.empty() ? 0 : scene.layout.returns[v]),
        scene.node_rect(v));
  }
  for (auto p = static_cast<PartId>(boxes.size()); p-- > 1;)
    for (const auto& [place, rect] : boxes[p]) add(architecture.parts[p].parent, place, rect);
  return boxes;
}

// A region is named where it begins, at the first of its boxes that is nearly as tall as any.
void put_named_box_first(std::vector<Rect>& boxes) {
  if (boxes.empty()) return;
  const double tallest = std::ranges::max(boxes, {}, &Rect::height).height();
  std::iter_swap(boxes.begin(),
                 std::ranges::find_if(boxes, [&](const Rect& box) { return box.height() >= 0.9 * tallest; }));
}

// One for each box of the key, and within a stack one for each of its blocks.
std::vector<Region> regions_of(const Document& overview, const Scene& scene) {
  const Analyses& analyses = *overview.whole->analyses;
  const Architecture& architecture = analyses.architecture();
  const std::vector<Part>& parts = architecture.parts;
  const std::vector<std::map<int, Rect>> boxes = boxes_of_parts(analyses, scene);
  const Theme& theme = scene.styled.theme;
  std::vector<Region> regions;
  std::vector<std::pair<std::size_t, PartId>> around;
  for (PartId p = 0; p < std::ssize(parts);) {
    const Part& part = parts[p];
    const std::span<const NodeId> nodes = architecture.nodes_in(p);
    const bool is_one_box =
        !nodes.empty() && overview.shown->node_of[nodes.front()] == overview.shown->node_of[nodes.back()];
    const bool is_last = part.children.empty() || part.kind == Part::Kind::kLayer || is_one_box;
    // A residual's colour says enough.
    if (!nodes.empty() && part.look != "add" && (is_last || part.kind > Part::Kind::kStretch)) {
      Region& region = regions.emplace_back(
          Region{part.title(), mix(theme.background, theme.group, 0.15), theme.group, {}});
      if (const Part& outer = parts[std::max(part.parent, 0)]; outer.kind == Part::Kind::kStack)
        region.name += " " + with_commas(static_cast<double>(std::ranges::lower_bound(outer.children, p) -
                                                             outer.children.begin() + 1));
      if (is_last) {
        region.fill = look_in_key(overview, nodes.back()).fill;
        region.border = look_in_key(overview, nodes.back()).border;
      }
      for (const auto& entry : boxes[p]) region.boxes.push_back(entry.second);
      put_named_box_first(region.boxes);
      around.emplace_back(regions.size() - 1, part.end);
    }
    p = is_last ? part.end : p + 1;
    for (; !around.empty() && around.back().second <= p; around.pop_back())
      regions[around.back().first].end = regions.size();
  }
  return regions;
}

}  // namespace

bool wants_overview(const Analyses& analyses) {
  constexpr NodeId kFewestNodes = 200;
  const Graph& graph = analyses.graph();
  return graph.format != "dot" && graph.node_count() >= kFewestNodes &&
         std::ranges::any_of(analyses.roles().stage, [](std::int32_t stage) { return stage > 1; }) &&
         !analyses.phases().is_lone_backward;
}

bool KeyedMap::suits(const Document& document, const Picture& picture) {
  constexpr int kNarrowest = 1000, kLowest = 600;
  const bool has_room =
      picture.size.width == 0 || (picture.size.width >= kNarrowest && picture.size.height >= kLowest);
  return picture.legend && has_room && document.shown == document.whole &&
         document.graph().strings.find("covers") == kEmptyString && !document.source->comparison &&
         wants_overview(*document.whole->analyses);
}

KeyedMap::KeyedMap(const Document& document, Context& context)
    : overview_(overview_of(document, context)),
      overview_scene_(overview_.graph(), *overview_.styled, *overview_.layout),
      styled_(with_scale_of(overview_, in_colours_of(overview_, *document.styled))),
      scene_(document.graph(), styled_, *document.layout),
      key_{overview_scene_, {}} {
  // The regions' names take the place of the groups'. In a force layout, parts do not lie in boxes.
  if (document.arrangement.options.method != Method::kLayered) return;
  scene_.landmarks.clear();
  if (std::ranges::any_of(document.whole->analyses->architecture().parts, &Part::is_recurrent))
    add_step_landmarks(document, scene_);
  key_.regions = regions_of(overview_, scene_);
}

}  // namespace opweave
