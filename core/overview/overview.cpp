#include "core/overview/overview.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/analysis/phases.h"
#include "core/copy_attrs.h"
#include "core/views/view_builder.h"

namespace opweave {
namespace {

using Kind = Part::Kind;

std::string parameters_text(double count) {
  for (const auto& [unit, letter] : {std::pair{1e12, 'T'}, {1e9, 'B'}, {1e6, 'M'}, {1e3, 'k'}})
    if (count >= 0.9995 * unit) return fmt::format("{:.3g}{} parameters", count / unit, letter);
  return count > 0 ? fmt::format("{:.0f} parameters", count) : "";
}

class OverviewDrawer {
 public:
  OverviewDrawer(const Analyses& analyses, const Cut& cut, std::span<const Totals> totals)
      : source_(analyses.graph()),
        flow_(analyses.flow()),
        roles_(analyses.roles()),
        phases_(analyses.phases()),
        architecture_(analyses.architecture()),
        parts_(architecture_.parts),
        cut_(cut),
        totals_(totals),
        stand_in_(stand_ins(architecture_, cut)),
        node_of_(made_.view.node_of),
        node_of_part_(parts_.size(), kNone) {
    node_of_.assign(source_.node_count(), kNone);
  }

  OverviewGraph draw() && {
    add_parts();
    map_the_rest();
    add_own_edges();
    add_links();
    write_totals();
    Graph& graph = builder_.graph();
    // DOT's own way of styling would pass over the rules for an overview.
    graph.format = source_.format == "dot" ? "dot overview" : source_.format;
    graph.title = source_.title;
    graph.directed = source_.directed;
    graph.ops_top_level = source_.ops_top_level;
    graph.ops_total = source_.ops_total;
    std::vector attrs{builder_.attr("overview", cut_.wraps ? "wrapped" : "true"),
                      builder_.attr("ranksep", "0.23"), builder_.attr("nodesep", "0.3")};
    for (const std::string_view key : {"rankdir", "splines", "dpi"})
      if (const std::string_view value = source_.attr(source_.graph_attrs, key); !value.empty())
        attrs.push_back(builder_.attr(key, value));
    graph.graph_attrs = builder_.add_attrs(attrs);
    made_.view.collapsed_group.assign(graph.node_count(), kNone);
    made_.view.group_origin.assign(graph.group_count(), kNone);
    made_.view.graph = std::move(builder_).finish();
    return std::move(made_);
  }

 private:
  StringId copied(StringId text) { return builder_.intern(source_.strings[text]); }

  AttrListId copied_attrs(AttrListId list) { return copy_attrs(source_, list, builder_); }

  [[nodiscard]] bool is_visible(NodeId v) const {
    const PartId p = architecture_.part_of_node[v];
    return stand_in_[p] == p && cut_.is_open[p] != 0;
  }

  // The block that a stack shows shares the stack's box, and the forward pass needs none.
  [[nodiscard]] bool has_box(PartId p) const {
    const Part& part = parts_[p];
    if (part.kind == Kind::kBlock) return cut_.shown_block(architecture_, part.parent) != p;
    return part.kind > Kind::kStretch || (part.kind == Kind::kPhase && p > 1);
  }

  NodeId add_node(const NodeRecord& record, NodeId origin, PartId part) {
    made_.view.origin.push_back(origin);
    made_.part_of_node.push_back(part);
    return builder_.add_node(record);
  }

  void add_closed(PartId p, GroupId group) {
    const Part& part = parts_[p];
    const std::span<const NodeId> nodes = architecture_.nodes_in(p);
    if (nodes.empty()) return;
    std::vector attrs{builder_.attr("collapsed", "true"), builder_.attr("part", part.look)};
    if (part.count > 0) attrs.push_back(builder_.attr("count", std::to_string(part.count)));
    const PartId holder = part.anchor == kNone ? kNone : architecture_.part_of_node[part.anchor];
    const StringId title = builder_.intern(part.title());
    node_of_part_[p] = add_node({title, title, kEmptyString, NodeKind::kOp, group, builder_.add_attrs(attrs)},
                                holder >= p && holder < part.end ? part.anchor : nodes[0], p);
  }

