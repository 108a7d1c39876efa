// Draws the prototypes, children first, and with them the whole graph.
#include <algorithm>
#include <cmath>

#include "core/layout/layered/one_piece.h"
#include "core/layout/layered/piece_graphs.h"

namespace opweave::layered {
namespace {

// A smaller piece is not worth a device's launches.
constexpr std::size_t kFewestNodesOnDevice = 4000;
// The exact methods take a smaller piece in a few milliseconds, however large the graph is.
constexpr std::size_t kMajorPiece = 1000;

class PieceDrawer {
 public:
  PieceDrawer(const LayoutInput& input, const LayoutOptions& options, const Pieces& pieces,
              PieceGraphs& graphs, bool wraps, Packing packing, BackendChoice& backend, Stopwatch& stopwatch)
      : input_(input),
        options_(options),
        pieces_(pieces),
        graphs_(graphs.of_piece),
        wraps_(wraps),
        packing_(packing),
        backend_(backend),
        stopwatch_(stopwatch),
        drawings_(graphs_.size()),
        depth_(graphs_.size()),
        nodes_(graphs_.size()) {
    nodes_[kWholeGraph] = count_of(graphs_[kWholeGraph].stand_ins);
    for (const PieceGraph& graph : graphs_) all_stand_ins_ += count_of(graph.stand_ins);
    for (int p = 1; p < count_of(graphs_); ++p) {
      const int prototype = graphs_[p].prototype;
      depth_[p] = depth_[pieces.list[p].parent] + 1;
      depth_[prototype] = std::max(depth_[prototype], depth_[p]);
      nodes_[prototype] += count_of(graphs_[p].stand_ins);
    }
  }

  // A piece cannot be cut, so none may be taller than a column, and tall ones leave columns half empty. Their
  // height is therefore limited. If the drawing comes out sparse, quick trials look for a better limit.
  std::vector<Layout> draw() && {
    const Size aspect = upright(options_.aspect, input_.direction);
    const double column = std::sqrt(kUsualLooseness * node_area() * aspect.height / aspect.width);
    double limit = wraps_ ? std::max(kLeastLimit, kFirstLimit * column) : HUGE_VAL;
    draw_within(limit, options_.effort);
    if (!wraps_ || tallest_piece() < kLowestLimit / kStep * column ||
        room_per_node(input_, drawings_[kWholeGraph], options_.aspect) < kSparse)
      return std::move(drawings_);

    std::vector<Layout> best = drawings_;
    double best_limit = 0, best_scale = scale();
    const double first_limit = limit;
    const auto attempt = [&](double height) {
      draw_within(height, Effort::kFast);
      if (scale() > best_scale * kWorthwhileGain) best = drawings_, best_limit = height, best_scale = scale();
      return scale() > best_scale * kHopeless;
    };
    const bool is_limited = tallest_piece() > kStep * limit;
    for (int trial = 0; trial < kTrials; ++trial) {
      limit = kStep * std::min<double>(limit, tallest_piece() + kRoomRoundPiece);
      if (limit < std::max(kLeastLimit, kLowestLimit * column) || (!attempt(limit) && is_limited)) break;
    }
    if (is_limited) {
      drawings_.assign(drawings_.size(), {});
      attempt(first_limit / kStep);
    }
    if (best_limit == 0 || options_.effort == Effort::kFast) return best;
    drawings_.assign(drawings_.size(), {});
    draw_within(best_limit, options_.effort);
    return scale() < best_scale ? best : drawings_;
  }

 private:
  // The limits that are tried, as shares of a column's expected height.
  static constexpr double kFirstLimit = 1.2, kLowestLimit = 0.35, kStep = 0.85;
  static constexpr int kTrials = 5;
  static constexpr double kSparse = 56;  // See room_per_node.
  static constexpr double kWorthwhileGain = 1.02, kHopeless = 0.88;
  static constexpr double kUsualLooseness = 6, kLeastLimit = 16.0 * kInch;
  // What a piece leaves of its parent's column, for titles, gates and buses.
  static constexpr double kRoomRoundPiece = 2.0 * kInch;

  [[nodiscard]] double scale() const { return scale_to_fit(drawings_[kWholeGraph], options_.aspect); }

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
      // The effort goes to the pieces that make up much of the drawing.
      // A large graph has a fixed budget for each node, and most of its nodes are only stamped.
      const double share =
          static_cast<double>(nodes_[p]) /
          static_cast<double>(std::max(
              all_stand_ins_, all_stand_ins_ * std::min<std::int64_t>(all_stand_ins_, 40'000) / 5000));
      drawings_[p] = draw_piece(
          {.input = graphs_[p].input,
           .bearings = graphs_[p].bearings,
           .options = options,
           .packing = packing_,
           .most_height = limit(p),
           .has_pieces = wraps_ && graphs_[p].height > 0,
           .is_block = p != kWholeGraph && !pieces_.list[p].is_body,
           .is_in_large = count_of(input_.size) >= kNodesForFixedBudget && effort != Effort::kBest &&
                          (p == kWholeGraph || graphs_[p].stand_ins.size() >= kMajorPiece),
           .share = share,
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
  const Pieces& pieces_;
  std::vector<PieceGraph>& graphs_;
  bool wraps_;
  Packing packing_;
  BackendChoice& backend_;
  Stopwatch& stopwatch_;
  // Per piece. The last two count for all the pieces of a prototype.
  std::vector<Layout> drawings_;
  std::vector<int> depth_;
  std::vector<std::int64_t> nodes_;
  std::int64_t all_stand_ins_ = 0;
};

}  // namespace

std::vector<Layout> draw_pieces(const LayoutInput& input, const LayoutOptions& options, const Pieces& pieces,
                                PieceGraphs& graphs, bool wraps, Packing packing, BackendChoice& backend,
                                Stopwatch& stopwatch) {
  return PieceDrawer(input, options, pieces, graphs, wraps, packing, backend, stopwatch).draw();
}

}  // namespace opweave::layered
