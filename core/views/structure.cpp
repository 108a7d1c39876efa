#include "core/views/structure.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/analysis/phases.h"
#include "core/overview/overview.h"
#include "core/views/collapse.h"
#include "core/views/filter.h"
#include "core/views/junction.h"
#include "core/views/redraw.h"
#include "core/views/repeated_calls.h"
#include "core/views/roll.h"
#include "core/views/summed_data.h"
#include "core/views/tidy.h"

namespace opweave {
namespace {

using Kind = ViewStep::Kind;
using Stage = std::shared_ptr<const ShownGraph>;

bool any(const Selection& selection) { return std::ranges::find(selection, 1) != selection.end(); }

std::vector<std::int32_t> followed(std::vector<std::int32_t> ids, const std::vector<std::int32_t>& map) {
  for (std::int32_t& id : ids)
    if (id != kNone) id = map[id];
  return ids;
}

// Completes `shown`, which has the keys of its boxes, from a view of the graph of `before`.
void link_to_source(const Stage& before, View view, ShownGraph& shown) {
  shown.node_of = followed(before->node_of, view.node_of);
  shown.edge_of = before->before && !view.edge_of.empty() ? followed(before->edge_of, view.edge_of)
                                                          : std::move(view.edge_of);
  shown.origin = followed(std::move(view.origin), before->origin);
  shown.analyses = std::make_shared<const Analyses>(std::move(view.graph));
  shown.before = before;
  shown.sum_up();
}

// Several steps that hide may together double the edges only once.
std::int64_t most_edges_after_hiding(const ShownGraph& shown) {
  std::int64_t fewest = shown.graph().edge_count();
  for (const ShownGraph* stage = &shown; stage->before; stage = stage->before.get())
    if (stage->made_as == Kind::kHide)
      fewest = std::min<std::int64_t>(fewest, stage->before->graph().edge_count());
  return std::clamp<std::int64_t>(2 * fewest, shown.graph().edge_count(), kMaxEdges);
}

// One step, with the part of the user's choices that bears on it.
class StepRunner {
 public:
  StepRunner(const Structure& structure, std::size_t index, const Warn& warn)
      : structure_(structure),
        step_(index < structure.steps.size() ? structure.steps[index] : kNoDepth),
        takes_instances_(index == structure.steps_before_rolling()),
        is_last_(index + 1 >= structure.steps.size()),
        warn_(warn) {}

  // Equal for steps that do the same. Empty where that cannot be told, because the step has no spelling.
  [[nodiscard]] std::string signature() const {
    if (step_.option.empty()) return {};
    std::string text = fmt::format("{} {} {}\n", step_.option, step_.number, step_.value);
    if (step_.kind == Kind::kRollRepeats && takes_instances_)
      for (const auto& [repeat, instance] : structure_.instance_of_repeat)
        text += fmt::format("{}:{} ", repeat, instance);
    if (step_.kind == Kind::kOverview) return {};
    if (step_.collapses() || step_.kind == Kind::kRollRepeats)
      for (const auto& [key, closed] : structure_.collapsed)
        if ((is_last_ && step_.collapses()) || !closed)
          text += fmt::format("{},{},{}:{} ", key.group, key.repeat, key.part, closed);
    return text;
  }

  // `earlier` is null, or was made from the same graph.
  [[nodiscard]] Stage run(const Stage& before, const Stage& earlier) const {
    const auto shown =
        step_.kind == Kind::kOverview ? overview_of(before, earlier) : show_view(before, view_of(*before));
    if (step_.kind == Kind::kRollRepeats && takes_instances_) name_repeats(*shown);
    shown->made_by = signature();
    shown->made_as = step_.kind;
    return shown;
  }

 private:
  // Collapses only what the user has closed.
  inline static const ViewStep kNoDepth{Kind::kCollapseDepth, {}, kAnyDistance};

  static void name_repeats(ShownGraph& shown) {
    const Graph& graph = shown.graph();
    for (GroupId g = 0; g < graph.group_count(); ++g)
      if (shown.key_of_group[g] == BoxKey{})
        shown.key_of_group[g].repeat = std::stoi(std::string(graph.attr(graph.group_attrs[g], "repeat")));
  }

