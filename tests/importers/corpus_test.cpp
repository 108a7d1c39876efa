// Real exporters' files, against the counts that the frameworks themselves gave.
#include <gtest/gtest.h>
#include <rapidjson/document.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/hash.h"
#include "importers/load.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using EdgeSet = std::set<std::pair<NodeId, NodeId>>;

// Per node: the top-level op whose body it lies in, or itself. That op is the last node of its group.
std::vector<NodeId> top_level_owners(const Graph& graph) {
  std::vector<GroupId> outermost_body(graph.group_count(), kNone);
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    if (graph.group_parent[g] != kNone) outermost_body[g] = outermost_body[graph.group_parent[g]];
    if (outermost_body[g] == kNone && !graph.attr(graph.group_attrs[g], "body_of").empty())
      outermost_body[g] = g;
  }
  std::vector<NodeId> holder(graph.group_count(), kNone), owner(graph.node_count());
  for (NodeId v = graph.node_count(); v-- > 0;) {
    const GroupId body = graph.group[v] == kNone ? kNone : outermost_body[graph.group[v]];
    if (body != kNone && holder[body] == kNone) holder[body] = v;
    owner[v] = body == kNone ? v : holder[body];
  }
  return owner;
}

// As a twin has them: between top-level nodes, without outputs and literals, numbered in source order.
EdgeSet top_level_edges(const Graph& graph) {
  const std::vector<NodeId> owner = top_level_owners(graph);
  std::vector<NodeId> number(graph.node_count(), kNone);
  NodeId count = 0;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (owner[v] == v && graph.kind[v] != NodeKind::kOutput && graph.strings[graph.op[v]] != "literal")
      number[v] = count++;
  EdgeSet edges;
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    const NodeId tail = number[owner[graph.tail[e]]], head = number[owner[graph.head[e]]];
    if (tail != kNone && head != kNone && tail != head) edges.emplace(tail, head);
  }
  return edges;
}

// The same without the numbering: per edge, a hash of all that lies upstream of either end.
std::vector<std::uint64_t> fingerprint(const EdgeSet& edges, NodeId node_count) {
  std::vector<std::uint64_t> upstream(node_count), prints;
  for (const auto& [tail, head] : edges) ++upstream[tail];
  for (const auto& [tail, head] : edges) upstream[head] += hash_pair(upstream[tail], 0);
  for (const auto& [tail, head] : edges) prints.push_back(hash_pair(upstream[tail], upstream[head]));
  std::ranges::sort(prints);
  return prints;
}

TEST(Corpus, EveryFileGivesItsCountsAndItsTwinsEdges) {
  OPWEAVE_SKIP_WITHOUT_SHARED("corpus/manifest.json");
  rapidjson::Document manifest;
  manifest.Parse(read_file(shared_path("corpus/manifest.json")).c_str());
  int twins = 0;
  const rapidjson::Value& files = manifest["files"];
  for (const auto& [key, entry] : std::span(&*files.MemberBegin(), files.MemberCount())) {
    const std::string name = key.GetString();
    SCOPED_TRACE(name);
    const Graph graph = load(shared_path("corpus/" + name));
    if (graph.format == "dot") {
      EXPECT_EQ(graph.node_count(), entry["nodes"].GetInt());
      EXPECT_EQ(graph.edge_count(), entry["edges"].GetInt());
    } else {
      EXPECT_EQ(graph.format, entry["format"].GetString());
      EXPECT_EQ(graph.ops_top_level, entry["ops_top_level"].GetInt());
      EXPECT_EQ(graph.ops_total, entry["ops_total"].GetInt());
      // HLO returns one tuple.
      EXPECT_EQ(std::ranges::count(graph.kind, NodeKind::kOutput),
                graph.format == "hlo" ? 1 : entry["outputs"].GetInt());
    }
    if (!entry.HasMember("topology") || graph.format == "dot") continue;
    const Graph twin = load(shared_path(std::string("corpus/") + entry["topology"].GetString()));
    const EdgeSet ours = top_level_edges(graph), theirs = top_level_edges(twin);
    // The twins of HLO are numbered in another order than the text's.
    EXPECT_TRUE(graph.format == "hlo"
                    ? fingerprint(ours, graph.node_count()) == fingerprint(theirs, twin.node_count())
                    : ours == theirs);
    ++twins;
  }
  EXPECT_GT(twins, 0);
}

TEST(Corpus, EveryPublicFileLoads) {
  OPWEAVE_SKIP_WITHOUT_SHARED("public");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_path("public"))) {
    if (!entry.is_regular_file() || entry.path().extension() == ".md") continue;
    EXPECT_GT(load(entry.path()).node_count(), 0) << entry.path();
  }
}

TEST(Corpus, LoggedAndColouredDumpsGiveTheCleanGraph) {
  OPWEAVE_SKIP_WITHOUT_SHARED("awkward");
  const std::string clean = as_json(load(shared_path("corpus/small/mlp.jaxpr")));
  EXPECT_EQ(as_json(load(shared_path("awkward/logged.jaxpr"))), clean);
  EXPECT_EQ(as_json(load(shared_path("awkward/coloured.jaxpr"))), clean);
}

}  // namespace
}  // namespace opweave::testing
