#include "core/layout/layered/piece_graphs.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory_resource>
#include <tuple>
#include <unordered_map>

#include "core/layout/layered/piece_copies.h"
#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {
namespace {

// If more values than this enter a body, or leave it, they share one gate and are counted.
constexpr int kMostGates = 16;
// A gate with more edges than this outside its piece gets a junction.
constexpr int kMostPortEdges = 3;
// A value with more users than this has one tag for all of them, and so has an op with more results or
// operands.
constexpr int kMostTags = 8;
constexpr Size kBusSize{1100, 260};

// A rung that leaves or enters a pair of blocks climbs if its other end belongs above that pair.
std::vector<std::uint8_t> find_climbers(const Whole& whole) {
  const LayoutInput& input = whole.input;
  const std::vector<Piece>& list = whole.pieces.list;
  std::vector<std::uint8_t> climbs = bearings_of(input, whole.section_of_node).climbs;
  std::vector<int> pair(list.size(), kNone);
  for (int p = 1; p < count_of(list); ++p)
    pair[p] = list[p].section == Section::kBoth ? p : pair[list[p].parent];
  std::vector<std::array<NodeId, 2>> last(list.size());  // Per pair and half.
  const auto pair_of = [&](NodeId v) { return pair[whole.pieces.of_node[v]]; };
  for_each_index(count_of(climbs), [&](EdgeId e) {
    if (const NodeId v = input.head[e]; pair_of(v) != kNone && pair_of(input.tail[e]) == pair_of(v))
      shared::raise(last[pair_of(v)][whole.section(v) == Section::kReturn], v);
  });
  for_each_index(count_of(climbs), [&](EdgeId e) {
    const NodeId tail = input.tail[e], head = input.head[e];
    if (whole.section(tail) != Section::kFirst || whole.section(head) != Section::kReturn ||
        pair_of(tail) == pair_of(head))
      return;
    if (pair_of(head) != kNone) {
      climbs[e] = pair_of(tail) != kNone && last[pair_of(tail)][0] > last[pair_of(head)][0];
    } else if (pair_of(tail) != kNone) {
      climbs[e] = head > last[pair_of(tail)][1];
    }
  });
  return climbs;
}

// The cut edges of one value have one number, and so have those into an op that gathers many.
int number_tags(Whole& whole) {
  const LayoutInput& input = whole.input;
  const Array<EdgeId> cut =
      select(count_of(input.tail), [&](EdgeId e) { return whole.pieces.is_cut[e] != 0; });

  std::vector<int> out(input.size.size()), in(input.size.size());
  for (const EdgeId e : cut) ++out[input.tail[e]], ++in[input.head[e]];
  whole.tag.resize(input.tail.size());
  whole.shares_tag.resize(1);
  std::map<std::tuple<bool, NodeId, int>, int> number;
  for (const EdgeId e : cut) {
    const bool is_gathered = in[input.head[e]] > kMostTags && gathers(out[input.tail[e]], in[input.head[e]]);
    const bool is_shared = is_gathered || out[input.tail[e]] > kMostTags;
    const auto [known, is_new] = number.try_emplace(
        {is_gathered, is_gathered ? input.head[e] : input.tail[e], is_shared ? 0 : whole.edge_class(e)},
        count_of(number) + 1);
    if (is_new) whole.shares_tag.push_back(is_shared);
    whole.tag[e] = known->second;
  }
  return count_of(number);
}

// An edge climbs out of the pieces round its tail, and descends into those round its head.
void list_stages(Whole& whole, PieceGraphs& graphs) {
  const LayoutInput& input = whole.input;
  const std::vector<Piece>& list = whole.pieces.list;
  std::vector<int> parent(list.size());
  std::ranges::transform(list, parent.begin(), &Piece::parent);
  const Nesting nesting(std::move(parent));
  const auto count = [&](EdgeId e) {
    const int from = whole.pieces.of_node[input.tail[e]], to = whole.pieces.of_node[input.head[e]];
    if (value_or(whole.tag, e, 0) != 0) return 2;
    return nesting.depth(from) + nesting.depth(to) - 2 * nesting.depth(nesting.meet(from, to).common) + 1;
  };
  const Offsets<int> places(count_of(input.tail), 0, count);
  graphs.stages.resize(places.end());
  whole.edge_of_stage.resize(places.end());
  whole.gate_of_stage = filled(places.end(), kNone);
  graphs.first_stage.resize(input.tail.size() + 1);
  graphs.first_stage[0] = 0;
  places.for_each([&](EdgeId e, int& place) {
    int from = whole.pieces.of_node[input.tail[e]], to = whole.pieces.of_node[input.head[e]];
    int first = place, last = (graphs.first_stage[e + 1] = place += count(e)) - 1;
    std::fill(&whole.edge_of_stage[first], &whole.edge_of_stage[last] + 1, e);
    if (value_or(whole.tag, e, 0) != 0) graphs.stages[last--] = {.piece = to};
    while (first < last) {
      const bool rises = nesting.depth(from) >= nesting.depth(to);
      int& piece = rises ? from : to;
      graphs.stages[rises ? first++ : last--] = {.piece = std::exchange(piece, list[piece].parent)};
    }
    graphs.stages[first] = {.piece = from};
  });
}

template <class T>
void copy_entry(const std::vector<T>& from, int index, std::type_identity_t<T> otherwise,
                std::vector<T>& to) {
  if (!from.empty()) to.push_back(index == kNone ? otherwise : from[index]);
}

// Makes one piece's graph, after those of its children.
class GraphMaker {
 public:
  GraphMaker(Whole& whole, PieceGraphs& graphs, int piece)
      : whole_(whole),
        source_(whole.input),
        graphs_(graphs),
        piece_(piece),
        graph_(graphs.of_piece[piece]),
        input_(graph_.input) {
    input_.in_pieces = source_.in_pieces;
    input_.stack_groups = source_.stack_groups;
    input_.titles_on_left = source_.titles_on_left;
    input_.direction = source_.direction;
    input_.edge_shape = source_.edge_shape;
    input_.node_gap = source_.node_gap;
    input_.layer_gap = source_.layer_gap;
  }

