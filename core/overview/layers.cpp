// The lowest parts of the tree: motifs, and the ops that matter outside any.
#include <algorithm>
#include <array>

#include "core/overview/draft.h"

namespace opweave::overview {
namespace {

using enum Verb;

// With more than these, all inputs or all outputs are one box.
constexpr std::size_t kMostEnds = 3;

constexpr std::array<std::string_view, kMotifNames.size()> kLookOfMotif{
    "attention", "norm", "mlp",  "moe",  "embedding", "rotary", "conv",
    "add",       "cell", "cell", "cell", "softmax",   "loss",   "update"};

bool has_layers_within(Motif motif) {
  return motif == Motif::kAttention || motif == Motif::kMlp || motif == Motif::kMoe ||
         motif == Motif::kLstm || motif == Motif::kGru;
}

class LayerFinder {
 public:
  explicit LayerFinder(Draft& draft)
      : draft_(draft),
        flow_(draft.flow),
        instances_(draft.motifs.instances),
        part_of_(draft.part_of_node),
        part_of_instance_(instances_.size(), kNone),
        core_of_instance_(instances_.size(), kNone) {}

  std::vector<PartId> find() && {
    add_ends(NodeKind::kInput, "input");
    widen_losses();
    // Without any weights, the data never becomes an activation.
    const bool has_activations = std::ranges::count(draft_.roles.role, Role::kActivation) > 0;
    for (const NodeId v : flow_.order) {
      const bool computes = draft_.roles.role[v] >= (has_activations ? Role::kActivation : Role::kGiven);
      if (draft_.phases.phase[v] != Phase::kForward || part_of_[v] != kNone ||
          draft_.graph.kind[v] == NodeKind::kOutput)
        continue;
      if (computes || draft_.motifs.instance_of[v] != kNone)
        part_of_[v] = place(v);
      else if (const PartId producer = producer_of(v);
               producer != kNone && draft_.roles.role[v] == Role::kWeight)
        part_of_[v] = producer;
    }
    add_ends(NodeKind::kOutput, "output");
    for (PartId& part : part_of_) part = merged(part);
    std::vector<PartId> layers;
    for (PartId p = 0; p < std::ssize(draft_.parts); ++p)
      if (draft_.parts[p].parent == kNone && merged(p) == p) layers.push_back(p);
    return layers;
  }

 private:
  PartId add(NodeId anchor, std::string_view look, PartId parent = kNone) {
    const PartId part = draft_.add({.look = look, .anchor = anchor});
    merged_into_.push_back(part);
    if (parent != kNone) draft_.adopt(parent, part);
    return part;
  }

  PartId merged(PartId part) {
    while (part != kNone && merged_into_[part] != part)
      part = merged_into_[part] = merged_into_[merged_into_[part]];
    return part;
  }

  void add_ends(NodeKind kind, std::string_view look) {
    std::vector<NodeId> ends;
    for (NodeId v = 0; v < draft_.graph.node_count(); ++v)
      if (draft_.graph.kind[v] == kind && draft_.phases.phase[v] == Phase::kForward &&
          (kind == NodeKind::kOutput ||
           (draft_.roles.is_data(v) && !flow_.users(v).empty() && draft_.phases.parameters[v] == 0)))
        ends.push_back(v);
    // The loss is where the forward pass ends, and needs no further box.
    std::erase_if(ends, [&](NodeId v) {
      const PartId producer = producer_of(v);
      if (producer != kNone && draft_.parts[producer].look == "loss") part_of_[v] = producer;
      return part_of_[v] != kNone;
    });
    for (const NodeId v : ends)
      part_of_[v] = ends.size() <= kMostEnds || v == ends[0] ? add(v, look) : part_of_[ends[0]];
  }

  // A loss also takes what lies between it and the last layer, such as the choice of each label's logit.
  void widen_losses() {
    if (std::ranges::find(instances_, Motif::kLoss, &MotifInstance::motif) == instances_.end()) return;
    loss_after_.assign(draft_.graph.node_count(), kNone);
    const auto is_weight = [&](NodeId v) { return draft_.roles.role[v] == Role::kWeight; };
    for (auto at = flow_.order.rbegin(); at != flow_.order.rend(); ++at) {
      const NodeId v = *at;
      if (const std::int32_t index = draft_.motifs.instance_of[v]; index != kNone) {
        const std::int32_t outer = instances_[index].parent == kNone ? index : instances_[index].parent;
        if (instances_[outer].motif == Motif::kLoss) loss_after_[v] = outer;
        continue;
      }
      if (draft_.phases.is_essential[v] == 0 || is_linear(flow_.verb[v]) ||
          std::ranges::any_of(flow_.operands(v), is_weight))
        continue;
      for (const NodeId user : flow_.users(v)) {
        if (draft_.phases.is_essential[user] == 0) continue;
        loss_after_[v] = loss_after_[user];
        if (loss_after_[v] == kNone) break;
      }
    }
  }