  void add_parts() {
    std::vector<GroupId> group_of(parts_.size(), kNone);
    for (PartId p = 0; p < std::ssize(parts_);
         p = stand_in_[p] == p && cut_.is_open[p] != 0 ? p + 1 : parts_[p].end) {
      const Part& part = parts_[p];
      if (stand_in_[p] != p) continue;
      GroupId& group = group_of[p] = part.parent == kNone ? kNone : group_of[part.parent];
      if (cut_.is_open[p] == 0) {
        add_closed(p, group);
        continue;
      }
      if (has_box(p)) {
        std::vector attrs{builder_.attr("part", part.look)};
        if (part.count > 0) attrs.push_back(builder_.attr("count", std::to_string(part.count)));
        group = builder_.add_group(builder_.intern(part.title()), group, builder_.add_attrs(attrs));
        made_.part_of_group.push_back(p);
      }
      if (!part.children.empty()) continue;
      for (const NodeId v : architecture_.nodes_in(p))
        node_of_[v] = add_node({copied(source_.op[v]), copied(source_.name[v]), copied(source_.type[v]),
                                source_.kind[v], group, copied_attrs(source_.node_attrs[v])},
                               v, kNone);
    }
  }

  // In another block of a stack, the n-th node with some op goes to the n-th such node that is drawn, or to
  // the last.
  void map_the_rest() {
    std::map<PartId, std::map<StringId, std::vector<NodeId>>> drawn_with_op;
    for (PartId p = 0; p < std::ssize(parts_); ++p) {
      const PartId shown = stand_in_[p];
      if (!parts_[p].children.empty() || (shown == p && cut_.is_open[p] != 0)) continue;
      if (cut_.is_open[shown] == 0) {
        for (const NodeId v : architecture_.nodes_in(p)) node_of_[v] = node_of_part_[shown];
        continue;
      }
      auto& twins = drawn_with_op[shown];
      if (twins.empty())
        for (const NodeId v : architecture_.nodes_in(shown)) twins[source_.op[v]].push_back(node_of_[v]);
      std::map<StringId, std::size_t> seen;
      for (const NodeId v : architecture_.nodes_in(p)) {
        const auto like = twins.find(source_.op[v]);
        node_of_[v] = like == twins.end()
                          ? node_of_[architecture_.nodes_in(shown).back()]
                          : like->second[std::min(seen[source_.op[v]]++, like->second.size() - 1)];
      }
    }
  }

  // The backward pass reads most values of the forward pass. While it is one box, one edge says so.
  [[nodiscard]] bool enters_closed_phase(NodeId tail, NodeId head) const {
    const PartId into = made_.part_of_node[node_of_[head]];
    return into != kNone && parts_[into].kind == Kind::kPhase && phases_.phase[tail] == Phase::kForward;
  }

  void add_own_edges() {
    const auto add_crossing = [&](NodeId tail, NodeId head, std::int32_t result) {
      if (roles_.is_data(flow_.original[tail]) && !enters_closed_phase(tail, head))
        add_link({architecture_.part_of_node[tail], architecture_.part_of_node[head], tail, head, result});
    };
    for (NodeId drawn = 0; drawn < std::ssize(made_.part_of_node); ++drawn) {
      if (made_.part_of_node[drawn] != kNone) continue;
      const NodeId v = made_.view.origin[drawn];
      for (EdgeId e = source_.first_operand[v]; e < source_.first_operand[v + 1]; ++e) {
        const NodeId tail = source_.tail[e];
        if (is_visible(tail))
          builder_.add_edge(node_of_[tail], drawn, source_.result[e], copied_attrs(source_.edge_attrs[e]));
        else
          add_crossing(flow_.original[tail], v, source_.result[e]);
      }
      for (const EdgeId e : source_.uses_of(v))
        if (!is_visible(source_.head[e])) add_crossing(v, source_.head[e], source_.result[e]);
    }
  }

