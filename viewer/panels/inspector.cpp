// All that is known of the selected node, edge or group, or else of the graph.
#include <algorithm>

#include "core/node_kind.h"
#include "core/style/rich_text.h"
#include "render/scene/describe.h"
#include "viewer/model/restructure.h"
#include "viewer/panels/commands.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

void title(const Ui& ui, std::string_view text) {
  ImGui::PushFont(ui.look.bold);
  paragraph(text);
  ImGui::PopFont();
}

// A click copies the value.
void fact(std::string_view key, std::string_view value) {
  if (value.empty()) return;
  const float column = em(6);
  const std::string shown = shortened(key, 60);
  dim_text(shown);
  if (ImGui::CalcTextSize(shown.c_str()).x < ImGui::GetWindowWidth() / 2)
    ImGui::SameLine(std::max(column, ImGui::GetItemRectSize().x + em(0.6F)));
  else
    ImGui::SetCursorPosX(column);
  paragraph(value);
  hint("Click to copy");
  if (ImGui::IsItemClicked()) ImGui::SetClipboardText(std::string(value).c_str());
}

bool is_location(std::string_view key) {
  return key == "source" || key == "loc" || key == "location" || key == "stack_trace" ||
         key.starts_with("source_");
}

void show_attrs(const Graph& graph, AttrListId list) {
  constexpr std::size_t kMostShown = 500;
  const auto attrs = graph.attrs(list).first(std::min(graph.attrs(list).size(), kMostShown));
  for (const bool locations : {true, false}) {
    bool first = true;
    for (const Attr& attr : attrs) {
      if (is_location(graph.strings[attr.key]) != locations || attr.value == kEmptyString) continue;
      if (std::exchange(first, false)) heading(locations ? "Source location" : "Attributes");
      fact(graph.strings[attr.key], graph.strings[attr.value]);
    }
  }
}

// A list that scrolls by itself if it is long. `row` gives a node and what to put before it.
template <class Row>
void show_links(const Ui& ui, const char* name, std::size_t count, Row row) {
  constexpr std::size_t kMostRows = 12;
  if (count == 0) return;
  heading(std::string(name) + " (" + with_commas(static_cast<double>(count)) + ")");
  ImGui::BeginChild(
      name, {0, static_cast<float>(std::min(count, kMostRows)) * ImGui::GetTextLineHeightWithSpacing()});
  long_list(count, [&](int at) {
    const auto [v, prefix] = row(at);
    if (node_row(at, ui.scene(), v, v == ui.explorer().selected_node(), prefix)) ui.explorer().visit(v);
    if (ImGui::IsItemHovered()) ui.explorer().hover({Item::Kind::kNode, v});
  });
  ImGui::EndChild();
}