  // Motifs nest only a few deep.
  PartId part_of_instance(std::int32_t index) {
    if (part_of_instance_[index] != kNone) return part_of_instance_[index];
    const MotifInstance& instance = instances_[index];
    const PartId outer = instance.parent == kNone ? kNone : part_of_instance(instance.parent);
    if (outer != kNone && !has_layers_within(instances_[instance.parent].motif))
      return part_of_instance_[index] = outer;
    if (outer != kNone && instance.motif == Motif::kSoftmax)
      return part_of_instance_[index] = core_of(instance.parent, instance.anchor);
    return part_of_instance_[index] =
               add(instance.anchor, kLookOfMotif[static_cast<std::size_t>(instance.motif)], outer);
  }

  // What is particular to a motif, beside its projections.
  PartId core_of(std::int32_t index, NodeId v) {
    if (core_of_instance_[index] == kNone)
      core_of_instance_[index] = add(v,
                                     instances_[index].motif == Motif::kAttention ? "scores"
                                     : instances_[index].motif == Motif::kMoe     ? "routing"
                                                                                  : "gates",
                                     part_of_instance(index));
    return core_of_instance_[index];
  }

  [[nodiscard]] PartId outermost(PartId part) const {
    while (part != kNone && draft_.parts[part].parent != kNone) part = draft_.parts[part].parent;
    return part;
  }

  // The part of the operand that is computed last. With `within`, only such a one as lies in that part.
  PartId producer_of(NodeId v, PartId within = kNone) {
    NodeId last = kNone;
    for (const NodeId operand : flow_.operands(v)) {
      const PartId part = part_of_[operand];
      if (part == kNone || draft_.parts[part].look == "input" ||
          (within != kNone && outermost(part) != within))
        continue;
      if (last == kNone || flow_.depth[operand] > flow_.depth[last]) last = operand;
    }
    return last == kNone ? kNone : merged(part_of_[last]);
  }

  PartId place_in_motif(NodeId v, std::int32_t index) {
    const PartId part = part_of_instance(index);
    const Motif motif = instances_[index].motif;
    if (!has_layers_within(motif) || draft_.parts[part].look != kLookOfMotif[static_cast<std::size_t>(motif)])
      return part;
    const Verb sign = draft_.motifs.sign[v];
    if (sign == kProjection || sign == kConvolution || (sign == kMix && motif == Motif::kMoe))
      return add(v, "linear", part);
    if (draft_.parts[part].look == "cell" && (sign == kSigmoid || sign == kTanh || sign == kGate ||
                                              sign == kJoin || sign == kLstm || sign == kGru))
      return core_of(index, v);
    if (sign == kMix || sign == kAttention || sign == kTopK || (sign == kExp && motif == Motif::kAttention))
      return core_of(index, v);
    const PartId producer = producer_of(v, outermost(part));
    const bool follows_product = producer != kNone && draft_.parts[producer].look == "linear";
    if (motif == Motif::kMlp && follows_product && (kActivation | kSigmoid | kTanh).has(sign))
      return add(v, "activation", part);
    if (motif == Motif::kMoe && sign == kGate && producer != kNone &&
        draft_.parts[producer].look != "routing" && draft_.parts[producer].look != "combine" &&
        (draft_.parts[producer].parent != part || follows_product)) {
      if (combine_of_.first != index) combine_of_ = {index, add(v, "combine", part)};
      return combine_of_.second;
    }
    // The activation has the gate, although the other factor may be the later one.
    for (const NodeId operand : flow_.operands(v))
      if (sign == kGate && part_of_[operand] != kNone && draft_.parts[part_of_[operand]].look == "activation")
        return part_of_[operand];
    return producer != kNone || motif != Motif::kMoe ? producer : core_of(index, v);
  }

  // Sums of embeddings are one embedding, and a chain of sums is one sum.
  PartId place_meeting(NodeId v, PartId producer) {
    bool are_embeddings = true, differ = false;
    for (const NodeId operand : flow_.operands(v)) {
      const PartId part = merged(part_of_[operand]);
      if (part == kNone || draft_.parts[part].look == "input") continue;
      are_embeddings &= draft_.parts[part].look == "embedding";
      differ |= outermost(part) != outermost(producer);
    }
    if (!differ || flow_.elements(v) <= 1) return producer;
    const bool adds = flow_.verb[v] == kAdd;
    if (are_embeddings && adds) {
      for (const NodeId operand : flow_.operands(v))
        if (const PartId part = merged(part_of_[operand]);
            part != kNone && draft_.parts[part].look == "embedding")
          merged_into_[std::max(part, merged(producer))] = std::min(part, merged(producer));
      return merged(producer);
    }
    if (draft_.motifs.sign[v] == kAffine || draft_.motifs.sign[v] == kScale) return producer;
    if (adds && draft_.parts[producer].look == "sum") return producer;
    return add(v, adds ? "sum" : flow_.verb[v] == kConcat ? "concat" : "join");
  }

