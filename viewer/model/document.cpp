#include "viewer/model/document.h"

#include <algorithm>
#include <set>

#include "core/style/layout_input.h"
#include "render/gl/map_renderer.h"
#include "render/text/utf8.h"

namespace opweave {
namespace {

std::string unusual_characters(const Document& document) {
  constexpr std::size_t kMost = 6000;
  std::set<std::uint32_t> seen;
  std::string characters;
  for (const StringTable* strings : {&document.graph().strings, &document.data().strings}) {
    for (StringId id = 0; id < strings->size() && seen.size() < kMost; ++id) {
      for (std::string_view rest = (*strings)[id]; !rest.empty();) {
        const char* start = rest.data();
        const std::uint32_t code = take_character(rest);
        if (code >= 0x80 && code != kBadCharacter && seen.insert(code).second)
          characters.append(start, rest.data());
      }
    }
  }
  return characters;
}

using NodeMap = std::vector<NodeId>;

// An empty map stands for the identity.
NodeId through(const NodeMap& map, NodeId v) { return v == kNone || map.empty() ? v : map[v]; }

NodeMap inverted(const NodeMap& map, NodeId count) {
  NodeMap back(map.empty() ? 0 : count, kNone);
  for (NodeId v = 0; v < map.size(); ++v)
    if (map[v] != kNone) back[map[v]] = v;
  return back;
}

// For each node that `from` shows, the one that `to` shows. `own_to_own` maps the files' nodes.
NodeMap counterparts(const Document& from, const Document& to, const NodeMap& own_to_own) {
  const bool same = from.source == to.source;
  const NodeMap own_of_node =
      same ? NodeMap{} : inverted(from.source->node_of_own, from.source->graph->node_count());
  NodeMap nodes = from.shown->origin;
  for (NodeId& v : nodes) {
    if (!same) v = through(to.source->node_of_own, through(own_to_own, through(own_of_node, v)));
    v = v == kNone || to.shown->node_of.empty() ? kNone : to.shown->node_of[v];
  }
  return nodes;
}

// Nodes that were rewired too much for the structure to match them may still have kept their name and op.
void match_by_name(const Graph& old, const Graph& graph, Diff& diff) {
  NodeMap unmatched(graph.strings.size(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (diff.old_of_new[v] == kNone && graph.name[v] != kEmptyString) unmatched[graph.name[v]] = v;
  for (NodeId v = 0; v < old.node_count(); ++v) {
    const NodeId twin =
        diff.new_of_old[v] == kNone ? unmatched[graph.strings.find(old.strings[old.name[v]])] : kNone;
    if (twin == kNone || graph.strings[graph.op[twin]] != old.strings[old.op[v]]) continue;
    diff.new_of_old[v] = twin;
    diff.old_of_new[twin] = v;
  }
}

class DocumentBuilder {
 public:
  DocumentBuilder(const ViewerHost& host, const Document* last, const Progress& progress, SketchBoard& board,
                  Document& made)
      : host_(host),
        last_(last),
        board_(board),
        made_(made),
        recipe_(made.recipe),
        reporter_{progress, [this](const std::string& message) { made_.warnings.push_back(message); }} {}

  void build(Redo redo) {
    if (redo == Redo::kFile)
      read_file();
    else
      take_over(redo);
    if (redo >= Redo::kData && !recipe_.data_path.empty())
      made_.source_data = std::make_shared<const DataTable>(
          host_.read_data(recipe_.data_path, *made_.source->graph, reporter_));
    if (redo >= Redo::kStructure) {
      reporter_.progress("structure", 0);
      made_.shown = std::make_shared<const ShownGraph>(
          show_structure(made_.source->graph, made_.source_data, recipe_.structure, reporter_.warn));
    }
    if (made_.shown->graph != laid_out_graph_ || (redo != Redo::kFile && is_rearranged()))
      made_.layout.reset();
    style_and_lay_out();
    recipe_.arrangement.moved.reset();
    recipe_.arrangement.settle_again = false;
    reporter_.progress("draw", 0);
    add_step_landmarks(*made_.shown, recipe_.structure,
                       made_.scene.emplace(made_.graph(), made_.styled, *made_.layout));
    made_.overview = first_overview(*made_.scene);
    made_.outline = outline_of(made_.graph());
    made_.characters = redo == Redo::kStyle ? last_->characters : unusual_characters(made_);
    relate_to_last();
  }

 private:
  void read_file() {
    SavedDrawing opened = host_.open(recipe_.path, reporter_);
    SourceGraph source;
    laid_out_graph_ = source.graph = source.own = std::make_shared<const Graph>(std::move(opened.graph));
    if (recipe_.shows_changes && recipe_.pass() > 0) {
      const Graph before = host_.open(recipe_.timeline[recipe_.pass() - 1], reporter_).graph;
      reporter_.progress("compare", 0);
      const Diff diff = diff_graphs(before, *source.own);
      MergedGraph merged = merge_graphs(before, *source.own, diff);
      source = {std::make_shared<const Graph>(std::move(merged.graph)), source.own,
                std::move(merged.node_of_new), diff.counts};
      opened = {};
    }
    made_.source = std::make_shared<const SourceGraph>(std::move(source));
    made_.source_data = std::make_shared<const DataTable>(std::move(opened.data));
    made_.layout_was_saved = !opened.size.empty();
    if (made_.layout_was_saved) made_.layout = std::make_shared<const Layout>(std::move(opened.layout));
    styles_were_saved_ = recipe_.takes_saved_styles;
    if (styles_were_saved_) recipe_.styles = std::move(opened.styles);
    made_.saved_view = opened.view;
    recipe_.arrangement.pinned.clear();
    recipe_.arrangement.moved.reset();
    laid_out_size_ = std::move(opened.size);
    // These are numbers of groups and repeats, which mean nothing in a file that has other groups.
    if (last_ != nullptr && last_->source->graph->group_parent != made_.source->graph->group_parent) {
      recipe_.structure.collapsed.clear();
      recipe_.structure.instance_of_repeat.clear();
    }
  }

  void take_over(Redo redo) {
    made_.source = last_->source;
    made_.source_data = last_->source_data;
    if (redo == Redo::kStyle) made_.shown = last_->shown;
    made_.layout = last_->layout;
    made_.layout_was_saved = last_->layout_was_saved;
    styles_were_saved_ = recipe_.styles == last_->recipe.styles;
    laid_out_graph_ = last_->shown->graph;
    laid_out_size_ = last_->styled.size;
  }

  [[nodiscard]] bool is_rearranged() const {
    const Arrangement &now = recipe_.arrangement, &before = last_->recipe.arrangement;
    return now.method != before.method || now.bundling != before.bundling || now.moved || now.settle_again;
  }

  void arrange(LayoutInput& input, LayoutOptions& options) const {
    const Arrangement& wanted = recipe_.arrangement;
    options.bundling = wanted.bundling;
    options.watch = [this](const std::vector<Point>& centres) {
      board_.post(made_.graph(), made_.styled, centres);
    };
    if (wanted.method != Method::kForce || last_ == nullptr || last_->source != made_.source ||
        last_->recipe.arrangement.method != Method::kForce)
      return;
    const ShownGraph& shown = *made_.shown;
    input.position.assign(shown.origin.size(), {});
    if (!wanted.pinned.empty()) input.pinned.resize(shown.origin.size());
    for (NodeId v = 0; v < shown.origin.size(); ++v) {
      const NodeId source = shown.origin[v], before = last_->shown->node_of[source];
      if (before == kNone) continue;
      input.position[v] = wanted.moved && wanted.moved->first == source ? wanted.moved->second
                                                                        : last_->layout->centre[before];
      if (wanted.pinned.contains(source)) input.pinned[v] = 1;
    }
    options.keep_positions =
        !wanted.settle_again && made_.shown == last_->shown && made_.styled.size == last_->styled.size;
  }

  void style_and_lay_out() {
    reporter_.progress("style", 0);
    std::vector<StyleSource> styles = styles_of(made_);
    if (recipe_.dark) styles.insert(styles.begin(), {"dark", std::string(find_built_in_style("dark")->text)});
    Fonts fonts;
    made_.styled = style_graph(made_.graph(), fonts, {parse_styles(styles), &made_.data()});
    for (const std::string& warning : made_.styled.warnings) reporter_.warn(warning);
    // A saved layout may have cost much, so it is kept for as long as the nodes fit into it.
    const bool fits = made_.layout && fits_layout(made_.styled, laid_out_size_, *made_.layout);
    if (made_.layout &&
        (made_.layout_was_saved ? styles_were_saved_ || fits : fits && made_.styled.size == laid_out_size_)) {
      made_.styled.size = std::move(laid_out_size_);
      return;
    }
    made_.layout = std::make_shared<const Layout>(
        host_.lay_out(made_.graph(), made_.styled, recipe_.arrangement.method, reporter_.progress,
                      [this](LayoutInput& input, LayoutOptions& options) { arrange(input, options); }));
    for (const std::string& notice : made_.layout->report.notices) reporter_.warn(notice);
    made_.layout_was_saved = false;
    made_.saved_view.reset();
  }

  void relate_to_last() {
    made_.continues =
        last_ != nullptr && (last_->recipe.path == recipe_.path ||
                             (!recipe_.timeline.empty() && last_->recipe.timeline == recipe_.timeline));
    if (!made_.continues) return;
    Diff diff;
    if (last_->source != made_.source) {
      diff = diff_graphs(*last_->source->own, *made_.source->own);
      match_by_name(*last_->source->own, *made_.source->own, diff);
    }
    made_.from_last = counterparts(*last_, made_, diff.new_of_old);
    made_.to_last = counterparts(made_, *last_, diff.old_of_new);
  }

  const ViewerHost& host_;
  const Document* last_;
  SketchBoard& board_;
  Document& made_;
  Recipe& recipe_;
  Reporter reporter_;
  std::shared_ptr<const Graph> laid_out_graph_;
  std::vector<Size> laid_out_size_;
  bool styles_were_saved_ = false;
};

}  // namespace

std::vector<StyleSource> styles_of(const Document& document) {
  std::vector<StyleSource> styles = document.recipe.styles;
  if (document.source->changes)
    styles.insert(styles.begin(), {"diff", std::string(find_built_in_style("diff")->text)});
  return styles;
}

std::shared_ptr<const Document> build_document(const ViewerHost& host, Recipe recipe, Redo redo,
                                               const Document* last, const Progress& progress,
                                               SketchBoard& board) {
  const auto document = std::make_shared<Document>();
  document->recipe = std::move(recipe);
  DocumentBuilder(host, last, progress, board, *document).build(redo);
  return document;
}

}  // namespace opweave