  void complain(const std::string& problem) const {
    if (warn_ && !step_.text.empty()) warn_(step_.text + ": " + problem);
  }

  // The automatic cut, then the steps that open boxes, then the user's own choices.
  [[nodiscard]] std::shared_ptr<ShownGraph> overview_of(const Stage& before, const Stage& earlier) const {
    const Architecture& architecture = before->analyses->architecture();
    const OverviewLimits limits{structure_.budget, structure_.width_px * structure_.room_percent / 100.0,
                                structure_.height_px * structure_.room_percent / 100.0};
    std::shared_ptr<const ChosenCut> chosen = earlier ? earlier->chosen : nullptr;
    if (!chosen || chosen->limits != limits)
      chosen = std::make_shared<const ChosenCut>(ChosenCut{limits, choose_cut(architecture, limits)});
    Cut cut = chosen->cut;
    const std::span<const ViewStep> steps = structure_.steps;
    Selection wanted(before->graph().node_count());
    for (std::size_t index = &step_ - steps.data() + 1; index < steps.size(); ++index)
      if (steps[index].kind == Kind::kOpen)
        for (const NodeId v : nodes_of(StepRunner(structure_, index, warn_).select(*before))) wanted[v] = 1;
    open_way_to(architecture, nodes_of(wanted), cut);
    for (const auto& [key, closed] : structure_.collapsed)
      if (key.part >= 0 && key.part < std::ssize(cut.is_open)) cut.is_open[key.part] = !closed;
    for (const auto& [stack, instance] : structure_.instance_of_stack)
      cut.instance_of_stack[stack] = instance;
    for (PartId p = 0; p < std::ssize(cut.is_open); ++p)
      if (const PartId block = cut.shown_block(architecture, p);
          block != kNone && architecture.parts[block].kind == Part::Kind::kBlock)
        cut.is_open[block] = 1;

    OverviewGraph overview = draw_overview(*before->analyses, cut, before->all_totals());
    const auto shown = std::make_shared<ShownGraph>();
    shown->chosen = std::move(chosen);
    for (NodeId v = 0; v < std::ssize(overview.part_of_node); ++v)
      if (overview.part_of_node[v] != kNone) shown->key_of_collapsed[v] = {.part = overview.part_of_node[v]};
    for (const PartId part : overview.part_of_group) shown->key_of_group.push_back({.part = part});
    link_to_source(before, std::move(overview.view), *shown);
    return shown;
  }

  [[nodiscard]] Selection select(const ShownGraph& shown) const {
    const bool is_focus = step_.kind == Kind::kFocus;
    NodeFields fields = shown.fields();
    Selection nodes = select_nodes(step_.query, fields);
    FoldedNodes folded = shown.folded_nodes();
    folded.reach(step_.query, is_focus ? FoldedNodes::Through::kAny : FoldedNodes::Through::kAll, nodes);
    if (any(nodes)) return nodes;
    const std::string missing = folded.knows_fields_of(step_.query) ? "" : missing_field(step_.query, fields);
    const std::string problem = missing.empty() ? "no node matches" : missing;
    if (is_focus) throw InputError(step_.text + ": " + problem);
    complain(problem);
    return nodes;
  }

  [[nodiscard]] View roll(const ShownGraph& shown) const {
    const Repeats& repeats = shown.analyses->repeats();
    std::vector<std::int32_t> instances(repeats.list.size());
    for (const auto& [repeat, instance] : structure_.instance_of_repeat)
      if (takes_instances_ && repeat >= 0 && repeat < std::ssize(instances)) instances[repeat] = instance;
    const std::vector<Totals> totals = shown.all_totals();
    View rolled = roll_repeats(shown.graph(), repeats, instances, totals);
    GroupSelection calls = repeated_calls(shown.graph(), rolled);
    if (repeats.list.empty() && !any(calls)) complain("nothing repeats in this graph");
    for (GroupId g = 0; g < std::ssize(calls); ++g) {
      if (calls[g] == 0) continue;
      const auto chosen = structure_.collapsed.find(shown.key_of_group[rolled.group_origin[g]]);
      if (chosen != structure_.collapsed.end()) calls[g] = chosen->second;
    }
    if (!any(calls)) return rolled;
    return compose(rolled, collapse_groups(rolled.graph, calls,
                                           summed_totals(totals, rolled.node_of, rolled.graph.node_count())));
  }

