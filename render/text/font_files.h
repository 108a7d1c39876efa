// Where fonts come from: the few that opweave carries, and the machine's own.
#pragma once

#include <hb.h>

#include <memory>
#include <optional>

#include "render/text/fonts.h"

namespace opweave {

// Whether the family is one that opweave carries, so that its text is as wide on every machine.
bool is_bundled(const Font& font);
// Liberation Sans in the font's style, or Liberation Mono for a family of fixed width.
FaceFile bundled_face(const Font& font);

// The caller destroys it.
hb_blob_t* blob_of(const FaceFile& file);

// Asks fontconfig, if the machine has it. Nothing is loaded before the first question.
class SystemFonts {
 public:
  SystemFonts();
  ~SystemFonts();
  SystemFonts(const SystemFonts&) = delete;
  SystemFonts& operator=(const SystemFonts&) = delete;

  std::optional<FaceFile> best_match(const Font& font);
  // Those that have the character, best first.
  std::vector<FaceFile> having(const Font& font, std::uint32_t character);

 private:
  struct State;
  State* state();

  std::unique_ptr<State> state_;
};

}  // namespace opweave
