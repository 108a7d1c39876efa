#include <algorithm>
#include <array>

#include "core/json_writer.h"
#include "render/output/graphviz.h"
#include "render/output/names.h"
#include "render/output/placed_attrs.h"
#include "render/scene/painter.h"

namespace opweave {
namespace {

// Writes xdot's operations as an array under a key, which is left out if nothing is painted.
class XdotCanvas final : public Canvas {
 public:
  XdotCanvas(JsonWriter& json, TextMeasurer& measurer, double height)
      : json_(json), measurer_(measurer), height_(height) {}

  template <class Paint>
  void record(std::string_view key, Paint paint) {
    key_ = key;
    paint();
    if (key_.empty()) json_.end_array();
  }

  void box(const Rect& rect, double /*radius*/, Color fill, const Pen& pen) override {
    polygon(std::array{rect.low, Vec{rect.high.x, rect.low.y}, rect.high, Vec{rect.low.x, rect.high.y}}, fill,
            pen);
  }
  void ellipse(const Rect& rect, Color fill, const Pen& pen) override {
    set_inks(fill, pen);
    begin(fill.a > 0 ? "E" : "e")
        .key("rect")
        .begin_array()
        .value(rect.centre().x)
        .value(height_ - rect.centre().y);
    json_.value(rect.width() / 2).value(rect.height() / 2).end_array().end_object();
  }
  void polygon(std::span<const Vec> corners, Color fill, const Pen& pen) override {
    set_inks(fill, pen);
    begin(fill.a > 0 ? "P" : "p").key("points").begin_array();
    for (const Vec corner : corners) point(corner);
    json_.end_array().end_object();
  }
  void stroke(std::span<const Piece> pieces, const Pen& pen) override {
    set_inks({}, pen);
    for (std::size_t at = 0; at < pieces.size(); ++at) {
      if (pieces[at].step == kJump) continue;
      begin("b").key("points").begin_array();
      point(pieces[at].from);
      for (; at < pieces.size() && pieces[at].step != kJump; ++at)
        for (const Vec next : {pieces[at].control1, pieces[at].control2, pieces[at].to}) point(next);
      json_.end_array().end_object();
    }
  }
  void text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) override {
    begin("F").field("size", size).field("face", font.family).end_object();
    if (font.bold || font.italic)
      begin("t").field("fontchar", (font.bold ? 1 : 0) + (font.italic ? 2 : 0)).end_object();
    set_color("c", color);
    begin("T").key("pt");
    point(at);
    json_.field("align", std::string_view("lcr").substr(static_cast<std::size_t>(align), 1));
    json_.field("width", measurer_.width_em(text, font) * size).field("text", text).end_object();
  }

 private:
  JsonWriter& begin(std::string_view op) {
    if (!key_.empty()) json_.key(key_).begin_array();
    key_ = {};
    return json_.begin_object().field("op", op);
  }
  void point(Vec at) { json_.begin_array().value(at.x).value(height_ - at.y).end_array(); }
  void set_color(std::string_view op, Color color) {
    begin(op).field("grad", "none").field("color", to_hex(color)).end_object();
  }
  void set_inks(Color fill, const Pen& pen) {
    if (pen.dash != Dash::kSolid) begin("S").field("style", dash_name(pen.dash)).end_object();
    if (pen.draws() && std::abs(pen.width - 1) > 1e-3)
      begin("S").field("style", "setlinewidth(" + std::to_string(pen.width) + ")").end_object();
    set_color("c", pen.draws() ? pen.color : fill);
    if (fill.a > 0) set_color("C", fill);
  }

  JsonWriter& json_;
  TextMeasurer& measurer_;
  double height_;
  std::string_view key_;  // Empty once its array is open.
};

class JsonFile {
 public:
  JsonFile(const Scene& scene, TextMeasurer& measurer, const Sink& sink)
      : scene_(scene),
        graph_(scene.graph),
        json_(sink, 2),
        attrs_(scene, true),
        canvas_(json_, measurer, attrs_.camera().size_px.y),
        detail_(scene, attrs_.camera().scale, 1),
        painter_(scene, attrs_.camera(), detail_, canvas_),
        first_node_(graph_.group_count() + static_cast<std::int64_t>(graph_.node_sets.size())) {}

