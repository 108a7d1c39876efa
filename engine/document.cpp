#include "engine/document.h"

#include <algorithm>
#include <tuple>

#include "core/costs/measures.h"
#include "core/dot/layout_attrs.h"
#include "core/error.h"
#include "core/head_start.h"
#include "core/layout/backend_choice.h"
#include "core/parallel.h"
#include "core/style/layout_input.h"
#include "engine/color_by.h"
#include "engine/keyed_map.h"
#include "engine/legible.h"
#include "engine/options.h"
#include "importers/data/data_file.h"
#include "render/gl/headless.h"

namespace opweave {
namespace {

StyleSource built_in(std::string_view name) {
  return {std::string(name), std::string(find_built_in_style(name)->text)};
}

bool is_adapters_look(const StyleSource& style) {
  constexpr std::array<std::string_view, 6> kLooks{"jax", "nnabla", "textgrad", "torch", "trace", "tvm"};
  return std::ranges::find(kLooks, style.name) != kLooks.end();
}

// A layout of the same source: that of the last document, or of an .opw file.
struct EarlierLayout {
  std::shared_ptr<const ShownGraph> shown;
  std::shared_ptr<const Layout> layout;
  const std::vector<Size>& size;
  LayoutOptions options;
  std::vector<StyleSource> styles;
  bool was_saved = false;
  bool is_set_aside = false;
};

class DocumentMaker {
 public:
  DocumentMaker(Recipe recipe, Context& context, const Making& making)
      : context_(context),
        making_(making),
        last_(making.last),
        redo_(last_ == nullptr ? Redo::kFile : making.redo) {
    made_.recipe = std::move(recipe);
  }

  Document make() && {
    require_device(recipe_.arrangement.options.device);
    made_.source = redo_ == Redo::kFile ? making_.read(recipe_, context_, making_.draws) : last_->source;
    if (redo_ == Redo::kFile && last_ != nullptr) forget_ids();
    if (redo_ == Redo::kFile) take_timeline();
    if (redo_ < Redo::kData) made_.profile = last_->profile;
    made_.whole = redo_ >= Redo::kData ? with_data() : last_->whole;
    choose_structure();
    if (redo_ < Redo::kStructure) made_.structure = last_->structure;
    made_.shown = redo_ >= Redo::kStructure ? show() : last_->shown;
    made_.arrangement = arrangement_for(recipe_, *made_.source);
    made_.styles = recipe_.styles.value_or(stored() ? stored()->styles : std::vector<StyleSource>{});
    if (making_.draws) draw();
    for (Arrangement* arrangement : {&made_.arrangement, &recipe_.arrangement}) {
      arrangement->moved.reset();
      arrangement->settle_again = false;
    }
    return std::move(made_);
  }

 private:
  [[nodiscard]] const std::optional<StoredDrawing>& stored() const { return made_.source->stored; }

  // A log is its own timeline, unless it is one step of another.
  void take_timeline() {
    const std::vector<std::string>& steps = made_.source->timeline;
    if (steps.empty() || !(recipe_.timeline.empty() || recipe_.timeline[0] == steps[0])) return;
    recipe_.timeline = steps;
    recipe_.input.path = steps[made_.source->step];
  }

  // Numbers of nodes, groups and repeats mean nothing in another graph.
  void forget_ids() {
    recipe_.arrangement.pinned.clear();
    recipe_.arrangement.moved.reset();
    if (last_->source->graph().group_parent == made_.source->graph().group_parent) return;
    recipe_.structure.collapsed.clear();
    recipe_.structure.instance_of_repeat.clear();
  }

