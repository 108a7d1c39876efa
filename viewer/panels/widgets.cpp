#include "viewer/panels/widgets.h"

#include <algorithm>
#include <optional>

#include "core/style/rich_text.h"
#include "core/utf8.h"
#include "viewer/panels/shaped_text.h"

namespace opweave {
namespace {

constexpr std::size_t kLongestRow = 120, kLongestParagraph = 100'000;

// Null if ImGui can show the text by itself.
ShapedLines* shaper_for(std::string_view text) {
  return needs_shaping(text) ? ShapedLines::current() : nullptr;
}

float line_width(std::string_view line) {
  if (ShapedLines* shaper = shaper_for(line)) return shaper->width(line);
  return line.empty() ? 0 : ImGui::CalcTextSize(line.data(), line.data() + line.size()).x;
}

void draw_line(std::string_view line, Vec top_left, ImGuiCol color) {
  if (ShapedLines* shaper = shaper_for(line))
    return shaper->draw(line, to_imgui(top_left), ImGui::GetColorU32(color));
  if (!line.empty())
    ImGui::GetWindowDrawList()->AddText(to_imgui(top_left), ImGui::GetColorU32(color), line.data(),
                                        line.data() + line.size());
}

// The bytes of `line` that fit into `width`: whole words if one does, and at least one character.
std::size_t fitting_length(std::string_view line, float width) {
  constexpr std::size_t kLongestLine = 600;
  const auto next_character = [&](std::size_t at) {
    while (at < line.size() && is_utf8_continuation(line[at])) ++at;
    return at;
  };
  std::size_t fits = next_character(1), too_long = std::min(line.size(), kLongestLine) + 1;
  while (fits + 1 < too_long) {
    const std::size_t middle = (fits + too_long) / 2, end = next_character(middle);
    line_width(line.substr(0, end)) <= width ? fits = end : too_long = middle;
  }
  if (fits >= line.size()) return line.size();
  const std::size_t space = line.rfind(' ', fits);
  return space == std::string_view::npos ? fits : space + 1;
}

// One item, of as many lines as the text has or as `wrap_width` makes of them.
void shaped_block(std::string_view text, std::optional<float> wrap_width) {
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    if (wrap_width && !line.empty()) line = line.substr(0, fitting_length(line, *wrap_width));
    text.remove_prefix(line.size());
    if (text.starts_with('\n')) text.remove_prefix(1);
    const Vec top_left = to_vec(ImGui::GetCursorScreenPos());
    ImGui::Dummy({line_width(line), ImGui::GetTextLineHeight()});
    if (ImGui::IsItemVisible()) draw_line(line, top_left, ImGuiCol_Text);
  }
  ImGui::PopStyleVar();
  ImGui::EndGroup();
}

// One line, with its middle left out if it is wider than `width`.
std::string fitted_text(std::string_view text, float width) {
  std::string line = shortened(text, kLongestRow);
  std::replace(line.begin(), line.end(), '\n', ' ');
  std::string shown = line;
  for (std::size_t limit = std::min(line.size(), kLongestRow); limit > 2 && line_width(shown) > width;
       limit -= 1 + limit / 16)
    shown = shortened(line, limit - 1);
  return shown;
}

// ImGui makes vertices for all of a wrapped text once any of it is in view, and has room for only 65,536.
// So a long text is drawn in pieces, which end at a line's or a word's end where there is one.
std::size_t piece_length(std::string_view text) {
  constexpr std::size_t kLongestPiece = 2000;
  if (text.size() <= kLongestPiece) return text.size();
  for (const char gap : {'\n', ' '})
    if (const std::size_t at = text.rfind(gap, kLongestPiece); at != std::string_view::npos) return at + 1;
  std::size_t length = kLongestPiece;
  while (length > kLongestPiece - 3 && is_utf8_continuation(text[length])) --length;
  return length;
}

}  // namespace

void plain_text(std::string_view text) {
  if (shaper_for(text) != nullptr) return shaped_block(text, std::nullopt);
  ImGui::TextUnformatted(text.empty() ? "" : text.data(), text.empty() ? nullptr : text.data() + text.size());
}

void dim_text(std::string_view text) {
  ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
  plain_text(text);
  ImGui::PopStyleColor();
}

void right_aligned(const std::string& text) {
  ImGui::SetCursorPosX(
      ImGui::GetCursorPosX() +
      std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(text.c_str()).x, 0.0F));
  plain_text(text);
}

