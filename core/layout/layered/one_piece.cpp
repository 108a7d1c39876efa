// The method is that of Sugiyama, Tagawa and Toda (1981): layers, then order, then places, then routes.
#include "core/layout/layered/one_piece.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/layout/layered/backends.h"
#include "core/layout/layered/columns.h"
#include "core/layout/layered/layer_widths.h"
#include "core/layout/layered/visits.h"

namespace opweave::layered {
namespace {

// Up to this size a wrapped drawing is first made quickly, to learn how tall and wide its layers really are.
constexpr std::size_t kMostNodesToTry = 40'000;
constexpr std::size_t kMostNodesLeftWhole = 400;
constexpr double kWorthAnotherTry = 1.06;

// A mesh or a bushy tree is known by its shape, which columns would cut across its full width.
bool reads_best_whole(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                      ColumnPlanner::Extent whole) {
  constexpr double kMostHeightPerWidth = 4;
  const auto is_forest = [&](const Array<int>& parents) { return std::ranges::max(parents) <= 1; };
  return is_squat_mesh(input, [&](NodeId v) { return layering.layer[v]; }) ||
         (whole.height <= kMostHeightPerWidth * whole.width &&
          (is_forest(degrees.in) || is_forest(degrees.out)));
}

// Whether the tallest column is a fifth taller than the median one.
bool is_uneven(const Layout& layout, Direction direction) {
  std::vector<Length> heights;
  for (const Box& box : layout.columns)
    heights.push_back(upright({box.high.x - box.low.x, box.high.y - box.low.y}, direction).height);
  std::ranges::sort(heights);
  return heights.back() > 1.2 * heights[heights.size() / 2];
}

Layout draw_layers(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                   const PieceJob& job) {
  const LayoutOptions& options = job.options;
  const double most_height = job.most_height;
  Stopwatch& stopwatch = job.stopwatch;
  const Size aspect = upright(options.aspect, input.direction);
  stopwatch.begin("wrap", 0.1);
  ColumnPlanner planner(input, degrees, layering, job.packing.cuts);
  const auto choose_cuts = [&] {
    return most_height > 0 ? planner.tightest_cuts(most_height) : planner.best_cuts(options.wrap, aspect);
  };
  const auto graph_in = [&](const Cuts& cuts) {
    stopwatch.begin("plan", 0.12);
    return make_sparse_graph(input, degrees, layering, cuts, options.bundling);
  };
  const auto draw = [&](SparseGraph sparse, Effort effort, Size shape) {
    sparse.is_tight = sparse.is_wrapped && input.size.size() <= kMostNodesToTry;
    sparse.share_of_effort = job.share;
    Plan plan{std::move(sparse), {}, {}, {}};
    const Job passes{.input = input,
                     .degrees = degrees,
                     .plan = plan,
                     .effort = effort,
                     .aspect = shape,
                     .seed = options.seed,
                     .stopwatch = stopwatch};
    const auto on_cpu = [&] { return run_on_cpu(passes); };
    Layout layout =
        job.backend == nullptr ? on_cpu() : job.backend->run(on_cpu, [&] { return run_on_cuda(passes); });
    layout.report.notices = plan.sparse.notices;
    return layout;
  };

  if (options.wrap == Choice::kAuto && most_height == 0 &&
      reads_best_whole(input, degrees, layering, planner.predict({0})))
    return draw(graph_in({0}), options.effort, {});
  Cuts cuts = choose_cuts();
  SparseGraph sparse = graph_in(cuts);
  // A small graph whose columns would need many connectors reads better in one column.
  if (options.wrap == Choice::kAuto && most_height == 0 && input.size.size() <= kMostNodesLeftWhole &&
      !job.has_pieces && 5 * sparse.connectors.size() > input.size.size())
    return draw(graph_in({0}), options.effort, {});

  const Size shape = most_height > 0 ? Size{} : aspect;
  const bool may_retry = input.size.size() <= kMostNodesToTry && !job.is_in_large;
  const auto is_clearly_better = [&](const Cuts& other) {
    return planner.predict(other).scale_to_fit(aspect) >
           kWorthAnotherTry * planner.predict(cuts).scale_to_fit(aspect);
  };
  if (cuts.size() > 1) {
    planner.calibrate(sparse);
    if (may_retry && options.effort != Effort::kFast) {
      planner.calibrate(cuts, draw(std::move(sparse), Effort::kFast, {}));
      sparse = graph_in(cuts = choose_cuts());
    } else if (const Cuts other = choose_cuts(); most_height == 0 && is_clearly_better(other)) {
      sparse = graph_in(cuts = other);
    }
  }
  Layout layout = draw(std::move(sparse), options.effort, shape);
  // Tracks may have made a column much taller than predicted.
  const double predicted = most_height > 0 ? most_height : planner.predict(cuts).height;
  if ((cuts.size() == 1 && most_height == 0) ||
      upright(layout.extent, input.direction).height < kWorthAnotherTry * predicted ||
      (most_height == 0 && !is_uneven(layout, input.direction)))
    return layout;
  planner.calibrate(cuts, layout);
  if (const Cuts other = choose_cuts(); most_height > 0 ? other != cuts : is_clearly_better(other))
    return draw(graph_in(other), options.effort, shape);
  return layout;
}

}  // namespace

double room_per_node(const LayoutInput& input, const Layout& layout, Size aspect) {
  const auto heights = static_cast<double>(
      sum_of(count_of(input.size), [&](NodeId v) -> std::int64_t { return input.size[v].height; }));
  const double scale = scale_to_fit(layout, aspect);
  return 1.0 * aspect.width * aspect.height / scale / scale * count_of(input.size) / heights / heights;
}

Layout draw_piece(const PieceJob& job) {
  job.stopwatch.begin("layers", 0.05);
  const bool may_wrap = job.options.wrap != Choice::kOff;
  const Degrees degrees(job.input);
  Layering layering = layer_sections(
      job.input, degrees, job.bearings,
      {.aspect = upright(job.options.aspect, job.input.direction),
       .effort = job.is_in_large ? Effort::kFast : job.options.effort,
       .narrowest = may_wrap ? std::max(job.packing.narrowest, job.is_block ? 10.0 * kInch : 0) : 0,
       .column_height = job.most_height,
       .has_pieces = job.has_pieces,
       .must_fill = !job.is_block});
  layering.is_in_wrapped = job.most_height > 0 && job.most_height < HUGE_VAL;
  layering.is_in_large = job.is_in_large;
  const std::optional<Visits> visits = may_wrap && job.input.stack_groups && job.input.in_pieces
                                           ? split_into_visits(job.input, layering)
                                           : std::nullopt;
  if (!visits) return draw_layers(job.input, degrees, layering, job);
  Layout layout = draw_layers(visits->input, degrees, layering, job);
  for (GroupBox& box : layout.group_boxes) box.group = visits->source_group[box.group];
  return layout;
}

}  // namespace opweave::layered
