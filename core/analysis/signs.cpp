#include "core/analysis/signs.h"

#include <algorithm>
#include <cmath>

#include "core/query/fields.h"

namespace opweave {
namespace {

using enum Verb;

class Signer {
 public:
  Signer(const Flow& flow, const Roles& roles, const Phases& phases, Signs& signs)
      : flow_(flow),
        roles_(roles),
        phases_(phases),
        signs_(signs),
        source_(flow.graph.node_count()),
        traits_(flow.graph.node_count()) {}

  void sign(NodeId v) {
    source_[v] = {v};
    note_traits(v);
    if (flow_.is_plumbing[v] != 0 || phases_.is_essential[v] == 0 || flow_.operands(v).empty()) return;
    const Verb verb = flow_.verb[v];
    if (is_lookup(v))
      signs_.sign[v] = kEmbedding;
    else if (!roles_.is_data(v))
      return;
    else if (verb == kProduct)
      signs_.sign[v] = takes(v, Role::kWeight) || takes_constant_matrix(v) ? kProjection : kMix;
    else if (verb == kPool && starts_reduction(v))
      signs_.sign[v] = kReduce;
    else if (verb == kMove || is_pointwise(verb))
      signs_.sign[v] = sign_pointwise(v);
    else if (flow_.graph.kind[v] != NodeKind::kOutput)
      signs_.sign[v] = verb;
  }

 private:
  // The value of which a node is a pointwise function.
  struct Source {
    NodeId node = kNone;
    std::int32_t result = 0;
    bool operator==(const Source&) const = default;
  };
  enum Trait : std::uint8_t { kWave = 1, kDiscrete = 2, kForks = 4 };

  void note_traits(NodeId v) {
    const std::span<const NodeId> operands = flow_.operands(v);
    if (roles_.role[v] != Role::kActivation) {
      const auto is_wave = [&](NodeId operand) { return (traits_[operand] & kWave) != 0; };
      if (flow_.verb[v] == kTrig || std::ranges::any_of(operands, is_wave)) traits_[v] |= kWave;
    }
    if (roles_.role[v] != Role::kGiven) return;
    const auto is_discrete = [&](NodeId operand) {
      return !roles_.is_data(operand) || (traits_[operand] & kDiscrete) != 0;
    };
    if (operands.empty() ? !may_be_real(flow_, v)
                         : flow_.verb[v] != kTrig && std::ranges::all_of(operands, is_discrete))
      traits_[v] |= kDiscrete;
  }

  [[nodiscard]] bool takes(NodeId v, Role role) const {
    return std::ranges::any_of(flow_.operands(v),
                               [&](NodeId operand) { return roles_.role[operand] == role; });
  }

  // Some exporters write weights as constants.
  [[nodiscard]] bool takes_constant_matrix(NodeId v) const {
    return std::ranges::any_of(flow_.operands(v), [&](NodeId operand) {
      return flow_.graph.kind[flow_.root[operand]] == NodeKind::kConstant &&
             flow_.types.rank(flow_.root[operand]) >= 2;
    });
  }

  // XLA splits a long reduction into windows, and a reduction of those.
  [[nodiscard]] bool starts_reduction(NodeId v) const {
    return !flow_.users(v).empty() && flow_.graph.format == "hlo" &&
           std::ranges::all_of(flow_.users(v), [&](NodeId user) {
             return flow_.verb[user] == kReduce ||
                    (flow_.verb[user] == kPool && flow_.users(user).size() == 1);
           });
  }

  // A row of a weight is chosen by index, or by a product with one-hot vectors.
  [[nodiscard]] bool is_lookup(NodeId v) const {
    const std::span<const NodeId> operands = flow_.operands(v);
    if (!takes(v, Role::kWeight) || takes(v, Role::kActivation)) return false;
    if (flow_.verb[v] == kGather) return !(flow_.types.rank(operands[0]) < 2) && !(flow_.elements(v) <= 1);
    return flow_.verb[v] == kProduct &&
           std::ranges::any_of(operands, [&](NodeId operand) { return (traits_[operand] & kDiscrete) != 0; });
  }

  [[nodiscard]] double exponent_of(NodeId v) const {
    if (flow_.operands(v).size() > 1) return flow_.constant_value(flow_.operands(v)[1]);
    const AttrListId attrs = flow_.graph.node_attrs[v];
    return std::fmax(parse_number(flow_.graph.attr(attrs, "y")),
                     parse_number(flow_.graph.attr(attrs, "exponent")));
  }

  // A sigmoid that is written out: 1 / (1 + exp(-x)).
  [[nodiscard]] bool is_in_sigmoid(NodeId exp) const {
    return flow_.verb[flow_.root[flow_.operands(exp)[0]]] == kNegate &&
           std::ranges::any_of(flow_.users(exp), [&](NodeId user) { return flow_.verb[user] == kAdd; });
  }

