#include "viewer/panels/look.h"

#include <backends/imgui_impl_opengl3.h>

#include <map>

#include "core/style/color.h"
#include "core/style/rich_text.h"
#include "render/text/utf8.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

ImGuiStyle style_for(double density, bool dark) {
  ImGuiStyle style;
  (dark ? ImGui::StyleColorsDark : ImGui::StyleColorsLight)(&style);
  style.WindowPadding = {10, 9};
  style.FramePadding = {8, 4};
  style.ItemSpacing = {7, 5};
  style.FrameRounding = style.PopupRounding = style.TabRounding = style.GrabRounding = 4;
  style.WindowRounding = 0;
  style.ScrollbarSize = 12;
  style.IndentSpacing = 13;
  style.ScaleAllSizes(static_cast<float>(density));

  const Color panel = rgb(dark ? 0x1d232c : 0xf4f6f9), text = rgb(dark ? 0xe4e9f0 : 0x1c2430),
              accent = rgb(dark ? 0x7db4f5 : 0x0a62ad);
  const auto set = [&](std::initializer_list<ImGuiCol> parts, Color color) {
    for (const ImGuiCol part : parts) style.Colors[part] = to_imgui(color);
  };
  set({ImGuiCol_Text}, text);
  set({ImGuiCol_TextDisabled}, mix(panel, text, 0.6));
  set({ImGuiCol_WindowBg, ImGuiCol_MenuBarBg, ImGuiCol_PopupBg, ImGuiCol_Tab, ImGuiCol_ScrollbarBg}, panel);
  set({ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab}, mix(panel, text, 0.18));
  set({ImGuiCol_Button, ImGuiCol_FrameBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive}, mix(panel, text, 0.08));
  set({ImGuiCol_ButtonHovered, ImGuiCol_FrameBgHovered, ImGuiCol_HeaderHovered, ImGuiCol_TabHovered},
      mix(panel, accent, 0.16));
  set({ImGuiCol_ButtonActive, ImGuiCol_FrameBgActive, ImGuiCol_Header, ImGuiCol_HeaderActive,
       ImGuiCol_TabActive},
      mix(panel, accent, 0.26));
  set({ImGuiCol_CheckMark}, accent);
  set({ImGuiCol_PlotHistogram, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive}, mix(panel, accent, 0.45));
  set({ImGuiCol_ModalWindowDimBg}, faded(rgb(0x000000), 0.25));
  return style;
}

// Only the texture is made again. ImGui 1.86 takes new vertex buffers to be as large as the old ones, and
// then draws nothing. The first call makes the back end's objects if there are none yet.
void upload_fonts() {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
}

}  // namespace

void PanelLook::need(std::string_view text) {
  while (!text.empty()) need(take_character(text));
}

void PanelLook::need(unsigned character) {
  if (character > 0xff && character <= IM_UNICODE_CODEPOINT_MAX) characters_.insert(character);
}

ImFont* PanelLook::add_font(Fonts& fonts, const Font& font, double size_px) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  const FaceId usual = fonts.shape("a", font).glyphs.at(0).face;
  const auto face_of = [&](unsigned character) {
    const std::vector<Glyph>& glyphs = fonts.shape(encode_utf8(character), font).glyphs;
    return glyphs.empty() ? usual : glyphs[0].face;
  };
  std::map<std::pair<bool, FaceId>, std::vector<ImWchar>> by_face{
      {{false, usual}, {0x20, 0xff, 0x2026, 0x2026}}};
  std::vector<ImWchar> painted;
  for (const unsigned character : characters_) {
    const FaceId face = face_of(character);
    if (face == kPaintedFace) {
      painted.push_back(static_cast<ImWchar>(character));
      continue;
    }
    std::vector<ImWchar>& ranges = by_face[{face != usual, face}];
    ranges.insert(ranges.end(), 2, static_cast<ImWchar>(character));
  }
  ImFont* added = nullptr;
  for (auto& [key, ranges] : by_face) {
    ranges.push_back(0);
    const FaceFile file = fonts.file_of(key.second);
    ImFontConfig config;
    config.MergeMode = key.first;
    config.FontNo = file.index & 0xffff;
    config.OversampleH = 2;
    config.RasterizerMultiply = 1.15F;
    // ImGui's size is the line's height, of which fallback fonts for CJK leave more empty.
    config.SizePixels = std::round(static_cast<float>(size_px) * (key.first ? 1.25F : 1));
    config.GlyphRanges = ranges_.emplace_back(std::move(ranges)).data();
    config.FontDataOwnedByAtlas = file.bytes.empty();
    added = file.bytes.empty()
                ? atlas.AddFontFromFileTTF(file.path.c_str(), config.SizePixels, &config)
                : atlas.AddFontFromMemoryTTF(const_cast<char*>(file.bytes.data()),
                                             static_cast<int>(file.bytes.size()), config.SizePixels, &config);
  }
  shaped_lines_.add_font(added, font, painted);
  return added;
}

void PanelLook::apply(Fonts& fonts, double density, bool dark) {
  if (density != density_ || dark != dark_) ImGui::GetStyle() = style_for(density, dark);
  if (density != density_ || characters_.size() != characters_applied_) {
    ImGui::GetIO().Fonts->Clear();
    ranges_.clear();
    shaped_lines_.attach(fonts, density);
    add_font(fonts, {}, 15 * density);
    bold = add_font(fonts, {.bold = true}, 16 * density);
    mono = add_font(fonts, {"Liberation Mono"}, 14 * density);
    shaped_lines_.paint_characters();
    shaped_lines_.add_missing_glyphs();
    upload_fonts();
  } else if (shaped_lines_.add_missing_glyphs()) {
    upload_fonts();
  }
  density_ = density;
  dark_ = dark;
  characters_applied_ = characters_.size();
}

}  // namespace opweave
