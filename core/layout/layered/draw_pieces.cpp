// Draws the prototypes, children first, and with them the whole graph.
#include <algorithm>
#include <cmath>

#include "core/layout/layered/one_piece.h"
#include "core/layout/layered/piece_graphs.h"

namespace opweave::layered {
namespace {

// A smaller piece is not worth a device's launches.
constexpr std::size_t kFewestNodesOnDevice = 4000;

class PieceDrawer {
 public:
  PieceDrawer(const LayoutInput& input, const LayoutOptions& options, const Pieces& pieces,
              PieceGraphs& graphs, bool wraps, BackendChoice& backend, Stopwatch& stopwatch)
      : input_(input),
        options_(options),
        graphs_(graphs.of_piece),
        wraps_(wraps),
        backend_(backend),
        stopwatch_(stopwatch),
        drawings_(graphs_.size()),
        depth_(graphs_.size()),
        nodes_(graphs_.size()) {
    for (int p = 1; p < count_of(graphs_); ++p) {
      const int prototype = graphs_[p].prototype;
      depth_[p] = depth_[pieces.list[p].parent] + 1;
      depth_[prototype] = std::max(depth_[prototype], depth_[p]);
      nodes_[prototype] += count_of(graphs_[p].stand_ins);
    }
  }

  // A piece cannot be cut, so none may be taller than a column, and tall ones leave columns half empty. Their
  // height is therefore limited, and the limit that shows the nodes largest is found by quick trials.
  std::vector<Layout> draw() && {
    const Size aspect = upright(options_.aspect, input_.direction);
    const double column = std::sqrt(kUsualLooseness * node_area() * aspect.height / aspect.width);
    double limit = !wraps_ ? HUGE_VAL : std::max(kLeastLimit, kHighestLimit * column);
    if (limit == HUGE_VAL || !is_any_piece_large()) {
      draw_within(limit, options_.effort);
      return std::move(drawings_);
    }
    double best_limit = limit, best_scale = 0;
    std::vector<Layout> best;
    for (int trial = 0; trial < kTrials && limit >= std::max(kLeastLimit, kLowestLimit * column); ++trial) {
      draw_within(limit, Effort::kFast);
      if (scale() < best_scale * kHopeless) break;
      if (scale() > best_scale * kWorthwhileGain) best = drawings_, best_limit = limit, best_scale = scale();
      limit = kStep * std::min<double>(limit, tallest_piece() + kRoomRoundPiece);
    }
    if (options_.effort == Effort::kFast) return best;
    drawings_.assign(drawings_.size(), {});
    draw_within(best_limit, options_.effort);
    return scale() * kWorthwhileGain < best_scale ? best : drawings_;
  }

 private:
  // The limits that are tried, as shares of a column's expected height.
  static constexpr double kHighestLimit = 1.4, kLowestLimit = 0.25, kStep = 0.85;
  static constexpr int kTrials = 7;
  static constexpr double kWorthwhileGain = 1.03, kHopeless = 0.88;
  static constexpr double kUsualLooseness = 6, kLeastLimit = 16.0 * kInch;
  // What a piece leaves of its parent's column, for titles, gates and buses.
  static constexpr double kRoomRoundPiece = 2.0 * kInch;

  [[nodiscard]] double scale() const { return scale_to_fit(drawings_[kWholeGraph], options_.aspect); }

  // Whether a piece could be as tall as the lowest limit, were it a single chain.
  [[nodiscard]] bool is_any_piece_large() const {
    return holds_for_any(count_of(graphs_), [&](int p) {
      const auto nodes = std::ssize(graphs_[p].stand_ins);
      return p != kWholeGraph && (graphs_[p].height > 0 || 4 * nodes * nodes > std::ssize(input_.size));
    });
  }

  [[nodiscard]] double node_area() const {
    return static_cast<double>(sum_of(count_of(input_.size),
                                      [&](NodeId v) {
                                        const Size size = upright(input_.size[v], input_.direction);
                                        return std::int64_t{size.width + input_.node_gap} *
                                               (size.height + input_.layer_gap) / kInch;
                                      })) *
           kInch;
  }

  [[nodiscard]] bool is_tall(int p, double height) const {
    return upright(drawings_[p].extent, input_.direction).height > height;
  }
  [[nodiscard]] Length tallest_piece() const {
    return greatest_of(count_of(graphs_), [&](int p) {
      return p == kWholeGraph ? 0 : upright(drawings_[p].extent, input_.direction).height;
    });
  }

