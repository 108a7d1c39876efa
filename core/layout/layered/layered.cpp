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

// Whether the drawing has more room for each node than this many squares of a node's height. Labels can then
// hardly be read when all of it is shown.
bool is_sparse(const LayoutInput& input, const Layout& layout, Size aspect) {
  constexpr double kMostSquares = 62;
  const auto heights = static_cast<double>(
      sum_of(count_of(input.size), [&](NodeId v) -> std::int64_t { return input.size[v].height; }));
  const double scale = scale_to_fit(layout, aspect);
  return 1.0 * aspect.width * aspect.height / scale / scale >
         kMostSquares * heights * heights / count_of(input.size);
}

Layout draw_sections(const LayoutInput& input, const LayoutOptions& options,
                     const std::vector<Section>& section, bool wraps, BackendChoice& backend,
                     Stopwatch& stopwatch) {
  const bool has_tags = wraps && input.rank_sets.empty() && std::ranges::count(section, Section::kAfter) > 0;
  const auto draw = [&](const Pieces& pieces) {
    if (pieces.list.size() == 1 && !has_tags)
      return draw_piece({.input = input,
                         .bearings = bearings_of(input, section),
                         .options = options,
                         .all_nodes = input.size.size(),
                         .backend = &backend,
                         .stopwatch = stopwatch});
    PieceGraphs graphs = make_piece_graphs(input, section, pieces, wraps);
    const std::vector<Layout> drawings =
        draw_pieces(input, options, pieces, graphs, wraps, backend, stopwatch);
    stopwatch.begin("stamp", 0.9);
    Layout layout = stamp_pieces(input, graphs, drawings);
    for (const Layout& drawing : drawings)
      std::ranges::copy(drawing.report.notices, std::back_inserter(layout.report.notices));
    return layout;
  };
  stopwatch.begin("pieces", 0.03);
  const Pieces pieces = find_pieces(input, section, wraps, true);
  Layout layout = draw(pieces);

  // A few large blocks cannot fill the columns. If that makes the nodes too small, being legible comes before
  // looking alike.
  const bool has_blocks = std::any_of(pieces.list.begin() + 1, pieces.list.end(),
                                      [](const Piece& piece) { return !piece.is_body; });
  if (!wraps || !has_blocks || !is_sparse(input, layout, options.aspect)) return layout;
  stopwatch.begin("pieces", 0.03);
  Layout loose = draw(find_pieces(input, section, wraps, false));
  return scale_to_fit(loose, options.aspect) > 1.05 * scale_to_fit(layout, options.aspect) ? loose : layout;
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
