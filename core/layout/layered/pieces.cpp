// Groups and the input's blocks propose pieces. Each block then takes in its weights and joins its
// counterpart. Last, the proposals that would make a worse drawing are dissolved into their parents.
#include "core/layout/layered/pieces.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "core/layout/first_equal.h"

namespace opweave::layered {
namespace {

// A body with this many nodes is a piece. In a large wrapped drawing smaller ones are too: boxes that share a
// layer stand side by side, and pieces need not (AlphaFold 3's nodes show 8% larger).
constexpr int kLargeBody = 50, kSmallBody = 16, kManyNodes = 4000;
constexpr int kSmallestBlock = 16;
// An edge's path grows with each border that it crosses, so groups within this many pieces stay plain boxes.
constexpr int kDeepest = 10;
// Every value that crosses a block's border takes a lane to its top or bottom. So a block must have this many
// nodes for each, beyond the first few.
constexpr int kNodesPerValue = 3, kFreeValues = 4, kMostValues = 80;
// A node with more users than this is shared by the whole network.
constexpr int kHubUsers = 8;

class PieceFinder {
 public:
  PieceFinder(const LayoutInput& input, const std::vector<Section>& section, bool wraps, bool with_blocks)
      : input_(input),
        section_(section),
        wraps_(wraps),
        with_blocks_(with_blocks),
        nodes_(count_of(input.size)),
        groups_(input.group_parent) {
    pieces_.list.emplace_back();
    pieces_.of_node = filled(nodes_, kWholeGraph);
  }

  Pieces find() && {
    if (!input_.group.empty()) propose_groups();
    if (with_blocks_ && !input_.block.empty()) propose_blocks();
    cut_edges(nullptr);
    if (list_.size() == 1) return std::move(pieces_);
    const Buckets uses(nodes_, count_of(input_.tail),
                       [&](EdgeId e) { return is_cut(e) ? kNone : input_.tail[e]; });
    const Buckets operands(nodes_, count_of(input_.tail),
                           [&](EdgeId e) { return is_cut(e) ? kNone : input_.head[e]; });
    locate_groups();
    pair_halves();
    take_in_neighbours(uses, operands);
    cut_edges(&uses);
    const std::size_t proposed = list_.size();
    dissolve(find_unfit_blocks(uses));
    dissolve(find_entangled());
    if (list_.size() < proposed) cut_edges(&uses);
    locate_groups();
    return std::move(pieces_);
  }

 private:
  [[nodiscard]] Section section(NodeId v) const { return value_or(section_, v, Section::kFirst); }
  [[nodiscard]] bool is_cut(EdgeId e) const { return value_or(pieces_.is_cut, e, 0) != 0; }
  [[nodiscard]] bool is_block(int p) const { return p != kWholeGraph && !list_[p].is_body; }
  [[nodiscard]] Nesting nesting() const {
    std::vector<int> parent(list_.size());
    std::ranges::transform(list_, parent.begin(), &Piece::parent);
    return Nesting(std::move(parent));
  }
  [[nodiscard]] int depth_of(int p) const {
    int depth = 0;
    for (; p != kWholeGraph; p = list_[p].parent) ++depth;
    return depth;
  }
  int add(int parent, Section section, bool is_body) {
    list_.push_back({.parent = parent, .section = section, .is_body = is_body});
    return count_of(list_) - 1;
  }

