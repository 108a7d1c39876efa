#include "render/output/plain.h"

#include "render/output/names.h"
#include "render/output/text_buffer.h"
#include "render/scene/path.h"

namespace opweave {

void write_plain(const Graph& graph, const Styled& styled, const Layout& layout, const Sink& sink) {
  constexpr double kInches = 1.0 / kInch;
  const ZoomBand& band = styled.band_at(1);
  TextBuffer out(sink);
  const auto point = [&](Vec at) { out(' ', at.x * kInches, ' ', (layout.extent.height - at.y) * kInches); };
  std::vector<std::string> names = unique_names(graph);
  for (std::string& name : names) name = dot_quoted(name);

  std::vector<std::string> node_endings, edge_endings;
  for (const NodeLook& look : styled.node_looks) {
    const bool filled = look.fill.a > 0 && look.dash == Dash::kSolid;
    node_endings.push_back(std::string(!look.visible ? "invis"
                                       : filled      ? "filled"
                                                     : dash_name(look.dash)) +
                           ' ' + styled.shapes[look.shape].name + ' ' + to_hex(look.border) + ' ' +
                           to_hex(look.fill));
  }
  for (const EdgeLook& look : styled.edge_looks)
    edge_endings.push_back(std::string(look.visible ? dash_name(look.dash) : "invis") + ' ' +
                           to_hex(look.color));

  out("graph 1 ", layout.extent.width * kInches, ' ', layout.extent.height * kInches, '\n');
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    out("node ", names[v]);
    point(to_vec(layout.centre[v]));
    out(' ', styled.size[v].width * kInches, ' ', styled.size[v].height * kInches, ' ',
        dot_quoted(label_text(graph, graph.node_attrs[v], styled, band.node_label[v])), ' ',
        node_endings[band.node_look[v]], '\n');
  }
  Path path;
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    path.trace(layout, e, styled.edge_looks[band.edge_look[e]]);
    if (path.pieces.empty()) {
      const Vec at = to_vec(layout.centre[graph.tail[e]]);
      path.pieces.push_back({at, at, at, at});
    }
    out("edge ", names[graph.tail[e]], ' ', names[graph.head[e]], ' ', 3 * path.pieces.size() + 1);
    point(path.pieces.front().from);
    for (const Piece& piece : path.pieces)
      for (const Vec at : {piece.control1, piece.control2, piece.to}) point(at);
    if (band.edge_label[e] != 0 && !layout.label_centre.empty()) {
      out(' ', dot_quoted(label_text(graph, graph.edge_attrs[e], styled, band.edge_label[e])));
      point(to_vec(layout.label_centre[e]));
    }
    out(' ', edge_endings[band.edge_look[e]], '\n');
  }
  out("stop\n");
  out.flush();
}

}  // namespace opweave
