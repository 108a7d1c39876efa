#include "core/views/repeated_calls.h"

#include <algorithm>
#include <unordered_set>

#include "core/group_tree.h"
#include "core/hash.h"

namespace opweave {
namespace {

constexpr NodeId kFewestNodes = 4;

struct Content {
  NodeId first = 0, count = 0;
  std::uint64_t hash = 0;  // Of its nodes, edges and groups, by their distance from its first node.
};

std::vector<Content> contents_of_groups(const Graph& graph) {
  std::vector<Content> content(graph.group_count(), {graph.node_count()});
  const auto count_in = [&](GroupId g, NodeId first, NodeId count) {
    if (g != kNone) content[g] = {std::min(content[g].first, first), content[g].count + count};
  };
  for (NodeId v = 0; v < graph.node_count(); ++v) count_in(graph.group[v], v, 1);
  for (GroupId g = graph.group_count(); g-- > 0;)
    count_in(graph.group_parent[g], content[g].first, content[g].count);

  const auto hash_in = [&](GroupId g, NodeId v, std::uint64_t what) {
    if (g != kNone) content[g].hash += hash_pair(v - content[g].first, what);
  };
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (graph.group[v] == kNone) continue;
    hash_in(graph.group[v], v, graph.op[v]);
    for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e)
      hash_in(common_group(graph, graph.group[v], graph.group[graph.tail[e]]), v,
              hash_pair(hash_pair(v - graph.tail[e], graph.result[e]), e - graph.first_operand[v]));
  }
  for (GroupId g = graph.group_count(); g-- > 0;)
    hash_in(graph.group_parent[g], content[g].first, content[g].hash);
  return content;
}

}  // namespace

GroupSelection repeated_calls(const Graph& graph, const View& view) {
  GroupSelection selected(view.graph.group_count());
  if (graph.strings.find("body_of") == kEmptyString) return selected;
  // The box of a repeat may cut a group in two, and then neither part is the whole body.
  constexpr GroupId kSeveral = -2;
  std::vector<GroupId> copy_of(graph.group_count(), kNone);
  for (GroupId g = 0; g < view.graph.group_count(); ++g)
    if (const GroupId origin = view.group_origin[g]; origin != kNone)
      copy_of[origin] = copy_of[origin] == kNone ? g : kSeveral;
  const std::vector<Content> content = contents_of_groups(graph);
  std::vector<bool> is_hidden(graph.group_count());
  std::unordered_set<std::uint64_t> drawn;
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    is_hidden[g] = graph.group_parent[g] != kNone && is_hidden[graph.group_parent[g]];
    if (is_hidden[g] || copy_of[g] < 0 || content[g].count < kFewestNodes ||
        graph.attr(graph.group_attrs[g], "body_of").empty())
      continue;
    const std::uint64_t name = hash_without_digits(graph.strings[graph.group_name[g]]);
    is_hidden[g] = !drawn.insert(hash_pair(content[g].hash, name)).second;
    selected[copy_of[g]] = is_hidden[g];
  }
  return selected;
}

}  // namespace opweave
