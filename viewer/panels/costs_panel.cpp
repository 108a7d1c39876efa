// The table of where the time and the arithmetic go.
#include <algorithm>
#include <cmath>

#include "core/style/rich_text.h"
#include "engine/color_by.h"
#include "engine/keyed_map.h"
#include "viewer/model/restructure.h"
#include "viewer/panels/panels.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

void choose_field(const Ui& ui, CostList::Settings& settings) {
  const Exhibit& document = *ui.workspace.document();
  const std::string colored = colored_by(document.all_styles());
  const std::vector<std::string>& fields = ui.state.cost_fields;
  if (std::ranges::count(fields, settings.field) == 0)
    settings.field = std::ranges::count(fields, colored) > 0 ? colored : fields.front();
  bool colors = colored == settings.field;
  ImGui::SetNextItemWidth(em(9));
  if (ImGui::BeginCombo("##field", settings.field.c_str())) {
    for (int i = 0; i < std::ssize(fields); ++i) {
      if (!text_row(i, fields[i], "", fields[i] == settings.field)) continue;
      settings.field = fields[i];
      if (colors) ui.workspace.set_color_by(settings.field);
    }
    ImGui::EndCombo();
  }
  ImGui::SameLine();
  if (ImGui::Checkbox("Colour the map", &colors)) ui.workspace.set_color_by(colors ? settings.field : "");
}

void choose_run(const Ui& ui) {
  const Exhibit& document = *ui.workspace.document();
  const ProfileSummary& profile = *document.profile;
  const auto name = [&](int run) {
    return run == 0 ? "mean of " + counted(profile.runs, "run") : "run " + std::to_string(run);
  };
  if (profile.runs > 1) ImGui::SetNextItemWidth(em(9));
  if (profile.runs > 1 && ImGui::BeginCombo("##run", name(document.recipe.profile_run).c_str())) {
    long_list(profile.runs + 1, [&](int run) {
      if (text_row(run, name(run), "", run == document.recipe.profile_run)) ui.workspace.show_run(run);
    });
    ImGui::EndCombo();
  }
  if (profile.runs > 1) ImGui::SameLine();
  dim_text(share_text(profile.matched_us, profile.total_us) +
           (profile.is_approximate ? " is placed, roughly" : " is placed"));
}

void choose_rows(const Ui& ui, CostRows& by) {
  const ShownGraph& whole = *ui.workspace.document()->whole;
  if (!ui.state.has_parts) ui.state.has_parts = wants_overview(*whole.analyses);
  const auto exists = [&](CostRows rows) {
    return rows == CostRows::kParts ? *ui.state.has_parts
                                    : rows != CostRows::kGroups || whole.graph().group_count() > 0;
  };
  if (!exists(by)) by = exists(CostRows::kGroups) ? CostRows::kGroups : CostRows::kEachOp;
  ImGui::AlignTextToFramePadding();
  dim_text("By");
  for (const auto& [label, rows] : {std::pair{"box", CostRows::kParts},
                                    {"group", CostRows::kGroups},
                                    {"class", CostRows::kClasses},
                                    {"op", CostRows::kOps},
                                    {"node", CostRows::kEachOp}}) {
    if (!exists(rows)) continue;
    flow(label);
    if (toggle_button(label, by == rows)) by = rows;
  }
}

void follow_row(const Ui& ui, CostRows by, const CostRow& row) {
  if (by == CostRows::kEachOp) return open_to(ui.workspace, row.greatest);
  if (by == CostRows::kOps || by == CostRows::kClasses)
    ui.explorer().run_search((by == CostRows::kOps ? "op:" : "class:") + query_literal(row.name));
  if (const NodeId v = ui.workspace.document()->shown->node_of[row.greatest]; v != kNone)
    ui.explorer().visit(v);
}

