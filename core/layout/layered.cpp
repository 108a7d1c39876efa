// The layered layout from end to end. docs/layout.md describes the method.
#include <algorithm>

#include "core/layout/backend_choice.h"
#include "core/layout/columns.h"
#include "core/layout/validate.h"

namespace opweave {
namespace {

// Up to this size a drawing whose width was misjudged is made again.
constexpr std::size_t kMostNodesToRetry = 15'000;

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
  BackendChoice backend(options.backend, input.size.size(), report);
  if (input.size.empty()) {
    backend.uses_cuda();
    Layout empty;
    empty.columns.emplace_back();
    empty.report = std::move(report);
    return empty;
  }
  Stopwatch stopwatch(report.passes, options.progress);
  const Size aspect = upright(options.aspect, input.direction);

  stopwatch.begin("layers", 0);
  Layering layering = assign_layers(input, options.effort);
  stopwatch.begin("fold", 0.08);
  fold(input, options.fold, layering);
  stopwatch.begin("wrap", 0.1);
  pack_components(input, aspect, layering);
  if (options.wrap != Choice::kOff) narrow_wide_layers(input, aspect, layering);
  ColumnPlanner planner(input, layering);

  const auto draw_in = [&](int columns) {
    stopwatch.begin("plan", 0.12);
    const Plan plan = make_plan(input, layering, planner.cut(columns), options.effort);
    const Job job{input, plan, aspect, options.seed, stopwatch};
    Layout layout = backend.run([&] { return run_on_cpu(job); }, [&] { return run_on_cuda(job); });
    layout.report.notices = plan.chart.notices;
    return layout;
  };
  const int columns = planner.best_count(options.wrap, aspect);
  Layout layout = draw_in(columns);
  if (input.size.size() <= kMostNodesToRetry && options.effort != Effort::kFast) {
    planner.calibrate(columns, packed_size(layout, input.direction));
    if (const int better = planner.best_count(options.wrap, aspect);
        std::abs(better - columns) * 8 > columns) {
      Layout second = draw_in(better);
      if (scale_to_fit(second.extent, options.aspect) > scale_to_fit(layout.extent, options.aspect))
        layout = std::move(second);
    }
  }
  stopwatch.end();

  layout.returns = std::move(layering.returns);
  report.notices.insert(report.notices.end(), layout.report.notices.begin(), layout.report.notices.end());
  layout.report = std::move(report);
  return layout;
}

}  // namespace opweave