  // `children` are sorted by `last_node`, which is where each stands among the nodes.
  void add_members(std::span<const NodeId> nodes, std::span<const int> children,
                   const std::vector<NodeId>& last_node) {
    graph_.stand_ins.reserve(nodes.size() + children.size());
    input_.size.reserve(nodes.size() + children.size());
    for (std::size_t n = 0, c = 0; n < nodes.size() || c < children.size();) {
      if (c == children.size() || (n < nodes.size() && nodes[n] < last_node[children[c]])) {
        const NodeId v = nodes[n++];
        whole_.local_node[v] =
            add_node({.number = v}, source_.size[v], value_or(source_.group, v, kNone), whole_.section(v));
      } else {
        const int p = children[c++];
        const Piece& child = whole_.pieces.list[p];
        whole_.local_piece[p] =
            add_node({.kind = StandIn::kPiece, .number = p}, {}, child.group, child.section);
      }
    }
  }

  void add_edges(std::span<const int> stages) {
    add_gates(stages);
    graph_.passages.reserve(stages.size());
    input_.tail.reserve(stages.size());
    input_.head.reserve(stages.size());
    const Array<int> twin = find_twins(stages);
    for (int k = 0; k < count_of(stages); ++k)
      if (value_or(twin, k, kNone) == kNone) add_stage(stages[k]);
    for_each_index(count_of(twin), [&](int k) {
      if (twin[k] != kNone) graphs_.stages[stages[k]].edge = graphs_.stages[twin[k]].edge;
    });
    if (!has_children_) return;
    add_junctions();
    add_guides();
  }

