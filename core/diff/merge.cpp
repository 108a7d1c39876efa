#include <algorithm>
#include <string>

#include "core/copy_attrs.h"
#include "core/diff/diff.h"
#include "core/graph_builder.h"

namespace opweave {
namespace {

bool is_fusion(const Graph& graph, GroupId g) {
  return graph.attr(graph.group_attrs[g], "body_of") == "fusion";
}

class Merger {
 public:
  Merger(const Graph& old_graph, const Graph& new_graph, const Diff& diff)
      : old_(old_graph), new_(new_graph), diff_(diff), builder_(new_graph), key_(builder_.intern("diff")) {}

  MergedGraph merge() && {
    add_groups();
    add_nodes();
    for (NodeId v = 0; v < new_.node_count(); ++v) add_edges(diff_.old_of_new[v], v);
    for (NodeId v = 0; v < old_.node_count(); ++v)
      if (diff_.new_of_old[v] == kNone) add_edges(v, kNone);
    for (NodeSet set : new_.node_sets) {
      for (NodeId& v : set.nodes) v = merged_.node_of_new[v];
      builder_.graph().node_sets.push_back(std::move(set));
    }
    merged_.graph = std::move(builder_).finish();
    return std::move(merged_);
  }

 private:
  StringId copied(StringId old_string) { return builder_.intern(old_.strings[old_string]); }

  AttrListId copied_attrs(AttrListId list) { return copy_attrs(old_, list, builder_); }

  AttrListId marked(AttrListId list, Change change) {
    return builder_.merge_attrs(list,
                                {{{key_, builder_.intern(kChangeNames[static_cast<std::size_t>(change)])}}});
  }

  AttrListId marked_edge(AttrListId list, Change change) {
    const bool added = change == Change::kAdded;
    return builder_.merge_attrs(marked(list, change), {{builder_.attr("color", added ? "#007a58" : "#c23f00"),
                                                        builder_.attr("style", added ? "bold" : "dashed")}});
  }

  // An old group is the new one of any node that it has kept, and is added if it has kept none.
  void add_groups() {
    for (GroupId g = 0; g < new_.group_count(); ++g)
      builder_.add_group(new_.group_name[g], new_.group_parent[g], new_.group_attrs[g]);
    constexpr GroupId kUnknown = -2;
    group_of_old_.assign(old_.group_count(), kUnknown);
    for (NodeId v = 0; v < old_.node_count(); ++v) {
      if (diff_.new_of_old[v] == kNone) continue;
      GroupId partner = new_.group[diff_.new_of_old[v]];
      for (GroupId g = old_.group[v]; g != kNone && group_of_old_[g] == kUnknown; g = old_.group_parent[g]) {
        // The node may have moved into a fusion, or out of one.
        GroupId namesake = partner;
        while (namesake != kNone &&
               new_.strings[new_.group_name[namesake]] != old_.strings[old_.group_name[g]])
          namesake = new_.group_parent[namesake];
        if (namesake != kNone) partner = namesake;
        if (partner != kNone && is_fusion(new_, partner) && !is_fusion(old_, g))
          partner = new_.group_parent[partner];
        group_of_old_[g] = partner;
        if (partner != kNone) partner = new_.group_parent[partner];
      }
    }
    for (GroupId g = 0; g < old_.group_count(); ++g)
      if (group_of_old_[g] == kUnknown)
        group_of_old_[g] = builder_.add_group(copied(old_.group_name[g]), group_for(old_.group_parent[g]),
                                              copied_attrs(old_.group_attrs[g]));
  }

  [[nodiscard]] GroupId group_for(GroupId old_group) const {
    return old_group == kNone ? kNone : group_of_old_[old_group];
  }