  void write() {
    json_.begin_object()
        .field("name", graph_.title.empty() ? "%1" : graph_.title)
        .field("directed", graph_.directed)
        .field("strict", false);
    canvas_.record("_draw_", [&] {
      canvas_.box({{0, 0}, attrs_.camera().size_px}, 0, scene_.styled.theme.background, {});
    });
    canvas_.record("_ldraw_", [&] { painter_.caption(); });
    fields(attrs_.graph());
    json_.field("xdotversion", "1.7").field("_subgraph_cnt", first_node_).key("objects").begin_array();
    subgraphs();
    const std::vector<std::string> names = unique_names(graph_);
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      json_.begin_object().field("_gvid", first_node_ + v).field("name", names[v]);
      canvas_.record("_draw_", [&] { painter_.node_body(v); });
      canvas_.record("_ldraw_", [&] { painter_.node_label(v); });
      fields(attrs_.node(v)).end_object();
    }
    json_.end_array().key("edges").begin_array();
    for (EdgeId e = 0; e < graph_.edge_count(); ++e) edge(e);
    json_.end_array().end_object();
  }

 private:
  JsonWriter& fields(const std::vector<PlacedAttr>& attrs) {
    constexpr std::array<std::string_view, 10> kOwn{"name",  "directed",  "strict", "objects", "edges",
                                                    "nodes", "subgraphs", "tail",   "head",    "xdotversion"};
    for (const PlacedAttr& attr : attrs)
      if (!attr.key.starts_with('_') && std::find(kOwn.begin(), kOwn.end(), attr.key) == kOwn.end())
        json_.field(attr.key, attr.value);
    return json_;
  }

  void ids(std::string_view key, const std::vector<std::int32_t>& list, std::int64_t offset) {
    if (list.empty()) return;
    json_.key(key).begin_array();
    for (const std::int32_t id : list) json_.value(offset + id);
    json_.end_array();
  }

  // As in Graphviz, a cluster lists the nodes and edges of those within it too.
  void subgraphs() {
    std::vector<std::vector<std::int32_t>> nodes(graph_.group_count()), edges(nodes), children(nodes);
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      for (GroupId g = graph_.group[v]; g != kNone; g = graph_.group_parent[g]) nodes[g].push_back(v);
    for (EdgeId e = 0; e < graph_.edge_count(); ++e) {
      GroupId g = graph_.group[graph_.tail[e]];
      for (GroupId other = graph_.group[graph_.head[e]]; g != other;) {
        GroupId& inner = g > other ? g : other;
        inner = graph_.group_parent[inner];
      }
      for (; g != kNone; g = graph_.group_parent[g]) edges[g].push_back(e);
    }
    for (GroupId g = 0; g < graph_.group_count(); ++g)
      if (graph_.group_parent[g] != kNone) children[graph_.group_parent[g]].push_back(g);
    for (GroupId g = 0; g < graph_.group_count(); ++g) {
      json_.begin_object().field("name", attrs_.group_name(g));
      for (const auto& [key, paint] :
           {std::pair{"_draw_", &Painter::group_body}, {"_ldraw_", &Painter::group_title}})
        canvas_.record(key, [&, paint = paint] {
          for (const std::int32_t id : attrs_.boxes_of(g)) (painter_.*paint)(scene_.layout.group_boxes[id]);
        });
      fields(attrs_.group(g)).field("_gvid", g);
      ids("subgraphs", children[g], 0);
      ids("nodes", nodes[g], first_node_);
      ids("edges", edges[g], 0);
      json_.end_object();
    }
    GroupId id = graph_.group_count();
    for (const NodeSet& set : graph_.node_sets) {
      json_.begin_object().field("name", set.name == kEmptyString ? "%" + std::to_string(id + 2)
                                                                  : std::string(graph_.strings[set.name]));
      fields(attrs_.own(set.attrs)).field("_gvid", id++);
      ids("nodes", set.nodes, first_node_);
      json_.end_object();
    }
  }

  void edge(EdgeId e) {
    json_.begin_object()
        .field("_gvid", e)
        .field("tail", first_node_ + graph_.tail[e])
        .field("head", first_node_ + graph_.head[e]);
    if (painter_.trace(e, true)) {
      canvas_.record("_draw_", [&] { painter_.line(); });
      canvas_.record("_tdraw_", [&] { painter_.arrow(false); });
      canvas_.record("_hdraw_", [&] { painter_.arrow(true); });
      canvas_.record("_ldraw_", [&] {
        painter_.edge_label(e);
        const auto count = std::ranges::lower_bound(scene_.edge_counts, e, {}, &EdgeCount::edge);
        if (count != scene_.edge_counts.end() && count->edge == e) painter_.edge_count(*count);
      });
    }
    fields(attrs_.edge(e)).end_object();
  }

  const Scene& scene_;
  const Graph& graph_;
  JsonWriter json_;
  PlacedAttrs attrs_;
  XdotCanvas canvas_;
  Detail detail_;
  Painter painter_;
  std::int64_t first_node_;
};

}  // namespace

void write_json(const Scene& scene, TextMeasurer& measurer, const Sink& sink) {
  JsonFile(scene, measurer, sink).write();
}

}  // namespace opweave
