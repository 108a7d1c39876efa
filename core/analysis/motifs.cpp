#include "core/analysis/motifs.h"

#include <algorithm>
#include <utility>

#include "core/analysis/patterns.h"
#include "core/analysis/signs.h"
#include "core/query/op_class.h"

namespace opweave {
namespace {

using Nodes = std::vector<NodeId>;

class Matcher {
 public:
  Matcher(const Flow& flow, const Roles& roles, const Phases& phases, Motifs& motifs)
      : flow_(flow),
        roles_(roles),
        phases_(phases),
        motifs_(motifs),
        seen_in_(flow.graph.node_count(), kNone),
        leads_on_(flow.graph.node_count(), kNone),
        spare_(200 * std::int64_t{flow.graph.node_count()} + 100'000) {}

  void find_all() {
    Signs signs(flow_, roles_, phases_);
    sign_ = motifs_.sign = std::move(signs.sign);
    for (const NodeId v : flow_.order)
      if (sign_[v] != Verb::kTaken) candidates_.push_back(v);
    for (const MotifPattern& pattern : early_patterns()) find(pattern);
    for (const NodeId v : signs.residuals)
      if (sign_[v] == Verb::kJoin) sign_[v] = motifs_.sign[v] = Verb::kResidual;
    for (const MotifPattern& pattern : late_patterns()) find(pattern);
    find_loss();
    find_optimizer();
  }

 private:
  void find(const MotifPattern& pattern) {
    for (const NodeId v : candidates_) {
      if (!pattern.anchor.has(sign_[v])) continue;
      const std::int32_t within = outermost(v);
      if (within == kNone || (instance(within).anchor == v && instance(within).motif != pattern.motif))
        match(pattern, v);
    }
  }

  MotifInstance& instance(std::int32_t index) { return motifs_.instances[index]; }

  [[nodiscard]] std::int32_t outermost(NodeId v) const {
    std::int32_t index = motifs_.instance_of[v];
    while (index != kNone && motifs_.instances[index].parent != kNone)
      index = motifs_.instances[index].parent;
    return index;
  }

  [[nodiscard]] std::span<const NodeId> neighbours(NodeId v, Leg::Way way) const {
    if (way == Leg::kDown) return flow_.users(v);
    return flow_.verb[v] == Verb::kMove ? flow_.operands(v).first(1) : flow_.operands(v);
  }

  // Adds the targets that it reaches to `targets`, and the ops on the way to `taken_`.
  void walk(const Leg& leg, const Nodes& starts, Role least, Nodes& targets) {
    const std::size_t budget = (leg.traits & Leg::kWide) != 0 ? 20'000 : 256;
    const std::int32_t stamp = ++walks_;
    visited_ = starts;
    for (const NodeId v : starts) {
      seen_in_[v] = stamp;
      if (leg.from != Leg::kAll || !leg.target.has(sign_[v])) continue;
      targets.push_back(v);
      leads_on_[v] = stamp;
    }
    for (std::size_t at = 0, looked = 0; at < visited_.size(); ++at) {
      if (at >= starts.size() && !leg.through.has(sign_[visited_[at]])) continue;
      const bool is_past_target = leads_on_[visited_[at]] == stamp;
      for (const NodeId next : neighbours(visited_[at], leg.way)) {
        if (++looked > 16 * budget || --spare_ < 0 || visited_.size() > budget + starts.size()) break;
        if (roles_.role[next] < least || phases_.is_essential[next] == 0 || flow_.verb[next] == Verb::kLeaf ||
            std::exchange(seen_in_[next], stamp) == stamp)
          continue;
        if (leg.target.has(sign_[next])) {
          targets.push_back(next);
          leads_on_[next] = stamp;
        } else if (!leg.through.has(sign_[next])) {
          if ((leg.traits & Leg::kSole) != 0 && !is_past_target && targets.empty()) return;
          continue;
        }
        visited_.push_back(next);
      }
    }
    if (targets.empty()) return;
    // From the far end, so that each op knows whether one after it leads to a target.
    std::ranges::sort(visited_, [&](NodeId a, NodeId b) {
      return leg.way == Leg::kDown ? flow_.depth[a] > flow_.depth[b] : flow_.depth[a] < flow_.depth[b];
    });
    for (const NodeId v : visited_) {
      const bool is_target = leads_on_[v] == stamp;
      const std::span<const NodeId> next = neighbours(v, leg.way);
      if (!is_target &&
          std::none_of(next.begin(), next.begin() + std::min(std::ssize(next), std::ptrdiff_t{4096}),
                       [&](NodeId other) { return leads_on_[other] == stamp; }))
        continue;
      leads_on_[v] = stamp;
      if (!is_target || (leg.traits & Leg::kLeavesTarget) == 0) taken_.push_back(v);
    }
  }

  void match(const MotifPattern& pattern, NodeId anchor) {
    taken_ = {anchor};
    targets_.resize(std::max(targets_.size(), pattern.legs.size() + 1));
    targets_[0] = {anchor};
    std::string_view variant = pattern.variant;
    // A norm of the input itself walks along data that is not yet an activation.
    const Role least = std::min(roles_.role[anchor], Role::kActivation);
    for (std::size_t i = 0; i < pattern.legs.size(); ++i) {
      const Leg& leg = pattern.legs[i];
      targets_[i + 1].clear();
      if (leg.from == Leg::kAll) {
        std::ranges::sort(taken_);
        taken_.erase(std::unique(taken_.begin(), taken_.end()), taken_.end());
      }
      walk(leg, leg.from == Leg::kAll ? taken_ : targets_[leg.from], least, targets_[i + 1]);
      if (targets_[i + 1].empty() && (leg.traits & Leg::kOptional) == 0) return;
      if (!targets_[i + 1].empty() && !leg.variant.empty()) variant = leg.variant;
    }
    if (pattern.motif == Motif::kMoe && !has_experts_beside(targets_[1].front())) return;
    claim({pattern.motif, anchor, kNone, variant.empty() ? variant_of(pattern.motif, anchor) : variant},
          pattern.becomes);
  }

  // Experts take what the router takes, so all that lies between is a layer or two deep.
  [[nodiscard]] bool has_experts_beside(NodeId router) const {
    return std::ranges::all_of(taken_,
                               [&](NodeId v) {
                                 return motifs_.sign[v] != Verb::kProjection ||
                                        (roles_.stage[v] >= roles_.stage[router] &&
                                         roles_.stage[v] <= roles_.stage[router] + 3);
                               }) &&
           std::ranges::any_of(taken_, [&](NodeId v) {
             return sign_[v] == Verb::kInMlp && motifs_.sign[v] == Verb::kProjection &&
                    roles_.stage[v] <= roles_.stage[router] + 1;
           });
  }

  [[nodiscard]] std::string_view variant_of(Motif motif, NodeId anchor) const {
    if (motif == Motif::kNorm) {
      for (const std::string& word : words_of_op(flow_.graph.strings[flow_.graph.op[anchor]]))
        for (const std::string_view name :
             {"batch_norm", "layer_norm", "rms_norm", "group_norm", "instance_norm"})
          if (word.find(name.substr(0, name.find('_'))) != word.npos) return name;
    }
    if (motif != Motif::kAttention) return {};
    // Queries and keys that have been through different numbers of layers come from different places.
    std::int32_t stage = kNone;
    for (const NodeId v : taken_) {
      if (motifs_.sign[v] != Verb::kProjection || flow_.depth[v] > flow_.depth[anchor]) continue;
      if (stage != kNone && stage != roles_.stage[v]) return "cross_attention";
      stage = roles_.stage[v];
    }
    return "self_attention";
  }

  // Instances that it touches become its parts. One of its own kind is extended instead, as in a deep
  // perceptron.
  void claim(const MotifInstance& found, Verb becomes) {
    auto index = static_cast<std::int32_t>(motifs_.instances.size());
    for (const NodeId v : taken_)
      if (const std::int32_t other = outermost(v); other != kNone && instance(other).motif == found.motif)
        index = other;
    if (index == std::ssize(motifs_.instances)) {
      motifs_.instances.push_back(found);
      members_.emplace_back();
    }
    for (const NodeId v : taken_) {
      const std::int32_t other = outermost(v);
      if (other == index) continue;
      if (other == kNone) motifs_.instance_of[v] = index;
      if (other != kNone) instance(other).parent = index;
      for (const NodeId member : other == kNone ? Nodes{v} : std::move(members_[other])) {
        sign_[member] = becomes;
        members_[index].push_back(member);
      }
    }
  }

  // All that lies between the last layer and a single number, from its first nonlinear op on.
  void find_loss() {
    constexpr Verbs kStarts = Verb::kExp | Verb::kLog | Verb::kSoftmax | Verb::kLoss | Verb::kSquare |
                              Verb::kDifference | Verb::kReduce;
    enum Reach : std::uint8_t { kNumber = 1, kLayer = 2, kInLoss = 4 };
    std::vector<std::uint8_t> reach(flow_.graph.node_count());
    for (const Flow::Result& result : flow_.results)
      if ((phases_.gradients.empty() ? flow_.types.rank(result.producer) == 0
                                     : flow_.elements(result.producer) == 1) &&
          may_be_real(flow_, result.producer))
        reach[result.producer] = kNumber;
    for (auto v = flow_.order.rbegin(); v != flow_.order.rend(); ++v)
      for (const NodeId operand : flow_.operands(*v))
        if (phases_.is_essential[*v] != 0)
          reach[operand] |= reach[*v] | (is_linear(flow_.verb[*v]) ? kLayer : 0);
    taken_.clear();
    for (const NodeId v : candidates_) {
      const auto is_in_loss = [&](NodeId operand) { return (reach[operand] & kInLoss) != 0; };
      if (reach[v] != kNumber || roles_.stage[v] == 0 || sign_[v] == Verb::kTaken ||
          !(kStarts.has(sign_[v]) || std::ranges::any_of(flow_.operands(v), is_in_loss)))
        continue;
      reach[v] |= kInLoss;
      taken_.push_back(v);
    }
    if (!taken_.empty()) claim({Motif::kLoss, taken_.back()}, Verb::kTaken);
  }

  void find_optimizer() {
    taken_.clear();
    for (const NodeId v : flow_.order)
      if (phases_.phase[v] == Phase::kUpdate && flow_.graph.kind[v] == NodeKind::kOp) taken_.push_back(v);
    if (!taken_.empty()) claim({Motif::kOptimizer, taken_.back()}, Verb::kTaken);
  }

  const Flow& flow_;
  const Roles& roles_;
  const Phases& phases_;
  Motifs& motifs_;
  std::vector<Verb> sign_;  // As the next pattern sees it.
  Nodes candidates_, visited_, taken_;
  std::vector<Nodes> targets_;  // Of each leg, after the anchor.
  std::vector<Nodes> members_;  // Of each outermost instance.
  std::vector<std::int32_t> seen_in_, leads_on_;
  std::int32_t walks_ = 0;
  std::int64_t spare_;  // Edges that all walks together may still look at.
};

}  // namespace

Motifs::Motifs(const Flow& flow, const Roles& roles, const Phases& phases)
    : instance_of(flow.graph.node_count(), kNone) {
  Matcher(flow, roles, phases, *this).find_all();
}

std::map<std::string_view, double> Motifs::counts(const Flow& flow) const {
  std::map<std::string_view, double> counts;
  for (const MotifInstance& found : instances) {
    if (found.motif == Motif::kOptimizer) continue;
    counts[found.name()] += flow.runs(found.anchor);
    if (!found.variant.empty()) counts[found.variant] += flow.runs(found.anchor);
  }
  return counts;
}

}  // namespace opweave