  // Given `uses`, it also cuts the edges by which a value outside the blocks reaches many of them.
  void cut_edges(const Buckets* uses) {
    if (!wraps_) return;
    const auto serves_many_blocks = [&](NodeId v) {
      // How often its users' block changes tells about how many blocks use it.
      int changes = 0, last = kWholeGraph;
      for (const EdgeId e : (*uses)[v]) {
        const int p = of_node_[input_.head[e]];
        if (is_block(p) && std::exchange(last, p) != p && ++changes > kHubUsers) return true;
      }
      return false;
    };
    enum Mark : std::uint8_t { kAfter = 1, kInBlock = 2, kHub = 4 };
    const Array<std::uint8_t> marks = tabulate(nodes_, [&](NodeId v) -> std::uint8_t {
      const int after = section(v) == Section::kAfter ? kAfter : 0;
      if (is_block(of_node_[v])) return after | kInBlock;
      return after | (uses != nullptr && (*uses)[v].size() > kHubUsers && serves_many_blocks(v) ? kHub : 0);
    });
    const NodeId *const tails = input_.tail.data(), *const heads = input_.head.data();
    pieces_.is_cut.resize(input_.tail.size());
    const int cut = sum_of(
        count_of(input_.tail), [=, mark = marks.data(), is_cut = pieces_.is_cut.data()](EdgeId e) -> int {
          const unsigned from = mark[tails[e]], to = mark[heads[e]];
          return is_cut[e] = (to & ~from & kAfter) != 0 || ((from & kHub) != 0 && (to & kInBlock) != 0);
        });
    if (cut == 0) pieces_.is_cut.clear();
  }

  // Proposes the large bodies that lie in one section, and the groups that have a sibling of the same size.
  void propose_groups() {
    // A body that is a good part of the graph would be cut by the columns, however small it is.
    const int smallest_body = !wraps_               ? kLargeBody
                              : nodes_ > kManyNodes ? kSmallBody
                                                    : std::clamp(nodes_ / 10, kSmallBody, kLargeBody);
    using PerSection = std::array<int, 3>;
    std::vector<PerSection> size(groups_.size()), piece(groups_.size());
    for (NodeId v = 0; v < nodes_; ++v)
      if (input_.group[v] != kNone) ++size[input_.group[v]][static_cast<int>(section(v))];
    std::map<std::tuple<GroupId, int, int>, int> alike;
    for (GroupId g = groups_.size() - 1; g >= 0; --g) {
      for (int s = 0; s < 3; ++s) {
        if (groups_.parent(g) != kNone) size[groups_.parent(g)][s] += size[g][s];
        if (size[g][s] >= kSmallestBlock) ++alike[{groups_.parent(g), s, size[g][s]}];
      }
    }
    for (GroupId g = 0; g < groups_.size(); ++g) {
      for (int s = 0; s < 3; ++s) {
        const int count = size[g][s],
                  outer = groups_.parent(g) == kNone ? kWholeGraph : piece[groups_.parent(g)][s];
        const bool is_body = value_or(input_.is_body, g, 0) && count >= smallest_body && count < nodes_ &&
                             count == size[g][0] + size[g][1] + size[g][2];
        const bool repeats = with_blocks_ && count >= kSmallestBlock &&
                             s != static_cast<int>(Section::kAfter) && !is_block(outer) &&
                             alike[{groups_.parent(g), s, count}] > 1;
        piece[g][s] = (is_body || repeats) && depth_of(outer) < kDeepest
                          ? add(outer, static_cast<Section>(s), is_body)
                          : outer;
      }
    }
    for_each_index(nodes_, [&](NodeId v) {
      if (input_.group[v] != kNone) of_node_[v] = piece[input_.group[v]][static_cast<int>(section(v))];
    });
  }

  // The input's blocks, with the nodes of each small group in the block of its last one.
  [[nodiscard]] std::vector<int> blocks_of_whole_groups() const {
    std::vector<int> block = input_.block;
    std::vector<int> block_size(std::ranges::max(block) + 2);
    for (const int b : block) ++block_size[b + 1];
    const int largest = *std::max_element(block_size.begin() + 1, block_size.end());
    const std::vector<int> size = count_members(input_.group, input_.group_parent);
    std::vector<GroupId> outermost(groups_.size());
    for (GroupId g = 0; g < groups_.size(); ++g) {
      const GroupId outer = groups_.parent(g) == kNone ? kNone : outermost[groups_.parent(g)];
      outermost[g] = outer == kNone && size[g] < largest ? g : outer;
    }
    std::vector<int> of_group(groups_.size(), kNone);
    for (NodeId v = nodes_ - 1; v >= 0; --v) {
      if (input_.group[v] == kNone || outermost[input_.group[v]] == kNone) continue;
      int& shared = of_group[outermost[input_.group[v]]];
      block[v] = shared = shared == kNone ? block[v] : shared;
    }
    return block;
  }