  PartId place(NodeId v) {
    if (const std::int32_t index = draft_.motifs.instance_of[v]; index != kNone)
      return place_in_motif(v, index);
    const Verb verb = flow_.verb[v];
    const PartId producer = producer_of(v);
    // What is only kept for the backward pass is no layer.
    if (draft_.phases.is_essential[v] == 0) return producer;
    if (!loss_after_.empty() && loss_after_[v] != kNone) return part_of_instance(loss_after_[v]);
    if (is_linear(verb)) return add(v, draft_.motifs.sign[v] == kMix ? "product" : "linear");
    if (flow_.operands(v).empty()) return add(v, "ops");
    const NodeId operand = flow_.operands(v)[0];
    const bool pools =
        verb == kPool || (verb == kReduce && flow_.types.rank(operand) == 4 && flow_.types.rank(v) == 2);
    if (pools && draft_.motifs.sign[v] != (verb == kPool ? kReduce : kTaken) && !(flow_.elements(v) <= 1) &&
        !(flow_.types.rank(operand) < 4))
      return add(v, "pool");
    if (verb == kResample) return add(v, "resample");
    if (producer == kNone) return add(v, "ops");
    return is_pointwise(verb) || verb == kConcat || verb == kOther ? place_meeting(v, producer) : producer;
  }

  Draft& draft_;
  const Flow& flow_;
  const std::vector<MotifInstance>& instances_;
  std::vector<PartId>& part_of_;
  std::vector<PartId> part_of_instance_, core_of_instance_, merged_into_;
  std::vector<std::int32_t> loss_after_;  // Per node, or empty: the loss that alone uses it.
  std::pair<std::int32_t, PartId> combine_of_{kNone, kNone};  // Of the last mixture of experts.
};

}  // namespace

std::vector<PartId> find_layers(Draft& draft) { return LayerFinder(draft).find(); }

void place_the_rest(Draft& draft, Phase phase, const std::function<PartId()>& rest) {
  const Graph& graph = draft.graph;
  const Flow& flow = draft.flow;
  std::vector<PartId>& part_of = draft.part_of_node;
  const auto is_open = [&](NodeId v) { return part_of[v] == kNone && draft.phases.phase[v] == phase; };
  const auto serves = [&](NodeId v) { return part_of[v] != kNone && draft.phases.phase[v] == phase; };
  const auto is_end = [&](NodeId v) {
    return draft.parts[part_of[v]].look == "input" || draft.parts[part_of[v]].look == "output";
  };
  for (const NodeId v : flow.order)
    if (const NodeId made = flow.original[v];
        is_open(v) && flow.verb[v] != Verb::kMember && serves(made) && !is_end(made))
      part_of[v] = part_of[made];
  for (auto at = flow.order.rbegin(); at != flow.order.rend(); ++at) {
    if (!is_open(*at)) continue;
    NodeId first = kNone;
    const auto consider = [&](NodeId user) {
      const auto rank = [&](NodeId v) {
        return std::tuple(is_end(v), !draft.roles.is_data(v), flow.depth[draft.parts[part_of[v]].anchor]);
      };
      if (serves(user) && (first == kNone || rank(user) < rank(first))) first = user;
    };
    for (const NodeId user : flow.users(*at)) consider(user);
    if (first == kNone)
      for (const EdgeId e : graph.uses_of(*at)) consider(graph.head[e]);
    if (first != kNone) part_of[*at] = part_of[first];
  }
  // What nothing uses follows its operands, and then brings its own constants along.
  for (const NodeId v : flow.order)
    for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1] && is_open(v); ++e)
      if (serves(graph.tail[e])) part_of[v] = part_of[graph.tail[e]];
  for (auto at = flow.order.rbegin(); at != flow.order.rend(); ++at) {
    for (const EdgeId e : graph.uses_of(*at))
      if (is_open(*at) && serves(graph.head[e])) part_of[*at] = part_of[graph.head[e]];
  }
  // What is connected to nothing joins its neighbour in the file.
  PartId neighbour = kNone;
  for (NodeId v = graph.node_count(); v-- > 0;)
    if (serves(v) && !is_end(v)) neighbour = part_of[v];
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (is_open(v)) part_of[v] = neighbour != kNone ? neighbour : rest();
    if (serves(v) && !is_end(v)) neighbour = part_of[v];
  }
}

}  // namespace opweave::overview