  // A removed node follows the node that it followed in the old graph.
  void add_nodes() {
    merged_.node_of_old.resize(old_.node_count());
    add_removed_from(0);
    for (NodeId v = 0; v < new_.node_count(); ++v) {
      const NodeId was = diff_.old_of_new[v];
      const Change change = diff_.change_of_new[v];
      AttrListId attrs = marked(new_.node_attrs[v], change);
      if (change == Change::kChanged)
        attrs = builder_.merge_attrs(attrs, {{builder_.attr("was", what_it_was(was, v))}});
      const NodeId node =
          builder_.add_node({new_.op[v], new_.name[v], new_.type[v], new_.kind[v], new_.group[v], attrs});
      merged_.node_of_new.push_back(node);
      if (change != Change::kUnchanged) merged_.changes.push_back(node);
      if (was == kNone) continue;
      merged_.node_of_old[was] = node;
      add_removed_from(was + 1);
    }
  }

  void add_removed_from(NodeId first) {
    for (NodeId v = first; v < old_.node_count() && diff_.new_of_old[v] == kNone; ++v) {
      merged_.node_of_old[v] = builder_.add_node(
          {copied(old_.op[v]), copied(old_.name[v]), copied(old_.type[v]), old_.kind[v],
           group_for(old_.group[v]), marked(copied_attrs(old_.node_attrs[v]), Change::kRemoved)});
      merged_.changes.push_back(merged_.node_of_old[v]);
    }
  }

  [[nodiscard]] std::string what_it_was(NodeId was, NodeId v) const {
    if (old_.strings[old_.op[was]] != new_.strings[new_.op[v]])
      return std::string(old_.strings[old_.op[was]]);
    if (old_.strings[old_.type[was]] != new_.strings[new_.type[v]])
      return std::string(old_.strings[old_.type[was]]);
    for (const Attr& attr : old_.attrs(old_.node_attrs[was])) {
      const std::string key(old_.strings[attr.key]);
      if (key != "source" && key != "scope" && old_.strings[attr.value] != new_.attr(new_.node_attrs[v], key))
        return key + "=" + std::string(old_.strings[attr.value]);
    }
    return new_.attrs(new_.node_attrs[v]).size() > old_.attrs(old_.node_attrs[was]).size()
               ? "fewer attributes"
               : "other operands";
  }

  // Either node may be kNone.
  void add_edges(NodeId old_head, NodeId new_head) {
    const NodeId head = new_head == kNone ? merged_.node_of_old[old_head] : merged_.node_of_new[new_head];
    const auto sources = [](const Graph& graph, NodeId v, const std::vector<NodeId>& node_of,
                            std::vector<NodeId>& tails) {
      tails.clear();
      if (v == kNone) return std::pair(0, 0);
      for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e)
        tails.push_back(node_of[graph.tail[e]]);
      std::ranges::sort(tails);
      return std::pair(graph.first_operand[v], graph.first_operand[v + 1]);
    };
    const auto [old_first, old_last] = sources(old_, old_head, merged_.node_of_old, old_tails_);
    const auto [new_first, new_last] = sources(new_, new_head, merged_.node_of_new, new_tails_);
    for (EdgeId e = new_first; e < new_last; ++e) {
      const NodeId tail = merged_.node_of_new[new_.tail[e]];
      builder_.add_edge(tail, head, new_.result[e],
                        std::ranges::binary_search(old_tails_, tail)
                            ? new_.edge_attrs[e]
                            : marked_edge(new_.edge_attrs[e], Change::kAdded));
    }
    for (EdgeId e = old_first; e < old_last; ++e)
      if (const NodeId tail = merged_.node_of_old[old_.tail[e]];
          !std::ranges::binary_search(new_tails_, tail))
        builder_.add_edge(tail, head, old_.result[e],
                          marked_edge(copied_attrs(old_.edge_attrs[e]), Change::kRemoved));
  }

  const Graph& old_;
  const Graph& new_;
  const Diff& diff_;
  GraphBuilder builder_;
  StringId key_;
  MergedGraph merged_;
  std::vector<GroupId> group_of_old_;
  std::vector<NodeId> old_tails_, new_tails_;
};

}  // namespace

MergedGraph merge_graphs(const Graph& old_graph, const Graph& new_graph, const Diff& diff) {
  return Merger(old_graph, new_graph, diff).merge();
}

}  // namespace opweave