  // Proposes those of the input's blocks that lie in one section, and directly in a body or the whole graph.
  void propose_blocks() {
    const int blocks = greatest_of(nodes_, [&](NodeId v) { return input_.block[v]; }) + 1;
    if (blocks == 0) return;
    const std::vector<int> moved = input_.group.empty() ? std::vector<int>{} : blocks_of_whole_groups();
    const std::vector<int>& block = moved.empty() ? input_.block : moved;
    // In a long recurrence, a small step may be large enough together with its counterpart.
    const int smallest = nodes_ > kManyNodes && !section_.empty() ? kSmallestBlock / 4 : kSmallestBlock;
    const Buckets members(blocks, nodes_, [&](NodeId v) { return block[v]; });
    // A weight or an input may have been counted to a block although it lies elsewhere.
    const auto belongs_with = [&](NodeId last) {
      return [this, outer = of_node_[last], half = section(last)](NodeId v) {
        return of_node_[v] == outer && section(v) == half;
      };
    };
    const int grain = std::max(1, static_cast<int>(std::int64_t{kGrain} * blocks / std::max(nodes_, kGrain)));
    const Array<int> fit = collect<int>(
        blocks,
        [&](int b, std::vector<int>& found) {
          if (count_of(members[b]) < smallest) return;
          const NodeId last = members[b].back();
          if (!is_block(of_node_[last]) && section(last) != Section::kAfter &&
              4 * std::ranges::count_if(members[b], belongs_with(last)) >= 3 * count_of(members[b]))
            found.push_back(b);
        },
        grain);
    const int first_piece = count_of(list_);
    for (const int b : fit) add(of_node_[members[b].back()], section(members[b].back()), false);
    for_each_index(
        count_of(fit),
        [&](int i) {
          const auto belongs = belongs_with(members[fit[i]].back());
          for (const NodeId v : members[fit[i]])
            if (belongs(v) && is_fed_[v]) of_node_[v] = first_piece + i;
        },
        grain);
  }

  [[nodiscard]] std::vector<std::uint8_t> find_fed() const {
    std::vector<std::uint8_t> is_fed(nodes_);
    for_each_index(count_of(input_.head), [&](EdgeId e) { shared::set(is_fed[input_.head[e]]); });
    return is_fed;
  }

  void locate_groups() {
    if (input_.group.empty()) return;
    std::vector<std::uint8_t> has_members(list_.size());
    const auto include = [&](int p, GroupId g) {
      list_[p].group = std::exchange(has_members[p], 1) ? groups_.meet(list_[p].group, g).common : g;
    };
    for (NodeId v = 0; v < nodes_; ++v)
      if (of_node_[v] != kWholeGraph) include(of_node_[v], input_.group[v]);
    for (int p = count_of(list_) - 1; p > kWholeGraph; --p)
      if (list_[p].parent != kWholeGraph) include(list_[p].parent, list_[p].group);
  }

