// The tree of groups, and the ops by how often they occur.
#include "viewer/model/restructure.h"
#include "viewer/panels/panels.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

struct TreeRow {
  GroupId group;
  int depth;
};

std::vector<TreeRow> open_rows(const GraphOutline& outline, const ShownGraph& shown,
                               const std::set<BoxKey>& unfolded) {
  std::vector<TreeRow> rows, pending{{static_cast<GroupId>(outline.children.size() - 1), -1}};
  while (!pending.empty()) {
    const TreeRow row = pending.back();
    pending.pop_back();
    if (row.depth >= 0) rows.push_back(row);
    if (row.depth >= 0 && !unfolded.contains(shown.key_of_group[row.group])) continue;
    const std::vector<GroupId>& children = outline.children[row.group];
    for (std::size_t i = children.size(); i-- > 0;) pending.push_back({children[i], row.depth + 1});
  }
  return rows;
}

void show_groups(const Ui& ui) {
  const Scene& scene = ui.scene();
  const GraphOutline& outline = ui.workspace.document()->outline;
  const std::vector<TreeRow> rows = open_rows(outline, *ui.workspace.document()->shown, ui.state.unfolded);
  const Item selected = ui.explorer().selected();
  long_list(rows.size(), [&](int at) {
    const GroupId g = rows[at].group;
    const Totals& totals = outline.totals[g];
    ImGui::SetCursorPosX(em(0.8F) * static_cast<float>(std::min(rows[at].depth, 12)));
    const BoxKey key = ui.workspace.document()->shown->key_of_group[g];
    if (twisty(g, ui.state.unfolded.contains(key), !outline.children[g].empty()) &&
        !ui.state.unfolded.insert(key).second)
      ui.state.unfolded.erase(key);
    if (!text_row(g, scene.graph.strings[scene.graph.group_name[g]],
                  counted(totals.ops, "op") +
                      (totals.parameters > 0 ? ", " + short_number(totals.parameters) + " par." : ""),
                  selected.kind == Item::Kind::kGroupBox && scene.layout.group_boxes[selected.id].group == g))
      return;
    ui.explorer().visit_group(g);
  });
}

void show_repeats(const Ui& ui) {
  const Exhibit& exhibit = *ui.workspace.document();
  const Repeats& repeats = exhibit.repeats();
  bool rolled = ui.workspace.structure().is_rolled();
  if (ImGui::Checkbox("Rolled up", &rolled)) toggle_rolled(ui.workspace);
  ImGui::PushID("repeats");
  long_list(repeats.list.size(), [&](int at) {
    const Repeat& repeat = repeats.list[at];
    const NodeId first = exhibit.shown->node_of[exhibit.unrolled->origin[repeats.block(repeat, 0)[0]]];
    if (text_row(at, (repeat.parent == kNone ? "×" : "   ×") + with_commas(repeat.count),
                 counted(repeat.ops_per_block, "op") + " each") &&
        first != kNone)
      ui.explorer().visit(first);
  });
  ImGui::PopID();
}

void show_ops(const Ui& ui) {
  const Graph& graph = ui.scene().graph;
  const auto& counts = ui.workspace.document()->outline.op_counts;
  long_list(counts.size(), [&](int at) {
    if (!text_row(-1 - at, graph.strings[counts[at].second], with_commas(counts[at].first))) return;
    ui.explorer().run_search("op:" + query_literal(graph.strings[counts[at].second]));
    ui.state.wanted_tab = Tab::kResults;
  });
}

}  // namespace

void show_outline(const Ui& ui) {
  if (!ui.workspace.document()->repeats().list.empty() &&
      ImGui::CollapsingHeader("Repeats", ImGuiTreeNodeFlags_DefaultOpen))
    show_repeats(ui);
  if (ui.scene().graph.group_count() > 0 && ImGui::CollapsingHeader("Groups", ImGuiTreeNodeFlags_DefaultOpen))
    show_groups(ui);
  if (ImGui::CollapsingHeader("Ops", ImGuiTreeNodeFlags_DefaultOpen)) show_ops(ui);
}

}  // namespace opweave
