#include "importers/json/graph_json.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "core/graph_builder.h"
#include "core/graph_json.h"
#include "core/node_kind.h"
#include "importers/text/strings.h"

namespace opweave::json {
namespace {

class Reader {
 public:
  explicit Reader(const Document& document) : in_(document), root_(document.root()) {}

  Graph read() && {
    check_header();
    nodes_ = in_.objects(root_, "nodes");
    const std::string_view source_format = in_.string(root_, "source_format");
    graph_.format = source_format.empty() ? "json" : source_format;
    graph_.title = in_.string(root_, "title");
    graph_.directed = in_.boolean(root_, "directed", true);
    graph_.graph_attrs = attrs_of(root_);
    for (const Json& group : in_.objects(root_, "groups")) add_group(group);
    for (const Json& node : nodes_) add_node(node);
    add_edges();
    for (const Json& set : in_.objects(root_, "node_sets")) add_node_set(set);
    const std::int64_t ops = std::ranges::count(graph_.kind, NodeKind::kOp);
    graph_.ops_top_level = in_.integer(root_, "ops_top_level", ops);
    graph_.ops_total = in_.integer(root_, "ops_total", ops);
    Graph graph = std::move(builder_).finish();
    graph.edge_sequence = std::move(sequence_);
    return graph;
  }

 private:
  void check_header() const {
    if (!member(root_, "format").IsString() || in_.string(root_, "format") != kGraphJsonFormat)
      in_.fail(
          root_, "format",
          R"(this JSON is no known graph format; opweave's own has "format": "opweave-graph". A profiler's trace goes beside its model, with --profile)");
    const std::int64_t version = in_.integer(root_, "version", 0);
    if (version < 1) in_.fail(root_, "version", R"(the graph has no version; add "version": 1)");
    if (version > kGraphJsonVersion)
      in_.fail(root_, "version",
               "version " + std::to_string(version) + " of graph JSON needs a newer opweave");
    if (member(root_, "nodes").IsNull()) in_.fail(root_, "nodes", "the graph has no 'nodes'");
  }

  StringId string_of(const Json& object, std::string_view key) {
    return builder_.intern(in_.string(object, key));
  }

  AttrListId attrs_of(const Json& object) {
    attrs_.clear();
    for (const Json::Member& entry : in_.members(object, "attrs")) {
      const Json& html = member(entry.value, "html");
      const Json& value = html.IsString() ? html : entry.value;
      attrs_.push_back({builder_.intern(text_of(entry.name)),
                        value.IsString() ? builder_.intern(text_of(value)) : builder_.intern(spell(value)),
                        html.IsString()});
    }
    return builder_.merge_attrs(0, attrs_);
  }

  GroupId group_of(const Json& object, std::string_view key, const char* problem) const {
    const std::int64_t group = in_.integer(object, key, kNone);
    if (group < kNone || group >= graph_.group_count()) in_.fail(object, key, problem);
    return static_cast<GroupId>(group);
  }

  void add_group(const Json& group) {
    const GroupId parent = group_of(group, "parent", "'parent' must be the index of an earlier group");
    check_nesting(depth_of_group_.emplace_back(parent == kNone ? 1 : depth_of_group_[parent] + 1) /
                  kGroupsPerLevel);
    builder_.add_group(string_of(group, "name"), parent, attrs_of(group));
  }

  void add_node(const Json& node) {
    const std::string_view kind_text = in_.string(node, "kind");
    const std::optional<NodeKind> kind = kind_text.empty() ? NodeKind::kOp : node_kind_named(kind_text);
    if (!kind) in_.fail(node, "kind", "'kind' must be op, input, parameter, constant, output or value");
    if (in_.string(node, "op").empty() && in_.string(node, "name").empty() && !member(node, "op").IsString())
      in_.fail(node, "op", "node " + std::to_string(graph_.node_count()) + " has no 'op'");
    const NodeId v =
        builder_.add_node({string_of(node, "op"), string_of(node, "name"), string_of(node, "type"), *kind,
                           group_of(node, "group", "'group' must be the index of a group"), attrs_of(node)});
    const Json& id = member(node, "id");
    if (id.IsString() && !node_of_id_.emplace(text_of(id), v).second)
      in_.fail(node, "id", "another node has the id " + quoted(text_of(id)));
  }

  NodeId node_of(const Json& reference, const Json& owner, std::string_view key) const {
    if (reference.IsUint() && reference.GetUint() < nodes_.size())
      return static_cast<NodeId>(reference.GetUint());
    if (reference.IsString())
      if (const auto found = node_of_id_.find(text_of(reference)); found != node_of_id_.end())
        return found->second;
    in_.fail(owner, key,
             "there is no node " + quoted(spell(reference)) + "; give a node's index or its 'id'");
  }

  std::int32_t index_of(const Json& object, std::string_view key, std::int32_t fallback) const {
    const std::int64_t index = in_.integer(object, key, fallback);
    if (index < 0 || index > std::numeric_limits<std::int32_t>::max())
      in_.fail(object, key, quoted(key) + " must be a number from 0 to 2,147,483,647");
    return static_cast<std::int32_t>(index);
  }

  void add_edges() {
    for (NodeId head = 0; head < std::ssize(nodes_); ++head) {
      for (const Json& operand : in_.array(nodes_[head], "operands")) {
        sequence_.push_back(index_of(operand, "sequence", graph_.edge_count()));
        const NodeId tail = operand.IsObject() ? node_of(member(operand, "node"), operand, "node")
                                               : node_of(operand, nodes_[head], "operands");
        builder_.add_edge(tail, head, index_of(operand, "result", 0), attrs_of(operand));
      }
    }
    rank_edge_sequence(sequence_);
  }

  void add_node_set(const Json& set) {
    NodeSet added{string_of(set, "name"), attrs_of(set), {}};
    for (const Json& node : in_.array(set, "nodes")) added.nodes.push_back(node_of(node, set, "nodes"));
    graph_.node_sets.push_back(std::move(added));
  }

  // A level of nesting in another format can be a group for an op and one for its body.
  static constexpr int kGroupsPerLevel = 2;

  const Document& in_;
  const Json& root_;
  std::span<const Json> nodes_;
  GraphBuilder builder_;
  Graph& graph_ = builder_.graph();
  std::unordered_map<std::string_view, NodeId> node_of_id_;
  std::vector<int> depth_of_group_;
  std::vector<std::int32_t> sequence_;
  std::vector<Attr> attrs_;
};

}  // namespace

Graph read_graph_json(const Document& document) { return Reader(document).read(); }

}  // namespace opweave::json