  // Joins two blocks if each has more rungs to the other than to any third.
  void pair_halves() {
    if (section_.empty()) return;
    const auto block_round = [&](NodeId v) {
      int p = of_node_[v];
      while (list_[p].is_body) p = list_[p].parent;
      return p;
    };
    // Runs of rungs between the same two blocks, each with its length.
    const Array<std::array<int, 3>> runs = collect<std::array<int, 3>>(
        count_of(input_.tail), [&](EdgeId e, std::vector<std::array<int, 3>>& found) {
          if (section(input_.tail[e]) != Section::kFirst || section(input_.head[e]) != Section::kReturn)
            return;
          const int a = block_round(input_.tail[e]), b = block_round(input_.head[e]);
          if (!is_block(a) || !is_block(b) || list_[a].parent != list_[b].parent) return;
          if (found.empty() || found.back()[0] != a || found.back()[1] != b) found.push_back({a, b, 0});
          ++found.back()[2];
        });
    const Array<int> first = first_equal(tabulate(count_of(runs), [&](int r) {
      return std::array{runs[r][0], runs[r][1]};
    }));
    std::vector<int> rungs(runs.size());
    for (int r = 0; r < count_of(runs); ++r) rungs[first[r]] += runs[r][2];
    std::vector<std::pair<int, int>> best(list_.size(), {0, kNone});  // Rungs, and the other block.
    for (int r = 0; r < count_of(runs); ++r)
      for (const int end : {0, 1})
        best[runs[r][end]] = std::max(best[runs[r][end]], {rungs[r], runs[r][1 - end]});
    std::vector<int> heir(list_.size());
    for (int p = 0; p < count_of(list_); ++p) {
      const int other = best[p].second;
      heir[p] = other != kNone && best[other].second == p ? std::min(p, other) : p;
      if (heir[p] != p) list_[other].section = Section::kBoth;
    }
    hand_over(heir);
  }

  // A block takes in what only it uses or only it feeds: weights and the ops that prepare them, outputs, and
  // ops that lost their scope.
  void take_in_neighbours(const Buckets& uses, const Buckets& operands) {
    // A *supply* is a source, or an op on a single supply or hub.
    std::vector<std::uint8_t> is_supply(nodes_);
    // Per node: the one block that all its operands but the supplies come from, or else kWholeGraph.
    Array<int> feeder = filled(nodes_, kWholeGraph);
    const Array<NodeId> outside = select(nodes_, [&](NodeId v) { return !is_block(of_node_[v]); });
    const auto block_beside = [&](NodeId v, NodeId neighbour) {
      int p = of_node_[neighbour];
      while (p != kNone && list_[p].parent != of_node_[v]) p = list_[p].parent;
      return p != kNone && is_block(p) ? p : kWholeGraph;
    };
    const auto is_hub = [&](NodeId v) { return uses[v].size() > kHubUsers; };
    for (const NodeId v : outside) {
      int from = kNone;
      bool has_rung = false;
      for (const EdgeId e : operands[v]) {
        const NodeId tail = input_.tail[e];
        if (is_supply[tail] || is_hub(tail)) continue;
        // What only the other half feeds, as it does the loss's gradient, lies between two blocks.
        has_rung |= section(tail) != section(v);
        if (section(tail) != section(v)) continue;
        const int p = of_node_[tail] == of_node_[v] ? feeder[tail] : block_beside(v, tail);
        from = from == kNone || from == p ? p : kWholeGraph;
      }
      is_supply[v] = from == kNone && !has_rung && operands[v].size() < 2;
      feeder[v] = std::max(from, kWholeGraph);
    }
    const auto fits = [&](NodeId v, int p) {
      if (list_[p].section != section(v) &&
          (list_[p].section != Section::kBoth || section(v) == Section::kAfter))
        return false;
      // Nothing is taken from a group that lies beside the block.
      const GroupId g = value_or(input_.group, v, kNone), common = groups_.meet(g, list_[p].group).common;
      return common == g || common == list_[p].group;
    };
    for (int i = count_of(outside) - 1; i >= 0; --i) {
      const NodeId v = outside[i];
      if (!is_supply[v] && feeder[v] == kWholeGraph) continue;
      int p = is_supply[v] ? kNone : feeder[v];
      for (const EdgeId e : uses[v]) {
        const int user = block_beside(v, input_.head[e]);
        p = p == kNone || p == user ? user : kWholeGraph;
      }
      // Of the nodes without users, only a plain output is taken, or the last block would take the whole
      // head.
      if (p == kNone || p == kWholeGraph || !fits(v, p) ||
          (uses[v].empty() && (operands[v].size() > 1 || of_node_[input_.tail[operands[v][0]]] != p)))
        continue;
      of_node_[v] = p;
    }
  }

