// The attributes that Graphviz's formats give each part of a drawing.
#pragma once

#include <string>
#include <vector>

#include "render/scene/path.h"
#include "render/scene/scene.h"

namespace opweave {

struct PlacedAttr {
  std::string key, value;
  bool html = false;
};

// Those that need no layout. Each function returns a list that is valid until the next call.
class StyledAttrs {
 public:
  // `resolved` adds the colours, shapes and fonts that the styles decided on.
  StyledAttrs(const Graph& graph, const Styled& styled, bool resolved);

  const std::vector<PlacedAttr>& graph();
  const std::vector<PlacedAttr>& group(GroupId g);
  const std::vector<PlacedAttr>& node(NodeId v);
  const std::vector<PlacedAttr>& edge(EdgeId e);
  const std::vector<PlacedAttr>& own(AttrListId list);

  // Of a cluster: it begins with `cluster`, and no other group has it.
  [[nodiscard]] std::string group_name(GroupId g) const;

 protected:
  // These add to the list that `own` has begun.
  void set(std::string_view key, std::string value);
  const std::vector<PlacedAttr>& finish_graph();
  const std::vector<PlacedAttr>& finish_group(GroupId g);
  const std::vector<PlacedAttr>& finish_node(NodeId v);
  const std::vector<PlacedAttr>& finish_edge(EdgeId e, Color color, bool labelled);

  const ZoomBand& band_;

 private:
  void set_color(std::string_view key, Color color);
  void set_label(AttrListId list, LabelId label, Color color);
  void set_look(const NodeLook& look);

  const Graph& graph_;
  const Styled& styled_;
  const bool dot_, resolved_;
  std::vector<bool> name_is_taken_;  // Per group.
  std::vector<PlacedAttr> attrs_;
};

// The same with positions and sizes.
class PlacedAttrs : private StyledAttrs {
 public:
  PlacedAttrs(const Scene& scene, bool resolved);

  const std::vector<PlacedAttr>& graph();
  const std::vector<PlacedAttr>& group(GroupId g);
  const std::vector<PlacedAttr>& node(NodeId v);
  const std::vector<PlacedAttr>& edge(EdgeId e);
  using StyledAttrs::group_name;
  using StyledAttrs::own;

  // Takes the drawing to points, with y still down.
  [[nodiscard]] const Camera& camera() const { return camera_; }
  // Into Layout::group_boxes.
  [[nodiscard]] const std::vector<std::int32_t>& boxes_of(GroupId g) const { return boxes_of_group_[g]; }

 private:
  [[nodiscard]] std::string point(Vec world) const;
  [[nodiscard]] std::string bounding_box(const Rect& world) const;

  const Scene& scene_;
  Camera camera_;
  std::vector<std::vector<std::int32_t>> boxes_of_group_;
  Path path_;
};

}  // namespace opweave
