#include "core/style/bidi.h"

#include <fribidi.h>

#include <algorithm>
#include <new>
#include <numeric>

#include "core/utf8.h"

namespace opweave {
namespace {

struct Characters {
  explicit Characters(std::string_view text) {
    for (std::string_view rest = text; !rest.empty();) {
      codes.push_back(take_utf8(rest).value_or(0xfffd));
      starts.push_back(text.size() - rest.size());
    }
    types.resize(codes.size());
    fribidi_get_bidi_types(codes.data(), count(), types.data());
  }

  [[nodiscard]] FriBidiStrIndex count() const { return static_cast<FriBidiStrIndex>(codes.size()); }

  std::vector<FriBidiChar> codes;
  std::vector<FriBidiCharType> types;
  std::vector<std::size_t> starts{0};  // The byte at which each begins, and then the text's size.
};

}  // namespace

bool has_right_to_left(std::string_view text) {
  // Hebrew is the first such script, and its characters begin with this byte.
  if (std::ranges::none_of(text, [](unsigned char byte) { return byte >= 0xd6; })) return false;
  return std::ranges::any_of(Characters(text).types, [](FriBidiCharType type) {
    return FRIBIDI_IS_RTL(type) != 0 || FRIBIDI_IS_ARABIC(type) != 0;
  });
}

bool starts_right_to_left(std::string_view line) {
  if (!has_right_to_left(line)) return false;
  const Characters characters(line);
  return fribidi_get_par_direction(characters.types.data(), characters.count()) == FRIBIDI_PAR_RTL;
}

std::vector<BidiRun> visual_runs(std::string_view line) {
  if (!has_right_to_left(line)) return {{0, line.size(), false}};
  const Characters characters(line);
  const FriBidiStrIndex count = characters.count();
  std::vector<FriBidiBracketType> brackets(count);
  fribidi_get_bracket_types(characters.codes.data(), count, characters.types.data(), brackets.data());
  std::vector<FriBidiLevel> levels(count);
  std::vector<FriBidiStrIndex> order(count);
  std::iota(order.begin(), order.end(), 0);
  FriBidiParType direction = FRIBIDI_PAR_ON;
  if (fribidi_get_par_embedding_levels_ex(characters.types.data(), brackets.data(), count, &direction,
                                          levels.data()) == 0 ||
      fribidi_reorder_line(0, characters.types.data(), count, 0, direction, levels.data(), nullptr,
                           order.data()) == 0)
    throw std::bad_alloc();

  std::vector<BidiRun> runs;
  for (const FriBidiStrIndex i : order) {
    const BidiRun own{characters.starts[i], characters.starts[i + 1], FRIBIDI_LEVEL_IS_RTL(levels[i]) != 0};
    BidiRun* last = runs.empty() || runs.back().right_to_left != own.right_to_left ? nullptr : &runs.back();
    if (last != nullptr && own.right_to_left && last->from == own.to) {
      last->from = own.from;
    } else if (last != nullptr && !own.right_to_left && last->to == own.from) {
      last->to = own.to;
    } else {
      runs.push_back(own);
    }
  }
  return runs;
}

}  // namespace opweave
