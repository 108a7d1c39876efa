// How a graph looks and how large its parts are, but not where they go. Looks and labels are shared:
// each node, edge and group holds only their numbers.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/style/color.h"
#include "core/style/text_measurer.h"

namespace opweave {

inline constexpr double kPoint = kInch / 72.0;
// Between the outlines of a shape that has several.
inline constexpr double kOutlineGap = 4 * kPoint;

enum class Dash : std::uint8_t { kSolid, kDashed, kDotted };
enum class Align : std::uint8_t { kLeft, kCentre, kRight };

// A piece of one line in one font. `at` is on the baseline, relative to the label's centre.
struct TextRun {
  StringId text = kEmptyString;  // In Styled::strings.
  std::uint32_t font = 0;
  float size = 0;  // In Length units.
  Point at;
  Align align = Align::kCentre;
  Color color;  // Transparent: the colour of its node, edge or group.
};

// A field of a record, relative to the node's centre.
struct Field {
  StringId port = kEmptyString;
  Box box;
};

// A table or one of its cells, relative to the label's centre.
struct Panel {
  Box box;
  Color fill, border;  // A transparent border is that of its node.
  float border_width = 0;
};

struct Label {
  Size size;
  std::vector<Panel> panels;
  std::vector<TextRun> runs;
  bool from_rule = false;     // A template made it, not a DOT attribute.
  std::vector<Box> dividers;  // Lines between a record's fields, from `low` to `high`.
  std::vector<Field> fields;
};

// Label 0 is empty.
using LabelId = std::uint32_t;
using LookId = std::uint32_t;

enum class Figure : std::uint8_t { kNone, kBox, kEllipse, kPolygon, kCylinder, kNote, kUnderline };

// Within -1 .. 1 on both axes, y down.
struct Corner {
  float x = 0, y = 0;
  bool operator==(const Corner&) const = default;
};

struct Shape {
  std::string name = "box";  // As in DOT.
  Figure figure = Figure::kBox;
  std::vector<Corner> corners;  // Of a polygon. Its centre sees all of them.
  int outlines = 1;
  bool regular = false;         // As wide as it is high.
  std::vector<Corner> marks{};  // Pairs: the ends of lines drawn across it.
  bool operator==(const Shape&) const = default;
};

// The look of a node or of a group's box.
struct NodeLook {
  std::uint32_t shape = 0;
  Color fill, border, text;
  Color far;  // Stands for the node when it is a few pixels wide.
  bool own_color =
      false;  // Else it has the default style's, which from afar gives way to its half of a fold.
  float border_width = kPoint;
  Dash dash = Dash::kSolid;
  bool rounded = false;
  bool visible = true;
  bool operator==(const NodeLook&) const = default;
};

enum class ArrowShape : std::uint8_t {
  kNone,
  kNormal,
  kInverse,
  kVee,
  kCrow,
  kDot,
  kDiamond,
  kBox,
  kTee,
  kBow,
  kInverseBow
};

struct Arrow {
  ArrowShape shape = ArrowShape::kNone;
  bool open = false;
  bool left = true, right = true;  // Which halves are drawn, looking towards the tip.
  bool operator==(const Arrow&) const = default;
};

// From the tip backwards. kNone in front of another leaves a gap.
struct Arrows {
  std::array<Arrow, 4> parts{};
  int count = 0;
  bool operator==(const Arrows&) const = default;
};

struct EdgeLook {
  Color color, text;
  bool own_color = false;  // Else it has the theme's, which a folded drawing varies by half.
  float width = kPoint;
  Dash dash = Dash::kSolid;
  Arrows head, tail;
  std::array<Color, 3> beside{};  // Further lines alongside, as for DOT's `color="red:blue"`.
  int lines = 1;
  bool above_nodes = false;  // It ends at a port, which may lie within its node.
  float arrow_length = 10 * kPoint;
  bool visible = true;
  bool operator==(const EdgeLook&) const = default;
};

// The looks that hold from one zoom up to the next band's. Zoom 1 is 96 pixels an inch.
struct ZoomBand {
  double from_zoom = 0;
  std::vector<LookId> node_look;
  std::vector<LabelId> node_label;
  std::vector<LookId> edge_look;
  std::vector<LabelId> edge_label;
};

struct Theme {
  Color background = rgb(0xffffff);
  Color text = rgb(0x1c2430);
  Color edge = rgb(0x66717f);
  Color return_edge = rgb(0xc4662b);  // Within the half of a folded drawing that climbs back.
  Color fold_edge = rgb(0x9fb4a6);    // From one half to the other.
  Color first_half =
      rgb(0x2468b4);  // Stands for the nodes before the fold from afar; return_edge for the rest.
  Color group = rgb(0x5a7296);
  Color highlight = rgb(0xe0218a);
};

struct LegendEntry {
  enum class Kind : std::uint8_t { kSwatch, kLine, kColorScale, kWidthScale };
  Kind kind = Kind::kSwatch;
  std::string text;
  std::vector<Color> colors;  // Fill and border; the line's; a scale's stops.
  std::string low, high;      // The ends of a scale.
  bool of_default_style = false;
};

// A label beside a node, or by an end of an edge, for which a layout keeps no room.
struct SideLabel {
  enum class Place : std::uint8_t { kNode, kHead, kTail };
  Place place = Place::kNode;
  std::int32_t id = kNone;
  LabelId label = 0;
  Color color;
};

struct Styled {
  Theme theme;
  StringTable strings;
  std::vector<Font> fonts{Font{}};
  std::vector<Label> labels{Label{}};
  std::vector<Shape> shapes{Shape{}};
  std::vector<NodeLook> node_looks;
  std::vector<EdgeLook> edge_looks;

  std::vector<Size> size;          // Per node: room for its look in every band.
  std::vector<ZoomBand> bands;     // At least one, by ascending zoom.
  std::vector<LookId> group_look;  // Into node_looks.
  std::vector<LabelId> group_label;
  std::vector<Align> group_align;
  std::vector<SideLabel> side_labels;
  LabelId caption = 0;  // The graph's own label.
  bool caption_on_top = false;
  Color caption_color;

  std::vector<NodeId> marked;  // Nodes that stay visible from any distance.
  std::vector<LegendEntry> legend;
  std::vector<std::string> warnings;  // For the user, such as a record label that could not be read.

  [[nodiscard]] const ZoomBand& band_at(double zoom) const {
    std::size_t band = bands.size() - 1;
    while (band > 0 && bands[band].from_zoom > zoom) --band;
    return bands[band];
  }
};

struct StyleSheet;
struct DataTable;
class FoldedNodes;

struct StyleOptions {
  // Applied in order, after the default style and after the attributes of a DOT file.
  std::span<const StyleSheet> sheets;
  const DataTable* data = nullptr;
  FoldedNodes* folded = nullptr;  // If the graph is a view: lets rules reach what its nodes stand for.
};

// Costs O(nodes + edges) a rule, and measures each distinct label once.
Styled style_graph(const Graph& graph, TextMeasurer& measurer, const StyleOptions& options = {});

}  // namespace opweave
