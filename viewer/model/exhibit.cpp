#include "viewer/model/exhibit.h"

#include <algorithm>
#include <set>

#include "engine/landmarks.h"
#include "render/scene/frame.h"
#include "render/text/utf8.h"

namespace opweave {
namespace {

std::string unusual_characters(const Document& document) {
  constexpr std::size_t kMost = 6000;
  std::set<std::uint32_t> seen;
  std::string characters;
  for (const StringTable* strings :
       {&document.whole->graph().strings, &document.graph().strings, &document.data().strings}) {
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

// The graph of the file alone, and where its nodes are among those of the source.
const Graph& own_graph(const Source& source) {
  return source.comparison ? source.comparison->own->graph() : source.graph();
}

const NodeMap& node_of_own(const Source& source) {
  static const NodeMap identity;
  return source.comparison ? source.comparison->node_of_own : identity;
}

// For each node that `from` shows, the one that `to` shows. `own_to_own` maps the files' nodes.
NodeMap counterparts(const Document& from, const Document& to, const NodeMap& own_to_own) {
  const bool same = from.source == to.source;
  const NodeMap own_of_node =
      same ? NodeMap{} : inverted(node_of_own(*from.source), from.source->graph().node_count());
  NodeMap nodes = from.shown->origin;
  for (NodeId& v : nodes) {
    if (!same) v = through(node_of_own(*to.source), through(own_to_own, through(own_of_node, v)));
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

void relate(const Exhibit& last, Exhibit& made) {
  const Recipe& recipe = made.recipe;
  made.continues = last.recipe.input.path == recipe.input.path ||
                   (!recipe.timeline.empty() && last.recipe.timeline == recipe.timeline);
  if (!made.continues) return;
  Diff diff;
  if (last.source != made.source) {
    diff = diff_graphs(own_graph(*last.source), own_graph(*made.source));
    match_by_name(own_graph(*last.source), own_graph(*made.source), diff);
  }
  made.from_last = counterparts(last, made, diff.new_of_old);
  made.to_last = counterparts(made, last, diff.old_of_new);
}

}  // namespace

bool Exhibit::has_changes() const {
  return source->comparison ||
         (source->stored && std::ranges::count(source->stored->styles, "diff", &StyleSource::name) > 0);
}

std::shared_ptr<const Exhibit> revisit(const Exhibit& earlier, const Exhibit& last) {
  const auto again = std::make_shared<Exhibit>(earlier);
  again->warnings.clear();
  relate(last, *again);
  return again;
}

std::shared_ptr<const Exhibit> make_exhibit(Recipe recipe, const Exhibit* last, Making making,
                                            const Progress& progress) {
  making.last = last;
  std::vector<std::string> warnings;
  Context context{progress, [&](const std::string& message) { warnings.push_back(message); }};
  const auto made = std::make_shared<Exhibit>(make_document(std::move(recipe), context, making));
  context.begin("draw");
  made->warnings = std::move(warnings);
  add_step_landmarks(*made, made->scene);
  made->overview = first_overview(made->scene);
  made->outline = outline_of(*made->shown);
  made->unrolled = before_rolling(made->shown, made->structure);
  // Found here, so that the window's thread never waits for them. A page has only that thread.
#ifndef __EMSCRIPTEN__
  (void)made->repeats();
  (void)made->whole->analyses->motifs();
#endif
  made->characters =
      last != nullptr && last->whole == made->whole ? last->characters : unusual_characters(*made);
  if (last != nullptr) relate(*last, *made);
  return made;
}

}  // namespace opweave
