// Puts the drawings of the pieces together. Each piece, node and edge writes only its own part of the result.
#include <algorithm>
#include <map>

#include "core/layout/boxes.h"
#include "core/layout/cpu_machine.h"
#include "core/layout/layered/backends.h"
#include "core/layout/layered/piece_graphs.h"

namespace opweave::layered {
namespace {

Point moved(Point p, Point by) { return {p.x + by.x, p.y + by.y}; }
Box moved(Box box, Point by) { return {moved(box.low, by), moved(box.high, by)}; }

class Stamper {
 public:
  Stamper(const LayoutInput& input, const PieceGraphs& graphs, const std::vector<Layout>& drawings)
      : input_(input), graphs_(graphs), drawings_(drawings), origin_(drawings.size()) {}

  Layout stamp(BackendChoice& backend) && {
    layout_.extent = drawing(kWholeGraph).extent;
    layout_.columns = drawing(kWholeGraph).columns;
    for (const Layout& drawing : drawings_)
      std::ranges::copy(drawing.report.notices, std::back_inserter(layout_.report.notices));
    find_origins();
    concurrently(
        input_.size.size(), [&] { place_nodes(), add_boxes(); }, [&] { add_connectors(); });
    draw_edges(backend);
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

  [[nodiscard]] Stamps gather_stamps() const {
    Stamps stamps{.input = input_, .first_stage = graphs_.first_stage, .stages = graphs_.stages};
    const int count = count_of(origin_);
    stamps.pieces.resize(count);
    std::vector<std::uint32_t> first_point(count + 1);
    int edges = 0, owners = 0;
    for (int p = 0; p < count; ++p) {
      stamps.pieces[p] = {.origin = origin_[p], .first_edge = edges, .first_owner = owners};
      edges += count_of(graph(p).passages);
      owners += count_of(graph(p).owners);
      first_point[p + 1] = first_point[p] + drawings_[p].points.size();
    }
    for (int p = 0; p < count; ++p)
      stamps.pieces[p].first_edge = stamps.pieces[graph(p).prototype].first_edge;
    stamps.owners.resize(owners);
    stamps.edges.resize(edges);
    stamps.ends.resize(edges);
    stamps.points.resize(first_point.back());
    stamps.steps.resize(first_point.back());
    const auto gather = [&](int p) {
      const Layout& own = drawings_[p];
      std::ranges::copy(graph(p).owners, stamps.owners.begin() + stamps.pieces[p].first_owner);
      std::ranges::copy(own.points, stamps.points.begin() + first_point[p]);
      std::ranges::copy(own.step, stamps.steps.begin() + first_point[p]);
      for_each_index(count_of(graph(p).passages), [&](EdgeId e) {
        const NodeId tail = problem(p).tail[e], head = problem(p).head[e];
        const int at = stamps.pieces[p].first_edge + e;
        stamps.edges[at] = {.first_point = first_point[p] + own.first_point[e],
                            .points = own.first_point[e + 1] - own.first_point[e],
                            .via = {graph(p).passages[e].via[0], graph(p).passages[e].via[1]},
                            .jumps = graph(p).stand_ins[tail].kind == StandIn::kTagIn};
        stamps.ends[at] = {.centre = {own.centre[tail], own.centre[head]},
                           .size = {problem(p).size[tail], problem(p).size[head]},
                           .label = value_or(own.label_centre, e, {})};
      });
    };
    for_each_index(count, gather, 64);
    return stamps;
  }

  void draw_edges(BackendChoice& backend) {
    const Stamps stamps = gather_stamps();
    const auto on_cpu = [&] {
      CpuMachine machine;
      stamp_edges(machine, stamps, layout_);
    };
    // Unless most paths are copies, sending the drawings to a device would be most of the work.
    if (stamps.owners.size() < 4 * stamps.edges.size()) return on_cpu();
    backend.run(on_cpu, [&] { stamp_edges_on_cuda(stamps, layout_); });
  }

  void add_boxes() {
    for (int p = 0; p < count_of(origin_); ++p)
      for (const GroupBox& box : drawing(p).group_boxes)
        layout_.group_boxes.push_back({graph(p).source_group[box.group], moved(box.box, origin_[p])});
  }

  void add_connectors() {
    int tags = graphs_.tag_count;
    std::vector<std::vector<std::pair<NodeId, EdgeId>>> tags_in(origin_.size());
    std::size_t connectors = 0;
    for (int p = 0; p < count_of(origin_); ++p) {
      if (graph(p).prototype == p) tags_in[p] = find_tags(p);
      connectors += drawing(p).connectors.size() + tags_in[graph(p).prototype].size();
    }
    layout_.connectors.reserve(connectors);
    for (int p = 0; p < count_of(origin_); ++p) {
      std::map<int, int> tag_of;
      for (const Connector& connector : drawing(p).connectors) {
        const EdgeId e = graph(p).owners[connector.edge];
        if (e == kNone) continue;
        layout_.connectors.push_back(
            {.box = moved(connector.box, origin_[p]),
             .node = problem(p).tail[connector.edge] == connector.node ? input_.tail[e] : input_.head[e],
             .edge = e,
             .tag = tag_of.try_emplace(connector.tag, tags + count_of(tag_of) + 1).first->second,
             .outgoing = connector.outgoing});
      }
      tags += count_of(tag_of);

      for (const auto& [end, local] : tags_in[graph(p).prototype]) {
        const StandIn& stand_in = graph(p).stand_ins[end];
        const bool is_bus = stand_in.kind == StandIn::kBus;
        const EdgeId e = graph(p).owners[local];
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

Layout stamp_pieces(const LayoutInput& input, const PieceGraphs& graphs, const std::vector<Layout>& drawings,
                    BackendChoice& backend) {
  return Stamper(input, graphs, drawings).stamp(backend);
}

}  // namespace opweave::layered
