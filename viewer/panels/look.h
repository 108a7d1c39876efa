// The fonts, sizes and colours of the viewer's panels.
#pragma once

#include <imgui.h>

#include <set>
#include <string_view>
#include <vector>

#include "render/text/fonts.h"
#include "viewer/panels/shaped_text.h"

namespace opweave {

class PanelLook {
 public:
  // Makes sure that the fonts will have these characters.
  void need(std::string_view text);
  void need(unsigned character);
  // Between frames.
  void apply(Fonts& fonts, double density, bool dark);
  // Whether the last frame left out glyphs that the next one will have.
  [[nodiscard]] bool lacks_glyphs() const { return shaped_lines_.lacks_glyphs(); }

  ImFont* bold = nullptr;
  ImFont* mono = nullptr;

 private:
  ImFont* add_font(Fonts& fonts, const Font& font, double size_px);

  ShapedLines shaped_lines_;
  std::set<unsigned> characters_;
  std::vector<std::vector<ImWchar>> ranges_;  // ImGui points into these.
  std::size_t characters_applied_ = 0;
  double density_ = 0;
  bool dark_ = false;
};

}  // namespace opweave