  // The groups within a selected one are selected too, so that opening it goes down by one level.
  [[nodiscard]] View collapse(const ShownGraph& shown, GroupSelection groups) const {
    const Graph& graph = shown.graph();
    if (!any(groups)) complain("there is no such group to collapse");
    for (GroupId g = 0; g < graph.group_count(); ++g)
      if (graph.group_parent[g] != kNone) groups[g] |= groups[graph.group_parent[g]];
    for (GroupId g = 0; g < graph.group_count(); ++g) {
      const auto chosen = structure_.collapsed.find(shown.key_of_group[g]);
      if (chosen != structure_.collapsed.end() && (is_last_ || !chosen->second)) groups[g] = chosen->second;
    }
    return collapse_groups(graph, groups, shown.all_totals());
  }

  [[nodiscard]] View view_of(const ShownGraph& shown) const {
    const Graph& graph = shown.graph();
    switch (step_.kind) {
      case Kind::kRollRepeats:
        return roll(shown);
      case Kind::kCollapseDepth:
        return collapse(shown, groups_at_depth(graph, std::max(step_.number, 1)));
      case Kind::kCollapseGroups:
        return collapse(shown, groups_within(graph, select(shown)));
      case Kind::kHide:
        return hide_nodes(graph, select(shown), most_edges_after_hiding(shown));
      case Kind::kFocus:
        return keep_nodes(graph, reach(graph, select(shown), Along::kEitherWay, step_.number));
      case Kind::kCopyPerUser:
        return copy_per_user(graph, select(shown));
      case Kind::kTidy:
        return tidy({graph, *shown.source().analyses, shown.origin, shown.node_of}, shown.all_totals());
      case Kind::kValueNodes:
        return add_value_nodes(graph);
      default:
        break;
    }
    return label_edges_with_ops(graph);
  }

