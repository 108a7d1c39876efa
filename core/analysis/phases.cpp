#include "core/analysis/phases.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/analysis/gradients.h"

namespace opweave {
namespace {

using Marks = std::vector<std::uint8_t>;

void add_ancestors(const Flow& flow, Marks& marks) {
  for (auto v = flow.order.rbegin(); v != flow.order.rend(); ++v)
    if (marks[*v] != 0)
      for (const NodeId operand : flow.operands(*v)) marks[operand] = 1;
}

bool any_operand(const Flow& flow, NodeId v, const Marks& marks) {
  return std::ranges::any_of(flow.operands(v), [&](NodeId operand) { return marks[operand] != 0; });
}

// Per group: what the innermost of JAX's scopes `jvp(...)` and `transpose(...)` says.
std::vector<std::optional<Phase>> phases_of_scopes(const Graph& graph) {
  std::vector<std::optional<Phase>> phases(graph.group_count());
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    const std::string_view name = graph.strings[graph.group_name[g]];
    if (graph.group_parent[g] != kNone) phases[g] = phases[graph.group_parent[g]];
    if (name.find("transpose(") != name.npos)
      phases[g] = Phase::kBackward;
    else if (name.find("jvp(") != name.npos && !phases[g])
      phases[g] = Phase::kForward;
  }
  return phases;
}

// For a backward pass that only its scopes tell.
BackwardPass scoped_backward_pass(const Flow& flow, const Roles& roles,
                                  const std::vector<std::optional<Phase>>& scopes) {
  BackwardPass pass{Marks(flow.graph.node_count()), Marks(flow.graph.node_count()), {}};
  for (const NodeId v : flow.order) {
    const GroupId g = flow.graph.group[v];
    const bool follows = any_operand(flow, v, pass.is_after);
    pass.is_after[v] = follows || (g != kNone && scopes[g] == Phase::kBackward && roles.is_data(v));
    if (pass.is_after[v] != 0 && !follows) pass.first_cotangents.push_back(v);
  }
  return pass.first_cotangents.empty() ? BackwardPass{} : pass;
}

// A joint graph of torch.compile has no loss. It takes its results' cotangents as the inputs `tangents_N`.
bool is_given_cotangent(const Graph& graph, NodeId v) {
  return graph.kind[v] == NodeKind::kInput && graph.strings[graph.name[v]].starts_with("tangents_");
}

void start_at_given_cotangents(const Flow& flow, BackwardPass& pass) {
  const Graph& graph = flow.graph;
  Marks is_after(graph.node_count());
  std::vector<NodeId> given;
  bool has_forward_layer = false;
  for (const NodeId v : flow.order) {
    const bool is_given = is_given_cotangent(graph, v);
    if (is_given) given.push_back(v);
    is_after[v] = is_given || any_operand(flow, v, is_after);
    has_forward_layer |= is_after[v] == 0 && is_linear(flow.verb[v]);
  }
  if (given.empty() || !has_forward_layer) return;
  pass.is_after = std::move(is_after);
  pass.first_cotangents = std::move(given);
}

// All that the loss needs. Where the loss is not a result, the layers that lead to the first cotangents stand
// in for it.
Marks find_forward(const Flow& flow, const Roles& roles, const BackwardPass& backward) {
  Marks forward(flow.graph.node_count());
  bool has_loss = false;
  for (const Flow::Result& result : flow.results) {
    if (backward.is_after[result.producer] != 0 || roles.role[result.producer] != Role::kActivation) continue;
    forward[result.producer] = 1;
    has_loss |= flow.elements(result.producer) == 1;
  }
  if (!has_loss) {
    Marks before(forward.size());
    for (const NodeId v : backward.first_cotangents) before[v] = 1;
    add_ancestors(flow, before);
    for (const NodeId v : flow.order)
      forward[v] |= before[v] != 0 && backward.is_after[v] == 0 && is_linear(flow.verb[v]);
  }
  add_ancestors(flow, forward);
  return forward;
}

// What follows from the gradients, and what is computed for that alone.
void mark_update(const Flow& flow, const BackwardPass& backward, const Update& update,
                 std::vector<Phase>& phase) {
  Marks from_gradient(flow.graph.node_count());
  for (const NodeId v : update.taken) from_gradient[v] = 1;
  for (const NodeId v : flow.order) {
    if (backward.feeds_layer[v] != 0 || from_gradient[v] != 0 || !any_operand(flow, v, from_gradient))
      continue;
    from_gradient[v] = 1;
    phase[v] = Phase::kUpdate;
  }
  for (auto v = flow.order.rbegin(); v != flow.order.rend(); ++v)
    if (phase[*v] == Phase::kBackward && backward.is_after[*v] == 0 && !flow.users(*v).empty() &&
        std::ranges::all_of(flow.users(*v), [&](NodeId user) {
          return phase[user] == Phase::kUpdate || flow.graph.kind[user] == NodeKind::kOutput;
        }))
      phase[*v] = Phase::kUpdate;
}

// A result follows what it returns. Plumbing follows the op whose value it passes on, or else its first user.
void place_the_rest(const Flow& flow, const Roles& roles, std::vector<Phase>& phase) {
  const Graph& graph = flow.graph;
  for (const Flow::Result& result : flow.results) phase[result.output] = Phase::kForward;
  for (const Flow::Result& result : flow.results)
    phase[result.output] = std::max(phase[result.output], phase[result.producer]);
  for (auto at = flow.order.rbegin(); at != flow.order.rend(); ++at) {
    const NodeId v = *at;
    const bool is_idle = flow.users(v).empty() && graph.kind[v] != NodeKind::kOutput && !roles.is_data(v);
    if (flow.is_plumbing[v] == 0 && !is_idle) continue;
    if (flow.original[v] != v && roles.role[flow.original[v]] == Role::kActivation &&
        flow.verb[v] != Verb::kMember) {
      phase[v] = phase[flow.original[v]];
      continue;
    }
    if (!graph.uses_of(v).empty()) phase[v] = Phase::kUpdate;
    for (const EdgeId e : graph.uses_of(v)) phase[v] = std::min(phase[v], phase[graph.head[e]]);
  }
}

// A batch norm's running mean and variance come after its scale and bias, unless they are known to come
// first, as in torch.nn.functional.
bool is_buffer(const Flow& flow, NodeId v) {
  const auto is_declared = [&](NodeId node) {
    return flow.graph.attr(flow.graph.node_attrs[node], "buffer") == "true";
  };
  return is_declared(v) || std::ranges::all_of(flow.users(v), [&](NodeId user) {
           const std::span<const NodeId> operands = flow.operands(user);
           return flow.verb[user] == Verb::kNorm && operands.size() == 5 && !is_declared(operands[1]) &&
                  (operands[3] == v || operands[4] == v);
         });
}

}  // namespace

