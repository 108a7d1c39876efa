#include "core/layout/layered/piece_graphs.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>

#include "core/layout/first_equal.h"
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

  Array<int> out = filled(input.size.size(), 0), in = filled(input.size.size(), 0);
  for (const EdgeId e : cut) ++out[input.tail[e]], ++in[input.head[e]];
  const Array<std::array<int, 3>> keys = tabulate(count_of(cut), [&](int i) -> std::array<int, 3> {
    const NodeId tail = input.tail[cut[i]], head = input.head[cut[i]];
    if (in[head] > kMostTags && gathers(out[tail], in[head])) return {head, true, kNone};
    return {tail, out[tail] > kMostTags, out[tail] > kMostTags ? 0 : whole.edge_class(cut[i])};
  });
  const Array<int> first = first_equal(keys);
  whole.tag = filled(input.tail.size(), 0);
  whole.shares_tag.resize(1);
  for (int i = 0; i < count_of(cut); ++i) {
    if (first[i] == i) whole.shares_tag.push_back(keys[i][1]);
    whole.tag[cut[i]] = first[i] == i ? count_of(whole.shares_tag) - 1 : whole.tag[cut[first[i]]];
  }
  return count_of(whole.shares_tag) - 1;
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
void copy_entry(const std::vector<T>& from, int index, std::type_identity_t<T> otherwise, std::vector<T>& to,
                int at) {
  if (!from.empty()) to[at] = index == kNone ? otherwise : from[index];
}

