// The graphs of an fx GraphModule and of its submodules, as any of fx's printers gives them node by node.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "importers/program/program.h"

namespace opweave::torch {

// An index into the module's nodes.
using FxNode = std::int32_t;

class FxModule {
 public:
  // The first graph is the main one. Each other is the attribute `name` of the graph `parent`.
  // Returns its number. The calls below add to the latest graph.
  std::int32_t begin_graph(std::int32_t parent = kNone, std::string_view name = {});

  // kNone if the graph has no such node.
  [[nodiscard]] FxNode find(std::string_view name) const;
  [[nodiscard]] bool is_placeholder(FxNode node) const { return nodes_[node].opcode == Opcode::kPlaceholder; }
  [[nodiscard]] std::string_view name_of(FxNode node) { return builder_.graph().strings[nodes_[node].name]; }
  [[nodiscard]] FxNode size() const { return static_cast<FxNode>(nodes_.size()); }

  // `annotation` is what fx prints as a node's type, and may be empty.
  FxNode add_placeholder(std::string_view name, std::string_view annotation);
  FxNode add_attribute(std::string_view name, std::string_view path, std::string_view annotation);
  // Generated code takes a placeholder under one name and uses it under another.
  void rename(FxNode placeholder, std::string_view name);
  // Forgets the graph's placeholders, which turn out to be containers of the real ones. Requires that the
  // graph has no other nodes.
  void drop_placeholders();

  // A call is begun, given its operands and its other arguments, and ended.
  void begin_call(std::string_view op);
  void begin_module_call(std::string_view path);
  void add_operand(FxNode node);
  // An argument that holds no node. Without a keyword, it is known by its position.
  void add_argument(std::size_t position, std::string_view keyword, std::string_view text);
  FxNode end_call(std::string_view name, std::string_view annotation);

  // Makes the operands given since the last call the graph's results.
  void end_results();

  // The comment that fx prints above the nodes that come from one line of source.
  void set_comment(std::string_view comment);

  // These tell more of a placeholder of the main graph, if it has one of this name.
  void set_input_type(std::string_view name, std::string_view type);
  void set_weight(std::string_view name, std::string_view path, NodeKind kind, bool is_buffer);

  // The name of a subgraph that a node refers to and that has not been given, or nothing.
  [[nodiscard]] std::string missing_subgraph() const;
  [[nodiscard]] bool has_types() const;

  Graph finish() &&;

 private:
  friend class FxWriter;
  enum class Opcode : std::uint8_t { kPlaceholder, kAttribute, kCall, kModuleCall };

  struct Node {
    Opcode opcode = Opcode::kCall;
    StringId name = kEmptyString;
    StringId path = kEmptyString;  // Of an attribute or a module.
    OpRecord record;
    std::int32_t first_operand = 0, operand_count = 0;
    std::int32_t index = kNone;  // What `getitem` takes, if that is a number.
  };
  struct FxGraph {
    FxNode first_node = 0;
    StringId name = kEmptyString;
    std::vector<FxNode> results{};
    std::unordered_map<StringId, std::int32_t> subgraphs{};
  };
  struct Annotation {
    StringId type = kEmptyString, expression = kEmptyString;
  };
  struct Origin {
    std::vector<Attr> attrs;
    ScopeId scope = kNone;
  };

  FxNode add(Node node, std::string_view name, std::string_view annotation);
  void name_weight(Node& node, std::string_view path, NodeKind kind, bool is_buffer);
  Node* main_placeholder(std::string_view name);
  ScopeId scope_of_path(std::string_view path);
  ScopeId scope_of_stack(std::string_view stack);
  ScopeId scope_of_line(std::string_view code);

  Program program_;
  GraphBuilder& builder_ = program_.builder;
  std::vector<FxGraph> graphs_;
  std::vector<Node> nodes_;
  std::vector<FxNode> operands_;
  std::vector<FxNode> node_of_name_;  // By StringId.
  std::unordered_map<StringId, FxNode> main_placeholders_;
  StringTable annotation_texts_;
  std::vector<Annotation> annotations_{1};                        // By id in `annotation_texts_`.
  std::unordered_map<StringId, std::vector<StringId>> keywords_;  // By op, then by position.
  std::unordered_map<StringId, std::int32_t> calls_of_module_;
  Origin origin_;
  Node call_;
  std::vector<Attr> attrs_;
  std::size_t first_pending_operand_ = 0;
};

}  // namespace opweave::torch
