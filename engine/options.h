// The one table of options. The command line's flags, help and completion, Python's keywords and types, the
// public C++ API, the viewer's commands and what an .opw file stores all follow from it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/recipe.h"

namespace opweave {

struct Option {
  // The kind of value, for front ends that have types.
  enum class Takes : std::uint8_t {
    kSwitch,     // True gives the flag.
    kOffSwitch,  // False gives the flag.
    kWord,       // One of `words`, if it has any.
    kOnOff,      // auto, on or off; or a truth value.
    kWhole,
    kNumber,
    kTexts,  // May be repeated.
    kPaths,  // May be repeated.
    kData,   // A path, or a table.
    kSize,
    kMapping,  // NAME=VALUE; may be repeated.
    kLevel,    // A small number that may be left out.
  };
  enum Trait : std::uint8_t {
    kArranges = 1,      // Asks for a new layout, in place of a stored one.
    kNeedsLayout = 2,   // Has no effect where nothing is laid out.
    kBare = 4,          // Also applies to a graph without labels or styles.
    kOfPicture = 8,     // Also applies when a finished layout is drawn.
    kOfReading = 16,    // Applies only while DOT is read.
    kMovesNodes = 32,   // Has no effect beside -n.
    kNamesMethod = 64,  // Says which method is meant, whatever the file says.
    kOfHost = 128,      // Concerns the files or the machine, so a server applies it in place of its page.
  };

  std::string_view flag;     // "--per-user" or "-G".
  std::string_view keyword;  // "per_user" or "graph_attr". Empty if only the command line has it.
  std::string_view value;  // What help calls the value: empty for none, in [brackets] if it may be left out.
  std::string help;
  Takes takes = Takes::kTexts;
  int traits = 0;
  // Throws UsageError with what it expects.
  void (*apply)(Recipe& recipe, std::string_view value) = nullptr;
  std::string words{};  // What completion offers, with spaces between.
  // For those that an .opw file stores: the value that gives this arrangement, or nothing for the default.
  std::string (*spell)(const LayoutOptions& options) = nullptr;

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
};

std::span<const Option> all_options();

// `name` is a flag or a keyword. Null if there is none.
const Option* find_option(std::string_view name);

// Throws UsageError with what the option expects.
void apply_option(Recipe& recipe, const Option& option, std::string_view value);
// The same by flag or keyword. Its errors name the option and the value.
void set_option(Recipe& recipe, std::string_view name, std::string_view value);

// Throws UsageError, "FLAG reason", if the recipe has been given an option with this trait.
void refuse_options(const Recipe& recipe, Option::Trait trait, std::string_view reason);

// After the last option. Throws UsageError for options that do not go together. Then reads the style files,
// so that a slip in one shows before a long import, and throws InputError.
void finish_options(Recipe& recipe);

// What `keyword` and `value` ask for, such as "hide" and "op:add". Throws UsageError unless that is a view.
ViewStep view_step(std::string_view keyword, std::string_view value);

// Keywords and values that give these options again.
std::vector<Setting> spell_layout_options(const LayoutOptions& options);

std::int64_t whole_number(std::string_view text, std::int64_t least, std::int64_t most);

}  // namespace opweave
