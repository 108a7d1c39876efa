// The layered layout from end to end. Start reading here. docs/layout.md describes the method, lists the file
// of each step, and has a glossary.
#include <algorithm>
#include <cmath>

#include "core/layout/layered/one_piece.h"
#include "core/layout/layered/piece_graphs.h"
#include "core/layout/validate.h"

namespace opweave::layered {
namespace {

// Under Choice::kAuto, a graph with more nodes than this is expected to need several columns.
constexpr int kFewestNodesToWrap = 400;
// With more room for each node than this, labels cannot be read when the whole drawing is shown.
constexpr double kTooSparse = 64;
constexpr int kMostNodesToRetry = 40'000;

Layout draw_sections(const LayoutInput& input, const LayoutOptions& options,
                     const std::vector<Section>& section, bool wraps, BackendChoice& backend,
                     Stopwatch& stopwatch) {
  const auto draw = [&](const Pieces& pieces, Packing packing) {
    if (pieces.list.size() == 1 && pieces.is_cut.empty())
      return draw_piece({.input = input,
                         .bearings = bearings_of(input, section),
                         .options = options,
                         .packing = packing,
                         .backend = &backend,
                         .stopwatch = stopwatch});
    PieceGraphs graphs = make_piece_graphs(input, section, pieces);
    const std::vector<Layout> drawings =
        draw_pieces(input, options, pieces, graphs, wraps, packing, backend, stopwatch);
    stopwatch.begin("stamp", 0.9);
    Layout layout = stamp_pieces(input, graphs, drawings);
    for (const Layout& drawing : drawings)
      std::ranges::copy(drawing.report.notices, std::back_inserter(layout.report.notices));
    return layout;
  };
  stopwatch.begin("pieces", 0.03);
  Pieces pieces = find_pieces(input, section, wraps, true);
  // The larger a drawing is, the more it gains from narrow columns, and the less a few more layers matter.
  const int nodes = count_of(input.size);
  const double narrowest = (nodes <= kFewestNodesToWrap ? 48.0 : nodes <= 1500 ? 8.0 : 5.0) * kInch;
  Layout layout = draw(pieces, {.narrowest = narrowest});

  // If the nodes come out too small to read, other ways are tried. Being legible even comes before looking
  // alike, as a few large blocks cannot fill their columns.
  const auto is_too_sparse = [&] {
    return wraps && nodes <= kMostNodesToRetry && (pieces.list.size() > 1 || layout.columns.size() > 1) &&
           room_per_node(input, layout, options.aspect) > kTooSparse;
  };
  const auto offer = [&](Layout other) {
    const bool is_better = scale_to_fit(other, options.aspect) > 1.02 * scale_to_fit(layout, options.aspect);
    if (is_better) layout = std::move(other);
    return is_better;
  };
  if (is_too_sparse() && std::any_of(pieces.list.begin() + 1, pieces.list.end(),
                                     [](const Piece& piece) { return !piece.is_body; }))
    if (Pieces bodies = find_pieces(input, section, wraps, false);
        offer(draw(bodies, {.narrowest = narrowest})))
      pieces = std::move(bodies);
  for (const double factor : {1.0, 0.7, 1.4})
    if (is_too_sparse() && options.effort != Effort::kFast)
      offer(draw(pieces, {.narrowest = factor * narrowest, .prefers_even = false}));
  return layout;
}

}  // namespace
}  // namespace opweave::layered

namespace opweave {

Layout layered_layout(const LayoutInput& input, const LayoutOptions& options) {
  using namespace layered;
  validate(input, options);
  LayoutReport report;
  BackendChoice backend(options, input.size.size(), report);
  Layout layout;
  layout.columns.emplace_back();
  if (!input.size.empty()) {
    Stopwatch stopwatch(report.passes, options.progress);
    stopwatch.begin("fold", 0);
    const bool wraps = options.wrap == Choice::kOn ||
                       (options.wrap == Choice::kAuto && count_of(input.size) > kFewestNodesToWrap);
    const std::vector<Section> section = find_sections(input, options.fold, wraps);
    layout = draw_sections(input, options, section, wraps, backend, stopwatch);
    if (std::ranges::count(section, Section::kReturn) > 0)
      for (const Section own : section) layout.returns.push_back(own == Section::kReturn);
    layout.bundled = options.bundling > 0;
    stopwatch.end();
  }
  backend.finish();
  report.notices.insert(report.notices.end(), layout.report.notices.begin(), layout.report.notices.end());
  layout.report = std::move(report);
  return layout;
}

}  // namespace opweave
