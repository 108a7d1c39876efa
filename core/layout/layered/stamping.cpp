// Puts the drawings of the pieces together. Each piece, node and edge writes only its own part of the result.
#include <algorithm>
#include <map>

#include "core/layout/boxes.h"
#include "core/layout/layered/piece_graphs.h"

namespace opweave::layered {
namespace {

Point moved(Point p, Point by) { return {p.x + by.x, p.y + by.y}; }
Box moved(Box box, Point by) { return {moved(box.low, by), moved(box.high, by)}; }

class Stamper {
 public:
  Stamper(const LayoutInput& input, const PieceGraphs& graphs, const std::vector<Layout>& drawings)
      : input_(input), graphs_(graphs), drawings_(drawings), origin_(drawings.size()) {}

  Layout stamp() && {
    layout_.extent = drawing(kWholeGraph).extent;
    layout_.columns = drawing(kWholeGraph).columns;
    for (const Layout& drawing : drawings_)
      std::ranges::copy(drawing.report.notices, std::back_inserter(layout_.report.notices));
    find_origins();
    place_nodes();
    concurrently(
        input_.size.size(), [&] { draw_edges(); }, [&] { add_boxes(), add_connectors(); });
    return std::move(layout_);
  }

 private:
  [[nodiscard]] const PieceGraph& graph(int p) const { return graphs_.of_piece[p]; }
  [[nodiscard]] const Layout& drawing(int p) const { return drawings_[graph(p).prototype]; }
  [[nodiscard]] const LayoutInput& problem(int p) const { return graph(graph(p).prototype).input; }
  [[nodiscard]] Point centre(int p, NodeId local) const {
    return moved(drawing(p).centre[local], origin_[p]);
  }

  void find_origins() {
    for (int p = 0; p < count_of(origin_); ++p) {
      for (NodeId local = 0; graph(p).height > 0 && local < count_of(graph(p).stand_ins); ++local) {
        if (graph(p).stand_ins[local].kind != StandIn::kPiece) continue;
        const int child = graph(p).stand_ins[local].number;
        origin_[child] = box_around(centre(p, local), drawing(child).extent).low;
      }
    }
  }

  void place_nodes() {
    resize_on_all_threads(layout_.centre, input_.size.size());
    for_each_index(
        count_of(origin_),
        [&](int p) {
          for (NodeId local = 0; local < count_of(graph(p).stand_ins); ++local)
            if (const StandIn& stand_in = graph(p).stand_ins[local]; stand_in.kind == StandIn::kNode)
              layout_.centre[stand_in.number] = centre(p, local);
        },
        16);
  }

  // Calls visit(piece, edge) for each edge of a piece's graph that edge e takes, from its tail to its head.
  template <class Visit>
  void for_each_passage(EdgeId e, Visit visit) const {
    for (int s = graphs_.first_stage[e]; s < graphs_.first_stage[e + 1]; ++s) {
      const Stage& stage = graphs_.stages[s];
      const Passage& passage = graph(graph(stage.piece).prototype).passages[stage.edge];
      for (const EdgeId local : {passage.via[0], stage.edge, passage.via[1]})
        if (local != kNone) visit(stage.piece, local);
    }
  }

  // A node that is smaller than its counterparts was drawn at their size, so its edges must reach further.
  void reach_node(Point& end, NodeId v, Size drawn) const {
    const Size size = input_.size[v];
    if (size == drawn) return;
    const Point centre = layout_.centre[v];
    const auto fit = [&](Length offset, Length own, Length theirs) {
      return value_or(input_.outline, v, Outline::kBox) == Outline::kBox
                 ? std::clamp(offset, -own / 2, own / 2)
                 : static_cast<Length>(std::int64_t{offset} * own / std::max(theirs, 1));
    };
    end = {centre.x + fit(end.x - centre.x, size.width, drawn.width),
           centre.y + fit(end.y - centre.y, size.height, drawn.height)};
  }