 private:
  struct End {
    NodeId node;
    int gate = kNone;
    bool mixes = false;
  };
  using Ends = std::array<int, 4>;  // The node and the gate of each.
  struct HashEnds {
    std::size_t operator()(const Ends& ends) const noexcept {
      return scramble(scramble(ends[0], ends[1]) + ends[2], ends[3]);
    }
  };

  [[nodiscard]] const Piece& piece() const { return whole_.pieces.list[piece_]; }
  [[nodiscard]] bool climbs(EdgeId e) const { return value_or(whole_.climbs, e, 0) != 0; }

  GroupId local_group(GroupId g) {
    if (g == last_group_.first) return last_group_.second;
    std::vector<GroupId> missing;
    GroupId outer = g;
    for (; outer != piece().group && !local_group_.contains(outer); outer = source_.group_parent[outer])
      missing.push_back(outer);
    GroupId inner = outer == piece().group ? kNone : local_group_[outer];
    for (; !missing.empty(); missing.pop_back()) {
      input_.group_parent.push_back(inner);
      input_.group_title.push_back(value_or(source_.group_title, missing.back(), {}));
      inner = local_group_[missing.back()] = count_of(graph_.source_group);
      graph_.source_group.push_back(missing.back());
    }
    last_group_ = {g, inner};
    return inner;
  }

  NodeId add_node(StandIn stand_in, Size size, GroupId group, Section section) {
    const NodeId v = stand_in.kind == StandIn::kNode ? stand_in.number : kNone;
    has_children_ |= stand_in.kind == StandIn::kPiece;
    graph_.stand_ins.push_back(stand_in);
    input_.size.push_back(size);
    if (!source_.group.empty()) input_.group.push_back(local_group(group));
    copy_entry(source_.outline, v, Outline::kBox, input_.outline);
    copy_entry(source_.ordering, v, 0, input_.ordering);
    if (!source_.block.empty() && (piece_ == kWholeGraph || piece().is_body))
      input_.block.push_back(v == kNone || source_.block[v] == kNone ? kNone
                                                                     : dense(blocks_, source_.block[v]));
    // What follows the fold flows down, so within a piece it is like the first half.
    if (!whole_.section_of_node.empty())
      graph_.bearings.section.push_back(piece().section == Section::kAfter ? Section::kFirst : section);
    return count_of(input_.size) - 1;
  }

  // Numbers things in the order in which they are met, which equal pieces have in common.
  static int dense(std::unordered_map<int, int>& numbers, int thing) {
    return numbers.try_emplace(thing, count_of(numbers)).first->second;
  }

  // `own_end` has bit 0 set if the tail is the edge's own, and bit 1 if the head is.
  EdgeId add_edge(EdgeId e, Passage passage, NodeId tail, NodeId head, bool climbs, unsigned own_ends) {
    graph_.owners.push_back(e);
    graph_.passages.push_back(passage);
    input_.tail.push_back(tail);
    input_.head.push_back(head);
    if (!source_.trunk_class.empty())
      input_.trunk_class.push_back(
          (own_ends & 1U) == 0 || whole_.edge_class(e) == 0 ? 0 : 1 + dense(classes_, whole_.edge_class(e)));
    copy_entry(source_.weight, e, 1, input_.weight);
    copy_entry(source_.min_length, own_ends == 3 ? e : kNone, 1, input_.min_length);
    copy_entry(source_.constraint, e, 1, input_.constraint);
    copy_entry(source_.label_size, (own_ends & 2U) != 0 ? e : kNone, {}, input_.label_size);
    copy_entry(source_.tail_port, (own_ends & 1U) != 0 ? e : kNone, {}, input_.tail_port);
    copy_entry(source_.head_port, (own_ends & 2U) != 0 ? e : kNone, {}, input_.head_port);
    if (!source_.ordering.empty())
      input_.sequence.push_back(e == kNone ? 0 : value_or(source_.sequence, e, e));
    if (!whole_.climbs.empty()) graph_.bearings.climbs.push_back(climbs);
    return count_of(input_.tail) - 1;
  }

