#include "render/output/placed_attrs.h"

#include <algorithm>

#include "core/node_kind.h"
#include "render/output/names.h"
#include "render/output/text_buffer.h"

namespace opweave {
namespace {

std::string decimal(double value) {
  std::string text;
  append_decimal(text, value);
  return text;
}

}  // namespace

StyledAttrs::StyledAttrs(const Graph& graph, const Styled& styled, bool resolved)
    : band_(styled.band_at(1)),
      graph_(graph),
      styled_(styled),
      dot_(graph.format == "dot"),
      resolved_(resolved || !dot_) {
  std::vector<bool> seen(graph.strings.size());
  for (const StringId name : graph.group_name) {
    name_is_taken_.push_back(seen[name]);
    seen[name] = true;
  }
}

std::string StyledAttrs::group_name(GroupId g) const {
  const std::string name(graph_.strings[graph_.group_name[g]]);
  if (dot_ && !name.empty() && !name_is_taken_[g]) return name;
  return "cluster_" + std::to_string(g) + "_" + name;
}

void StyledAttrs::set(std::string_view key, std::string value) {
  const auto found =
      std::find_if(attrs_.begin(), attrs_.end(), [&](const PlacedAttr& attr) { return attr.key == key; });
  if (found == attrs_.end())
    attrs_.push_back({std::string(key), std::move(value)});
  else if (found->value != value)
    *found = {std::string(key), std::move(value)};
}

// A name that the author gave the colour stays.
void StyledAttrs::set_color(std::string_view key, Color color) {
  if (std::none_of(attrs_.begin(), attrs_.end(), [&](const PlacedAttr& attr) {
        return attr.key == key && parse_color(attr.value) == color;
      }))
    set(key, to_hex(color));
}

void StyledAttrs::set_label(AttrListId list, LabelId label, Color color) {
  set("label", label_text(graph_, list, styled_, label));
  const std::vector<TextRun>& runs = styled_.labels[label].runs;
  if (runs.empty()) return;
  set_color("fontcolor", color);
  set("fontname", styled_.fonts[runs[0].font].family);
  set("fontsize", decimal(runs[0].size / kPoint));
}

void StyledAttrs::set_look(const NodeLook& look) {
  std::string style = !look.visible ? "invis" : look.fill.a > 0 ? "filled" : "solid";
  if (look.visible && look.rounded) style += ",rounded";
  if (look.visible && look.dash != Dash::kSolid) style.append(",").append(dash_name(look.dash));
  set("style", style);
  set_color("color", look.border);
  if (look.fill.a > 0) set_color("fillcolor", look.fill);
  set("penwidth", decimal(look.border_width / kPoint));
}

const std::vector<PlacedAttr>& StyledAttrs::own(AttrListId list) {
  attrs_.clear();
  // An op's `shape` or `name` is not Graphviz's.
  for (const Attr& attr : graph_.attrs(list))
    attrs_.push_back({std::string(dot_ ? "" : "attr_").append(graph_.strings[attr.key]),
                      std::string(graph_.strings[attr.value]), attr.html});
  return attrs_;
}

const std::vector<PlacedAttr>& StyledAttrs::finish_graph() {
  if (resolved_) set_color("bgcolor", styled_.theme.background);
  return attrs_;
}

const std::vector<PlacedAttr>& StyledAttrs::finish_group(GroupId g) {
  if (!resolved_) return attrs_;
  const NodeLook& look = styled_.node_looks[styled_.group_look[g]];
  set_look(look);
  set_label(graph_.group_attrs[g], styled_.group_label[g], look.text);
  return attrs_;
}

const std::vector<PlacedAttr>& StyledAttrs::finish_node(NodeId v) {
  if (!dot_) {
    set("op", std::string(graph_.strings[graph_.op[v]]));
    set("kind", std::string(name_of(graph_.kind[v])));
    set("type", std::string(graph_.strings[graph_.type[v]]));
  }
  if (!resolved_) return attrs_;
  const NodeLook& look = styled_.node_looks[band_.node_look[v]];
  set("shape", styled_.shapes[look.shape].name);
  set_look(look);
  set_label(graph_.node_attrs[v], band_.node_label[v], look.text);
  return attrs_;
}

const std::vector<PlacedAttr>& StyledAttrs::finish_edge(EdgeId e, Color color, bool labelled) {
  if (!resolved_) return attrs_;
  const EdgeLook& look = styled_.edge_looks[band_.edge_look[e]];
  set_color("color", color);
  set("penwidth", decimal(look.width / kPoint));
  set("style", std::string(look.visible ? dash_name(look.dash) : "invis"));
  if (labelled) set_label(graph_.edge_attrs[e], band_.edge_label[e], look.text);
  return attrs_;
}

const std::vector<PlacedAttr>& StyledAttrs::graph() {
  own(graph_.graph_attrs);
  return finish_graph();
}

const std::vector<PlacedAttr>& StyledAttrs::group(GroupId g) {
  own(graph_.group_attrs[g]);
  return finish_group(g);
}

const std::vector<PlacedAttr>& StyledAttrs::node(NodeId v) {
  own(graph_.node_attrs[v]);
  return finish_node(v);
}

const std::vector<PlacedAttr>& StyledAttrs::edge(EdgeId e) {
  own(graph_.edge_attrs[e]);
  return finish_edge(e, styled_.edge_looks[band_.edge_look[e]].color, band_.edge_label[e] != 0);
}

PlacedAttrs::PlacedAttrs(const Scene& scene, bool resolved)
    : StyledAttrs(scene.graph, scene.styled, resolved),
      scene_(scene),
      boxes_of_group_(scene.graph.group_count()) {
  Rect world = to_rect({{0, 0}, {scene.layout.extent.width, scene.layout.extent.height}});
  if (scene.styled.caption != 0) world = scene.bounds;
  camera_ = {world.centre(), 1 / kPoint, (world.high - world.low) * (1 / kPoint)};
  for (std::int32_t id = 0; id < scene.layout.group_boxes.size(); ++id)
    boxes_of_group_[scene.layout.group_boxes[id].group].push_back(id);
}

std::string PlacedAttrs::point(Vec world) const {
  const Vec at = camera_.to_screen(world);
  return decimal(at.x) + ',' + decimal(camera_.size_px.y - at.y);
}

std::string PlacedAttrs::bounding_box(const Rect& world) const {
  return point({world.low.x, world.high.y}) + ',' + point({world.high.x, world.low.y});
}

const std::vector<PlacedAttr>& PlacedAttrs::graph() {
  own(scene_.graph.graph_attrs);
  set("bb", bounding_box(camera_.visible()));
  if (scene_.styled.caption != 0) set("lp", point(scene_.caption_centre));
  return finish_graph();
}

const std::vector<PlacedAttr>& PlacedAttrs::group(GroupId g) {
  own(scene_.graph.group_attrs[g]);
  const std::vector<std::int32_t>& boxes = boxes_of_group_[g];
  if (!boxes.empty()) {
    Rect all = to_rect(scene_.layout.group_boxes[boxes[0]].box);
    for (const std::int32_t id : boxes) all = all.joined(to_rect(scene_.layout.group_boxes[id].box));
    set("bb", bounding_box(all));
  }
  return finish_group(g);
}

const std::vector<PlacedAttr>& PlacedAttrs::node(NodeId v) {
  own(scene_.graph.node_attrs[v]);
  set("pos", point(to_vec(scene_.layout.centre[v])));
  set("width", decimal(1.0 * scene_.styled.size[v].width / kInch));
  set("height", decimal(1.0 * scene_.styled.size[v].height / kInch));
  return finish_node(v);
}

const std::vector<PlacedAttr>& PlacedAttrs::edge(EdgeId e) {
  const EdgeLook& look = scene_.styled.edge_looks[band_.edge_look[e]];
  own(scene_.graph.edge_attrs[e]);
  path_.trace(scene_.layout, e, look);
  std::string pos;
  if (path_.tail.arrows.count > 0) pos += "s," + point(path_.tail.tip) + ' ';
  if (path_.head.arrows.count > 0) pos += "e," + point(path_.head.tip) + ' ';
  if (!path_.pieces.empty()) pos += point(path_.pieces[0].from);
  for (const Piece& piece : path_.pieces)
    for (const Vec at : {piece.control1, piece.control2, piece.to}) pos.append(" ").append(point(at));
  set("pos", std::move(pos));
  const bool labelled = band_.edge_label[e] != 0 && !scene_.layout.label_centre.empty();
  if (labelled) set("lp", point(to_vec(scene_.layout.label_centre[e])));
  return finish_edge(e, scene_.edge_color(e, look), labelled);
}

}  // namespace opweave