  std::optional<Profile> take_profile() {
    const Source& source = *made_.source;
    const bool has_file = !recipe_.profile_paths.empty();
    if (!has_file && source.served) {
      made_.profile = source.served->profile;
      return std::nullopt;
    }
    if (!has_file && !source.trace) {
      if (recipe_.profile_run > 0) throw UsageError("--profile-run needs a trace: give one with --profile");
      return std::nullopt;
    }
    const auto timed = context_.timings.measure("profile");
    context_.begin("profile");
    const auto place = [&](const profile::Trace& trace) {
      return place_profile(trace, *source.whole->analyses, recipe_.profile_run, context_.on_warning);
    };
    return has_file ? place(read_profile(recipe_.profile_paths)) : place(*source.trace);
  }

  std::shared_ptr<const ShownGraph> with_data() {
    const std::shared_ptr<const ShownGraph>& whole = made_.source->whole;
    const std::optional<Profile> profile = take_profile();
    const bool has_own = !recipe_.data_path.empty() || recipe_.data_text;
    if (!has_own && !profile) return whole;
    const Warn& warn = context_.on_warning;
    DataTable data;
    if (!recipe_.data_path.empty())
      data = load_data(recipe_.data_path, whole->graph(), warn);
    else if (recipe_.data_text)
      data = parse_data(*recipe_.data_text, "data", whole->graph(), warn);
    if (profile) {
      made_.profile = profile->summary;
      for (const DataColumn& column : profile->data.columns)
        data.add_unless_present(column, profile->data.strings);
    }
    // A trace replaces a file's times. The user's data replaces the rest, but for costs that the graph cannot
    // tell.
    const auto is_replaced = [&](const std::string& name) {
      if (is_profile_column(name)) return profile.has_value();
      return has_own && !made_.source->comparison && std::ranges::count(kMeasureNames, name, column_for) == 0;
    };
    for (const DataColumn& column : whole->data->columns)
      if (!is_replaced(column.name)) data.add_unless_present(column, whole->data->strings);
    return show_whole(whole->analyses, std::make_shared<const DataTable>(std::move(data)));
  }

  void choose_structure() {
    made_.structure = recipe_.structure;
    if (starts_as_overview(recipe_, made_)) made_.structure.steps = {view_step("overview", "")};
    // An overview that is asked for is one of the source, and not of a stored view.
    if (!stored() || recipe_.expand || stored()->shown == made_.source->whole ||
        recipe_.structure.has(ViewStep::Kind::kOverview))
      return;
    made_.structure = stored()->structure;
    std::ranges::copy(recipe_.structure.steps, std::back_inserter(made_.structure.steps));
  }

  std::shared_ptr<const ShownGraph> show() {
    if (stored() && stored()->shown != made_.source->whole && made_.structure == stored()->structure) {
      if (made_.whole == made_.source->whole) return stored()->shown;
      const auto shown = std::make_shared<ShownGraph>(*stored()->shown);
      shown->before = made_.whole;
      shown->sum_up();
      return shown;
    }
    if (made_.structure == Structure{}) return made_.whole;
    context_.begin("structure");
    if (!made_.structure.steps.empty() && made_.structure.steps.front().kind == ViewStep::Kind::kOverview) {
      const auto timed = context_.timings.measure("architecture");
      std::ignore = made_.whole->analyses->architecture();
    }
    const auto timed = context_.timings.measure("view");
    if (made_.structure.has(ViewStep::Kind::kOverview)) {
      const bool is_known = last_ != nullptr && last_->whole == made_.whole &&
                            last_->structure.has(ViewStep::Kind::kOverview) && !last_->layout_was_saved &&
                            last_->structure.steps.size() == made_.structure.steps.size();
      made_.structure.room_percent =
          is_known ? last_->structure.room_percent : legible_room(made_.whole, made_.structure, context_);
    }
    return show_structure(made_.whole, made_.structure, context_.on_warning,
                          last_ == nullptr ? nullptr : last_->shown);
  }