  void draw_within(double height, Effort effort) {
    std::vector<std::uint8_t> is_new(graphs_.size());
    const Buckets by_height(graphs_[kWholeGraph].height + 1, count_of(graphs_),
                            [&](int p) { return graphs_[p].prototype == p ? graphs_[p].height : kNone; });
    const auto limit = [&](int p) {
      return p == kWholeGraph ? 0 : std::max(height - depth_[p] * kRoomRoundPiece, height / 2);
    };
    const auto draw = [&](int p, BackendChoice* backend, Stopwatch& stopwatch) {
      is_new[p] = p == kWholeGraph || drawings_[p].centre.empty() || is_tall(p, limit(p)) ||
                  std::ranges::any_of(graphs_[p].stand_ins, [&](const StandIn& stand_in) {
                    return stand_in.kind == StandIn::kPiece && is_new[graphs_[stand_in.number].prototype];
                  });
      if (!is_new[p]) return;
      measure_children(graphs_[p]);
      LayoutOptions options = options_;
      options.effort = effort;
      if (wraps_) options.wrap = Choice::kOn;
      // The effort goes to the few pieces that make up much of the drawing.
      if (options.effort == Effort::kNormal && p != kWholeGraph && nodes_[p] * 16 < std::ssize(input_.size))
        options.effort = Effort::kFast;
      drawings_[p] = draw_piece({.input = graphs_[p].input,
                                 .bearings = graphs_[p].bearings,
                                 .options = options,
                                 .all_nodes = input_.size.size(),
                                 .most_height = limit(p),
                                 .backend = backend,
                                 .stopwatch = stopwatch});
    };
    const auto is_small = [&](int p) {
      return p != kWholeGraph && graphs_[p].stand_ins.size() < kFewestNodesOnDevice;
    };
    for (int level = 0; level <= graphs_[kWholeGraph].height; ++level) {
      stopwatch_.begin("pieces", 0.05);
      for_each_task(count_of(by_height[level]), [&](int i) {
        std::vector<PassTime> unused;
        const Progress silent;
        Stopwatch stopwatch(unused, silent);
        if (is_small(by_height[level][i])) draw(by_height[level][i], nullptr, stopwatch);
      });
      for (const int p : by_height[level])
        if (!is_small(p)) draw(p, &backend_, stopwatch_);
    }
  }

  // Gives each child its size, and each edge at a child the port of its gate.
  void measure_children(PieceGraph& graph) const {
    if (graph.height == 0) return;
    LayoutInput& input = graph.input;
    const auto child = [&](NodeId v) {
      return graph.stand_ins[v].kind == StandIn::kPiece ? graphs_[graph.stand_ins[v].number].prototype
                                                        : kNone;
    };
    for (NodeId v = 0; v < count_of(input.size); ++v)
      if (child(v) != kNone) input.size[v] = drawings_[child(v)].extent;
    input.tail_port.resize(input.tail.size());
    input.head_port.resize(input.tail.size());
    const bool runs_backwards = input.direction == Direction::kUp || input.direction == Direction::kLeft;
    for_each_index(count_of(input.tail), [&](EdgeId e) {
      for (const int end : {0, 1}) {
        const int p = child((end == 0 ? input.tail : input.head)[e]), gate = graph.passages[e].gate[end];
        if (p == kNone) continue;
        const Size size = drawings_[p].extent;
        // A guide runs along the edge of its pieces, where there is no gate.
        const Point inside = gate == kNone ? Point{} : drawings_[p].centre[gate];
        const int side =
            ((end == 0) != (value_or(graph.bearings.climbs, e, 0) != 0)) != runs_backwards ? 1 : -1;
        const Point at = is_sideways(input.direction)
                             ? Point{side * (size.width / 2), inside.y - size.height / 2}
                             : Point{inside.x - size.width / 2, side * (size.height / 2)};
        (end == 0 ? input.tail_port : input.head_port)[e] = {.present = true, .area = {at, at}};
      }
    });
  }

  const LayoutInput& input_;
  const LayoutOptions& options_;
  std::vector<PieceGraph>& graphs_;
  bool wraps_;
  BackendChoice& backend_;
  Stopwatch& stopwatch_;
  // Per piece. The last two count for all the pieces of a prototype.
  std::vector<Layout> drawings_;
  std::vector<int> depth_;
  std::vector<std::int64_t> nodes_;
};

}  // namespace

std::vector<Layout> draw_pieces(const LayoutInput& input, const LayoutOptions& options, const Pieces& pieces,
                                PieceGraphs& graphs, bool wraps, BackendChoice& backend,
                                Stopwatch& stopwatch) {
  return PieceDrawer(input, options, pieces, graphs, wraps, backend, stopwatch).draw();
}

}  // namespace opweave::layered