  // Each value that crosses the border has a gate of its own, unless it is one of many that leave for the
  // same op, or one of many that cross a body's border.
  void add_gates(std::span<const int> stages) {
    if (piece_ == kWholeGraph) return;
    struct Crossing {
      bool enters, climbs;
      NodeId tail;
      int edge_class;
      NodeId head;
      int stage;
      [[nodiscard]] auto value() const { return std::tuple{enters, climbs, tail, edge_class}; }
    };
    std::vector<Crossing> crossings;
    for (const int s : stages) {
      const EdgeId e = whole_.edge_of_stage[s];
      const bool enters = s > graphs_.first_stage[e] && graphs_.stages[s - 1].piece == piece().parent;
      const bool leaves = s + 1 < graphs_.first_stage[e + 1] && graphs_.stages[s + 1].piece == piece().parent;
      if ((enters || leaves) && value_or(whole_.tag, e, 0) == 0)
        crossings.push_back({enters, climbs(e), source_.tail[e], whole_.edge_class(e), source_.head[e], s});
    }
    std::ranges::stable_sort(crossings, {}, &Crossing::value);
    const auto is_new_value = [&](std::size_t i) {
      return i == 0 || crossings[i].value() != crossings[i - 1].value();
    };
    int values[2] = {0, 0};
    std::map<NodeId, int> gathered;
    for (std::size_t i = 0; i < crossings.size(); ++i) {
      values[crossings[i].enters] += is_new_value(i);
      if (!crossings[i].enters && is_new_value(i)) ++gathered[crossings[i].head];
    }

    struct Gate {
      bool mixes = false;
      int values = 0;
      std::size_t last = 0;  // The latest crossing through it.
      NodeId node = kNone;
    };
    std::map<std::tuple<bool, bool, NodeId, int>, Gate> gates;
    std::vector<std::pair<std::size_t, Gate*>> gate_of_crossing;
    for (std::size_t i = 0; i < crossings.size(); ++i) {
      const Crossing& crossing = crossings[i];
      const bool on_bus = piece().is_body && values[crossing.enters] > kMostGates;
      const bool is_gathered = !crossing.enters && gathered[crossing.head] > kMostPortEdges;
      Gate& gate = gates[on_bus        ? std::tuple{crossing.enters, crossing.climbs, kNone, 0}
                         : is_gathered ? std::tuple{false, crossing.climbs, crossing.head, kNone}
                                       : crossing.value()];
      gate.mixes = on_bus || is_gathered;
      if (gate.values == 0 || crossings[gate.last].value() != crossing.value())
        gate.values += std::max(1, value_or(source_.value_count, crossing.tail, 1));
      gate.last = i;
      gate_of_crossing.emplace_back(i, &gate);
    }
    // Equal pieces must number their gates alike, so that goes by the nodes inside.
    const auto inner_end = [&](const std::pair<std::size_t, Gate*>& entry) {
      const Crossing& crossing = crossings[entry.first];
      return std::tuple{!crossing.enters, crossing.enters ? crossing.head : crossing.tail,
                        crossing.enters ? crossing.stage : crossing.edge_class, crossing.climbs};
    };
    std::ranges::stable_sort(gate_of_crossing, {}, inner_end);
    for (const auto& [i, gate] : gate_of_crossing) {
      const Crossing& crossing = crossings[i];
      if (gate->node == kNone) {
        gate->node = add_node({.kind = StandIn::kGate, .mixes = gate->mixes, .number = gate->values}, {},
                              piece().group,
                              whole_.section(crossing.tail) == Section::kReturn ? Section::kReturn
                              : piece().section == Section::kBoth               ? Section::kFirst
                                                                                : piece().section);
        graph_.bearings.gates[crossing.enters == crossing.climbs ? kBelow : kAbove].push_back(gate->node);
      }
      whole_.gate_of_stage[crossing.stage] = gate->node;
    }
  }

