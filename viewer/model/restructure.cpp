#include "viewer/model/restructure.h"

#include <algorithm>

#include "core/views/roll.h"

namespace opweave {
namespace {

const ShownGraph& shown_of(const Workspace& workspace) { return *workspace.document()->shown; }

// The node within `group` that is nearest to the middle of the window.
NodeId anchor_in(const Workspace& workspace, GroupId group) {
  const Graph& graph = workspace.document()->graph();
  return workspace.document()->scene->nearest_node(workspace.navigator.goal().centre, [&](NodeId v) {
    GroupId g = graph.group[v];
    while (g > group) g = graph.group_parent[g];
    return g == group;
  });
}

}  // namespace

bool is_collapsed(const Workspace& workspace, Item item) {
  return item.kind == Item::Kind::kNode && shown_of(workspace).key_of_collapsed.contains(item.id);
}

GroupId group_around(const Workspace& workspace, Item item) {
  if (item.kind == Item::Kind::kNode) return workspace.document()->graph().group[item.id];
  return item.kind == Item::Kind::kGroupBox ? workspace.document()->layout->group_boxes[item.id].group
                                            : kNone;
}

std::int32_t repeat_around(const Workspace& workspace, Item item) {
  const ShownGraph& shown = shown_of(workspace);
  for (GroupId g = group_around(workspace, item); g != kNone; g = shown.graph->group_parent[g])
    if (shown.key_of_group[g].repeat != kNone) return shown.key_of_group[g].repeat;
  return kNone;
}

void collapse(Workspace& workspace, Item item) {
  const GroupId group = group_around(workspace, item);
  if (group == kNone) return;
  const BoxKey key = shown_of(workspace).key_of_group[group];
  workspace.restructure([&](Structure& structure) { structure.collapsed[key] = true; },
                        item.kind == Item::Kind::kNode ? item.id : anchor_in(workspace, group), key);
}

void expand(Workspace& workspace, Item item) {
  if (is_collapsed(workspace, item)) {
    const BoxKey key = shown_of(workspace).key_of_collapsed.at(item.id);
    workspace.restructure([&](Structure& structure) { structure.collapsed[key] = false; }, item.id, key);
  } else if (item.kind == Item::Kind::kGroupBox) {
    show_instance(workspace, shown_of(workspace).key_of_group[group_around(workspace, item)].repeat,
                  kUnrolled);
  }
}

void set_depth(Workspace& workspace, int depth) {
  workspace.restructure([&](Structure& structure) {
    structure.depth = depth;
    structure.collapse.reset();
    structure.collapsed.clear();
  });
}

void toggle_rolled(Workspace& workspace) {
  workspace.restructure([](Structure& structure) {
    structure.rolled = !structure.rolled;
    structure.instance_of_repeat.clear();
  });
}

std::int32_t shown_instance(const Workspace& workspace, std::int32_t repeat) {
  const auto& instances = workspace.recipe().structure.instance_of_repeat;
  return instances.contains(repeat) ? instances.at(repeat) : 0;
}

void show_instance(Workspace& workspace, std::int32_t repeat, std::int32_t instance) {
  if (repeat == kNone || instance == shown_instance(workspace, repeat)) return;
  const bool box_is_selected = workspace.explorer()->selected().kind == Item::Kind::kGroupBox;
  workspace.restructure([&](Structure& structure) { structure.instance_of_repeat[repeat] = instance; }, kNone,
                        box_is_selected ? std::optional(BoxKey{kNone, repeat}) : std::nullopt);
}

void step_instance(Workspace& workspace, int by) {
  const std::vector<Repeat>& repeats = shown_of(workspace).repeats->list;
  if (repeats.empty() || !workspace.recipe().structure.rolled) return;
  const std::int32_t repeat = std::max(repeat_around(workspace, workspace.explorer()->selected()), 0);
  show_instance(workspace, repeat,
                (shown_instance(workspace, repeat) + by + repeats[repeat].count) % repeats[repeat].count);
}

void hide_matches(Workspace& workspace, const std::string& query) {
  try {
    const ViewStep step{ViewStep::Kind::kHide, parse_query(query), 0, "hide " + query};
    workspace.restructure([&](Structure& structure) {
      const bool was_hidden =
          std::erase_if(structure.steps, [&](const ViewStep& other) { return other.text == step.text; }) > 0;
      structure.add_step(step);
      if (was_hidden) structure.steps.pop_back();
    });
  } catch (const QueryError&) {
    workspace.notify(Notice::Kind::kDone, "Search for what to hide first");
  }
}

void focus_on(Workspace& workspace, NodeId v) {
  constexpr int kRadius = 3;
  if (v == kNone) return;
  const Graph& source = *workspace.document()->source->graph;
  const NodeId origin = shown_of(workspace).origin[v];
  const std::string query = "name:" + query_literal(source.strings[source.name[origin]]) +
                            " op:" + query_literal(source.strings[source.op[origin]]);
  workspace.restructure(
      [&](Structure& structure) {
        std::erase_if(structure.steps,
                      [](const ViewStep& step) { return step.kind == ViewStep::Kind::kFocus; });
        structure.add_step({ViewStep::Kind::kFocus, parse_query(query), kRadius, "focus " + query});
      },
      v);
}

}  // namespace opweave
