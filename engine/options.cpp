#include "engine/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/dot/layout_attrs.h"
#include "engine/style_files.h"

namespace opweave {
namespace {

constexpr int kDefaultRadius = 2;

void refuse(const Recipe& recipe, std::string_view flag, std::string_view reason) {
  if (recipe.was_given(flag)) throw UsageError(fmt::format("{} {}", flag, reason));
}

void settle_method(Recipe& recipe) {
  Arrangement& arrangement = recipe.arrangement;
  if (arrangement.given_positions > 0)
    return refuse_options(recipe, Option::kMovesNodes, "has no effect, since -n keeps the positions");
  if (!arrangement.engine.empty() && !recipe.was_given("--layout"))
    arrangement.options.method = method_of_engine(arrangement.engine);
  if (arrangement.options.method == Method::kLayered)
    return refuse(recipe, "--pull", "has no effect on the layered layout");
  for (const std::string_view flag : {"--fold", "--wrap"})
    refuse(recipe, flag, "has no effect outside the layered layout");
}

void settle_radius(Recipe& recipe) {
  std::vector<ViewStep>& steps = recipe.structure.steps;
  if (std::ranges::count(steps, ViewStep::Kind::kFocus, &ViewStep::kind) == 0)
    refuse(recipe, "--radius", "has no effect without --focus");
  for (ViewStep& step : steps)
    if (step.kind == ViewStep::Kind::kFocus) step.number = recipe.radius.value_or(kDefaultRadius);
}

// --budget alone asks for an overview too.
void settle_overview(Recipe& recipe) {
  std::vector<ViewStep>& steps = recipe.structure.steps;
  const auto is = [](ViewStep::Kind kind) {
    return [kind](const ViewStep& step) { return step.kind == kind; };
  };
  if (std::ranges::count_if(steps, is(ViewStep::Kind::kOverview)) > 1)
    throw UsageError("--overview is given twice");
  if (!recipe.structure.has(ViewStep::Kind::kOverview)) {
    refuse(recipe, "--open", "has no effect without --overview");
    if (recipe.was_given("--budget")) set_option(recipe, "overview", "");
    return;
  }
  // Boxes are opened in the overview, wherever that was asked for.
  const auto overview = std::ranges::find_if(steps, is(ViewStep::Kind::kOverview));
  std::stable_partition(steps.begin(), overview + 1, std::not_fn(is(ViewStep::Kind::kOpen)));
}

}  // namespace

const Option* find_option(std::string_view name) {
  for (const Option& option : all_options())
    if (!name.empty() && (option.flag == name || option.keyword == name)) return &option;
  return nullptr;
}

void apply_option(Recipe& recipe, const Option& option, std::string_view value) {
  std::vector<ViewStep>& steps = recipe.structure.steps;
  const std::size_t steps_before = steps.size();
  option.apply(recipe, value);
  recipe.given.push_back({std::string(option.flag), std::string(value)});
  recipe.arrangement.afresh |= option.has(Option::kArranges);
  recipe.arrangement.method_is_chosen |= option.has(Option::kNamesMethod);
  if (steps.size() == steps_before) return;
  steps.back().option = option.keyword;
  steps.back().value = value;
  steps.back().text = value.empty() ? std::string(option.flag) : fmt::format("{} '{}'", option.flag, value);
}

void set_option(Recipe& recipe, std::string_view name, std::string_view value) {
  const Option* option = find_option(name);
  if (option == nullptr) {
    std::vector<std::string> keywords;
    for (const Option& known : all_options())
      keywords.emplace_back(known.keyword.empty() ? known.flag : known.keyword);
    throw UsageError(fmt::format("unknown option {}; did you mean {}?", name, nearest_word(name, keywords)));
  }
  try {
    apply_option(recipe, *option, value);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} '{}': {}", name, value, error.what()));
  }
}

void refuse_options(const Recipe& recipe, Option::Trait trait, std::string_view reason) {
  // An overview has as many nodes as its size allows, whether or not it is laid out.
  const bool takes_size = recipe.structure.has(ViewStep::Kind::kOverview) || recipe.was_given("--budget");
  for (const Option& option : all_options())
    if (option.has(trait) && !(takes_size && option.takes == Option::Takes::kSize))
      refuse(recipe, option.flag, reason);
}

void finish_options(Recipe& recipe) {
  settle_radius(recipe);
  settle_overview(recipe);
  settle_method(recipe);
  if (!recipe.styles) return;
  for (StyleSource& style : *recipe.styles)
    if (style.text.empty()) style = read_style_source(style.name);
  parse_styles(*recipe.styles);
}

ViewStep view_step(std::string_view keyword, std::string_view value) {
  Recipe recipe;
  set_option(recipe, keyword, value);
  if (recipe.structure.steps.empty()) throw UsageError(fmt::format("{} '{}' is no view", keyword, value));
  settle_radius(recipe);
  return std::move(recipe.structure.steps.back());
}

std::vector<Setting> spell_layout_options(const LayoutOptions& options) {
  std::vector<Setting> settings;
  for (const Option& option : all_options())
    if (std::string value = option.spell == nullptr ? "" : option.spell(options); !value.empty())
      settings.push_back({std::string(option.keyword), std::move(value)});
  return settings;
}

std::int64_t whole_number(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most)
    throw UsageError(fmt::format("expected a whole number from {} to {}", least, most));
  return number;
}

}  // namespace opweave
