// Small parts that the panels share.
#pragma once

#include <imgui.h>

#include <string>
#include <string_view>

#include "core/style/numbers.h"
#include "render/scene/scene.h"

namespace opweave {

inline ImVec4 to_imgui(Color color) { return ImColor(color.r, color.g, color.b, color.a); }
inline ImU32 packed(Color color) { return IM_COL32(color.r, color.g, color.b, color.a); }
inline ImVec2 to_imgui(Vec v) { return {static_cast<float>(v.x), static_cast<float>(v.y)}; }
inline Vec to_vec(ImVec2 v) { return {v.x, v.y}; }
inline float em(float count) { return count * ImGui::GetFontSize(); }

inline constexpr ImGuiWindowFlags kFixedWindow =
    ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing;
inline constexpr Color kErrorColor = rgb(0xe0452f), kWarningColor = rgb(0xc98500), kDoneColor = rgb(0x1f9d6b),
                       kHeatColor = rgb(0xf57c33);

// The user's text is never taken for a format or for one of ImGui's ids.
void plain_text(std::string_view text);
void dim_text(std::string_view text);
// For a number in a table.
void right_aligned(const std::string& text);
// Wraps at the window's edge.
void paragraph(std::string_view text, ImVec4 color = ImGui::GetStyleColorVec4(ImGuiCol_Text));
void heading(std::string_view text);
void hint(std::string_view text);
// A row to click, with dimmer text on its right and perhaps a dot of colour on its left.
bool text_row(int id, std::string_view left, std::string_view right, bool selected = false, Color dot = {});
// Shows the node's op and name, and its type unless `right` is given.
bool node_row(int id, const Scene& scene, NodeId v, bool selected = false, std::string_view prefix = {},
              std::string_view right = {});
// The triangle before a row of a tree. Returns whether it was clicked.
bool twisty(int id, bool is_open, bool has_children);
// A button that looks pressed while `on`.
bool toggle_button(const char* label, bool on);
// Continues the line if a button with this label fits on it.
void flow(const char* label);

// Within a popup or a menu.
void close_on_escape();
// Whether Enter has just ended the typing in the last text field.
bool was_entered();

// Calls `row(index)` only for the rows that are in view. All are one line high.
template <class Row>
void long_list(std::size_t count, Row row) {
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(count), ImGui::GetTextLineHeightWithSpacing());
  while (clipper.Step())
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) row(index);
}

}  // namespace opweave