  End tag_beside(NodeId v, int number, bool outgoing) {
    // Within a block, a tag beside each user takes less room than lanes from a common one.
    const bool is_shared =
        !outgoing && whole_.shares_tag[number] && (piece_ == kWholeGraph || piece().is_body);
    const auto [known, is_new] = tags_.try_emplace(
        {number, is_shared ? kNone - static_cast<int>(whole_.section(v)) : v}, count_of(input_.size));
    if (is_new)
      add_node({.kind = outgoing ? StandIn::kTagOut : StandIn::kTagIn, .number = number}, kConnectorSize,
               is_shared ? piece().group : value_or(source_.group, v, kNone), whole_.section(v));
    return {.node = known->second, .mixes = whole_.shares_tag[number] != 0};
  }

  // Where stage `s` begins (end 0) or ends (end 1).
  End end_of(int s, int end) {
    const EdgeId e = whole_.edge_of_stage[s];
    const NodeId own = end == 0 ? source_.tail[e] : source_.head[e],
                 other = source_.tail[e] + source_.head[e] - own;
    if (s == graphs_.first_stage[e + end] - end) return {.node = whole_.local_node[own]};
    if (const int tag = value_or(whole_.tag, e, 0); tag != 0) return tag_beside(other, tag, end == 1);
    const int next = s + 2 * end - 1, beyond = graphs_.stages[next].piece;
    if (beyond == piece().parent)
      return {.node = whole_.gate_of_stage[s], .mixes = graph_.stand_ins[whole_.gate_of_stage[s]].mixes};
    return {.node = whole_.local_piece[beyond],
            .gate = whole_.gate_of_stage[next],
            .mixes = graphs_.of_piece[beyond].stand_ins[whole_.gate_of_stage[next]].mixes};
  }

  // Edges with the same two ends share one edge here, unless one of them has to be told from the others.
  [[nodiscard]] bool may_share(int s, const End& from) const {
    const EdgeId e = whole_.edge_of_stage[s];
    if (s == graphs_.first_stage[e] && value_or(source_.tail_port, e, {}).present) return false;
    return s + 1 < graphs_.first_stage[e + 1] ||
           (from.mixes && !has_label(source_, e) && !value_or(source_.head_port, e, {}).present);
  }

  // Per stage of a large piece: an earlier one nearby whose edge it shares, or kNone. All threads look for
  // these, which leaves little for the one that makes the graph.
  Array<int> find_twins(std::span<const int> stages) {
    if (stages.size() <= kGrain) return {};
    Array<int> twin = filled(stages.size(), kNone);
    Chunks{count_of(stages)}.for_each([&](int /*chunk*/, int first, int end) {
      std::array<std::pair<Ends, int>, 256> recent;
      recent.fill({{kNone}, kNone});
      for (int k = first; k < end; ++k) {
        const int s = stages[k];
        // The end of a cut edge may add a tag to the graph.
        if (value_or(whole_.tag, whole_.edge_of_stage[s], 0) != 0) continue;
        const End from = end_of(s, 0), to = end_of(s, 1);
        if (!may_share(s, from)) continue;
        const Ends ends{from.node, from.gate, to.node, to.gate};
        auto& known = recent[HashEnds{}(ends) % recent.size()];
        known.first == ends ? void(twin[k] = known.second) : void(known = {ends, s});
      }
    });
    return twin;
  }

  void add_stage(int s) {
    const EdgeId e = whole_.edge_of_stage[s];
    const End from = end_of(s, 0), to = end_of(s, 1);
    const bool is_first = s == graphs_.first_stage[e], is_last = s + 1 == graphs_.first_stage[e + 1];
    if (may_share(s, from)) {
      const auto [known, is_new] =
          shared_.try_emplace({from.node, from.gate, to.node, to.gate}, count_of(input_.tail));
      graphs_.stages[s].edge = known->second;
      if (!is_new) return;
    }
    const bool is_cut = value_or(whole_.tag, e, 0) != 0;
    graphs_.stages[s].edge = add_edge(
        e, {.gate = {from.gate, to.gate}}, from.node, to.node,
        is_cut ? whole_.section(is_first ? source_.tail[e] : source_.head[e]) == Section::kReturn : climbs(e),
        is_first | is_last << 1U);
  }