void show_highlight_buttons(const Ui& ui, NodeId v) {
  const Graph& graph = ui.scene().graph;
  Explorer& explorer = ui.explorer();
  ImGui::Spacing();
  for (const auto& [label, highlight] : {std::pair{"Upstream", Highlight::kUpstream},
                                         {"Downstream", Highlight::kDownstream},
                                         {"Users", Highlight::kUsers}}) {
    if (highlight != Highlight::kUpstream) flow(label);
    if (toggle_button(label, explorer.highlight() == highlight && explorer.highlight_root() == v))
      toggle_highlight(ui, highlight);
  }
  std::int32_t last_result = 0;
  for (const EdgeId e : graph.uses_of(v)) last_result = std::max(last_result, graph.result[e]);
  if (last_result == 0) return;
  ImGui::SetNextItemWidth(-1);
  if (!ImGui::BeginCombo("##result", "Users of one result")) return;
  long_list(static_cast<std::size_t>(std::min(last_result, 100'000)) + 1, [&](int result) {
    if (text_row(result, "result " + std::to_string(result), ""))
      explorer.set_highlight(Highlight::kUsers, result);
  });
  ImGui::EndCombo();
}

void show_highlight(const Ui& ui) {
  const std::vector<NodeId>& lit = ui.explorer().lit_nodes();
  const std::vector<NodeId>& ends = ui.explorer().lit_ends();
  show_links(ui, "Highlighted inputs, weights and outputs", ends.size(), [&](int at) {
    return std::pair{ends[at], ""};
  });
  show_links(ui, "Highlighted", lit.size(), [&](int at) { return std::pair{lit[at], ""}; });
}

void show_node(const Ui& ui, NodeId v) {
  const Graph& graph = ui.scene().graph;
  const DataTable& data = ui.workspace.document()->data();
  title(ui, graph.strings[graph.op[v]]);
  fact("name", graph.strings[graph.name[v]]);
  fact("type", graph.strings[graph.type[v]]);
  if (const double elements = element_count(graph.strings[graph.type[v]]); !std::isnan(elements))
    fact("elements", with_commas(elements));
  if (graph.kind[v] != NodeKind::kOp)
    fact("kind", name_of(graph.kind[v]));
  else if (const OpClass op_class = ui.explorer().fields().classes()[v]; op_class != OpClass::kOther)
    fact("class", name_of(op_class));
  fact("group", group_path(graph, graph.group[v]));
  NodeFields& fields = ui.explorer().fields();
  fact("motif", fields.text({FieldRef::Kind::kMotif}, v));
  fact("phase", fields.text({FieldRef::Kind::kPhase}, v));
  if (const NodeId partner = gradient_partner(ui.workspace, v); partner != kNone) {
    const bool is_weight = graph.kind[v] == NodeKind::kInput || graph.kind[v] == NodeKind::kParameter;
    show_links(ui, is_weight ? "Its gradient" : "The gradient of", 1, [&](int) {
      return std::pair{partner, ""};
    });
  }
  for (const char* name : {"flops", "bytes", "live_bytes"})
    if (const FieldRef field = fields.find(name);
        field.kind == FieldRef::Kind::kMeasure && fields.number(field, v) > 0)
      fact(name, amount_text(fields.number(field, v), fields.unit(field)));
  for (const DataColumn& column : data.columns) fact(column.name, data.strings[column.text[v]]);
  show_box_controls(ui, {Item::Kind::kNode, v});
  show_highlight_buttons(ui, v);

  const auto result_mark = [&](EdgeId e) {
    return graph.result[e] == 0 ? std::string() : "#" + std::to_string(graph.result[e]) + "  ";
  };
  const EdgeId first = graph.first_operand[v];
  show_links(ui, "Operands", graph.first_operand[v + 1] - first, [&](int at) {
    return std::pair{graph.tail[first + at], std::to_string(at) + "  " + result_mark(first + at)};
  });
  show_links(ui, "Users", graph.uses_of(v).size(), [&](int at) {
    return std::pair{graph.head[graph.uses_of(v)[at]], result_mark(graph.uses_of(v)[at])};
  });
  show_attrs(graph, graph.node_attrs[v]);
}

void show_edge(const Ui& ui, EdgeId e) {
  const Graph& graph = ui.scene().graph;
  title(ui, "Edge");
  fact("type", graph.strings[graph.type[graph.tail[e]]]);
  fact("result", std::to_string(graph.result[e]));
  fact("operand", std::to_string(e - graph.first_operand[graph.head[e]]));
  show_links(ui, "Ends", 2, [&](int at) {
    return at == 0 ? std::pair{graph.tail[e], "from  "} : std::pair{graph.head[e], "to  "};
  });
  show_attrs(graph, graph.edge_attrs[e]);
}

void show_totals(const Totals& totals) {
  fact("ops", with_commas(totals.ops));
  if (totals.parameters > 0) fact("parameters", with_commas(totals.parameters));
}

void show_group(const Ui& ui, GroupId g) {
  const Graph& graph = ui.scene().graph;
  title(ui, graph.strings[graph.group_name[g]]);
  fact("path", group_path(graph, g));
  show_totals(ui.workspace.document()->outline.totals[g]);
  const DataTable& data = ui.workspace.document()->data();
  for (const DataColumn& column : data.columns)
    if (!column.group_text.empty()) fact(column.name, data.strings[column.group_text[g]]);
  show_box_controls(ui, ui.explorer().selected());
  show_attrs(graph, graph.group_attrs[g]);
}

void show_graph(const Ui& ui) {
  const Exhibit& document = *ui.workspace.document();
  const Graph& graph = document.graph();
  title(ui, document.recipe.input.path.substr(document.recipe.input.path.rfind('/') + 1));
  fact("title", graph.title);
  fact("format", graph.format);
  fact("nodes", with_commas(graph.node_count()));
  fact("edges", with_commas(graph.edge_count()));
  show_totals(document.outline.totals.back());
  fact("data", document.recipe.data_path);
  ImGui::Spacing();
  paragraph("Click a node, an edge or a group to see it here. Press ? for the keys.",
            ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
  for (const auto& [name, nodes] :
       {std::pair{"Inputs", &document.outline.inputs}, {"Outputs", &document.outline.outputs}})
    show_links(ui, name, nodes->size(), [list = nodes](int at) { return std::pair{(*list)[at], ""}; });
  show_attrs(graph, graph.graph_attrs);
}

}  // namespace

void show_inspector(const Ui& ui) {
  const Item item = ui.explorer().selected();
  if (item.kind == Item::Kind::kNode)
    show_node(ui, item.id);
  else if (item.kind == Item::Kind::kEdge)
    show_edge(ui, item.id);
  else if (item.kind == Item::Kind::kGroupBox)
    show_group(ui, ui.scene().layout.group_boxes[item.id].group);
  else
    show_graph(ui);
  show_highlight(ui);
}

}  // namespace opweave