// A column that grows by much keeps room for the few entries that come one at a time.
template <class T>
void grow(std::vector<T>& column, int count, bool is_wanted = true) {
  if (!is_wanted) return;
  if (count - count_of(column) < kGrain) return column.resize(count);
  column.reserve(count + count / 2);
  resize_on_all_threads(column, count);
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
    has_children_ = !children.empty();
    grow_nodes(count_of(nodes) + count_of(children));
    const auto last_of = [&](int child) { return last_node[child]; };
    Chunks{count_of(nodes)}.for_each([&](int /*chunk*/, int first, int end) {
      auto c =
          static_cast<int>(std::ranges::upper_bound(children, nodes[first], {}, last_of) - children.begin());
      for (int n = first; n < end; ++n) {
        const NodeId v = nodes[n];
        while (c < count_of(children) && last_of(children[c]) <= v) ++c;
        set_node(whole_.local_node[v] = n + c, {.number = v}, source_.size[v],
                 value_or(source_.group, v, kNone), whole_.section(v));
      }
    });
    for_each_index(count_of(children), [&](int c) {
      const int p = children[c];
      const Piece& child = whole_.pieces.list[p];
      whole_.local_piece[p] =
          c + static_cast<int>(std::ranges::lower_bound(nodes, last_of(p)) - nodes.begin());
      set_node(whole_.local_piece[p], {.kind = StandIn::kPiece, .number = p}, {}, child.group, child.section);
    });
    for (GroupId& g : input_.group) g = local_group(g);
    renumber(input_.block, kNone);
  }

  void add_edges(std::span<const int> stages) {
    add_gates(stages);
    if (!whole_.tag.empty()) add_tags(stages);
    const Array<int> first = first_equal(tabulate(count_of(stages), [&](int k) -> std::array<int, 4> {
      const End from = end_of(stages[k], 0), to = end_of(stages[k], 1);
      return {may_share(stages[k], from) ? from.node : kNone, from.gate, to.node, to.gate};
    }));
    const Array<int> distinct = select(count_of(stages), [&](int k) { return first[k] == k; });
    grow_edges(count_of(distinct));
    for_each_index(count_of(distinct), [&](EdgeId local) { set_stage(local, stages[distinct[local]]); });
    for_each_index(count_of(stages), [&](int k) {
      if (first[k] != k) graphs_.stages[stages[k]].edge = graphs_.stages[stages[first[k]]].edge;
    });
    renumber(input_.trunk_class, 0);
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

  void grow_nodes(int count) {
    grow(graph_.stand_ins, count);
    grow(input_.size, count);
    grow(input_.group, count, !source_.group.empty());
    grow(input_.outline, count, !source_.outline.empty());
    grow(input_.ordering, count, !source_.ordering.empty());
    grow(input_.block, count, !source_.block.empty() && (piece_ == kWholeGraph || piece().is_body));
    grow(graph_.bearings.section, count, !whole_.section_of_node.empty());
  }

  // It leaves the source's numbers for the group and the block.
  void set_node(NodeId local, StandIn stand_in, Size size, GroupId group, Section section) {
    const NodeId v = stand_in.kind == StandIn::kNode ? stand_in.number : kNone;
    graph_.stand_ins[local] = stand_in;
    input_.size[local] = size;
    if (!input_.group.empty()) input_.group[local] = group;
    copy_entry(source_.outline, v, Outline::kBox, input_.outline, local);
    copy_entry(source_.ordering, v, 0, input_.ordering, local);
    if (!input_.block.empty()) copy_entry(source_.block, v, kNone, input_.block, local);
    // What follows the fold flows down, so within a piece it is like the first half.
    if (!whole_.section_of_node.empty())
      graph_.bearings.section[local] = piece().section == Section::kAfter ? Section::kFirst : section;
  }

  NodeId add_node(StandIn stand_in, Size size, GroupId group, Section section) {
    const NodeId local = count_of(input_.size);
    grow_nodes(local + 1);
    set_node(local, stand_in, size, source_.group.empty() ? kNone : local_group(group), section);
    return local;
  }

  // Numbers things from `nothing` + 1 on, in the order in which they are met, which equal pieces have in
  // common.
  static void renumber(std::vector<int>& things, int nothing) {
    std::unordered_map<int, int> numbers;
    std::pair<int, int> latest{nothing, nothing};
    for (int& thing : things) {
      if (thing == nothing) continue;
      if (thing != latest.first) latest = *numbers.try_emplace(thing, nothing + 1 + count_of(numbers)).first;
      thing = latest.second;
    }
  }

  void grow_edges(int count) {
    grow(graph_.owners, count);
    grow(graph_.passages, count);
    grow(input_.tail, count);
    grow(input_.head, count);
    grow(input_.trunk_class, count, !source_.trunk_class.empty());
    grow(input_.weight, count, !source_.weight.empty());
    grow(input_.min_length, count, !source_.min_length.empty());
    grow(input_.constraint, count, !source_.constraint.empty());
    grow(input_.label_size, count, !source_.label_size.empty());
    grow(input_.tail_port, count, !source_.tail_port.empty());
    grow(input_.head_port, count, !source_.head_port.empty());
    grow(input_.sequence, count, !source_.ordering.empty());
    grow(graph_.bearings.climbs, count, !whole_.climbs.empty());
  }

  // `own_end` has bit 0 set if the tail is the edge's own, and bit 1 if the head is.
  void set_edge(EdgeId local, EdgeId e, Passage passage, NodeId tail, NodeId head, bool climbs,
                unsigned own_ends) {
    const EdgeId by_tail = (own_ends & 1U) != 0 ? e : kNone, by_head = (own_ends & 2U) != 0 ? e : kNone;
    graph_.owners[local] = e;
    graph_.passages[local] = passage;
    input_.tail[local] = tail;
    input_.head[local] = head;
    copy_entry(source_.trunk_class, by_tail, 0, input_.trunk_class, local);
    copy_entry(source_.weight, e, 1, input_.weight, local);
    copy_entry(source_.min_length, own_ends == 3 ? e : kNone, 1, input_.min_length, local);
    copy_entry(source_.constraint, e, 1, input_.constraint, local);
    copy_entry(source_.label_size, by_head, {}, input_.label_size, local);
    copy_entry(source_.tail_port, by_tail, {}, input_.tail_port, local);
    copy_entry(source_.head_port, by_head, {}, input_.head_port, local);
    if (!source_.ordering.empty()) input_.sequence[local] = e == kNone ? 0 : value_or(source_.sequence, e, e);
    if (!whole_.climbs.empty()) graph_.bearings.climbs[local] = climbs;
  }

  // An edge between stand-ins, of which neither is a node of the input.
  EdgeId add_edge(EdgeId e, Passage passage, NodeId tail, NodeId head, bool climbs) {
    const EdgeId local = count_of(input_.tail);
    grow_edges(local + 1);
    set_edge(local, e, passage, tail, head, climbs, 0);
    return local;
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

  // Each stage of a cut edge has one of the edge's nodes at one end, and a tag at the other.
  void add_tags(std::span<const int> stages) {
    struct Tag {
      int number;
      NodeId beside;
      bool outgoing, is_shared;
    };
    const auto tag_of = [&](int s) {
      const EdgeId e = whole_.edge_of_stage[s];
      const bool outgoing = s == graphs_.first_stage[e];
      // Within a block, a tag beside each user takes less room than lanes from a common one.
      return Tag{.number = whole_.tag[e],
                 .beside = outgoing ? source_.tail[e] : source_.head[e],
                 .outgoing = outgoing,
                 .is_shared = !outgoing && whole_.shares_tag[whole_.tag[e]] != 0 &&
                              (piece_ == kWholeGraph || piece().is_body)};
    };
    const Array<int> cut = collect<int>(count_of(stages), [&](int k, std::vector<int>& found) {
      if (whole_.tag[whole_.edge_of_stage[stages[k]]] != 0) found.push_back(stages[k]);
    });
    const Array<int> first = first_equal(tabulate(count_of(cut), [&](int i) -> std::array<int, 2> {
      const Tag tag = tag_of(cut[i]);
      return {tag.number, tag.is_shared ? kNone - static_cast<int>(whole_.section(tag.beside)) : tag.beside};
    }));
    const Array<int> distinct = select(count_of(cut), [&](int i) { return first[i] == i; });
    const NodeId before = count_of(input_.size);
    grow_nodes(before + count_of(distinct));
    for_each_index(count_of(distinct), [&](int k) {
      const Tag tag = tag_of(cut[distinct[k]]);
      set_node(whole_.gate_of_stage[cut[distinct[k]]] = before + k,
               {.kind = tag.outgoing ? StandIn::kTagOut : StandIn::kTagIn, .number = tag.number},
               kConnectorSize, tag.is_shared ? piece().group : value_or(source_.group, tag.beside, kNone),
               whole_.section(tag.beside));
    });
    for (NodeId local = before; local < count_of(input_.group); ++local)
      input_.group[local] = local_group(input_.group[local]);
    for_each_index(count_of(cut), [&](int i) {
      if (first[i] != i) whole_.gate_of_stage[cut[i]] = whole_.gate_of_stage[cut[first[i]]];
    });
  }

  // Where stage `s` begins (end 0) or ends (end 1).
  [[nodiscard]] End end_of(int s, int end) const {
    const EdgeId e = whole_.edge_of_stage[s];
    if (s == graphs_.first_stage[e + end] - end)
      return {.node = whole_.local_node[end == 0 ? source_.tail[e] : source_.head[e]]};
    if (const int tag = value_or(whole_.tag, e, 0); tag != 0)
      return {.node = whole_.gate_of_stage[s], .mixes = whole_.shares_tag[tag] != 0};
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

  void set_stage(EdgeId local, int s) {
    const EdgeId e = whole_.edge_of_stage[s];
    const End from = end_of(s, 0), to = end_of(s, 1);
    const bool is_first = s == graphs_.first_stage[e], is_last = s + 1 == graphs_.first_stage[e + 1];
    const bool is_cut = value_or(whole_.tag, e, 0) != 0;
    graphs_.stages[s].edge = local;
    set_edge(
        local, e, {.gate = {from.gate, to.gate}}, from.node, to.node,
        is_cut ? whole_.section(is_first ? source_.tail[e] : source_.head[e]) == Section::kReturn : climbs(e),
        is_first | is_last << 1U);
  }

  // Here an *end* is 2 * edge for the edge's tail, and one more for its head.
  void add_junctions() {
    const auto node_at = [&](int end) -> NodeId& {
      return (end % 2 == 0 ? input_.tail : input_.head)[end / 2];
    };
    const auto gate_at = [&](int end) -> int& { return graph_.passages[end / 2].gate[end % 2]; };
    const auto child_at = [&](int end) { return graph_.stand_ins[node_at(end)].number; };
    const auto values_at = [&](int end) {
      return graphs_.of_piece[child_at(end)].stand_ins[gate_at(end)].number;
    };
    const auto is_bus = [&](int end) {
      return whole_.pieces.list[child_at(end)].is_body && values_at(end) > kMostGates;
    };
    const Array<int> ends = select(2 * count_of(input_.tail), [&](int end) { return gate_at(end) != kNone; });
    const Array<int> first = first_equal(tabulate(count_of(ends), [&](int i) {
      return std::array{node_at(ends[i]), gate_at(ends[i])};
    }));
    Array<int> users = filled(ends.size(), 0);
    for_each_index(count_of(ends), [&](int i) { shared::add(users[first[i]], 1); });
    // Per first end at a gate: the edge between its junction and its piece.
    Array<EdgeId> via = filled(ends.size(), kNone);
    for (const int i : select(count_of(ends), [&](int k) {
           return first[k] == k && (users[k] > kMostPortEdges || is_bus(ends[k]));
         })) {
      const int end = ends[i];
      const NodeId child = node_at(end);
      const EdgeId owner = graph_.owners[end / 2];
      const Piece& inner = whole_.pieces.list[child_at(end)];
      const NodeId junction =
          add_node({.kind = is_bus(end) ? StandIn::kBus : StandIn::kJunction, .number = values_at(end)},
                   is_bus(end) ? kBusSize : Size{},
                   inner.group == piece().group ? inner.group : source_.group_parent[inner.group],
                   inner.section == Section::kBoth ? whole_.section(source_.tail[owner]) : inner.section);
      Passage passage;
      passage.gate[end % 2] = gate_at(end);
      via[i] = add_edge(owner, passage, end % 2 == 0 ? child : junction, end % 2 == 0 ? junction : child,
                        climbs(owner));
    }
    for_each_index(count_of(ends), [&](int i) {
      const EdgeId edge = via[first[i]];
      if (edge == kNone) return;
      node_at(ends[i]) = node_at(2 * edge + 1 - ends[i] % 2);
      gate_at(ends[i]) = kNone;
      graph_.passages[ends[i] / 2].via[ends[i] % 2] = edge;
    });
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
    for (const EdgeId e : select(edges, [&](EdgeId k) {
           return prototype(input_.tail[k]) != kNone &&
                  prototype(input_.tail[k]) == prototype(input_.head[k]);
         })) {
      const bool climbs = value_or(graph_.bearings.climbs, e, 0) != 0;
      const NodeId tail = input_.tail[e], head = input_.head[e], upper = climbs ? head : tail,
                   lower = climbs ? tail : head;
      if (below[upper] == kNone && above[lower] == kNone) {
        below[upper] = lower;
        above[lower] = upper;
        add_edge(kNone, {}, tail, head, climbs);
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
