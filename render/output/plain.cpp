#include "render/output/plain.h"

#include "core/parallel.h"
#include "render/output/names.h"
#include "render/output/text_buffer.h"
#include "render/scene/path.h"

namespace opweave {
namespace {

// Calls write(first, end, out) for stretches of the lines on all threads, and passes their text on in order.
template <class Write>
void write_lines(int count, const Sink& sink, const Write& write) {
  constexpr int kLinesInChunk = 2048, kChunksInBatch = 32;
  std::vector<std::string> texts(kChunksInBatch);
  for (int done = 0; done < count; done += kLinesInChunk * kChunksInBatch) {
    const Chunks chunks{std::min(count - done, kLinesInChunk * kChunksInBatch), kLinesInChunk};
    chunks.for_each([&](int chunk, int first, int end) {
      texts[chunk].clear();
      const Sink keep = [&](std::string_view text) { texts[chunk] += text; };
      TextBuffer out(keep);
      write(done + first, done + end, out);
      out.flush();
    });
    for (int chunk = 0; chunk < chunks.count(); ++chunk) sink(texts[chunk]);
  }
}

void write_records(const Graph& graph, const Styled& styled, const Layout& layout, bool with_ports,
                   const Sink& sink) {
  constexpr double kInches = 1.0 / kInch;
  const ZoomBand& band = styled.band_at(1);
  const auto point = [&](TextBuffer& out, Vec at) {
    out(' ', at.x * kInches, ' ', (layout.extent.height - at.y) * kInches);
  };
  const auto port = [&](EdgeId e, std::string_view key) {
    const std::string_view name = with_ports ? graph.attr(graph.edge_attrs[e], key) : "";
    return name.empty() ? std::string() : ':' + dot_quoted(name);
  };
  std::vector<std::string> names = unique_names(graph);
  for_each_index(graph.node_count(), [&](NodeId v) { names[v] = dot_quoted(names[v]); });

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

  TextBuffer heading(sink);
  heading("graph 1 ", layout.extent.width * kInches, ' ', layout.extent.height * kInches, '\n');
  heading.flush();
  write_lines(graph.node_count(), sink, [&](NodeId first, NodeId end, TextBuffer& out) {
    for (NodeId v = first; v < end; ++v) {
      out("node ", names[v]);
      point(out, to_vec(layout.centre[v]));
      out(' ', styled.size[v].width * kInches, ' ', styled.size[v].height * kInches, ' ',
          dot_quoted(label_text(graph, graph.node_attrs[v], styled, band.node_label[v])), ' ',
          node_endings[band.node_look[v]], '\n');
    }
  });
  write_lines(graph.edge_count(), sink, [&](EdgeId first, EdgeId end, TextBuffer& out) {
    Path path;
    for (EdgeId e = first; e < end; ++e) {
      path.trace(layout, e, styled.edge_looks[band.edge_look[e]]);
      if (path.pieces.empty()) {
        const Vec at = to_vec(layout.centre[graph.tail[e]]);
        path.pieces.push_back({at, at, at, at});
      }
      out("edge ", names[graph.tail[e]], port(e, "tailport"), ' ', names[graph.head[e]], port(e, "headport"),
          ' ', 3 * path.pieces.size() + 1);
      point(out, path.pieces.front().from);
      for (const Piece& piece : path.pieces)
        for (const Vec at : {piece.control1, piece.control2, piece.to}) point(out, at);
      if (band.edge_label[e] != 0 && !layout.label_centre.empty()) {
        out(' ', dot_quoted(label_text(graph, graph.edge_attrs[e], styled, band.edge_label[e])));
        point(out, to_vec(layout.label_centre[e]));
      }
      out(' ', edge_endings[band.edge_look[e]], '\n');
    }
  });
  sink("stop\n");
}

}  // namespace

void write_plain(const Graph& graph, const Styled& styled, const Layout& layout, const Sink& sink) {
  write_records(graph, styled, layout, false, sink);
}

void write_plain_ext(const Graph& graph, const Styled& styled, const Layout& layout, const Sink& sink) {
  write_records(graph, styled, layout, true, sink);
}

}  // namespace opweave