  // Per piece: a hash of the edges between its own nodes, which are counted from its first.
  [[nodiscard]] std::vector<std::uint32_t> hash_wiring(const Buckets& members) const {
    std::vector<std::uint32_t> hash(list_.size());
    Array<int> rank(nodes_);
    for_each_index(nodes_, [&](int i) {
      const NodeId v = members.members()[i];
      rank[v] = i - members.first(of_node_[v]);
    });
    Chunks{count_of(input_.tail)}.for_each([&](int /*chunk*/, EdgeId first, EdgeId end) {
      int piece = kWholeGraph;
      std::uint32_t sum = 0;
      for (EdgeId e = first; e < end; ++e) {
        const NodeId tail = input_.tail[e], head = input_.head[e];
        if (of_node_[tail] != of_node_[head] || !is_block(of_node_[head])) continue;
        if (piece != of_node_[head])
          shared::add(hash[std::exchange(piece, of_node_[head])], std::exchange(sum, 0));
        sum += scramble(rank[tail], rank[head]);
      }
      shared::add(hash[piece], sum);
    });
    return hash;
  }

  // A block is unfit if too many values cross its border, or if no other block has its size and wiring. In a
  // folded drawing so is one without a counterpart, since the other half would have to pause beside it.
  [[nodiscard]] std::vector<std::uint8_t> find_unfit_blocks(const Buckets& uses) const {
    const Nesting pieces = nesting();
    std::vector<int> size(list_.size()), values(list_.size());
    const Buckets members(count_of(list_), nodes_, [&](NodeId v) { return of_node_[v]; });
    for (int p = 0; p < count_of(list_); ++p) size[p] = count_of(members[p]);
    Chunks{nodes_}.for_each([&](int /*chunk*/, NodeId first, NodeId end) {
      std::vector<int> crossed;
      for (NodeId v = first; v < end; ++v) {
        crossed.clear();
        for (const EdgeId e : uses[v]) {
          if (is_cut(e) || of_node_[v] == of_node_[input_.head[e]]) continue;
          const int common = pieces.meet(of_node_[v], of_node_[input_.head[e]]).common;
          for (const int from : {of_node_[v], of_node_[input_.head[e]]})
            for (int p = from; p != common; p = list_[p].parent) crossed.push_back(p);
        }
        std::ranges::sort(crossed);
        std::for_each(crossed.begin(), std::unique(crossed.begin(), crossed.end()),
                      [&](int p) { shared::add(values[p], 1); });
      }
    });
    const std::vector<std::uint32_t> wiring = hash_wiring(members);
    std::map<std::tuple<Section, int, std::uint32_t>, int> alike;
    for (int p = count_of(list_) - 1; p > kWholeGraph; --p) {
      size[list_[p].parent] += size[p];
      ++alike[{list_[p].section, size[p], wiring[p]}];
    }
    const bool is_folded = std::ranges::find(section_, Section::kReturn) != section_.end();
    std::vector<std::uint8_t> is_unfit(list_.size());
    for (int p = 1; p < count_of(list_); ++p) {
      is_unfit[p] = is_block(p) &&
                    ((is_folded && list_[p].parent == kWholeGraph && list_[p].section != Section::kBoth) ||
                     alike[{list_[p].section, size[p], wiring[p]}] < 2 || size[p] < kSmallestBlock ||
                     values[p] > std::min(kMostValues, kFreeValues + size[p] / kNodesPerValue));
    }
    // A few stray blocks in a large graph are not worth taking it apart.
    int in_blocks = 0;
    for (int p = 1; p < count_of(list_); ++p) in_blocks += is_block(p) && !is_unfit[p] ? size[p] : 0;
    for (int p = 1; p < count_of(list_) && in_blocks * 16 < nodes_; ++p) is_unfit[p] = is_block(p);
    return is_unfit;
  }