  void draw_edge(EdgeId e, std::uint32_t& at) {
    const std::uint32_t first = at;
    bool owns_last = true;
    for_each_passage(e, [&](int p, EdgeId local) {
      const Layout& from = drawing(p);
      const bool owns = graph(p).passages[local].owner == e;
      const std::uint32_t start = at;
      const Point origin = origin_[p];
      for (std::uint32_t i = from.first_point[local]; i < from.first_point[local + 1]; ++i, ++at) {
        layout_.points[at] = moved(from.points[i], origin);
        layout_.step[at] = owns ? from.step[i] : from.step[i] | kShared;
      }
      const bool jumps = graph(p).stand_ins[problem(p).tail[local]].kind == StandIn::kTagIn;
      layout_.step[start] = start == first      ? kStart
                            : jumps             ? kJump
                            : owns || owns_last ? kLine
                                                : kLine | kShared;
      owns_last = owns;
    });
    layout_.first_point[e + 1] = at;

    const Stage &start = graphs_.stages[graphs_.first_stage[e]],
                &end = graphs_.stages[graphs_.first_stage[e + 1] - 1];
    reach_node(layout_.points[first], input_.tail[e],
               problem(start.piece).size[problem(start.piece).tail[start.edge]]);
    reach_node(layout_.points[at - 1], input_.head[e],
               problem(end.piece).size[problem(end.piece).head[end.edge]]);
    if (!input_.label_size.empty())
      layout_.label_centre[e] = moved(drawing(end.piece).label_centre[end.edge], origin_[end.piece]);
  }

  void draw_edges() {
    const Offsets<std::uint32_t> places(count_of(input_.tail), 0, [&](EdgeId e) {
      std::uint32_t points = 0;
      for_each_passage(e, [&](int p, EdgeId local) {
        points += drawing(p).first_point[local + 1] - drawing(p).first_point[local];
      });
      return points;
    });
    resize_on_all_threads(layout_.first_point, input_.tail.size() + 1);
    resize_on_all_threads(layout_.points, places.end());
    resize_on_all_threads(layout_.step, places.end());
    layout_.label_centre.resize(input_.label_size.size());
    places.for_each([&](EdgeId e, std::uint32_t& at) { draw_edge(e, at); });
  }

  void add_boxes() {
    for (int p = 0; p < count_of(origin_); ++p)
      for (const GroupBox& box : drawing(p).group_boxes)
        layout_.group_boxes.push_back({graph(p).source_group[box.group], moved(box.box, origin_[p])});
  }

  void add_connectors() {
    int tags = graphs_.tag_count;
    std::vector<std::vector<std::pair<NodeId, EdgeId>>> tags_in(origin_.size());
    for (int p = 0; p < count_of(origin_); ++p) {
      std::map<int, int> tag_of;
      for (const Connector& connector : drawing(p).connectors) {
        const EdgeId e = graph(p).passages[connector.edge].owner;
        if (e == kNone) continue;
        layout_.connectors.push_back(
            {.box = moved(connector.box, origin_[p]),
             .node = problem(p).tail[connector.edge] == connector.node ? input_.tail[e] : input_.head[e],
             .edge = e,
             .tag = tag_of.try_emplace(connector.tag, tags + count_of(tag_of) + 1).first->second,
             .outgoing = connector.outgoing});
      }
      tags += count_of(tag_of);

      if (graph(p).prototype == p) tags_in[p] = find_tags(p);
      for (const auto& [end, local] : tags_in[graph(p).prototype]) {
        const StandIn& stand_in = graph(p).stand_ins[end];
        const bool is_bus = stand_in.kind == StandIn::kBus;
        const EdgeId e = graph(p).passages[local].owner;
        layout_.connectors.push_back({.box = box_around(centre(p, end), problem(p).size[end]),
                                      .node = input_.tail[e],
                                      .edge = e,
                                      .tag = is_bus ? 0 : stand_in.number,
                                      .outgoing = stand_in.kind == StandIn::kTagOut,
                                      .bus_count = is_bus ? stand_in.number : 0});
      }
    }
  }

  // The tags and buses of a prototype's graph, each with one of its edges.
  [[nodiscard]] std::vector<std::pair<NodeId, EdgeId>> find_tags(int p) const {
    std::vector<std::pair<NodeId, EdgeId>> tags;
    std::vector<std::uint8_t> is_found(graph(p).stand_ins.size());
    for (EdgeId local = 0; local < count_of(graph(p).passages); ++local) {
      for (const NodeId end : {problem(p).tail[local], problem(p).head[local]}) {
        const StandIn::Kind kind = graph(p).stand_ins[end].kind;
        if ((kind == StandIn::kTagOut || kind == StandIn::kTagIn || kind == StandIn::kBus) &&
            !std::exchange(is_found[end], 1))
          tags.emplace_back(end, local);
      }
    }
    return tags;
  }

  const LayoutInput& input_;
  const PieceGraphs& graphs_;
  const std::vector<Layout>& drawings_;
  std::vector<Point> origin_;  // Per piece: its top left corner.
  Layout layout_;
};

}  // namespace

Layout stamp_pieces(const LayoutInput& input, const PieceGraphs& graphs,
                    const std::vector<Layout>& drawings) {
  return Stamper(input, graphs, drawings).stamp();
}

}  // namespace opweave::layered
