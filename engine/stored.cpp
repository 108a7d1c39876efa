#include "engine/stored.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/costs/measures.h"
#include "core/overview/architecture.h"
#include "core/style/numbers.h"
#include "core/views/compact.h"
#include "core/views/filter.h"
#include "core/views/junction.h"
#include "engine/options.h"
#include "engine/without_weights.h"

namespace opweave {
namespace {

using Stage = std::shared_ptr<const ShownGraph>;
using Copy = Graph (*)(const Graph&);

// Per node of the source: whether a step of this kind has removed it.
Selection removed_by(ViewStep::Kind kind, const ShownGraph& shown) {
  Selection removed(shown.node_of.size());
  for (const ShownGraph* stage = &shown; stage->before; stage = stage->before.get())
    for (std::size_t s = 0; stage->made_as == kind && s < removed.size(); ++s)
      if (stage->node_of[s] == kNone && stage->before->node_of[s] != kNone) removed[s] = 1;
  return removed;
}

// The source without what the views have removed, and with nothing folded.
Stage remainder_of(const Document& document) {
  if (!removes_nodes(document)) return document.whole;
  Stage remainder = document.shown;
  while (remainder->made_as != ViewStep::Kind::kHide && remainder->made_as != ViewStep::Kind::kFocus)
    remainder = remainder->before;
  if (std::ranges::is_partitioned(document.structure.steps, &ViewStep::removes)) return remainder;

  remainder = show_view(document.whole, hide_nodes(document.whole->graph(),
                                                   removed_by(ViewStep::Kind::kHide, *document.shown)));
  Selection kept;
  for (const NodeId s : remainder->origin)
    kept.push_back(document.shown->node_of[s] != kNone || remainder->node_of[s] == kNone);
  if (std::ranges::count(kept, 0) == 0) return remainder;
  remainder = show_view(remainder, keep_nodes(remainder->graph(), kept));
  // Hiding nothing drops the junctions that a focus has left with nothing to join.
  return show_view(remainder, hide_nodes(remainder->graph(), Selection(remainder->origin.size())));
}

// Fills in the maps between the remainder and the drawing. Each may have junctions that the other lacks.
void link_to_drawing(const ShownGraph& remainder, const ShownGraph& shown, SavedSource& source) {
  std::vector<NodeId> drawn_as = shown.node_of;
  for (NodeId v = 0; v < std::ssize(shown.origin); ++v)
    if (is_junction(shown.graph(), v) && drawn_as[shown.origin[v]] == kNone) drawn_as[shown.origin[v]] = v;
  for (const NodeId s : remainder.origin) source.node_of.push_back(drawn_as[s]);
  // A node's first member may have been removed, so that another must name it.
  source.origin.assign(shown.origin.size(), 0);
  for (NodeId s = 0; s < std::ssize(source.node_of); ++s)
    if (source.node_of[s] != kNone) source.origin[source.node_of[s]] = s;
  for (std::size_t v = 0; v < shown.origin.size(); ++v)
    if (const NodeId s = remainder.node_of[shown.origin[v]]; s != kNone) source.origin[v] = s;
}

std::vector<SavedRepeat> saved_repeats(const Document& document, const ShownGraph& remainder) {
  std::vector<SavedRepeat> saved;
  if (!document.structure.is_rolled()) return saved;
  const Stage unrolled = before_rolling(document.shown, document.structure);
  const Repeats& repeats = unrolled->analyses->repeats();
  for (const Repeat& repeat : repeats.list) {
    const auto chosen = document.structure.instance_of_repeat.find(static_cast<std::int32_t>(saved.size()));
    SavedRepeat& entry = saved.emplace_back(SavedRepeat{kNone, repeat.count});
    if (chosen != document.structure.instance_of_repeat.end())
      entry.instance = std::min(chosen->second, repeat.count - 1);
    // From the middle, since the ends move most when a repeat is found again.
    const std::span<const NodeId> block = repeats.block(repeat, (repeat.count - 1) / 2);
    for (std::size_t i = 0; i < block.size() && entry.node == kNone; ++i)
      entry.node = remainder.node_of[unrolled->origin[block[(i + block.size() / 2) % block.size()]]];
  }
  return saved;
}

// What is left of a graph no longer tells its costs, so they are stored as columns.
DataTable data_with_costs(const ShownGraph& shown) {
  DataTable data = compacted(*shown.data);
  NodeFields fields = shown.fields();
  for (const Measure measure :
       {Measure::kFlops, Measure::kMatmulFlops, Measure::kLiveBytes, Measure::kUncounted}) {
    const std::string_view name = kMeasureNames[static_cast<std::size_t>(measure)];
    const FieldRef field = fields.find(name);
    if (!shown.before || shown.graph().format == "dot" || field.kind != FieldRef::Kind::kMeasure) continue;
    DataColumn& column = data.columns.emplace_back(DataColumn{std::string(column_for(name)), {}, {}});
    for (NodeId v = 0; v < shown.graph().node_count(); ++v) {
      column.text.push_back(data.strings.intern(fields.text(field, v)));
      column.number.push_back(fields.number(field, v));
    }
  }
  return data;
}

SavedSource saved_source(const Document& document, const ShownGraph& remainder, Copy copy) {
  const ShownGraph& shown = *document.shown;
  SavedSource source;
  source.graph = copy(remainder.graph());
  source.data = data_with_costs(remainder);
  source.repeats = saved_repeats(document, remainder);
  for (const ViewStep& step : document.structure.steps)
    if (!step.removes()) source.views.push_back({step.option, step.value});
  if (const Structure& structure = document.structure; structure.has(ViewStep::Kind::kOverview)) {
    source.views.push_back({"budget", std::to_string(structure.budget)});
    source.views.push_back({"size", fmt::format("{}x{}", structure.width_px, structure.height_px)});
    source.parts_hash = {before_overview(document.shown, structure)->analyses->architecture().hash()};
    for (const auto& [stack, instance] : structure.instance_of_stack)
      source.stacks.push_back({stack, instance});
  }
  link_to_drawing(remainder, shown, source);

  std::vector<GroupId> group_of(document.whole->graph().group_count(), kNone);
  for (GroupId g = 0; g < remainder.graph().group_count(); ++g) group_of[remainder.key_of_group[g].group] = g;
  const auto box = [&](std::int32_t drawn_as, BoxKey key) {
    return SavedBox{drawn_as, key.group == kNone ? kNone : group_of[key.group],
                    key.repeat < std::ssize(source.repeats) ? key.repeat : kNone, key.part};
  };
  for (GroupId g = 0; g < std::ssize(shown.key_of_group); ++g)
    source.groups.push_back(box(g, shown.key_of_group[g]));
  for (const auto& [v, key] : shown.key_of_collapsed) source.collapsed.push_back(box(v, key));
  for (const auto& [key, closed] : document.structure.collapsed)
    (closed ? source.closed : source.opened).push_back(box(kNone, key));
  return source;
}

std::optional<SavedSource> source_to_save(const Document& document, Copy copy, const Warn& warn) {
  const Structure& structure = document.structure;
  if (std::ranges::all_of(structure.steps, &ViewStep::removes) && document.shown->key_of_collapsed.empty())
    return std::nullopt;
  const Stage remainder = remainder_of(document);
  if (remainder->graph().node_count() == 0) return std::nullopt;
  const auto real_nodes = [](const ShownGraph& shown) {
    return std::ranges::count_if(shown.all_totals(), [](const Totals& of) { return of.covers > 0; });
  };
  const auto held = real_nodes(*remainder);
  if (warn && (real_nodes(*document.shown) < held || !document.shown->key_of_collapsed.empty()))
    warn(fmt::format(
        "the .opw file also holds what is collapsed or rolled up, {} in all; --drawn-only leaves that out",
        counted(static_cast<double>(held), "node")));
  return saved_source(document, *remainder, copy);
}

// Per saved repeat: the one that is found today in its place, or kNone.
std::vector<std::int32_t> find_again(const std::vector<SavedRepeat>& saved, const ShownGraph& unrolled) {
  const Repeats& repeats = unrolled.analyses->repeats();
  std::vector<std::int32_t> found;
  for (const SavedRepeat& wanted : saved) {
    const std::int32_t place =
        wanted.node == kNone ? kNone : repeats.sequence.position[unrolled.node_of[wanted.node]];
    std::int32_t r =
        static_cast<std::int32_t>(std::ranges::upper_bound(repeats.list, place, {}, &Repeat::start) -
                                  repeats.list.begin()) -
        1;
    std::int32_t best = kNone;
    for (; r != kNone; r = repeats.list[r].parent) {
      const auto distance = [&](std::int32_t of) { return std::abs(repeats.list[of].count - wanted.count); };
      if (place < repeats.list[r].end() && (best == kNone || distance(r) < distance(best))) best = r;
    }
    found.push_back(best);
  }
  return found;
}

// Fills in the views of `stored`. Its drawn graph is `drawn`.
Stage restore_views(SavedSource source, std::shared_ptr<const Analyses> drawn, StoredDrawing& stored) {
  Stage whole = show_whole(std::make_shared<const Analyses>(std::move(source.graph)),
                           std::make_shared<const DataTable>(std::move(source.data)));
  Structure& structure = stored.structure;
  Recipe recipe;
  for (const Setting& view : source.views) {
    set_option(recipe, view.key, view.value);
    if (recipe.styles || (!recipe.structure.steps.empty() && recipe.structure.steps.back().removes()))
      throw UsageError(view.key + " has no place among the views");
  }
  structure = std::move(recipe.structure);
  // If the parts have changed, a box that is opened shows today's overview instead.
  const bool has_same_parts =
      structure.has(ViewStep::Kind::kOverview) && source.parts_hash.size() == 1 &&
      source.parts_hash[0] == before_overview(whole, structure)->analyses->architecture().hash();
  for (const auto& [stack, instance] : source.stacks)
    if (has_same_parts) structure.instance_of_stack[stack] = instance;
  for (const SavedBox& box : source.opened)
    if (box.group != kNone) structure.collapsed[{box.group}] = false;
  std::vector<std::int32_t> repeat_of;
  if (!source.repeats.empty()) repeat_of = find_again(source.repeats, *before_rolling(whole, structure));
  const auto key = [&](const SavedBox& box) {
    return BoxKey{box.group, box.repeat == kNone ? kNone : repeat_of[box.repeat],
                  has_same_parts ? box.part : kNone};
  };
  for (const bool closed : {false, true})
    for (const SavedBox& box : closed ? source.closed : source.opened)
      if (key(box) != BoxKey{}) structure.collapsed[key(box)] = closed;
  for (std::size_t r = 0; r < repeat_of.size(); ++r)
    if (repeat_of[r] != kNone && source.repeats[r].instance != 0)
      structure.instance_of_repeat[repeat_of[r]] = source.repeats[r].instance;

  const auto shown = std::make_shared<ShownGraph>();
  shown->analyses = std::move(drawn);
  shown->node_of = std::move(source.node_of);
  shown->origin = std::move(source.origin);
  shown->key_of_group.resize(shown->graph().group_count());
  for (const SavedBox& box : source.groups) shown->key_of_group[box.drawn_as] = key(box);
  for (const SavedBox& box : source.collapsed) shown->key_of_collapsed[box.drawn_as] = key(box);
  shown->before = whole;
  shown->sum_up();
  stored.shown = shown;
  return whole;
}

void check_layout_options(const std::vector<Setting>& settings) {
  Recipe trial;
  for (const Setting& setting : settings) {
    set_option(trial, setting.key, setting.value);
    if (find_option(setting.key)->spell == nullptr)
      throw UsageError(setting.key + " is no option of a layout");
  }
}

}  // namespace

bool removes_nodes(const Document& document) {
  return std::ranges::any_of(document.structure.steps, &ViewStep::removes);
}

void save_document(const Document& document, LeftOut left_out, const std::optional<SavedView>& view,
                   const Warn& warn, const Sink& sink) {
  const Copy copy = left_out.weights ? without_weights : static_cast<Copy>(compacted);
  const std::optional<SavedSource> source =
      left_out.folded ? std::nullopt : source_to_save(document, copy, warn);
  const bool is_copied = left_out.weights || document.shown != document.whole;
  const Graph graph = is_copied ? copy(document.graph()) : Graph{};
  const DataTable data = source ? compacted(document.data()) : data_with_costs(*document.shown);
  std::vector<NodeId> pinned;
  for (const NodeId s : document.arrangement.pinned)
    if (document.shown->node_of[s] != kNone) pinned.push_back(document.shown->node_of[s]);
  write_opw({is_copied ? graph : document.graph(), document.styled->size, *document.layout,
             document.all_styles(), &data, view, source ? &*source : nullptr,
             spell_layout_options(document.arrangement.options), std::move(pinned)},
            sink);
}

std::shared_ptr<const Source> source_of_saved(SavedDrawing saved, const std::string& file) {
  const auto source = std::make_shared<Source>();
  StoredDrawing& stored = source->stored.emplace();
  auto drawn = std::make_shared<const Analyses>(std::move(saved.graph));
  try {
    check_layout_options(saved.layout_options);
    source->whole = saved.source
                        ? restore_views(std::move(*saved.source), std::move(drawn), stored)
                        : stored.shown = show_whole(std::move(drawn),
                                                    std::make_shared<const DataTable>(std::move(saved.data)));
  } catch (const UsageError& error) {
    throw InputError(fmt::format(
        "{}: this .opw file stores an option that cannot be read ({}); upgrade opweave", file, error.what()));
  }
  stored.layout = std::make_shared<const Layout>(std::move(saved.layout));
  stored.size = std::move(saved.size);
  stored.layout_options = std::move(saved.layout_options);
  for (const NodeId v : saved.pinned) stored.pinned.insert(stored.shown->origin[v]);
  stored.styles = std::move(saved.styles);
  stored.view = saved.view;
  return source;
}

}  // namespace opweave
