#include "viewer/panels/widgets.h"

#include <algorithm>

#include "core/style/rich_text.h"

namespace opweave {
namespace {

constexpr std::size_t kLongestRow = 120, kLongestParagraph = 100'000;

// One line, with its middle left out if it is wider than `width`.
std::string fitted_text(std::string_view text, float width) {
  std::string line = shortened(text, kLongestRow);
  std::replace(line.begin(), line.end(), '\n', ' ');
  std::string shown = line;
  for (std::size_t limit = std::min(line.size(), kLongestRow);
       limit > 2 && ImGui::CalcTextSize(shown.c_str()).x > width; limit -= 1 + limit / 16)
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
  while (length > kLongestPiece - 3 && (text[length] & 0xC0) == 0x80) --length;
  return length;
}

}  // namespace

void plain_text(std::string_view text) {
  ImGui::TextUnformatted(text.empty() ? "" : text.data(), text.empty() ? nullptr : text.data() + text.size());
}

void dim_text(std::string_view text) {
  ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
  plain_text(text);
  ImGui::PopStyleColor();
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
    plain_text(rest.substr(0, length));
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
  const float note_width = ImGui::CalcTextSize(note.c_str()).x;
  draw.AddText(to_imgui(start + Vec{width - note_width, 0}), ImGui::GetColorU32(ImGuiCol_TextDisabled),
               note.c_str());
  draw.AddText(to_imgui(start + Vec{indent, 0}), ImGui::GetColorU32(ImGuiCol_Text),
               fitted_text(left, width - indent - note_width - em(0.5F)).c_str());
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
