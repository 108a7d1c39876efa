#include "viewer/model/restructure.h"

#include <algorithm>

#include "core/analysis/phases.h"
#include "core/overview/cut.h"
#include "core/views/junction.h"
#include "core/views/roll.h"
#include "engine/options.h"

namespace opweave {
namespace {

const ShownGraph& shown_of(const Workspace& workspace) { return *workspace.document()->shown; }

// Repeats and the parts of an overview are numbered anew after a change to the steps before them.
void forget_repeats(Structure& structure) {
  structure.instance_of_repeat.clear();
  std::erase_if(structure.collapsed, [](const auto& entry) { return entry.first.group == kNone; });
  structure.instance_of_stack.clear();
}

// Groups and repeats are those of the map.
void leave_overview(Structure& structure) {
  std::erase_if(structure.steps, [](const ViewStep& step) {
    return step.kind == ViewStep::Kind::kOverview || step.kind == ViewStep::Kind::kOpen;
  });
  std::erase_if(structure.collapsed, [](const auto& entry) { return entry.first.part != kNone; });
  structure.instance_of_stack.clear();
}

// Before the steps at the end that fold, so that those can still be undone box by box.
void add_removal(Structure& structure, ViewStep step) {
  auto place = structure.steps.end();
  while (place != structure.steps.begin() && std::prev(place)->folds()) --place;
  structure.steps.insert(place, std::move(step));
  forget_repeats(structure);
}

// The node within `group` that is nearest to the middle of the window.
NodeId anchor_in(const Workspace& workspace, GroupId group) {
  const Graph& graph = workspace.document()->graph();
  return workspace.document()->scene.nearest_node(workspace.navigator.goal().centre, [&](NodeId v) {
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
  for (GroupId g = group_around(workspace, item); g != kNone; g = shown.graph().group_parent[g])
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
    if (const BoxKey key = shown_of(workspace).key_of_group[group_around(workspace, item)]; key.part != kNone)
      return workspace.restructure(
          [&](Structure& structure) { structure.instance_of_stack[key.part] = kUnrolled; },
          anchor_in(workspace, group_around(workspace, item)), key);
    show_instance(workspace, shown_of(workspace).key_of_group[group_around(workspace, item)].repeat,
                  kUnrolled);
  }
}

void open_to_match(Workspace& workspace) {
  Explorer& explorer = *workspace.explorer();
  if (!is_collapsed(workspace, explorer.selected())) return;
  const Exhibit& exhibit = *workspace.document();
  NodeId match = kNone;
  try {
    NodeFields fields = exhibit.whole->fields();
    for (const NodeId s : nodes_of(select_nodes(parse_query(explorer.search().text), fields))) {
      // An op is a better answer than its weight.
      const auto is_op = [&](NodeId v) { return fields.graph().kind[v] == NodeKind::kOp; };
      if (exhibit.shown->node_of[s] == explorer.selected_node() &&
          (match == kNone || (is_op(s) && !is_op(match))))
        match = s;
    }
  } catch (const QueryError&) {
    return;
  }
  if (match != kNone) open_to(workspace, match);
}

void open_to(Workspace& workspace, NodeId source) {
  const Exhibit& exhibit = *workspace.document();
  const NodeId shown = exhibit.shown->node_of[source];
  if (shown == kNone) return workspace.notify(Notice::Kind::kDone, "This view leaves that node out");
  workspace.explorer()->visit(shown);
  if (!is_collapsed(workspace, {Item::Kind::kNode, shown})) return;
  workspace.restructure(
      [&](Structure& structure) {
        const Graph& graph = exhibit.whole->graph();
        const BoxKey selected = exhibit.shown->key_of_collapsed.at(shown);
        structure.collapsed[selected] = false;
        if (!structure.has(ViewStep::Kind::kOverview)) {
          for (GroupId g = graph.group[source]; g != kNone; g = graph.group_parent[g])
            structure.collapsed[{g}] = false;
          return;
        }
        const std::shared_ptr<const ShownGraph> before = before_overview(exhibit.shown, structure);
        const Architecture& architecture = before->analyses->architecture();
        Cut way{std::vector<std::uint8_t>(architecture.parts.size())};
        open_way_to(architecture, {&before->node_of[source], 1}, way);
        for (const PartId p : nodes_of(way.is_open)) structure.collapsed[{.part = p}] = false;
        for (const auto& [stack, instance] : way.instance_of_stack)
          structure.instance_of_stack[stack] = instance;
      },
      shown);
  workspace.select_next(source);
}

void go_to_first_nan(Workspace& workspace) {
  const std::string query = "first(nan_count > 0)";
  NodeFields fields = workspace.document()->whole->fields();
  if (fields.find("nan_count").kind == FieldRef::Kind::kUnknown)
    return workspace.notify(Notice::Kind::kDone,
                            "No values were recorded; in Python, opweave.record_values does that");
  const std::vector<NodeId> first = nodes_of(select_nodes(parse_query(query), fields));
  if (first.empty()) return workspace.notify(Notice::Kind::kDone, "No node has a NaN");
  workspace.explorer()->run_search(query);
  open_to(workspace, first.front());
}

std::vector<GroupId> breadcrumb(const Workspace& workspace) {
  std::vector<GroupId> groups;
  for (GroupId g = group_around(workspace, workspace.explorer()->selected()); g != kNone;
       g = workspace.document()->graph().group_parent[g])
    groups.insert(groups.begin(), g);
  return groups;
}

void close_below(Workspace& workspace, GroupId group) {
  const std::vector<GroupId> groups = breadcrumb(workspace);
  const auto below = group == kNone ? groups.begin() : std::ranges::upper_bound(groups, group);
  if (below == groups.end()) return;
  const BoxKey key = shown_of(workspace).key_of_group[*below];
  workspace.restructure([&](Structure& structure) { structure.collapsed[key] = true; },
                        anchor_in(workspace, *below), key);
}

NodeId gradient_partner(const Workspace& workspace, NodeId v) {
  const ShownGraph& shown = shown_of(workspace);
  if (shown.key_of_collapsed.contains(v)) return kNone;
  const NodeId partner = shown.source().analyses->phases().partner_of(shown.origin[v]);
  return partner == kNone ? kNone : shown.node_of[partner];
}

void set_depth(Workspace& workspace, int depth) {
  workspace.restructure([&](Structure& structure) {
    leave_overview(structure);
    std::erase_if(structure.steps, std::mem_fn(&ViewStep::collapses));
    if (depth > 0) structure.steps.push_back(view_step("collapse", "depth=" + std::to_string(depth)));
    structure.collapsed.clear();
  });
}

void expand_one_level(Workspace& workspace) {
  const std::vector<ViewStep>& steps = workspace.structure().steps;
  const auto step = std::ranges::find(steps, ViewStep::Kind::kCollapseDepth, &ViewStep::kind);
  set_depth(workspace, step == steps.end() ? 0 : std::max(step->number, 1) + 1);
}

void toggle_rolled(Workspace& workspace) {
  workspace.restructure([](Structure& structure) {
    leave_overview(structure);
    const auto rolls = [](const ViewStep& step) { return step.kind == ViewStep::Kind::kRollRepeats; };
    if (std::erase_if(structure.steps, rolls) == 0)
      structure.steps.insert(
          structure.steps.begin() + static_cast<std::ptrdiff_t>(structure.steps_before_rolling()),
          view_step("collapse", "repeats"));
    forget_repeats(structure);
  });
}

std::int32_t shown_instance(const Workspace& workspace, std::int32_t repeat) {
  const auto& instances = workspace.structure().instance_of_repeat;
  return instances.contains(repeat) ? instances.at(repeat) : 0;
}

void show_instance(Workspace& workspace, std::int32_t repeat, std::int32_t instance) {
  if (repeat == kNone || instance == shown_instance(workspace, repeat)) return;
  const bool box_is_selected = workspace.explorer()->selected().kind == Item::Kind::kGroupBox;
  workspace.restructure([&](Structure& structure) { structure.instance_of_repeat[repeat] = instance; }, kNone,
                        box_is_selected ? std::optional(BoxKey{kNone, repeat}) : std::nullopt);
}

void step_instance(Workspace& workspace, int by) {
  const std::vector<Repeat>& repeats = workspace.document()->repeats().list;
  if (repeats.empty() || !workspace.structure().is_rolled()) return;
  const std::int32_t repeat = std::max(repeat_around(workspace, workspace.explorer()->selected()), 0);
  show_instance(workspace, repeat,
                (shown_instance(workspace, repeat) + by + repeats[repeat].count) % repeats[repeat].count);
}

std::vector<std::int32_t> unusual_instances(const Exhibit& exhibit, std::int32_t index) {
  const Repeats& repeats = exhibit.repeats();
  const Repeat& repeat = repeats.list[index];
  std::vector<std::uint8_t> unusual(repeat.count);
  for (std::int32_t at = 0; at < repeat.period; ++at) {
    const auto attrs = [&](std::int32_t instance) {
      return exhibit.unrolled->graph().node_attrs[repeats.block(repeat, instance)[at]];
    };
    // Boyer and Moore's vote finds the only list that can have a majority.
    AttrListId usual = 0;
    std::int32_t lead = 0, agreeing = 0;
    for (std::int32_t i = 0; i < repeat.count; ++i) {
      if (lead == 0) usual = attrs(i);
      lead += attrs(i) == usual ? 1 : -1;
    }
    for (std::int32_t i = 0; i < repeat.count; ++i) agreeing += attrs(i) == usual ? 1 : 0;
    for (std::int32_t i = 0; 2 * agreeing > repeat.count && i < repeat.count; ++i)
      unusual[i] |= attrs(i) != usual ? 1 : 0;
  }
  return nodes_of(unusual);
}

void hide_matches(Workspace& workspace, const std::string& query) {
  try {
    const ViewStep step = view_step("hide", query);
    workspace.restructure([&](Structure& structure) {
      if (std::erase_if(structure.steps, [&](const ViewStep& other) { return other.text == step.text; }) == 0)
        add_removal(structure, step);
      forget_repeats(structure);
    });
  } catch (const UsageError&) {
    workspace.notify(Notice::Kind::kDone, "Search for what to hide first");
  }
}

void focus_on(Workspace& workspace, NodeId v) {
  constexpr int kRadius = 3;
  if (v == kNone) return;
  if (is_junction(shown_of(workspace).graph(), v))
    return workspace.notify(Notice::Kind::kDone,
                            "A junction has no name to focus on; choose a node beside it");
  const Graph& source = workspace.document()->source->graph();
  const NodeId origin = shown_of(workspace).origin[v];
  const std::string query = "name:" + query_literal(source.strings[source.name[origin]]) +
                            " op:" + query_literal(source.strings[source.op[origin]]);
  workspace.restructure(
      [&](Structure& structure) {
        std::erase_if(structure.steps,
                      [](const ViewStep& step) { return step.kind == ViewStep::Kind::kFocus; });
        ViewStep step = view_step("focus", query);
        step.number = kRadius;
        add_removal(structure, std::move(step));
      },
      v);
}

}  // namespace opweave
