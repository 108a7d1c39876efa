#include "engine/exchange.h"

#include <fmt/core.h>

#include <utility>

#include "engine/stored.h"
#include "engine/style_files.h"
#include "render/output/opw_graph.h"
#include "render/output/opw_layout.h"

namespace opweave {
namespace {

using namespace opw;

constexpr std::uint32_t kVersion = 1;

std::string finished(const SectionWriter& out) {
  std::string bytes;
  out.finish(kVersion, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

void add_strings(SectionWriter& out, const std::string& name, const std::vector<std::string>& strings) {
  add_texts(out, name, strings.size(), [&](std::size_t i) -> std::string_view { return strings[i]; });
}

std::vector<std::string> read_strings(const SectionReader& in, const std::string& name) {
  std::vector<std::string> strings;
  read_texts(in, name, [&](std::string_view text) { strings.emplace_back(text); });
  return strings;
}

template <class Element>
std::vector<Element> read_column(const SectionReader& in, std::string_view name) {
  std::vector<Element> column;
  in.read(name, column);
  return column;
}

template <class AnyInput, class Visit>
void input_columns(AnyInput& input, Visit visit) {
  int index = 0;
  const auto each = [&](auto&... column) { (visit(fmt::format("column.{}", index++), column), ...); };
  each(input.size, input.outline, input.group, input.ordering, input.position, input.pinned, input.block,
       input.tail, input.head, input.trunk_class, input.weight, input.min_length, input.constraint,
       input.sequence, input.label_size, input.group_parent, input.group_title, input.length, input.is_body,
       input.value_count, input.phase);
}

// A double holds each of these exactly. `visit` is also told the least and the most that it may be.
template <class AnyInput, class AnyOptions, class Visit>
void scalars(AnyInput& input, AnyOptions& options, Visit visit) {
  for (auto* flag : {&input.stack_groups, &input.titles_on_left, &input.may_overlap, &input.box_every_group,
                     &input.in_pieces})
    visit(*flag, false, true);
  visit(input.direction, Direction::kDown, Direction::kLeft);
  visit(input.edge_shape, EdgeShape::kCurved, EdgeShape::kStraight);
  for (auto* length : {&input.node_gap, &input.layer_gap}) visit(*length, 0, INT32_MAX);
  for (auto* choice : {&options.fold, &options.wrap}) visit(*choice, Choice::kAuto, Choice::kOff);
  visit(options.effort, Effort::kFast, Effort::kBest);
  visit(options.seed, 0U, UINT32_MAX);
  for (auto* length : {&options.aspect.width, &options.aspect.height}) visit(*length, 1, INT32_MAX);
  visit(options.method, Method::kLayered, Method::kHybrid);
  for (auto* share : {&options.bundling, &options.pull}) visit(*share, 0.0, 1.0);
  visit(options.keep_positions, false, true);
}

struct PortWords {
  std::int32_t present;
  Box area;
};

void add_ports(SectionWriter& out, std::string_view name, const std::vector<Port>& ports) {
  std::vector<PortWords> words;
  for (const Port& port : ports) words.push_back({port.present ? 1 : 0, port.area});
  out.add(name, words);
}

std::vector<Port> read_ports(const SectionReader& in, std::string_view name) {
  std::vector<Port> ports;
  for (const PortWords& words : read_column<PortWords>(in, name))
    ports.push_back({words.present != 0, words.area});
  return ports;
}

// Each set is its kind, its size, and its nodes.
void add_rank_sets(SectionWriter& out, const std::vector<RankSet>& sets) {
  std::vector<std::int32_t> words;
  for (const RankSet& set : sets) {
    words.insert(words.end(),
                 {static_cast<std::int32_t>(set.kind), static_cast<std::int32_t>(set.nodes.size())});
    words.insert(words.end(), set.nodes.begin(), set.nodes.end());
  }
  out.add("rank_sets", words);
}

std::vector<RankSet> read_rank_sets(const SectionReader& in) {
  const auto words = read_column<std::int32_t>(in, "rank_sets");
  std::vector<RankSet> sets;
  for (auto at = words.begin(); at != words.end(); at += 2 + at[1]) {
    const auto left = words.end() - at - 2;
    in.require(
        left >= 0 && at[0] >= 0 && at[0] <= static_cast<int>(RankKind::kSink) && at[1] >= 0 && at[1] <= left,
        "rank_sets");
    sets.push_back({static_cast<RankKind>(at[0]), {at + 2, at + 2 + at[1]}});
  }
  return sets;
}

// The recipe without what the page will do itself.
Recipe for_reading(Recipe recipe) {
  recipe.structure = {};
  recipe.expand = recipe.prefers_overview = false;
  recipe.styles.reset();
  recipe.color_by.clear();
  recipe.given.clear();
  const Arrangement asked = std::exchange(recipe.arrangement, {});
  recipe.arrangement.engine = asked.engine;
  recipe.arrangement.options.backend = asked.options.backend;
  recipe.arrangement.options.device = asked.options.device;
  return recipe;
}

void add_source(SectionWriter& out, const Document& document, Context& context) {
  if (document.source->stored) {
    std::string file;
    const Document drawn = make_document(document.recipe, context, {.last = &document, .redo = Redo::kStyle});
    save_document(drawn, {}, drawn.saved_view, {}, [&](std::string_view piece) { file += piece; });
    return out.add("stored", file);
  }
  add_graph(out, document.whole->graph());
  add_data(out, *document.whole->data);
  if (const std::optional<Comparison>& comparison = document.source->comparison) {
    out.set_prefix("own/");
    add_graph(out, comparison->own->graph());
    out.add("nodes", comparison->node_of_own);
    out.add("counts", std::array{comparison->counts});
    out.set_prefix("");
  }
}

Source read_packed_source(const SectionReader& in, const std::string& name) {
  std::string file;
  in.read("stored", file);
  if (!file.empty()) return *source_of_saved(read_opw(file, name), name);
  const auto analyses = std::make_shared<const Analyses>(read_graph(in));
  Source source{show_whole(analyses, std::make_shared<const DataTable>(read_data(in, analyses->graph())))};
  const SectionReader own = in.within("own/");
  for (const ChangeCounts& counts : read_column<ChangeCounts>(own, "counts"))
    source.comparison = {
        counts, {}, std::make_shared<const Analyses>(read_graph(own)), read_column<NodeId>(own, "nodes")};
  return source;
}

}  // namespace

SourceChoice SourceChoice::of(const Recipe& recipe) {
  const auto step_of = [&](const Input& input) {
    const auto found = std::ranges::find(recipe.timeline, input.path);
    return found == recipe.timeline.end() ? kNone : static_cast<int>(found - recipe.timeline.begin());
  };
  return {step_of(recipe.input), step_of(recipe.baseline), recipe.profile_run};
}

std::string SourceChoice::query() const {
  return fmt::format("step={}&baseline={}&run={}", step, baseline, run);
}

std::string pack_source(Recipe& recipe, const Progress& progress) {
  std::vector<std::string> warnings;
  Context context{progress, [&](const std::string& message) { warnings.push_back(message); }};
  SectionWriter out;
  std::vector<StyleSource> styles;
  for (const StyleSource& style : recipe.styles.value_or(styles))
    styles.push_back(read_style_source(style.name));
  add_pairs(out, "styles", styles);
  const Document document = make_document(for_reading(recipe), context, {.draws = false});
  context.begin("send");
  add_source(out, document, context);
  recipe.timeline = document.recipe.timeline;
  add_strings(out, "timeline", recipe.timeline);
  add_strings(out, "paths", {document.recipe.input.path, recipe.baseline.path});
  add_strings(out, "warnings", warnings);
  if (const std::optional<ProfileSummary>& profile = document.profile)
    out.add("profile", std::array{std::array{profile->total_us, profile->matched_us, 1.0 * profile->runs,
                                             profile->is_approximate ? 1.0 : 0.0}});
  return finished(out);
}

std::shared_ptr<const Source> unpack_source(std::string_view bytes, Recipe& recipe, const Context& context) {
  const SectionReader in(bytes, "the server's answer", kVersion);
  const std::vector<std::string> paths = read_strings(in, "paths");
  in.require(paths.size() == 2, "paths");
  recipe.input.path = paths[0];
  recipe.baseline.path = paths[1];
  recipe.timeline = read_strings(in, "timeline");
  Source source = read_packed_source(in, paths[0]);
  Served& served = source.served.emplace(Served{});
  for (const auto& [total, matched, runs, approximate] : read_column<std::array<double, 4>>(in, "profile"))
    served.profile = {total, matched, static_cast<std::int32_t>(runs), approximate != 0};
  std::vector<StyleSource> styles;
  read_pairs(in, "styles", styles);
  if (!styles.empty()) served.styles = std::move(styles);
  context.warn(read_strings(in, "warnings"));
  return std::make_shared<const Source>(std::move(source));
}

std::string pack_layout_request(const LayoutInput& input, const LayoutOptions& options) {
  SectionWriter out;
  input_columns(input, [&](const std::string& name, const auto& column) { out.add(name, column); });
  add_ports(out, "tail_port", input.tail_port);
  add_ports(out, "head_port", input.head_port);
  add_rank_sets(out, input.rank_sets);
  std::vector<double> values;
  scalars(input, options, [&](auto value, auto, auto) { values.push_back(static_cast<double>(value)); });
  out.add("scalars", values);
  return finished(out);
}

std::string answer_layout_request(std::string_view request, const LayoutOptions& here) {
  const SectionReader in(request, "the request for a layout", kVersion);
  LayoutInput input;
  LayoutOptions options = here;
  input_columns(input, [&](const std::string& name, auto& column) { in.read(name, column); });
  in.require(all_within(input.outline, 0, static_cast<std::size_t>(Outline::kDiamond) + 1), "outline");
  input.tail_port = read_ports(in, "tail_port");
  input.head_port = read_ports(in, "head_port");
  input.rank_sets = read_rank_sets(in);
  const auto values = read_column<double>(in, "scalars");
  std::size_t at = 0;
  scalars(input, options, [&]<class Value>(Value& value, Value least, Value most) {
    in.require(at < values.size() && values[at] >= static_cast<double>(least) &&
                   values[at] <= static_cast<double>(most),
               "scalars");
    value = static_cast<Value>(values[at++]);
  });
  const Layout layout = lay_out(input, options);
  SectionWriter out;
  add_layout(out, layout);
  add_strings(out, "made_on", {layout.report.backend, layout.report.device});
  add_strings(out, "notices", layout.report.notices);
  std::vector<std::string> passes;
  std::vector<double> seconds;
  for (const PassTime& pass : layout.report.passes) {
    passes.push_back(pass.name);
    seconds.push_back(pass.seconds);
  }
  add_strings(out, "passes", passes);
  out.add("seconds", seconds);
  return finished(out);
}

Layout unpack_layout(std::string_view answer, const LayoutInput& input) {
  const SectionReader in(answer, "the layout that came back", kVersion);
  Layout layout = read_layout(in);
  check_layout(in, layout, input.size.size(), input.tail.size(),
               static_cast<GroupId>(input.group_parent.size()));
  const std::vector<std::string> made_on = read_strings(in, "made_on"), passes = read_strings(in, "passes");
  const auto seconds = read_column<double>(in, "seconds");
  in.require(made_on.size() == 2 && passes.size() == seconds.size(), "made_on");
  layout.report = {made_on[0], made_on[1], {}, read_strings(in, "notices")};
  for (std::size_t i = 0; i < passes.size(); ++i) layout.report.passes.push_back({passes[i], seconds[i]});
  return layout;
}

}  // namespace opweave