  void add_links() {
    for (const Link& link : architecture_.links)
      if ((!is_visible(link.tail) && !is_visible(link.head)) || enters_closed_phase(link.tail, link.head))
        add_link(link);
  }

  // An edge is labelled with its shape where that differs from the last one that its tail took or gave.
  void add_link(const Link& link) {
    const NodeId tail = node_of_[link.tail], head = node_of_[link.head];
    if (tail == head || joined_.contains({tail, head})) return;
    if (is_carried(architecture_, cut_, link.from, link.to)) {
      if (parts_[link.from].look == "gates" && joined_.insert({tail, head}).second)
        builder_.add_edge(
            tail, head, 0,
            builder_.add_attrs({{builder_.attr("carried", "true"), builder_.attr("constraint", "false"),
                                 builder_.attr("style", "dashed")}}));
      return;
    }
    joined_.insert({tail, head});
    std::vector<Attr> attrs;
    const ValueType& type = flow_.types.of(link.tail, link.result);
    const PartId into = made_.part_of_node[head];
    const bool leaves_phase = into != kNone && parts_[into].kind == Kind::kPhase;
    if (const std::string shape = type.members.empty() && !leaves_phase ? type.shape_text() : "";
        !shape.empty()) {
      attrs.push_back(builder_.attr("type", shape));
      const PartId from = made_.part_of_node[tail];
      // Single ops show their types from nearby.
      const bool is_told =
          from == kNone || into == kNone || parts_[from].look == "input" || parts_[into].look == "output";
      if (!is_told && !shapes_at_[tail].contains(shape) && !shapes_at_[head].contains(shape))
        attrs.push_back(builder_.attr("label", shape));
      shapes_at_[tail].insert(shape);
      shapes_at_[head].insert(shape);
    }
    builder_.add_edge(tail, head, 0, builder_.add_attrs(attrs));
  }

  void write_totals() {
    Graph& graph = builder_.graph();
    const std::vector<Totals> sums = summed_totals(totals_, node_of_, graph.node_count());
    for (NodeId v = 0; v < graph.node_count(); ++v) {
      std::vector attrs{builder_.attr("covers", std::to_string(sums[v].covers))};
      if (const PartId p = made_.part_of_node[v]; p != kNone) {
        attrs.push_back(builder_.attr("ops", std::to_string(sums[v].ops)));
        attrs.push_back(builder_.attr("parameters", sums[v].parameters_text()));
        const std::string size = parts_[p].kind == Kind::kPhase && p > 1
                                     ? times_text(sums[v].ops).substr(std::string_view("×").size()) + " ops"
                                     : parameters_text(sums[v].parameters);
        const std::string& own = parts_[p].detail;
        if (const std::string detail = own + (own.empty() || size.empty() ? "" : " · ") + size;
            !detail.empty())
          attrs.push_back(builder_.attr("detail", detail));
      }
      graph.node_attrs[v] = builder_.merge_attrs(graph.node_attrs[v], attrs);
    }
  }

  const Graph& source_;
  const Flow& flow_;
  const Roles& roles_;
  const Phases& phases_;
  const Architecture& architecture_;
  const std::vector<Part>& parts_;
  const Cut& cut_;
  std::span<const Totals> totals_;
  std::vector<PartId> stand_in_;
  GraphBuilder builder_;
  OverviewGraph made_;
  std::vector<NodeId>& node_of_;
  std::vector<NodeId> node_of_part_;
  std::set<std::pair<NodeId, NodeId>> joined_;
  std::map<NodeId, std::set<std::string>> shapes_at_;
};

}  // namespace

OverviewGraph draw_overview(const Analyses& analyses, const Cut& cut, std::span<const Totals> totals) {
  return OverviewDrawer(analyses, cut, totals).draw();
}

}  // namespace opweave
