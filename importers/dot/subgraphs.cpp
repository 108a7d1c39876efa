#include "importers/dot/subgraphs.h"

#include <strings.h>

#include <algorithm>

#include "core/limits.h"

namespace opweave::dot {
namespace {

bool is_cluster(const Graph& graph, const Subgraph& subgraph) {
  const std::string_view name = graph.strings[subgraph.name];
  const std::string_view flag = graph.attr(subgraph.attrs, "cluster");
  constexpr std::string_view kPrefix = "cluster";
  return (name.size() >= kPrefix.size() && strncasecmp(name.data(), kPrefix.data(), kPrefix.size()) == 0) ||
         flag == "true" || flag == "True" || flag == "yes" || flag == "1";
}

bool lies_within(const Graph& graph, GroupId inner, GroupId outer) {
  while (outer != kNone && inner > outer) inner = graph.group_parent[inner];
  return outer == kNone || inner == outer;
}

}  // namespace

SubgraphId Subgraphs::open(SubgraphId parent, StringId name) {
  auto id = static_cast<SubgraphId>(subgraphs_.size());
  if (id > kMaxGroups) throw LimitError("the graph passes the limit of 20,000,000 subgraphs; write fewer");
  if (name != kEmptyString) id = by_name_.try_emplace({parent, name}, id).first->second;
  if (id == std::ssize(subgraphs_)) {
    Subgraph& added = subgraphs_.emplace_back();
    added.name = name;
    added.parent = parent;
    added.attrs = subgraphs_[parent].attrs;
  }
  subgraphs_[id].mention_ranges.emplace_back(mentions_.size(), mentions_.size());
  return id;
}

std::vector<NodeId> Subgraphs::members(SubgraphId id) {
  std::vector<NodeId> nodes;
  for (const auto& [first, last] : subgraphs_[id].mention_ranges)
    for (std::size_t i = first; i < last; ++i) nodes.push_back(mentions_[i].node);
  members_listed_ += std::ssize(nodes) + std::ssize(subgraphs_[id].mention_ranges);
  if (members_listed_ > kMaxEdges)
    throw LimitError("the subgraphs pass the limit of 100,000,000 members; nest them less");
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

void Subgraphs::add_to(GraphBuilder& builder) {
  Graph& graph = builder.graph();
  graph.graph_attrs = subgraphs_[kRoot].attrs;
  std::vector<GroupId> group_of(subgraphs_.size(), kNone);
  for (SubgraphId id = kRoot + 1; id < std::ssize(subgraphs_); ++id) {
    const Subgraph& subgraph = subgraphs_[id];
    group_of[id] = group_of[subgraph.parent];
    if (is_cluster(graph, subgraph)) {
      group_of[id] = builder.add_group(subgraph.name, group_of[id], subgraph.attrs);
    } else if (subgraph.name != kEmptyString || subgraph.has_own_attrs) {
      graph.node_sets.push_back({subgraph.name, subgraph.attrs, members(id)});
    }
  }
  for (const auto [node, subgraph] : mentions_)
    if (lies_within(graph, group_of[subgraph], graph.group[node])) graph.group[node] = group_of[subgraph];
}

}  // namespace opweave::dot
