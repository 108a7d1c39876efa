// To add an option, add its row here.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/limits.h"
#include "core/real_number.h"
#include "engine/options.h"
#include "render/output/png.h"

namespace opweave {
namespace {

using Kind = ViewStep::Kind;
using Takes = Option::Takes;
using Text = std::string_view;
using enum Option::Trait;

constexpr int kMostThreads = 1024;
constexpr int kTunesLayout = kArranges | kNeedsLayout | kBare;

// The words of an enum, in the order of its values.
using Words = std::span<const Text>;
constexpr std::array<Text, 3> kMethods{"layered", "force", "hybrid"}, kChoices{"auto", "on", "off"},
    kEfforts{"fast", "normal", "best"}, kBackends{"auto", "cpu", "cuda"}, kRenderers{"auto", "gl", "cpu"},
    kNodeKinds{"ops", "both", "values"};
constexpr std::array<Text, 4> kEngines{"dot", "neato", "sfdp", "fdp"};

std::string joined(Words words, Text separator = " ") {
  std::string text;
  for (const Text word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

template <class Enum = int>
Enum one_of(Text text, Words words) {
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) throw UsageError("expected one of " + joined(words, ", "));
  return static_cast<Enum>(found - words.begin());
}

template <class Enum>
std::string word_for(Enum value, Words words, Enum usual) {
  return value == usual ? "" : std::string(words[static_cast<std::size_t>(value)]);
}

template <class Number>
std::string unless_zero(Number number) {
  return number == 0 ? "" : fmt::format("{}", number);
}

double share(Text text, double least) {
  double value = 0;
  const auto [end, error] = real_from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= least && value <= 1))
    throw UsageError(fmt::format("expected a number from {} to 1", least));
  return value;
}

Setting setting(Text text) {
  const std::size_t sign = text.find('=');
  if (text.empty() || sign == 0) throw UsageError("expected name=value");
  return {std::string(text.substr(0, sign)),
          sign == Text::npos ? "true" : std::string(text.substr(sign + 1))};
}

void set_size(Recipe& recipe, Text text) {
  const std::size_t times = text.find_first_of("xX");
  if (times == Text::npos) throw UsageError("expected WIDTHxHEIGHT, such as 1920x1080");
  const auto width = static_cast<int>(whole_number(text.substr(0, times), 1, kMaxPixels));
  const auto height = static_cast<int>(whole_number(text.substr(times + 1), 1, kMaxPixels));
  if (std::int64_t{width} * height > kMaxPixels) throw UsageError("passes the limit of 400,000,000 pixels");
  recipe.picture.size = {width, height};
  recipe.structure.width_px = width;
  recipe.structure.height_px = height;
  recipe.arrangement.options.aspect = {width, height};
}

void fix_size(Recipe& recipe, Text text) {
  const std::size_t sign = text.rfind('=');
  if (sign == 0 || sign == Text::npos) throw UsageError("expected NAME=N, such as batch=8");
  recipe.fixed_sizes[std::string(text.substr(0, sign))] =
      whole_number(text.substr(sign + 1), 0, std::numeric_limits<std::int32_t>::max());
}

void add_step(Recipe& recipe, Kind kind, int number = 0) {
  recipe.structure.steps.push_back({kind, {}, number});
}

template <Kind StepKind>
void add_query_step(Recipe& recipe, Text query) {
  try {
    recipe.structure.steps.push_back({StepKind, parse_query(query)});
  } catch (const QueryError& error) {
    throw UsageError(error.what());
  }
}

void add_collapse(Recipe& recipe, Text text) {
  constexpr Text kDepth = "depth=";
  if (text == "repeats") return add_step(recipe, Kind::kRollRepeats);
  if (!text.starts_with(kDepth)) return add_query_step<Kind::kCollapseGroups>(recipe, text);
  add_step(recipe, Kind::kCollapseDepth,
           static_cast<int>(whole_number(text.substr(kDepth.size()), 0, kMaxGroups)));
}

void choose_nodes(Recipe& recipe, Text text) {
  if (const int choice = one_of(text, kNodeKinds); choice > 0)
    add_step(recipe, choice == 1 ? Kind::kValueNodes : Kind::kOpsOnEdges);
}

void add_style(Recipe& recipe, Text name) {
  if (!recipe.styles) recipe.styles.emplace();
  recipe.styles->push_back({std::string(name), ""});
}

std::string style_names(Text separator) {
  std::vector<Text> names;
  for (const BuiltInStyle& style : built_in_styles().subspan(1))
    if (style.name != "overview") names.push_back(style.name);
  return joined(names, separator);
}

LayoutOptions& layout(Recipe& recipe) { return recipe.arrangement.options; }

// clang-format off
std::vector<Option> make_table() {
  using R = Recipe&;
  using L = const LayoutOptions&;
  return {
    {"--size", "size", "WxH", "a picture's size in pixels, and the shape to wrap to", Takes::kSize,
     kNeedsLayout | kBare | kOfPicture, set_size},
    {"--no-legend", "legend", "", "leave the legend out of a picture", Takes::kOffSwitch, kNeedsLayout | kOfPicture,
     [](R r, Text) { r.picture.legend = false; }},
    {"--renderer", "renderer", "auto|gl|cpu", "what draws a PNG (default: a graphics card, else the CPU)", Takes::kWord,
     kNeedsLayout | kOfPicture | kOfHost,
     [](R r, Text t) { r.picture.renderer = one_of<RendererChoice>(t, kRenderers); },
     joined(kRenderers)},
    {"--drawn-only", "drawn_only", "", "leave what is collapsed or rolled up out of an .opw or HTML file", Takes::kSwitch,
     kNeedsLayout, [](R r, Text) { r.picture.drawn_only = true; }},

    {"--layout", "layout", "NAME", "layered, force or hybrid", Takes::kWord, kTunesLayout | kMovesNodes | kNamesMethod,
     [](R r, Text t) { layout(r).method = one_of<Method>(t, kMethods); }, joined(kMethods),
     [](L l) { return std::string(kMethods[static_cast<std::size_t>(l.method)]); }},
    {"--bundle", "bundle", "", "bundle the edges", Takes::kSwitch, kTunesLayout,
     [](R r, Text) { if (layout(r).bundling == 0) layout(r).bundling = kUsualBundling; }},
    {"--bundle-strength", "bundle_strength", "X", "the same, from 0.01 (barely) to 1 (default: 0.8)", Takes::kNumber,
     kTunesLayout, [](R r, Text t) { layout(r).bundling = share(t, 0.01); }, "",
     [](L l) { return unless_zero(l.bundling); }},
    {"--pull", "pull", "X", "turn a force layout's edges one way, from 0 (default) to 1", Takes::kNumber,
     kTunesLayout | kMovesNodes | kNamesMethod, [](R r, Text t) { layout(r).pull = share(t, 0); }, "",
     [](L l) { return unless_zero(l.pull); }},
    {"--fold", "fold", "auto|on|off", "draw a backward pass beside its forward pass", Takes::kOnOff,
     kTunesLayout | kMovesNodes | kNamesMethod, [](R r, Text t) { layout(r).fold = one_of<Choice>(t, kChoices); },
     joined(kChoices), [](L l) { return word_for(l.fold, kChoices, Choice::kAuto); }},
    {"--wrap", "wrap", "auto|on|off", "cut a tall drawing into columns", Takes::kOnOff,
     kTunesLayout | kMovesNodes | kNamesMethod, [](R r, Text t) { layout(r).wrap = one_of<Choice>(t, kChoices); },
     joined(kChoices), [](L l) { return word_for(l.wrap, kChoices, Choice::kAuto); }},
    {"--effort", "effort", "LEVEL", "fast, normal (default) or best", Takes::kWord, kTunesLayout | kMovesNodes,
     [](R r, Text t) { layout(r).effort = one_of<Effort>(t, kEfforts); }, joined(kEfforts),
     [](L l) { return word_for(l.effort, kEfforts, Effort::kNormal); }},
    {"--seed", "seed", "N", "another seed gives another layout", Takes::kWhole, kTunesLayout | kMovesNodes,
     [](R r, Text t) { layout(r).seed = whole_number(t, 0, std::numeric_limits<std::uint32_t>::max()); }, "",
     [](L l) { return unless_zero(l.seed); }},
    {"--backend", "backend", "NAME", "auto, cpu or cuda", Takes::kWord, kBare | kOfHost,
     [](R r, Text t) { layout(r).backend = one_of<Backend>(t, kBackends); }, joined(kBackends)},
    {"--device", "device", "N", "which GPU lays out and draws, as CUDA counts them", Takes::kWhole,
     kBare | kOfPicture | kOfHost,
     [](R r, Text t) { layout(r).device = static_cast<int>(whole_number(t, 0, std::numeric_limits<int>::max())); }},
    {"--threads", "threads", "N", "CPU threads (default: all)", Takes::kWhole, kBare | kOfPicture | kOfHost,
     [](R r, Text t) { r.threads = static_cast<int>(whole_number(t, 1, kMostThreads)); }},

    {"--dim", "dim", "NAME=N", "fix a symbolic size, such as batch=8; may be repeated", Takes::kMapping, kOfHost,
     fix_size},

    {"--overview", "overview", "", "draw the model's architecture, in as many boxes as stay legible", Takes::kSwitch, 0,
     [](R r, Text) { add_step(r, Kind::kOverview); }},
    {"--budget", "budget", "N", "the most nodes of an overview (default: 60)", Takes::kWhole, 0,
     [](R r, Text t) { r.structure.budget = static_cast<int>(whole_number(t, 1, kMaxNodes)); }},
    {"--open", "open", "QUERY", "open the overview's boxes down to these nodes", Takes::kTexts, 0,
     add_query_step<Kind::kOpen>},
    {"--tidy", "tidy", "", "draw weights inside their ops, and fold away no-ops and plumbing", Takes::kSwitch, 0,
     [](R r, Text) { add_step(r, Kind::kTidy); }},
    {"--collapse", "collapse", "WHAT", "repeats, depth=N, or the groups that a query matches", Takes::kTexts, 0,
     add_collapse, "repeats depth=1"},
    {"--hide", "hide", "QUERY", "remove nodes, and join the edges through them", Takes::kTexts, 0,
     add_query_step<Kind::kHide>},
    {"--focus", "focus", "QUERY", "keep only these nodes and those near them", Takes::kTexts, 0,
     add_query_step<Kind::kFocus>},
    {"--radius", "radius", "N", "how many edges is near (default: 2)", Takes::kWhole, 0,
     [](R r, Text t) { r.radius = static_cast<int>(whole_number(t, 0, kAnyDistance)); }},
    {"--per-user", "per_user", "QUERY", "draw shared constants or weights once for each user", Takes::kTexts, 0,
     add_query_step<Kind::kCopyPerUser>},
    {"--nodes", "nodes", "ops|both|values", "what is a node; with values, ops label the edges", Takes::kWord, 0,
     choose_nodes, joined(kNodeKinds)},
    {"--expand", "expand", "", "set aside the views that an .opw file was saved with", Takes::kSwitch, 0,
     [](R r, Text) { r.expand = true; }},

    {"--style", "style", "NAME|FILE", "a TOML file of rules, or " + style_names(", ") + "; may be repeated",
     Takes::kPaths, kNeedsLayout | kOfHost, add_style, style_names(" ")},
    {"--color-by", "color_by", "FIELD", "a heat scale over a number, such as time, flops or live_bytes", Takes::kWord,
     kNeedsLayout, [](R r, Text t) { r.color_by = t; }},
    {"--data", "data", "FILE", "values for rules and queries: CSV or JSON, keyed by node or group", Takes::kData,
     kOfHost,
     [](R r, Text t) { r.data_path = t; }},
    {"--profile", "profile", "FILE", "each op's time, from a trace of JAX, PyTorch, ONNX Runtime or trtexec",
     Takes::kPaths, kOfHost, [](R r, Text t) { r.profile_paths.emplace_back(t); }},
    {"--profile-run", "profile_run", "N", "the times of one run in the trace, in place of the mean", Takes::kWhole, 0,
     [](R r, Text t) { r.profile_run = static_cast<std::int32_t>(whole_number(t, 1, 1'000'000'000)); }},

    {"-K", "", "ENGINE", "the layout, by Graphviz's name", Takes::kWord, kArranges | kNeedsLayout,
     [](R r, Text t) { r.arrangement.engine = kEngines[one_of(t, kEngines)]; }, joined(kEngines)},
    {"-n", "keep_positions", "[2]", "keep the nodes' pos; -n2 keeps that of edges too", Takes::kLevel,
     kArranges | kNeedsLayout,
     [](R r, Text t) { r.arrangement.given_positions = t.empty() ? 1 : static_cast<int>(whole_number(t, 0, 2)); }},
    {"-G", "graph_attr", "NAME=VALUE", "set a graph attribute", Takes::kMapping, kBare | kOfHost,
     [](R r, Text t) { r.graph_attrs.push_back(setting(t)); }},
    {"-N", "node_attr", "NAME=VALUE", "set the nodes' default", Takes::kMapping, kOfReading | kOfHost,
     [](R r, Text t) { r.node_attrs.push_back(setting(t)); }},
    {"-E", "edge_attr", "NAME=VALUE", "set the edges' default", Takes::kMapping, kOfReading | kOfHost,
     [](R r, Text t) { r.edge_attrs.push_back(setting(t)); }},
  };
}
// clang-format on

}  // namespace

std::span<const Option> all_options() {
  static const std::vector<Option> table = make_table();
  return table;
}

}  // namespace opweave
