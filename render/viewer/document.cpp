#include "render/viewer/document.h"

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
  for (const StringTable* strings : {&document.graph->strings, &document.data->strings}) {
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

Styled style_document(const Document& document) {
  std::vector<StyleSource> styles = document.recipe.styles;
  if (document.recipe.dark)
    styles.insert(styles.begin(), {"dark", std::string(find_built_in_style("dark")->text)});
  Fonts fonts;
  return style_graph(*document.graph, fonts, {parse_styles(styles), document.data.get()});
}

}  // namespace

std::shared_ptr<const Document> build_document(const ViewerHost& host, Recipe recipe, Reread reread,
                                               const Document* last, const Progress& progress) {
  const auto document = std::make_shared<Document>();
  Document& made = *document;
  const Reporter reporter{progress, [&](const std::string& message) { made.warnings.push_back(message); }};
  made.recipe = std::move(recipe);
  std::vector<Size> laid_out_size;
  bool styles_were_saved = false;
  if (reread == Reread::kAll) {
    SavedDrawing opened = host.open(made.recipe.path, reporter);
    made.layout_was_saved = !opened.size.empty();
    made.graph = std::make_shared<const Graph>(std::move(opened.graph));
    made.data = std::make_shared<const DataTable>(std::move(opened.data));
    if (made.layout_was_saved) made.layout = std::make_shared<const Layout>(std::move(opened.layout));
    styles_were_saved = made.recipe.takes_saved_styles;
    if (styles_were_saved) made.recipe.styles = std::move(opened.styles);
    made.saved_view = opened.view;
    laid_out_size = std::move(opened.size);
  } else {
    made.graph = last->graph;
    made.data = last->data;
    made.layout = last->layout;
    made.layout_was_saved = last->layout_was_saved;
    styles_were_saved = made.layout_was_saved && made.recipe.styles == last->recipe.styles;
    laid_out_size = last->styled.size;
  }
  if (reread != Reread::kNothing && !made.recipe.data_path.empty())
    made.data =
        std::make_shared<const DataTable>(host.read_data(made.recipe.data_path, *made.graph, reporter));

  progress("style", 0);
  made.styled = style_document(made);
  made.warnings.insert(made.warnings.end(), made.styled.warnings.begin(), made.styled.warnings.end());
  // A saved layout may have cost much, so it is kept for as long as the nodes fit into it.
  const bool fits = made.layout && fits_layout(made.styled, laid_out_size, *made.layout);
  if (made.layout_was_saved ? styles_were_saved || fits : fits && made.styled.size == laid_out_size) {
    made.styled.size = std::move(laid_out_size);
  } else {
    made.layout = std::make_shared<const Layout>(host.lay_out(*made.graph, made.styled, progress));
    made.warnings.insert(made.warnings.end(), made.layout->report.notices.begin(),
                         made.layout->report.notices.end());
    made.layout_was_saved = false;
    made.saved_view.reset();
  }
  progress("draw", 0);
  made.overview = first_overview(made.scene.emplace(*made.graph, made.styled, *made.layout));
  made.outline = outline_of(*made.graph);
  made.characters = reread == Reread::kNothing ? last->characters : unusual_characters(made);
  return document;
}

NodeId counterpart(const Document& from, NodeId v, const Document& to) {
  if (from.graph == to.graph) return v;
  const Graph &old = *from.graph, &graph = *to.graph;
  const StringId name = graph.strings.find(old.strings[old.name[v]]),
                 op = graph.strings.find(old.strings[old.op[v]]);
  NodeId best = kNone;
  for (NodeId w = 0; w < graph.node_count(); ++w)
    if (graph.name[w] == name && graph.op[w] == op && (best == kNone || std::abs(w - v) < std::abs(best - v)))
      best = w;
  return best;
}

}  // namespace opweave
