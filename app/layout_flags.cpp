#include "app/layout_flags.h"

#include "engine/options.h"

namespace opweave {
namespace {

Flag flag_of(const Option& option, std::function<void(std::string_view)> apply) {
  return {std::string(option.flag), std::string(option.value), option.help, std::move(apply), option.words};
}

}  // namespace

void add_option_flags(std::vector<Flag>& flags, Recipe& recipe) {
  for (const Option& option : all_options())
    flags.push_back(flag_of(option, [&](std::string_view value) { apply_option(recipe, option, value); }));
}

void add_layout_flags(std::vector<Flag>& flags, LayoutOptions& options, int& threads) {
  for (const Option& option : all_options()) {
    if (!option.has(Option::kBare) || option.takes == Option::Takes::kSize ||
        option.takes == Option::Takes::kMapping)
      continue;
    flags.push_back(flag_of(option, [&](std::string_view value) {
      Recipe recipe;
      recipe.arrangement.options = options;
      recipe.threads = threads;
      apply_option(recipe, option, value);
      options = recipe.arrangement.options;
      threads = recipe.threads;
    }));
  }
}

}  // namespace opweave