  const Structure& structure_;
  const ViewStep& step_;
  bool takes_instances_, is_last_;
  const Warn& warn_;
};

}  // namespace

bool Structure::operator==(const Structure& other) const {
  const auto same = [](const ViewStep& a, const ViewStep& b) {
    return a.kind == b.kind && a.value == b.value && a.number == b.number;
  };
  return std::ranges::equal(steps, other.steps, same) && instance_of_repeat == other.instance_of_repeat &&
         collapsed == other.collapsed && instance_of_stack == other.instance_of_stack &&
         (!has(Kind::kOverview) || budget == other.budget);
}

bool Structure::has(Kind kind) const {
  return std::ranges::find(steps, kind, &ViewStep::kind) != steps.end();
}

std::size_t Structure::steps_before_rolling() const {
  std::size_t count = std::ranges::find(steps, Kind::kRollRepeats, &ViewStep::kind) - steps.begin();
  if (count < steps.size()) return count;
  while (count > 0 && steps[count - 1].folds()) --count;
  return count;
}

const ShownGraph& ShownGraph::source() const {
  const ShownGraph* first = this;
  while (first->before) first = first->before.get();
  return *first;
}

FoldedNodes ShownGraph::folded_nodes() const {
  return {{source().analyses.get(), before ? origin : std::span<const NodeId>{}, node_of},
          source().data.get(),
          graph(),
          node_of};
}

NodeFields ShownGraph::fields() const {
  return NodeFields(graph(), data.get(),
                    {source().analyses.get(), before ? origin : std::span<const NodeId>{}, node_of});
}

std::vector<Totals> ShownGraph::all_totals() const {
  if (before) return totals;
  std::vector<Totals> own = node_totals(graph());
  const std::vector<double>& parameters = analyses->phases().parameters;
  for (std::size_t v = 0; v < own.size(); ++v)
    if (own[v].is_plain) own[v].parameters = parameters[v];
  return own;
}

void ShownGraph::sum_up() {
  const ShownGraph& whole = source();
  totals = summed_totals(whole.all_totals(), node_of, graph().node_count());
  Selection is_collapsed(graph().node_count());
  // Like a collapsed group, a junction must not fall back on the data of its origin.
  for (NodeId v = 0; v < graph().node_count(); ++v) is_collapsed[v] = is_junction(graph(), v);
  for (const auto& entry : key_of_collapsed) is_collapsed[entry.first] = 1;
  std::vector<GroupId> group_origin;
  for (const BoxKey& key : key_of_group) group_origin.push_back(key.group);
  data = std::make_shared<const DataTable>(
      summed_data(*whole.data, {node_of, origin, is_collapsed, group_origin}, &whole.graph()));
}

Stage show_whole(std::shared_ptr<const Analyses> source, std::shared_ptr<const DataTable> data) {
  const auto shown = std::make_shared<ShownGraph>();
  shown->analyses = std::move(source);
  shown->data = std::move(data);
  shown->origin.resize(shown->graph().node_count());
  std::iota(shown->origin.begin(), shown->origin.end(), 0);
  shown->node_of = shown->origin;
  for (GroupId g = 0; g < shown->graph().group_count(); ++g) shown->key_of_group.push_back({g});
  return shown;
}

std::shared_ptr<ShownGraph> show_view(const Stage& before, View view) {
  auto shown = std::make_shared<ShownGraph>();
  for (NodeId v = 0; v < std::ssize(view.origin); ++v) {
    const auto earlier = before->key_of_collapsed.find(view.origin[v]);
    if (view.collapsed_group[v] != kNone)
      shown->key_of_collapsed[v] = before->key_of_group[view.collapsed_group[v]];
    else if (earlier != before->key_of_collapsed.end() && view.node_of[view.origin[v]] == v)
      shown->key_of_collapsed[v] = earlier->second;
  }
  for (GroupId g = 0; g < view.graph.group_count(); ++g)
    shown->key_of_group.push_back(view.group_origin[g] != kNone ? before->key_of_group[view.group_origin[g]]
                                                                : BoxKey{});
  link_to_source(before, std::move(view), *shown);
  return shown;
}

Stage show_structure(Stage whole, const Structure& structure, const Warn& warn, const Stage& earlier) {
  const bool closes_more = (structure.steps.empty() || !structure.steps.back().collapses()) &&
                           std::ranges::any_of(structure.collapsed, [](const auto& box) {
                             return box.second && box.first.part == kNone;
                           });
  Stage shown = std::move(whole);
  for (std::size_t index = 0; index < structure.steps.size() + (closes_more ? 1 : 0); ++index) {
    if (index < structure.steps.size() && structure.steps[index].kind == Kind::kOpen) continue;
    const StepRunner step(structure, index, warn);
    Stage known = earlier;
    while (known && known->before != shown) known = known->before;
    shown = known && !known->made_by.empty() && known->made_by == step.signature() ? known
                                                                                   : step.run(shown, known);
  }
  return shown;
}

namespace {

Stage after_steps(std::size_t count, const Stage& shown, const Structure& structure) {
  Stage whole = shown;
  while (whole->before) whole = whole->before;
  Structure first = structure;
  first.steps.resize(count);
  std::erase_if(first.collapsed, [](const auto& box) { return box.second; });
  return show_structure(whole, first, {}, shown);
}

}  // namespace

Stage before_overview(const Stage& shown, const Structure& structure) {
  return after_steps(
      std::ranges::find(structure.steps, Kind::kOverview, &ViewStep::kind) - structure.steps.begin(), shown,
      structure);
}

Stage before_rolling(const Stage& shown, const Structure& structure) {
  return after_steps(structure.steps_before_rolling(), shown, structure);
}

}  // namespace opweave