  void add_junctions() {
    const int edges = count_of(input_.tail);
    struct Junction {
      int users = 0;
      NodeId node = kNone;
      EdgeId edge = kNone;
    };
    // A child's gates have consecutive numbers, so each child gets a stretch of `at_gate`.
    const auto is_gate = [](const StandIn& stand_in) { return stand_in.kind == StandIn::kGate; };
    std::vector<Junction> at_gate;
    std::vector<int> offset(graph_.stand_ins.size());
    for (NodeId v = 0; v < count_of(offset); ++v) {
      if (graph_.stand_ins[v].kind != StandIn::kPiece) continue;
      const std::vector<StandIn>& inner = graphs_.of_piece[graph_.stand_ins[v].number].stand_ins;
      const auto first = std::ranges::find_if(inner, is_gate);
      offset[v] = count_of(at_gate) - static_cast<int>(first - inner.begin());
      at_gate.resize(at_gate.size() + (std::find_if_not(first, inner.end(), is_gate) - first));
    }
    const auto end_node = [&](EdgeId e, int end) -> NodeId& {
      return (end == 0 ? input_.tail : input_.head)[e];
    };
    for (EdgeId e = 0; e < edges; ++e)
      for (const int end : {0, 1})
        if (graph_.passages[e].gate[end] != kNone)
          ++at_gate[offset[end_node(e, end)] + graph_.passages[e].gate[end]].users;
    for (EdgeId e = 0; e < edges; ++e) {
      for (const int end : {0, 1}) {
        const int gate = graph_.passages[e].gate[end];
        if (gate == kNone) continue;
        const NodeId child = end_node(e, end);
        const int p = graph_.stand_ins[child].number, values = graphs_.of_piece[p].stand_ins[gate].number;
        const bool is_bus = whole_.pieces.list[p].is_body && values > kMostGates;
        Junction& junction = at_gate[offset[child] + gate];
        if (!is_bus && junction.users <= kMostPortEdges) continue;
        if (junction.node == kNone) {
          const EdgeId owner = graph_.owners[e];
          const Piece& piece = whole_.pieces.list[p];
          junction.node =
              add_node({.kind = is_bus ? StandIn::kBus : StandIn::kJunction, .number = values},
                       is_bus ? kBusSize : Size{},
                       piece.group == this->piece().group ? piece.group : source_.group_parent[piece.group],
                       piece.section == Section::kBoth ? whole_.section(source_.tail[owner]) : piece.section);
          Passage passage;
          passage.gate[end] = gate;
          junction.edge = add_edge(owner, passage, end == 0 ? child : junction.node,
                                   end == 0 ? junction.node : child, climbs(owner), 0);
        }
        end_node(e, end) = junction.node;
        graph_.passages[e].gate[end] = kNone;
        graph_.passages[e].via[end] = junction.edge;
      }
    }
  }

  // Equal pieces that follow one another would drift sideways, each by the offset between its gates. So their
  // edges lose their weight to one guide.
  void add_guides() {
    const int edges = count_of(input_.tail);
    std::vector<NodeId> below(input_.size.size(), kNone), above(input_.size.size(), kNone);
    const auto prototype = [&](NodeId v) {
      return graph_.stand_ins[v].kind == StandIn::kPiece
                 ? graphs_.of_piece[graph_.stand_ins[v].number].prototype
                 : kNone;
    };
    std::vector<EdgeId> guided;
    for (EdgeId e = 0; e < edges; ++e) {
      const bool climbs = value_or(graph_.bearings.climbs, e, 0) != 0;
      const NodeId tail = input_.tail[e], head = input_.head[e], upper = climbs ? head : tail,
                   lower = climbs ? tail : head;
      if (prototype(upper) == kNone || prototype(upper) != prototype(lower)) continue;
      if (below[upper] == kNone && above[lower] == kNone) {
        below[upper] = lower;
        above[lower] = upper;
        add_edge(kNone, {}, tail, head, climbs, 0);
      }
      if (below[upper] == lower) guided.push_back(e);
    }
    if (!guided.empty()) input_.weight.resize(input_.tail.size(), 1);
    for (const EdgeId e : guided) input_.weight[e] = 0;
    for (EdgeId e = edges; e < count_of(input_.weight); ++e) input_.weight[e] = kGuideWeight;
  }