  [[nodiscard]] std::optional<EarlierLayout> earlier_layout() const {
    if (last_ != nullptr && last_->layout && last_->source == made_.source)
      return EarlierLayout{last_->shown,        last_->layout,
                           last_->styled->size, last_->arrangement.options,
                           last_->all_styles(), last_->layout_was_saved};
    if (!stored() || !stored()->layout) return std::nullopt;
    return EarlierLayout{stored()->shown,         stored()->layout,
                         stored()->size,          arrangement_for({}, *made_.source).options,
                         stored()->styles,        true,
                         made_.arrangement.afresh};
  }

  // The one place that decides whether a layout is kept. A saved one may have cost much, so it is kept for as
  // long as the nodes fit into it.
  [[nodiscard]] bool keeps(const EarlierLayout& earlier, const Styled& styled) const {
    const Arrangement& wanted = made_.arrangement;
    if (&earlier.shown->graph() != &made_.graph() || earlier.is_set_aside || wanted.moved ||
        wanted.settle_again || wanted.options.method != earlier.options.method ||
        wanted.options.bundling != earlier.options.bundling)
      return false;
    if (earlier.was_saved && made_.all_styles() == earlier.styles) return true;
    return (earlier.was_saved || styled.size == earlier.size) &&
           fits_layout(styled, earlier.size, *earlier.layout);
  }

  // A force layout goes on from the one before it: pinned nodes stay, and all do if only edges have changed.
  void continue_from(const EarlierLayout& earlier, const Styled& styled, LayoutInput& input,
                     LayoutOptions& options) const {
    const Arrangement& wanted = made_.arrangement;
    const ShownGraph& shown = *made_.shown;
    const bool only_edges = !wanted.settle_again && !earlier.is_set_aside &&
                            &earlier.shown->graph() == &made_.graph() && styled.size == earlier.size;
    if (options.method != Method::kForce || earlier.options.method != Method::kForce ||
        (wanted.pinned.empty() && !only_edges))
      return;
    input.position.assign(shown.origin.size(), {});
    if (!wanted.pinned.empty()) input.pinned.resize(shown.origin.size());
    for (NodeId v = 0; v < std::ssize(shown.origin); ++v) {
      const NodeId source = shown.origin[v], before = only_edges ? v : earlier.shown->node_of[source];
      if (before == kNone) continue;
      input.position[v] = wanted.moved && wanted.moved->first == source ? wanted.moved->second
                                                                        : earlier.layout->centre[before];
      if (wanted.pinned.contains(source)) input.pinned[v] = 1;
    }
    options.keep_positions = only_edges;
  }

  Styled style() {
    const auto timed = context_.timings.measure("style");
    context_.begin("style");
    std::vector<StyleSource> styles = made_.all_styles();
    if (is_overview(made_.graph())) {
      // An adapter's look is for single ops, and must not relabel the boxes.
      const bool has_look = !styles.empty() && is_adapters_look(styles[0]);
      styles.insert(styles.begin() + (has_look ? 1 : 0), built_in("overview"));
    }
    if (recipe_.dark) styles.insert(styles.begin(), built_in("dark"));
    FoldedNodes folded = made_.shown->folded_nodes();
    Styled styled =
        style_graph(made_.graph(), context_.fonts, {parse_styles(styles), &made_.data(), &folded});
    context_.warn(styled.warnings);
    return styled;
  }

  Layout lay_out(const Styled& styled, const std::optional<EarlierLayout>& earlier) {
    if (folds_by_phases(made_.graph(), made_.arrangement)) {
      const auto timed = context_.timings.measure("phases");
      std::ignore = made_.shown->analyses->phases();
    }
    const auto timed = context_.timings.measure("layout");
    const SerialClock serial;
    Layout layout = arrange(
        *made_.shown->analyses, styled, made_.arrangement, context_.on_progress,
        [&](LayoutInput& input, LayoutOptions& options) {
          if (earlier) continue_from(*earlier, styled, input, options);
          if (!making_.watch) return;
          options.watch = [&](const std::vector<Point>& centres) {
            making_.watch(made_.graph(), styled, centres);
          };
        },
        making_.layouter);
    context_.timings.serial_layout_seconds += serial.seconds();
    context_.warn(layout.report.notices);
    return layout;
  }

