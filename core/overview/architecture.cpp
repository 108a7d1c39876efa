#include <algorithm>
#include <unordered_set>

#include "core/buckets.h"
#include "core/hash.h"
#include "core/overview/draft.h"
#include "core/views/view_builder.h"

namespace opweave {
namespace overview {
namespace {

// The last products of the forward pass: those that lead to no other.
void name_heads(Draft& draft, const std::vector<PartId>& layers) {
  const Flow& flow = draft.flow;
  std::vector<std::uint8_t> feeds_layer(draft.graph.node_count());
  for (auto v = flow.order.rbegin(); v != flow.order.rend(); ++v)
    for (const NodeId operand : flow.operands(*v))
      if (draft.phases.is_essential[*v] != 0)
        feeds_layer[operand] |= feeds_layer[*v] | is_linear(flow.verb[*v]);
  for (const PartId layer : layers) {
    Part& part = draft.parts[layer];
    if (part.look != "linear" || part.name != "linear" || feeds_layer[part.anchor] != 0 ||
        draft.roles.stage[part.anchor] < 2 || flow.loop_of(part.anchor) != kNone)
      continue;
    part.name = draft.phases.is_lone_backward ? "gradient" : "head";
    part.token = hash_pair(part.token, 1);
    part.sizeless_token = hash_pair(part.sizeless_token, 1);
  }
}

// A transformer that has a decoder calls its other blocks the encoder's.
void name_encoder(Draft& draft) {
  if (std::ranges::find(draft.parts, "decoder block", &Part::name) == draft.parts.end()) return;
  for (Part& part : draft.parts)
    if (part.name == "transformer block") part.name = "encoder block";
}

// Cuts each part that holds too many nodes to be read at once into pieces, in the order of the source.
void split_large_parts(Draft& draft) {
  constexpr std::size_t kMostInLayer = 1000, kFewestInPiece = 24, kPieces = 8;
  const Buckets held(static_cast<int>(draft.parts.size()), draft.graph.node_count(),
                     [&](NodeId v) { return draft.part_of_node[v]; });
  std::vector<std::pair<PartId, std::span<const NodeId>>> pending;
  for (PartId p = 0; p < std::ssize(draft.parts); ++p) pending.emplace_back(p, held[p]);
  while (!pending.empty()) {
    const auto [p, nodes] = pending.back();
    pending.pop_back();
    const bool has_no_name = draft.parts[p].look == "ops" || draft.parts[p].look == "join";
    if (nodes.size() <=
        (has_no_name ? std::max(kFewestInPiece, std::min(kMostInLayer, draft.part_of_node.size() / 16))
                     : kMostInLayer))
      continue;
    if (draft.parts[p].look == "ops") draft.parts[p].kind = Part::Kind::kStretch;
    for (std::size_t piece = 0; piece < kPieces; ++piece) {
      const std::size_t start = nodes.size() * piece / kPieces;
      const std::span<const NodeId> inner =
          nodes.subspan(start, nodes.size() * (piece + 1) / kPieces - start);
      const PartId child =
          draft.add({.name = name_by_ops(draft.graph, inner), .look = "ops", .anchor = inner.back()});
      draft.adopt(p, child);
      for (const NodeId v : inner) draft.part_of_node[v] = child;
      pending.emplace_back(child, inner);
    }
  }
}

// Blocks that bring no weights of their own apply the same network again, as a sampler's steps do.
void name_steps(const Draft& draft, Architecture& made) {
  for (Part& stack : made.parts) {
    if (stack.kind != Part::Kind::kStack || !stack.name.ends_with(" blocks") || stack.look != "block" ||
        std::ranges::any_of(made.nodes_in(stack.children.back()),
                            [&](NodeId v) { return draft.phases.parameters[v] > 0; }))
      continue;
    stack.name = "step";
    for (const PartId child : stack.children) made.parts[child].name = stack.name;
  }
}

// Numbers the parts so that each comes before those within it.
Architecture finish(Draft& draft, PartId model) {
  Architecture made;
  made.links = find_links(draft);
  std::vector<PartId> id_of(draft.parts.size(), kNone);
  for (std::vector<PartId> pending{model}; !pending.empty();) {
    const PartId p = pending.back();
    pending.pop_back();
    id_of[p] = static_cast<PartId>(made.parts.size());
    Part& part = made.parts.emplace_back(std::move(draft.parts[p]));
    pending.insert(pending.end(), part.children.rbegin(), part.children.rend());
    if (part.parent == kNone) continue;
    part.parent = id_of[part.parent];
    part.depth = made.parts[part.parent].depth + 1;
  }
  for (Link& link : made.links) link = {id_of[link.from], id_of[link.to], link.tail, link.head, link.result};
  made.part_of_node = std::move(draft.part_of_node);
  for (PartId& p : made.part_of_node) p = id_of[p];
  const auto count = static_cast<PartId>(made.parts.size());
  const Buckets held(count, draft.graph.node_count(), [&](NodeId v) { return made.part_of_node[v]; });
  made.nodes.assign(held.members().begin(), held.members().end());
  for (PartId p = count; p-- > 0;) {
    Part& part = made.parts[p];
    for (PartId& child : part.children) child = id_of[child];
    part.end = part.children.empty() ? p + 1 : made.parts[part.children.back()].end;
    part.first_node = held.first(p);
    part.last_node = held.first(part.end);
    for (const NodeId v : held[p]) part.ops += draft.graph.kind[v] == NodeKind::kOp;
    if (part.parent != kNone) made.parts[part.parent].ops += part.ops;
  }
  return made;
}

}  // namespace

std::vector<Link> find_links(const Draft& draft) {
  const Flow& flow = draft.flow;
  std::vector<Link> links;
  std::unordered_set<std::uint64_t> known;
  Link into_backward;
  for (const NodeId v : flow.order) {
    const PartId to = draft.part_of_node[v];
    for (std::size_t i = 0; i < flow.operands(v).size() && to != kNone; ++i) {
      const NodeId tail = flow.operands(v)[i];
      const Link link{draft.part_of_node[tail], to, tail, v, flow.taken_results(v)[i]};
      if (link.from == to || link.from == kNone || !draft.roles.is_data(tail)) continue;
      // A mask lies in its first user, which does not therefore feed the others.
      const std::string_view look = draft.parts[link.from].look;
      if (draft.roles.role[tail] == Role::kGiven && look != "input" &&
          draft.roles.role[draft.parts[link.from].anchor] == Role::kActivation)
        continue;
      const Phase from = draft.phases.phase[tail], into = draft.phases.phase[v];
      if (from == Phase::kForward && into == Phase::kBackward &&
          (into_backward.tail == kNone || flow.depth[tail] > flow.depth[into_backward.tail]))
        into_backward = link;
      const bool is_drawn = from == Phase::kForward
                                ? into == Phase::kForward && draft.phases.is_essential[v] != 0
                                : from <= into;
      if (is_drawn && known.insert(std::uint64_t{static_cast<std::uint32_t>(link.from)} << 32 | to).second)
        links.push_back(link);
    }
  }
  if (into_backward.tail == kNone) return links;
  // The backward pass differentiates the loss, although it need not read the loss's value.
  if (const auto loss = std::ranges::find(draft.parts, "loss", &Part::look); loss != draft.parts.end()) {
    into_backward.tail = loss->anchor;
    into_backward.from = draft.part_of_node[loss->anchor];
  }
  links.push_back(into_backward);
  return links;
}

}  // namespace overview

std::string Part::title() const {
  return count > 0 ? name + " " + times_text(count) : kind == Kind::kLoop ? name + ", looped" : name;
}

std::uint64_t Architecture::hash() const {
  std::uint64_t hash = 0;
  for (const Part& part : parts) hash = hash_pair(hash_pair(hash, part.end), part.last_node);
  return hash;
}

Architecture find_architecture(const Analyses& analyses) {
  using namespace overview;
  Draft draft(analyses);
  std::vector<PartId> layers = find_layers(draft);
  PartId rest = kNone;
  place_the_rest(draft, Phase::kForward, [&] {
    if (rest == kNone) layers.push_back(rest = draft.add({.look = "ops", .anchor = 0}));
    return rest;
  });
  name_layers(draft);
  name_heads(draft, layers);
  const PartId forward = arrange_layers(draft, layers);
  name_encoder(draft);
  const PartId model =
      draft.add({.kind = Part::Kind::kModel, .name = "model", .look = "block", .children = {forward}});
  for (const Phase phase : {Phase::kBackward, Phase::kUpdate})
    if (const PartId part = mirror(draft, forward, layers, phase); part != kNone) draft.adopt(model, part);
  split_large_parts(draft);
  Architecture made = finish(draft, model);
  name_steps(draft, made);
  return made;
}

const Architecture& Analyses::architecture() const {
  return architecture_.get([&] { return find_architecture(*this); });
}

}  // namespace opweave