  // The pieces that lie on or between cycles, once each half of each piece counts as one node.
  [[nodiscard]] std::vector<std::uint8_t> find_entangled() const {
    const Nesting pieces = nesting();
    const int count = nodes_ + 2 * count_of(list_);
    const auto stand_in = [&](NodeId v, int p) {
      return p == kNone ? v : nodes_ + 2 * p + (section(v) == Section::kReturn);
    };
    const Array<std::array<int, 2>> arcs = collect<std::array<int, 2>>(
        count_of(input_.tail), [&](EdgeId e, std::vector<std::array<int, 2>>& found) {
          const NodeId tail = input_.tail[e], head = input_.head[e];
          if (tail == head || is_cut(e) || (of_node_[tail] == of_node_[head] && is_block(of_node_[tail])))
            return;
          const auto [common, from, to] = pieces.meet(of_node_[tail], of_node_[head]);
          found.push_back({stand_in(tail, from), stand_in(head, to)});
        });
    // Peels off the sources again and again, and likewise the sinks.
    std::vector<std::uint8_t> is_entangled(list_.size()), is_left(2 * list_.size(), 1);
    for (const int end : {0, 1}) {
      const Buckets out(count, count_of(arcs), [&](int a) { return arcs[a][end]; });
      Array<int> waiting = filled(count, 0);
      for (const auto& arc : arcs) ++waiting[arc[1 - end]];
      Array<int> ready = select(count, [&](int k) { return waiting[k] == 0 && !out[k].empty(); });
      std::size_t peeled = 0;
      for (std::size_t i = 0; i < ready.size(); peeled += out[ready[i++]].size())
        for (const int a : out[ready[i]])
          if (--waiting[arcs[a][1 - end]] == 0) ready.push_back(arcs[a][1 - end]);
      for (int half = 0; half < count_of(is_left); ++half) is_left[half] &= waiting[nodes_ + half] != 0;
      if (peeled == arcs.size()) break;
    }
    for (int p = 1; p < count_of(list_); ++p) is_entangled[p] = is_left[2 * p] | is_left[2 * p + 1];
    return is_entangled;
  }

  void dissolve(const std::vector<std::uint8_t>& goes) {
    std::vector<int> heir(list_.size());
    for (int p = 1; p < count_of(list_); ++p) heir[p] = goes[p] ? heir[list_[p].parent] : p;
    hand_over(heir);
  }

  // Gives the nodes and the children of each piece to its heir, which is itself or an earlier piece that
  // stays.
  void hand_over(const std::vector<int>& heir) {
    std::vector<int> number(list_.size());
    int kept = 1;
    for (int p = 1; p < count_of(list_); ++p) {
      number[p] = heir[p] == p ? kept++ : number[heir[p]];
      if (heir[p] != p) continue;
      list_[number[p]] = list_[p];
      list_[number[p]].parent = number[list_[p].parent];
    }
    list_.resize(kept);
    for_each_index(nodes_, [&](NodeId v) { of_node_[v] = number[of_node_[v]]; });
  }

  const LayoutInput& input_;
  const std::vector<Section>& section_;
  bool wraps_, with_blocks_;
  int nodes_;
  Nesting groups_;
  std::vector<std::uint8_t> is_fed_ = find_fed();
  Pieces pieces_;
  std::vector<Piece>& list_ = pieces_.list;
  Array<int>& of_node_ = pieces_.of_node;
};

}  // namespace

bool has_large_body(const LayoutInput& input) {
  if (!input.in_pieces || input.is_body.empty()) return false;
  const std::vector<int> size = count_members(input.group, input.group_parent);
  return holds_for_any(count_of(size), [&](GroupId g) { return input.is_body[g] && size[g] >= kLargeBody; });
}

Pieces find_pieces(const LayoutInput& input, const std::vector<Section>& section, bool wraps,
                   bool with_blocks) {
  // A rank set could join nodes of different pieces.
  if (!input.in_pieces || !input.rank_sets.empty())
    return {{Piece{}}, filled(input.size.size(), kWholeGraph)};
  return PieceFinder(input, section, wraps, with_blocks).find();
}

}  // namespace opweave::layered