Phases::Phases(const Flow& flow, const Roles& roles)
    : phase(flow.graph.node_count(), Phase::kForward),
      is_essential(flow.graph.node_count(), 1),
      parameters(flow.graph.node_count()) {
  const Graph& graph = flow.graph;
  const std::vector<std::optional<Phase>> scopes = phases_of_scopes(graph);
  BackwardPass backward = find_backward_pass(flow, roles);
  if (graph.format == "fx" && !backward.is_after.empty()) start_at_given_cotangents(flow, backward);
  if (backward.is_after.empty() && std::ranges::count(scopes, std::optional(Phase::kBackward)) > 0)
    backward = scoped_backward_pass(flow, roles, scopes);
  is_lone_backward = backward.is_after.empty() && (graph.format == "fx" || graph.format == "inductor") &&
                     std::ranges::any_of(flow.order, [&](NodeId v) { return is_given_cotangent(graph, v); });
  // Inductor gives no shape to a weight that only a library call reads.
  if (is_lone_backward || (graph.format == "inductor" && backward.is_after.empty())) return;
  bool is_training = false;
  if (!backward.is_after.empty()) {
    is_essential = find_forward(flow, roles, backward);
    for (NodeId v = 0; v < graph.node_count(); ++v) {
      const bool is_kept =
          graph.group[v] != kNone && scopes[graph.group[v]] == Phase::kForward && backward.is_after[v] == 0;
      if (is_essential[v] == 0 && !is_kept) phase[v] = Phase::kBackward;
    }
    const Update update = find_update(flow, backward, is_essential);
    is_training = !update.gradients.empty();
    if (is_training) mark_update(flow, backward, update, phase);
    gradients = is_training ? update.gradients : match_gradients(flow, roles, backward);
    std::ranges::stable_sort(gradients, {}, &Gradient::weight);
    place_the_rest(flow, roles, phase);
    for (const Flow::Result& result : flow.results)
      is_essential[result.output] = phase[result.output] == Phase::kForward;
  }
  for (const Gradient& pair : gradients)
    if (gradients.size() > 1 || is_training || roles.weight[pair.weight] == pair.weight)
      parameters[pair.weight] = std::fmax(flow.elements(pair.weight), 0);
  for (NodeId v = 0; v < graph.node_count() && !is_training; ++v)
    if (roles.weight[v] == v && is_essential[v] != 0 && !is_buffer(flow, v))
      parameters[v] = std::fmax(flow.elements(v), 0);
}

NodeId Phases::partner_of(NodeId v) const {
  for (const Gradient& pair : gradients)
    if (pair.weight == v || pair.gradient == v) return pair.weight == v ? pair.gradient : pair.weight;
  return kNone;
}

}  // namespace opweave
