// The backward pass and the update take their structure from the forward pass: each op goes with the layer
// whose weights it works on.
#include <algorithm>

#include "core/overview/draft.h"

namespace opweave::overview {
namespace {

class Mirror {
 public:
  Mirror(Draft& draft, PartId forward, const std::vector<PartId>& layers, Phase phase)
      : draft_(draft),
        flow_(draft.flow),
        phase_(phase),
        forward_(forward),
        layer_of_part_(draft.parts.size(), kNone),
        image_of_(draft.parts.size(), kNone),
        layer_of_(draft.graph.node_count(), kNone),
        is_shared_(draft.graph.node_count()) {
    for (const PartId layer : layers) layer_of_part_[layer] = layer;
  }

  PartId make() && {
    note_forward_layers();
    for (const NodeId v : flow_.order) {
      if (draft_.phases.phase[v] == Phase::kForward || !draft_.roles.is_data(v)) continue;
      layer_of_[v] = layer_for(v);
      if (draft_.phases.phase[v] == phase_ && layer_of_[v] != kNone)
        draft_.part_of_node[v] = image_of(layer_of_[v], v);
    }
    PartId rest = kNone;
    place_the_rest(draft_, phase_, [&] {
      if (rest == kNone) rest = draft_.add({.name = "other ops", .look = look(), .anchor = 0});
      return rest;
    });
    if (rest != kNone) draft_.adopt(image_of(forward_, 0), rest);
    for (PartId p = 0; p < std::ssize(image_of_); ++p)
      if (image_of_[p] != kNone) put_in_order(p);
    return image_of_[forward_];
  }

 private:
  [[nodiscard]] std::string_view look() const { return phase_ == Phase::kBackward ? "backward" : "update"; }

  void note_forward_layers() {
    for (NodeId v = 0; v < draft_.graph.node_count(); ++v) {
      if (draft_.phases.phase[v] != Phase::kForward) continue;
      PartId p = draft_.part_of_node[v];
      while (layer_of_part_[p] == kNone) p = draft_.parts[p].parent;
      if (draft_.parts[p].look != "input" && draft_.parts[p].look != "output") layer_of_[v] = p;
    }
    // The steps of a recurrence share their weights, which then cannot tell them apart.
    for (NodeId v = 0; v < draft_.graph.node_count(); ++v)
      for (const NodeId operand : flow_.operands(v))
        if (const NodeId weight = draft_.roles.weight[operand];
            weight != kNone && draft_.phases.is_essential[v] != 0 && draft_.roles.is_data(v))
          is_shared_[weight] |= layer_of_[v] != layer_of_[weight];
  }

  // That of a weight that it takes. Else that of the largest and latest operand, where the forward pass
  // counts only for a recurrent cell, or if there is no other.
  [[nodiscard]] PartId layer_for(NodeId v) const {
    NodeId best = kNone;
    const auto rank = [&](NodeId operand) {
      const bool is_forward = draft_.phases.phase[operand] == Phase::kForward;
      const bool is_step =
          is_forward && draft_.parts[layer_of_[operand]].look == "cell" && !is_linear(flow_.verb[v]);
      return std::tuple(is_step      ? 2
                        : is_forward ? 0
                                     : 1,
                        flow_.elements(flow_.root[operand]) > 1, flow_.depth[operand]);
    };
    for (const NodeId operand : flow_.operands(v)) {
      const NodeId weight = draft_.roles.weight[operand];
      if (weight != kNone && is_shared_[weight] == 0 && layer_of_[weight] != kNone) return layer_of_[weight];
      if (layer_of_[operand] != kNone && draft_.roles.is_data(operand) &&
          (best == kNone || rank(operand) > rank(best)))
        best = operand;
    }
    return best == kNone ? kNone : layer_of_[best];
  }

  // Made on first use, with those of the parts around it.
  PartId image_of(PartId part, NodeId anchor) {
    for (PartId p = part, inner = kNone; p != kNone; p = p == forward_ ? kNone : draft_.parts[p].parent) {
      const bool is_new = image_of_[p] == kNone;
      if (is_new) {
        Part image = {draft_.parts[p].kind, draft_.parts[p].name, "", look(), draft_.parts[p].count, anchor};
        image.token = draft_.parts[p].token;
        if (p == forward_) image.name = phase_ == Phase::kBackward ? "backward pass" : "optimiser";
        image_of_[p] = draft_.add(std::move(image));
      }
      if (inner != kNone) draft_.adopt(image_of_[p], inner);
      if (!is_new) break;
      inner = image_of_[p];
    }
    return image_of_[part];
  }

  void put_in_order(PartId original) {
    if (layer_of_part_[original] != kNone) return;
    std::vector<PartId> children;
    for (const PartId child : draft_.parts[original].children)
      if (image_of_[child] != kNone) children.push_back(image_of_[child]);
    if (phase_ == Phase::kBackward) std::ranges::reverse(children);
    Part& image = draft_.parts[image_of_[original]];
    if (children.size() < image.children.size()) children.push_back(image.children.back());
    if (image.kind == Part::Kind::kStack) image.count = std::ssize(children);
    // The weights of a loop's trips are stacked, and updated together.
    if (image.kind == Part::Kind::kLoop && phase_ == Phase::kUpdate) image.count = 0;
    image.children = std::move(children);
  }

  Draft& draft_;
  const Flow& flow_;
  Phase phase_;
  PartId forward_;
  std::vector<PartId> layer_of_part_, image_of_;
  std::vector<PartId> layer_of_;  // Per node: the forward layer that it goes with.
  std::vector<std::uint8_t> is_shared_;
};

}  // namespace

PartId mirror(Draft& draft, PartId forward, const std::vector<PartId>& layers, Phase phase) {
  if (std::ranges::find(draft.phases.phase, phase) == draft.phases.phase.end()) return kNone;
  return Mirror(draft, forward, layers, phase).make();
}

}  // namespace opweave::overview