// Returns whether its twisty was clicked.
bool show_line(const Ui& ui, CostList::Line line) {
  const CostList& list = ui.state.cost_list;
  const CostTable& table = list.table();
  const CostRow& row = table.rows[line.row];
  const CostRows by = ui.state.cost_settings.by;
  bool toggles = false;
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  if (by == CostRows::kParts || by == CostRows::kGroups) {
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + em(0.7F) * static_cast<float>(std::min(line.depth, 8)));
    toggles = twisty(line.row, list.is_open(line.row), list.has_children(line.row));
  }
  if (text_row(line.row, row.name, "")) follow_row(ui, by, row);
  if (ImGui::IsItemHovered()) point_at(ui, row.greatest);
  hint(shortened(row.name, 200));
  ImGui::TableNextColumn();
  right_aligned(short_number(row.ops));
  ImGui::TableNextColumn();
  right_aligned(std::isnan(row.value) ? "" : amount_text(row.value, table.unit));
  ImGui::TableNextColumn();
  if (!(row.value > 0 && row.value <= table.total * (1 + 1e-9))) return toggles;
  const Vec corner = to_vec(ImGui::GetCursorScreenPos());
  ImGui::GetWindowDrawList()->AddRectFilled(
      to_imgui(corner),
      to_imgui(corner + Vec{ImGui::GetContentRegionAvail().x * row.value / table.total, em(1)}),
      packed(faded(kHeatColor, 0.55)));
  right_aligned(share_text(row.value, table.total));
  return toggles;
}

}  // namespace

void show_costs(const Ui& ui) {
  using Order = CostList::Order;
  CostList::Settings& settings = ui.state.cost_settings;
  CostList& list = ui.state.cost_list;
  choose_field(ui, settings);
  if (settings.field == "time" && ui.workspace.document()->profile) choose_run(ui);
  choose_rows(ui, settings.by);
  list.show(ui.workspace.document()->whole, settings);
  const CostTable& table = list.table();
  paragraph(
      (settings.field == "live_bytes" ? "At most " : "In all ") + amount_text(table.total, table.unit) +
          (table.uncounted > 0 ? ", without " + counted(table.uncounted, "op") + " that cannot be counted"
                               : ""),
      ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
  if (!ImGui::BeginTable("costs", 4,
                         ImGuiTableFlags_Sortable | ImGuiTableFlags_SortTristate | ImGuiTableFlags_ScrollY |
                             ImGuiTableFlags_RowBg))
    return;
  constexpr ImGuiTableColumnFlags kNumber =
      ImGuiTableColumnFlags_WidthFixed | ImGuiTableColumnFlags_PreferSortDescending;
  ImGui::TableSetupColumn("name", ImGuiTableColumnFlags_WidthStretch, 0, static_cast<ImGuiID>(Order::kName));
  ImGui::TableSetupColumn("ops", kNumber, em(3), static_cast<ImGuiID>(Order::kOps));
  ImGui::TableSetupColumn("amount", kNumber | ImGuiTableColumnFlags_DefaultSort, em(5.2F),
                          static_cast<ImGuiID>(Order::kValue));
  ImGui::TableSetupColumn("share", kNumber | ImGuiTableColumnFlags_NoSort, em(2.7F));
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableHeadersRow();
  if (const ImGuiTableSortSpecs* sorting = ImGui::TableGetSortSpecs()) {
    settings.order =
        sorting->SpecsCount == 0 ? Order::kGraph : static_cast<Order>(sorting->Specs->ColumnUserID);
    settings.descends =
        sorting->SpecsCount > 0 && sorting->Specs->SortDirection == ImGuiSortDirection_Descending;
    list.show(ui.workspace.document()->whole, settings);
  }
  std::int32_t toggled = kNone;
  ImGuiListClipper clipper;
  for (clipper.Begin(static_cast<int>(list.lines().size())); clipper.Step();)
    for (int at = clipper.DisplayStart; at < clipper.DisplayEnd; ++at)
      if (show_line(ui, list.lines()[at])) toggled = list.lines()[at].row;
  ImGui::EndTable();
  if (toggled != kNone) list.toggle(toggled);
}

void point_at(const Ui& ui, NodeId source) {
  if (const NodeId v = ui.workspace.document()->shown->node_of[source]; v != kNone)
    ui.explorer().hover({Item::Kind::kNode, v});
}

}  // namespace opweave