  [[nodiscard]] Verb sign_on_one(NodeId v, int uses_of_it) const {
    const std::span<const NodeId> operands = flow_.operands(v);
    switch (const Verb verb = flow_.verb[v]) {
      case kMove:
      case kSquare:
      case kRoot:
      case kLog:
      case kSigmoid:
      case kTanh:
      case kActivation:
        return verb;
      case kExp:
        return is_in_sigmoid(v) ? kSigmoid : kExp;
      case kMaximum:
        return kActivation;
      case kSelect:
        return uses_of_it > 1 ? kActivation : kScale;
      case kPower:
        return std::abs(exponent_of(v)) == 0.5 ? kRoot : exponent_of(v) == 3 ? kScale : kSquare;
      case kMultiply:
        if (operands.size() == 2 && flow_.root[operands[0]] == flow_.root[operands[1]]) return kSquare;
        if (roles_.role[v] == Role::kActivation &&
            std::ranges::any_of(operands, [&](NodeId operand) { return (traits_[operand] & kWave) != 0; }))
          return kRotate;
        [[fallthrough]];
      default:
        return takes(v, Role::kWeight) ? kAffine : kScale;
    }
  }

  // A written-out batch norm may end in the sum of its scaled input and a shift.
  [[nodiscard]] bool is_normed(NodeId v) const {
    const NodeId sum = source_[v].node;
    return flow_.verb[sum] == kAdd && std::ranges::any_of(flow_.operands(sum), [&](NodeId side) {
             return flow_.elements(flow_.root[side]) < flow_.elements(sum);
           });
  }

  // One side has been through more layers. The other also feeds those, or is a convolution of what does.
  [[nodiscard]] bool may_be_residual(NodeId v, NodeId a, NodeId b) const {
    const NodeId shortcut = roles_.stage[a] < roles_.stage[b] ? a : b;
    const auto is_broadcast = [&](NodeId side) {
      return flow_.elements(flow_.root[side]) < flow_.elements(v);
    };
    return roles_.stage[a] != roles_.stage[b] && !is_broadcast(a) && !is_broadcast(b) &&
           !(flow_.elements(v) <= 1) &&
           ((kConvolution | kNorm | kMultiply | kDivide | kPool).has(flow_.verb[source_[shortcut].node]) ||
            is_normed(shortcut) || (traits_[shortcut] & kForks) != 0 || forks(shortcut));
  }

  [[nodiscard]] bool forks(NodeId v) const {
    int users = 0;
    for (const NodeId user : flow_.users(v))
      if (phases_.is_essential[user] != 0 && ++users > 1) return true;
    return false;
  }

  Verb sign_pointwise(NodeId v) {
    const Verb verb = flow_.verb[v];
    const std::span<const NodeId> operands =
        flow_.operands(v).first(verb == kMove ? 1 : flow_.operands(v).size());
    // Masks and positions do not count beside an activation.
    Role least = Role::kGiven;
    for (const NodeId operand : operands) least = std::max(least, roles_.role[operand]);
    NodeId first = kNone, second = kNone;
    int uses_of_first = 0;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const NodeId operand = operands[i];
      const bool is_whole_input = verb == kAdd && roles_.role[operand] == Role::kGiven &&
                                  flow_.operands(flow_.root[operand]).empty() &&
                                  flow_.elements(flow_.root[operand]) == flow_.elements(v) &&
                                  forks(flow_.root[operand]);
      if (roles_.role[operand] < least && !is_whole_input) continue;
      const Source from =
          flow_.taken_results(v)[i] == 0 ? source_[operand] : Source{operand, flow_.taken_results(v)[i]};
      if (first == kNone) {
        first = operand;
        source_[v] = from;
      }
      if (from == source_[v])
        ++uses_of_first;
      else
        second = operand;
    }
    if (second == kNone) {
      if (first != kNone && ((traits_[first] & kForks) != 0 || forks(first))) traits_[v] |= kForks;
      return sign_on_one(v, uses_of_first);
    }
    source_[v] = {v};
    if (verb == kAdd && may_be_residual(v, first, second)) signs_.residuals.push_back(v);
    return verb == kSubtract ? kDifference : verb == kMultiply ? kGate : verb == kDivide ? kRatio : kJoin;
  }

  const Flow& flow_;
  const Roles& roles_;
  const Phases& phases_;
  Signs& signs_;
  std::vector<Source> source_;
  std::vector<std::uint8_t> traits_;
};

}  // namespace

Signs::Signs(const Flow& flow, const Roles& roles, const Phases& phases)
    : sign(flow.graph.node_count(), kTaken) {
  Signer signer(flow, roles, phases, *this);
  for (const NodeId v : flow.order) signer.sign(v);
}

}  // namespace opweave
