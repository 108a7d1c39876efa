// What all views share: copying nodes and groups, merging edges, and keeping the maps.
#pragma once

#include <initializer_list>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/graph_builder.h"
#include "core/views/totals.h"
#include "core/views/view.h"

namespace opweave {

// "×3,000"
std::string times_text(std::int64_t count);

class ViewBuilder {
 public:
  explicit ViewBuilder(const Graph& source);

  GraphBuilder& builder() { return builder_; }
  [[nodiscard]] NodeId node_of(NodeId v) const { return view_.node_of[v]; }
  [[nodiscard]] NodeRecord record_of(NodeId v) const;
  AttrListId with_attrs(AttrListId base,
                        std::initializer_list<std::pair<std::string_view, std::string_view>> attrs);

  // The copy of `group`, made on first use. The groups from `outer` (not included) down to it are copied
  // into `into`, a group of the view.
  GroupId copy_group(GroupId group, GroupId outer = kNone, GroupId into = kNone);
  GroupId add_group(std::string_view name, GroupId parent, AttrListId attrs);

  // Adds a node that shows `origin`, and stands for it unless another already does.
  NodeId add_node(NodeId origin, const NodeRecord& record, GroupId collapsed_group = kNone);
  NodeId copy_node(NodeId v);
  void merge_node(NodeId v, NodeId into) { view_.node_of[v] = into; }

  // Adds an edge in place of the source's edge `e`.
  void add_edge(EdgeId e, NodeId tail, NodeId head, std::int32_t result, AttrListId attrs);
  void copy_edge(EdgeId e);
  // As `add_edge`, unless one with these ends and this result was merged before. Such an edge gets the
  // attribute `count`.
  void merge_edge(EdgeId e, NodeId tail, NodeId head, std::int32_t result, AttrListId attrs);
  // Also draws the count as the label of merged edges.
  void label_counts() { label_counts_ = true; }

  // Gives each node that others were merged into the attributes `covers`, `ops` and `parameters`, from the
  // `totals` of the source's nodes. A user's attribute of such a name stays.
  void write_totals(std::span<const Totals> totals);

  View finish() &&;

 private:
  struct Merged {
    NodeId tail, head;
    std::int32_t result;
    bool operator==(const Merged&) const = default;
  };
  struct HashMerged {
    std::size_t operator()(const Merged& key) const;
  };

  const Graph& source_;
  GraphBuilder builder_;
  View view_;
  std::unordered_map<std::uint64_t, GroupId> group_copies_;
  std::unordered_map<Merged, EdgeId, HashMerged> merged_edges_;
  std::vector<std::int32_t> edge_count_, edge_sequence_;
  bool label_counts_ = false;
};

}  // namespace opweave
