// The layered layout from end to end, after Sugiyama, Tagawa and Toda (1981). Start reading here.
// docs/layout.md describes the method, lists the file of each step, and has a glossary.
#include <algorithm>

#include "core/layout/backend_choice.h"
#include "core/layout/layered/backends.h"
#include "core/layout/layered/columns.h"
#include "core/layout/validate.h"

namespace opweave {
namespace {

// Up to this size a drawing whose width was misjudged is made again.
constexpr std::size_t kMostNodesToRetry = 15'000;
constexpr std::size_t kMostNodesLeftWhole = 400;

double scale_to_fit(Size extent, Size aspect) {
  return std::min(1.0 * aspect.width / extent.width, 1.0 * aspect.height / extent.height);
}

// The size of a drawing without the slack that stretched its gutters.
Size packed_size(const Layout& layout, Direction direction) {
  Size size{-layered::kGutter, layered::upright(layout.extent, direction).height};
  for (const Box& column : layout.columns)
    size.width +=
        layered::upright({column.high.x - column.low.x, column.high.y - column.low.y}, direction).width +
        layered::kGutter;
  return size;
}

}  // namespace

Layout layered_layout(const LayoutInput& input, const LayoutOptions& options) {
  using namespace layered;
  validate(input, options);
  LayoutReport report;
  BackendChoice backend(options, input.size.size(), report);
  if (input.size.empty()) {
    backend.finish();
    Layout empty;
    empty.columns.emplace_back();
    empty.report = std::move(report);
    return empty;
  }
  Stopwatch stopwatch(report.passes, options.progress);
  const Size aspect = upright(options.aspect, input.direction);

  stopwatch.begin("layers", 0);
  const Degrees degrees(input);
  Layering layering;
  {
    Ranking ranking = rank_nodes(input, degrees, options.effort);
    if (options.wrap != Choice::kOff) narrow_wide_layers(input, aspect, ranking);
    layering = assign_layers(ranking);
    stopwatch.begin("fold", 0.08);
    fold(input, degrees, ranking, options.fold, layering);
  }
  stopwatch.begin("wrap", 0.1);
  pack_components(input, aspect, layering);
  ColumnPlanner planner(input, degrees, layering);

  Choice wrap = options.wrap;
  int columns = planner.best_count(wrap, aspect);
  // Asks the planner again after it has been calibrated. Its new number of columns is taken, and true
  // returned, only if it differs from the old one by more than 1 / tolerance.
  const auto reconsider = [&](int tolerance) {
    const int better = planner.best_count(wrap, aspect);
    if (std::abs(better - columns) * tolerance <= columns) return false;
    columns = better;
    return true;
  };
  const auto graph_in_columns = [&] {
    stopwatch.begin("plan", 0.12);
    return make_sparse_graph(input, degrees, layering, planner.cut(columns), options.bundling);
  };
  const auto draw = [&](SparseGraph sparse) {
    const Plan plan = make_plan(input, degrees, std::move(sparse), options.effort);
    const Job job{
        .input = input, .plan = plan, .aspect = aspect, .seed = options.seed, .stopwatch = stopwatch};
    Layout layout = backend.run([&] { return run_on_cpu(job); }, [&] { return run_on_cuda(job); });
    layout.report.notices = plan.sparse.notices;
    return layout;
  };

  SparseGraph sparse = graph_in_columns();
  planner.calibrate_width(columns, expected_width(sparse));
  if (reconsider(6)) sparse = graph_in_columns();
  // A small graph whose columns would need many connectors reads better in one column.
  if (wrap == Choice::kAuto && input.size.size() <= kMostNodesLeftWhole &&
      5 * sparse.connectors.size() > input.size.size()) {
    wrap = Choice::kOff;
    columns = 1;
    sparse = graph_in_columns();
  }
  Layout layout = draw(std::move(sparse));
  if (input.size.size() <= kMostNodesToRetry && options.effort != Effort::kFast) {
    planner.calibrate(columns, packed_size(layout, input.direction));
    if (reconsider(8)) {
      Layout second = draw(graph_in_columns());
      if (scale_to_fit(second.extent, options.aspect) > scale_to_fit(layout.extent, options.aspect))
        layout = std::move(second);
    }
  }
  stopwatch.end();
  backend.finish();

  layout.returns = std::move(layering.returns);
  layout.bundled = options.bundling > 0;
  report.notices.insert(report.notices.end(), layout.report.notices.begin(), layout.report.notices.end());
  layout.report = std::move(report);
  return layout;
}

}  // namespace opweave
