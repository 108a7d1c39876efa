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

// Draws the graph, and if its nodes come out too small to read, tries other ways.
class Drafts {
 public:
  Drafts(const LayoutInput& input, const LayoutOptions& options, BackendChoice& backend, Stopwatch& stopwatch)
      : input_(input),
        options_(options),
        backend_(backend),
        stopwatch_(stopwatch),
        nodes_(count_of(input.size)),
        wraps_(options.wrap == Choice::kOn ||
               (options.wrap == Choice::kAuto && (nodes_ > kFewestNodesToWrap || has_large_body(input)))) {}

  Layout best() && {
    // The larger a drawing is, the more it gains from narrow columns, and the less a few more layers matter.
    const double narrowest = (nodes_ <= kFewestNodesToWrap ? 48.0 : nodes_ <= 1500 ? 8.0 : 5.0) * kInch;
    draft_ = {.fold = options_.fold, .packing = {.narrowest = narrowest}};
    // In a small drawing every label can be read anyway.
    draft_.packing.cuts.clean_cuts = nodes_ <= kFewestNodesToWrap;
    best_ = draw(draft_);
    // Being legible comes before all else. A few large blocks cannot fill their columns, and beside a long
    // backward pass the forward pass's half is mostly empty.
    draft_.packing.cuts = {.even_columns = false};
    if (has_blocks_) attempt([](Draft& draft) { draft.with_blocks = false; });
    attempt([&](Draft& draft) { draft.packing.narrowest = 0.7 * narrowest; });
    if (options_.fold == Choice::kAuto && !best_.returns.empty())
      attempt([](Draft& draft) { draft.fold = Choice::kOff; });
    return std::move(best_);
  }

 private:
  struct Draft {
    Choice fold = Choice::kAuto;
    bool with_blocks = true;
    Packing packing{};
  };

  template <class Change>
  void attempt(Change change) {
    if (!wraps_ || nodes_ > kMostNodesToRetry || options_.effort == Effort::kFast ||
        (!has_pieces_ && best_.columns.size() == 1) ||
        room_per_node(input_, best_, options_.aspect) <= kTooSparse)
      return;
    Draft draft = draft_;
    change(draft);
    Layout layout = draw(draft);
    if (scale_to_fit(layout, options_.aspect) <= 1.01 * scale_to_fit(best_, options_.aspect)) return;
    best_ = std::move(layout);
    draft_ = draft;
  }

  Layout draw(const Draft& draft) {
    stopwatch_.begin("fold", 0);
    const std::vector<Section> section = find_sections(input_, draft.fold, wraps_);
    stopwatch_.begin("pieces", 0.03);
    const Pieces pieces = find_pieces(input_, section, wraps_, draft.with_blocks);
    has_pieces_ |= pieces.list.size() > 1;
    has_blocks_ |= std::any_of(pieces.list.begin() + 1, pieces.list.end(),
                               [](const Piece& piece) { return !piece.is_body; });
    Layout layout;
    if (pieces.list.size() == 1 && pieces.is_cut.empty()) {
      layout = draw_piece({.input = input_,
                           .bearings = bearings_of(input_, section),
                           .options = options_,
                           .packing = draft.packing,
                           .backend = &backend_,
                           .stopwatch = stopwatch_});
    } else {
      PieceGraphs graphs = make_piece_graphs(input_, section, pieces);
      const std::vector<Layout> drawings =
          draw_pieces(input_, options_, pieces, graphs, wraps_, draft.packing, backend_, stopwatch_);
      stopwatch_.begin("stamp", 0.9);
      layout = stamp_pieces(input_, graphs, drawings, backend_);
    }
    if (std::ranges::find(section, Section::kReturn) != section.end()) {
      layout.returns.resize(section.size());
      std::ranges::transform(section, layout.returns.begin(),
                             [](Section own) { return own == Section::kReturn; });
    }
    return layout;
  }

  const LayoutInput& input_;
  const LayoutOptions& options_;
  BackendChoice& backend_;
  Stopwatch& stopwatch_;
  int nodes_;
  bool wraps_, has_pieces_ = false, has_blocks_ = false;
  Draft draft_;
  Layout best_;
};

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
    layout = Drafts(input, options, backend, stopwatch).best();
    layout.bundled = options.bundling > 0;
    stopwatch.end();
  }
  backend.finish();
  report.notices.insert(report.notices.end(), layout.report.notices.begin(), layout.report.notices.end());
  layout.report = std::move(report);
  return layout;
}

}  // namespace opweave