  // What the layout and a picture's key will ask for. Much of it is serial, so it runs beside the other
  // steps.
  void analyse() const {
    const Analyses& analyses = *made_.shown->analyses;
    if (folds_by_phases(made_.graph(), made_.arrangement)) {
      concurrently(
          kGrain, [&] { std::ignore = analyses.phases(); }, [&] { std::ignore = analyses.plain_repeats(); });
    } else if (made_.arrangement.options.method == Method::kLayered &&
               made_.arrangement.given_positions == 0) {
      std::ignore = analyses.plain_repeats();
    }
    if (making_.for_picture && KeyedMap::suits(made_, recipe_.picture)) std::ignore = analyses.architecture();
  }

  // For a graph whose size the import could not foresee.
  void start_cuda_beside_styling() {
    constexpr double kStylingSecondsPerNode = 0.3e-6;
    if (context_.cuda_starting.valid() || last_ != nullptr || stored()) return;
    const NodeId nodes = made_.graph().node_count();
    context_.cuda_starting =
        start_cuda_if_it_pays(made_.arrangement.options, nodes, nodes * kStylingSecondsPerNode);
  }

  void draw() {
    start_cuda_beside_styling();
    const std::optional<EarlierLayout> earlier = earlier_layout();
    std::optional<HeadStart> analysing;
    if (!earlier && made_.graph().node_count() >= kGrain) analysing.emplace([this] { analyse(); });
    Styled styled = style();
    if (earlier && keeps(*earlier, styled)) {
      styled.size = earlier->size;
      made_.layout = earlier->layout;
      made_.layout_was_saved = earlier->was_saved;
      if (earlier->was_saved) made_.saved_view = stored()->view;
    } else {
      made_.layout = std::make_shared<const Layout>(lay_out(styled, earlier));
    }
    made_.styled = std::make_shared<const Styled>(std::move(styled));
  }

  Context& context_;
  const Making& making_;
  const Document* last_;
  Redo redo_;
  Document made_;
  Recipe& recipe_ = made_.recipe;
};

}  // namespace

std::vector<StyleSource> Document::all_styles() const {
  std::vector<StyleSource> all;
  if (!recipe.look.empty()) all.push_back(built_in(recipe.look));
  if (source->comparison) all.push_back(built_in("diff"));
  all.insert(all.end(), styles.begin(), styles.end());
  if (recipe.color_by.empty()) return all;
  std::erase_if(all, is_color_by);
  all.push_back(color_by_style(recipe.color_by, graph().node_count()));
  return all;
}

Arrangement arrangement_for(Recipe recipe, const Source& source) {
  Arrangement& arrangement = recipe.arrangement;
  if (source.stored && !arrangement.method_is_chosen && arrangement.engine.empty()) {
    const bool afresh = arrangement.afresh;
    if (!afresh) {
      arrangement.options.method = Method::kLayered;
      arrangement.options.bundling = 0;
    }
    for (const Setting& stored : source.stored->layout_options)
      if (!recipe.was_given(find_option(stored.key)->flag)) set_option(recipe, stored.key, stored.value);
    arrangement.afresh = afresh;
    arrangement.pinned = source.stored->pinned;
  }
  if (!arrangement.method_is_chosen)
    arrangement.options.method = method_of_layout_attr(source.graph()).value_or(arrangement.options.method);
  return arrangement;
}

bool starts_as_overview(const Recipe& recipe, const Document& read) {
  return recipe.prefers_overview && !recipe.expand && recipe.structure.steps.empty() &&
         !read.source->stored && !recipe.arrangement.afresh && recipe.timeline.empty() &&
         wants_overview(*read.whole->analyses);
}

Document make_document(Recipe recipe, Context& context, const Making& making) {
  return DocumentMaker(std::move(recipe), context, making).make();
}

}  // namespace opweave
