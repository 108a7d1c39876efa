#include "viewer/model/bookmark.h"

#include <fmt/core.h>

#include <cmath>

#include "core/real_number.h"
#include "engine/options.h"

namespace opweave {
namespace {

std::string spelled(BoxKey key) { return fmt::format("{}_{}_{}", key.group, key.repeat, key.part); }

template <std::size_t Count>
std::array<double, Count> numbers(std::string_view text) {
  std::array<double, Count> values{};
  const char *at = text.data(), *end = at + text.size();
  for (double& value : values) {
    const auto [next, error] = real_from_chars(at, end, value);
    if (error != std::errc() || !(std::abs(value) <= INT32_MAX) ||
        (&value == &values.back() ? next != end : next == end))
      throw UsageError(fmt::format("expected {} numbers", Count));
    at = next == end ? end : next + 1;
  }
  return values;
}

template <std::size_t Count>
std::array<std::int32_t, Count> ids(std::string_view text) {
  std::array<std::int32_t, Count> result{};
  std::ranges::transform(numbers<Count>(text), result.begin(),
                         [](double value) { return std::max(static_cast<std::int32_t>(value), kNone); });
  return result;
}

BoxKey box_key(std::string_view text) {
  const auto [group, repeat, part] = ids<3>(text);
  return {group, repeat, part};
}

// Returns false for a name that is not of a look.
bool read_look(const Setting& setting, Look& look) {
  const auto& [key, value] = setting;
  Structure& structure = look.structure;
  const Option* option = find_option(key);
  if (key == "closed" || key == "opened") {
    structure.collapsed[box_key(value)] = key == "closed";
  } else if (key == "repeat" || key == "stack") {
    const auto [which, instance] = ids<2>(value);
    (key == "stack" ? structure.instance_of_stack : structure.instance_of_repeat)[which] = instance;
  } else if (key == "radius") {
    if (!structure.steps.empty() && structure.steps.back().kind == ViewStep::Kind::kFocus)
      structure.steps.back().number = std::max(ids<1>(value)[0], 0);
  } else if (key == "color_by") {
    look.color_by = value;
  } else if (option != nullptr) {
    // An option only writes to its recipe, and of that no more than a view or a layout's option is taken.
    Recipe trial;
    apply_option(trial, *option, value);
    if (option->spell != nullptr) look.layout_options.push_back(setting);
    if (!trial.structure.steps.empty()) structure.steps.push_back(view_step(key, value));
    if (key == "budget") structure.budget = trial.structure.budget;
  } else {
    return false;
  }
  return true;
}

}  // namespace

Look Look::of(const Document& document) {
  return {document.structure, spell_layout_options(document.arrangement.options), document.recipe.color_by};
}

std::vector<Setting> Look::spelled() const {
  std::vector<Setting> settings;
  for (const ViewStep& step : structure.steps) {
    settings.push_back({step.option, step.value});
    if (step.kind == ViewStep::Kind::kFocus) settings.push_back({"radius", std::to_string(step.number)});
  }
  if (structure.budget != Structure::kUsualBudget)
    settings.push_back({"budget", std::to_string(structure.budget)});
  for (const auto& [key, closed] : structure.collapsed)
    settings.push_back({closed ? "closed" : "opened", opweave::spelled(key)});
  for (const auto& [repeat, instance] : structure.instance_of_repeat)
    settings.push_back({"repeat", fmt::format("{}_{}", repeat, instance)});
  for (const auto& [stack, instance] : structure.instance_of_stack)
    settings.push_back({"stack", fmt::format("{}_{}", stack, instance)});
  settings.insert(settings.end(), layout_options.begin(), layout_options.end());
  if (!color_by.empty()) settings.push_back({"color_by", color_by});
  return settings;
}

void Look::apply(const Document& open, Recipe& recipe) const {
  recipe.structure = structure;
  recipe.structure.width_px = open.structure.width_px;
  recipe.structure.height_px = open.structure.height_px;
  recipe.expand = true;
  recipe.color_by = color_by;
  if (layout_options.empty() || layout_options == of(open).layout_options) return;
  const LayoutOptions& before = open.arrangement.options;
  recipe.arrangement = {};
  recipe.arrangement.options.backend = before.backend;
  recipe.arrangement.options.aspect = before.aspect;
  for (const Setting& option : layout_options) set_option(recipe, option.key, option.value);
}

std::vector<Setting> Bookmark::spelled() const {
  std::vector<Setting> settings = look.spelled();
  if (pass) settings.push_back({shows_changes ? "changes" : "pass", std::to_string(*pass)});
  if (node != kNone) settings.push_back({"node", std::to_string(node)});
  if (box) settings.push_back({"box", opweave::spelled(*box)});
  if (!search.empty()) settings.push_back({"search", search});
  if (camera)
    settings.push_back(
        {"at", fmt::format("{:.0f}_{:.0f}_{:.4g}", camera->centre.x, camera->centre.y, camera->zoom)});
  return settings;
}

Bookmark Bookmark::read(const std::vector<Setting>& settings) {
  Bookmark mark;
  for (const Setting& setting : settings) try {
      const auto& [key, value] = setting;
      if (read_look(setting, mark.look)) continue;
      if (key == "pass" || key == "changes") {
        mark.pass = whole_number(value, 0, INT32_MAX);
        mark.shows_changes = key == "changes";
      }
      if (key == "node") mark.node = ids<1>(value)[0];
      if (key == "box") mark.box = box_key(value);
      if (key == "search") mark.search = value;
      if (key != "at") continue;
      const auto [x, y, zoom] = numbers<3>(value);
      if (zoom > 0) mark.camera = SavedView{{x, y}, zoom};
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("The address has {}={}: {}", setting.key, setting.value, error.what()));
    }
  return mark;
}

}  // namespace opweave