  static constexpr int kGuideWeight = 4;

  Whole& whole_;
  const LayoutInput& source_;
  PieceGraphs& graphs_;
  int piece_;
  PieceGraph& graph_;
  LayoutInput& input_;
  bool has_children_ = false;
  std::unordered_map<GroupId, GroupId> local_group_;
  std::pair<GroupId, GroupId> last_group_{kNone, kNone};
  std::unordered_map<int, int> blocks_, classes_;
  std::map<std::pair<int, NodeId>, NodeId> tags_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Ends, EdgeId, HashEnds> shared_{&memory_};
};

}  // namespace

PieceGraphs make_piece_graphs(const LayoutInput& input, const std::vector<Section>& section,
                              const Pieces& pieces) {
  const int count = count_of(pieces.list), nodes = count_of(input.size);
  PieceGraphs graphs;
  graphs.of_piece.resize(count);
  Whole whole{.input = input, .section_of_node = section, .pieces = pieces};
  if (!section.empty()) whole.climbs = find_climbers(whole);
  if (!pieces.is_cut.empty()) graphs.tag_count = number_tags(whole);
  list_stages(whole, graphs);
  whole.local_node.resize(nodes);
  whole.local_piece.resize(count);

  const Buckets members(count, nodes, [&](NodeId v) { return pieces.of_node[v]; });
  const Buckets stages(count, count_of(graphs.stages), [&](int s) { return graphs.stages[s].piece; });
  std::vector<NodeId> last_node(count, kNone);
  std::vector<std::vector<int>> children(count);
  for (int p = count - 1; p > kWholeGraph; --p) {
    const int parent = pieces.list[p].parent;
    if (!members[p].empty()) last_node[p] = std::max(last_node[p], members[p].back());
    last_node[parent] = std::max(last_node[parent], last_node[p]);
    children[parent].push_back(p);
    graphs.of_piece[parent].height = std::max(graphs.of_piece[parent].height, graphs.of_piece[p].height + 1);
  }

  const int heights = graphs.of_piece[kWholeGraph].height + 1;
  const Buckets by_height(heights, count, [&](int p) { return graphs.of_piece[p].height; });
  for (int height = 0; height < heights; ++height) {
    const std::span<const int> level = by_height[height];
    constexpr int kRuns = 24;
    Chunks{count_of(level), height == 0 ? count_of(level) / kRuns + 1 : 1}.for_each(
        [&](int /*chunk*/, int first, int end) {
          PieceCopier copier(whole, graphs);
          for (const int p : level.subspan(first, end - first)) {
            if (end - first > 1 && copier.copy({p, members[p], stages[p]})) continue;
            std::ranges::sort(children[p], {}, [&](int child) { return last_node[child]; });
            GraphMaker maker(whole, graphs, p);
            maker.add_members(members[p], children[p], last_node);
            maker.add_edges(stages[p]);
          }
        });
    std::vector<int> made;
    std::ranges::copy_if(level, std::back_inserter(made),
                         [&](int p) { return graphs.of_piece[p].prototype == kNone; });
    find_prototypes(made, graphs);
    for (const int p : level)
      graphs.of_piece[p].prototype = graphs.of_piece[graphs.of_piece[p].prototype].prototype;
  }
  return graphs;
}

}  // namespace opweave::layered
