#include "core/style/shown_numbers.h"

#include <cmath>

#include "core/costs/measures.h"
#include "core/style/numbers.h"

namespace opweave {

ShownNumbers::ShownNumbers(const std::string& name, NodeFields& fields)
    : of_group_(fields.graph().group_count(), std::nan("")) {
  using Kind = FieldRef::Kind;
  const Graph& graph = fields.graph();
  const FieldRef field = fields.find(name), uncounted = fields.find("uncounted");
  const Combine how = combine_for(name);
  unit_ = fields.unit(field);
  bool adds_up = how == Combine::kSum && (field.kind == Kind::kMeasure || field.kind == Kind::kData);
  const auto add_to = [&](GroupId g, double value) {
    if (g != kNone && (adds_up || how != Combine::kSum)) of_group_[g] = combined(how, of_group_[g], value);
  };
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    of_node_.push_back(fields.number(field, v));
    is_uncounted_.push_back(unit_ == Unit::kFlops && fields.number(uncounted, v) > 0);
    adds_up &= !(of_node_[v] < 0);
  }
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    add_to(graph.group[v], of_node_[v]);
    if (adds_up) total_ = combined(how, total_, of_node_[v]);
  }
  for (GroupId g = graph.group_count(); g-- > 0;) add_to(graph.group_parent[g], of_group_[g]);
}

std::string ShownNumbers::of_node(NodeId v) const {
  const std::string known = text(of_node_[v]);
  return !is_uncounted_[v] ? known : known.empty() ? "not counted" : "over " + known;
}

std::string ShownNumbers::text(double value) const {
  if (std::isnan(value) || value == 0) return {};
  return amount_text(value, unit_) + (total_ > 0 ? " · " + share_text(value, total_) : "");
}

}  // namespace opweave
