// What the user has selected, highlighted and searched for in one scene. Needs no window.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/views/structure.h"
#include "render/scene/detail.h"
#include "viewer/model/navigator.h"
#include "viewer/model/search.h"

namespace opweave {

enum class Highlight : std::uint8_t { kNone, kUsers, kUpstream, kDownstream, kPaths };

class Explorer {
 public:
  Explorer(const Scene& scene, const ShownGraph& shown, Navigator& navigator)
      : scene_(scene), fields_(shown.fields()), folded_(shown.folded_nodes()), navigator_(navigator) {}

  [[nodiscard]] Item selected() const { return selected_; }
  // kNone unless a node is selected.
  [[nodiscard]] NodeId selected_node() const {
    return selected_.kind == Item::Kind::kNode ? selected_.id : kNone;
  }
  [[nodiscard]] const Emphasis& emphasis() const { return emphasis_; }
  [[nodiscard]] Highlight highlight() const { return highlight_; }
  // The node that the highlight was made for, and the nodes that it takes in.
  [[nodiscard]] NodeId highlight_root() const { return root_; }
  [[nodiscard]] const std::vector<NodeId>& lit_nodes() const { return lit_nodes_; }
  // The inputs, weights and outputs among them: those of the root's type first, and then the nearest.
  [[nodiscard]] const std::vector<NodeId>& lit_ends() const { return lit_ends_; }
  [[nodiscard]] const Search& search() const { return search_; }
  // Changes whenever the search's results do.
  [[nodiscard]] int results_version() const { return results_version_; }
  NodeFields& fields() { return fields_; }

  // Takes over the search, selection and highlight of another scene. `moved` gives its nodes here, or kNone.
  void resume(const Explorer& before, const std::function<NodeId(NodeId)>& moved);

  void hover(Item item) { emphasis_.hovered = item; }
  // A highlight stays while the selection moves within it.
  void select(Item item);
  // Selects a node and flies there.
  void visit(NodeId v);
  void visit_group(GroupId g);
  // To a connector's counterpart, to the end of an edge that is further from `from`, or to all of a group.
  void follow(Item item, Vec from);
  // To the first user or operand, or sideways among the nodes that the last such step could have led to.
  void step(Along along);
  void step_sideways(int by);

  // Of the selected node. `result` narrows kUsers to one of its values.
  void set_highlight(Highlight highlight, std::int32_t result = kNone);
  // The paths between the selected node and `other`. Returns false if there is none.
  bool highlight_paths(NodeId other);
  void reveal_highlight();

  void run_search(const std::string& text);
  void sort_results(const std::string& field);
  void visit_result(std::int64_t index);
  void visit_next_result(int by);
  // The highlight, else the selection, else the search.
  void clear_one();

 private:
  void light(Highlight highlight, Selection lit);
  void trace_selection();
  void follow_connector(const Connector& connector);

  const Scene& scene_;
  NodeFields fields_;
  FoldedNodes folded_;
  Navigator& navigator_;
  Item selected_;
  Emphasis emphasis_;
  Highlight highlight_ = Highlight::kNone;
  NodeId root_ = kNone, path_end_ = kNone;
  std::vector<NodeId> lit_nodes_, lit_ends_;
  std::vector<NodeId> choices_;  // Of the last step.
  Search search_;
  int results_version_ = 0;
};

}  // namespace opweave