void paragraph(std::string_view text, ImVec4 color) {
  ImGui::PushStyleColor(ImGuiCol_Text, color);
  ImGui::PushTextWrapPos(0);
  ImGui::BeginGroup();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  const std::string shown = cut_short(text, kLongestParagraph);
  std::string_view rest = shown;
  do {
    const std::size_t length = piece_length(rest);
    if (const std::string_view piece = rest.substr(0, length); shaper_for(piece) != nullptr) {
      shaped_block(piece, ImGui::GetContentRegionAvail().x);
    } else {
      plain_text(piece);
    }
    rest.remove_prefix(length);
  } while (!rest.empty());
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  ImGui::PopTextWrapPos();
  ImGui::PopStyleColor();
}

void heading(std::string_view text) {
  ImGui::Spacing();
  ImGui::Separator();
  dim_text(text);
}

void hint(std::string_view text) {
  if (!ImGui::IsItemHovered()) return;
  ImGui::BeginTooltip();
  plain_text(text);
  ImGui::EndTooltip();
}

bool text_row(int id, std::string_view left, std::string_view right, bool selected, Color dot) {
  const Vec start = to_vec(ImGui::GetCursorScreenPos());
  const float width = ImGui::GetContentRegionAvail().x, indent = dot.a > 0 ? em(1) : 0;
  ImGui::PushID(id);
  const bool clicked = ImGui::Selectable("##row", selected);
  ImGui::PopID();
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  if (dot.a > 0)
    draw.AddRectFilled(to_imgui(start + Vec{0, em(0.2F)}), to_imgui(start + Vec{em(0.65F), em(0.85F)}),
                       packed(dot), em(0.15F));
  const std::string note = fitted_text(right, 0.48F * width);
  const float note_width = line_width(note);
  draw_line(note, start + Vec{width - note_width, 0}, ImGuiCol_TextDisabled);
  draw_line(fitted_text(left, width - indent - note_width - em(0.5F)), start + Vec{indent, 0}, ImGuiCol_Text);
  return clicked;
}

bool node_row(int id, const Scene& scene, NodeId v, bool selected, std::string_view prefix,
              std::string_view right) {
  const Graph& graph = scene.graph;
  std::string left = std::string(prefix) + cut_short(graph.strings[graph.op[v]], kLongestRow);
  if (graph.name[v] != graph.op[v])
    left.append("  ").append(shortened(graph.strings[graph.name[v]], kLongestRow));
  return text_row(id, left, right.empty() ? graph.strings[graph.type[v]] : right, selected,
                  scene.styled.node_looks[scene.styled.bands.back().node_look[v]].far);
}

bool twisty(int id, bool is_open, bool has_children) {
  const Vec corner = to_vec(ImGui::GetCursorScreenPos());
  ImGui::PushID(id);
  const bool clicked = ImGui::InvisibleButton("twisty", {em(1), em(1)});
  ImGui::PopID();
  const auto at = [&](double x, double y) {
    return to_imgui(corner + (is_open ? Vec{1 - y, x} : Vec{x, y}) * em(1));
  };
  if (has_children)
    ImGui::GetWindowDrawList()->AddTriangleFilled(at(0.3, 0.2), at(0.75, 0.5), at(0.3, 0.8),
                                                  ImGui::GetColorU32(ImGuiCol_TextDisabled));
  ImGui::SameLine(0, em(0.2F));
  return clicked;
}

bool toggle_button(const char* label, bool on) {
  const ImVec4 pressed = ImGui::GetStyleColorVec4(ImGuiCol_ButtonActive);
  ImGui::PushStyleColor(ImGuiCol_Button, on ? pressed : ImGui::GetStyleColorVec4(ImGuiCol_Button));
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                        on ? pressed : ImGui::GetStyleColorVec4(ImGuiCol_ButtonHovered));
  const bool clicked = ImGui::Button(label);
  ImGui::PopStyleColor(2);
  return clicked;
}

void flow(const char* label) {
  ImGui::SameLine();
  if (ImGui::GetContentRegionAvail().x < ImGui::CalcTextSize(label).x + 2 * ImGui::GetStyle().FramePadding.x)
    ImGui::NewLine();
}

void close_on_escape() {
  if (ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) ImGui::CloseCurrentPopup();
}

bool was_entered() {
  return ImGui::IsItemDeactivated() && (ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Enter)) ||
                                        ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_KeyPadEnter)));
}

}  // namespace opweave
