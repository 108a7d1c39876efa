// Spells a chart out as items and links.
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "core/layout/layered/plan.h"
#include "core/layout/layered/tracks.h"

namespace opweave::layered {
namespace {

// How hard each kind of link pulls its ends into line. The spine of a network comes first.
constexpr int kBlockPull = 240, kChainPull = 48, kLanePull = 16, kLeafPull = 8, kBranchPull = 4;
// The cost of two links arriving out of order. For operands it only decides between equals.
constexpr std::uint8_t kOperandStiffness = 1, kFlatStiffness = 100, kOrderedStiffness = 255;

// Rearranges the sibling boxes among `members`. In source order, boxes that each share a layer with the
// next would form a staircase as wide as all of them together.
void deal_boxes_into_tracks(const Chart& chart, std::vector<int>& members) {
  const auto is_box = [&](int b) { return chart.blocks[b].part == Part::kOpen; };
  std::vector<std::pair<int, int>> boxes;  // Track and block.
  for (const int b : members)
    if (is_box(b)) boxes.emplace_back(0, b);
  if (boxes.size() < 3) return;
  std::ranges::stable_sort(boxes, {}, [&](const auto& box) { return chart.layer_of(box.second); });
  Tracks tracks(boxes.size());
  for (auto& [track, b] : boxes) track = tracks.take(chart.layer_of(b), chart.blocks[b].last_layer);
  std::ranges::stable_sort(boxes, {}, &std::pair<int, int>::first);
  auto next = boxes.begin();
  for (int& b : members)
    if (is_box(b)) b = next++->second;
}

// All blocks from left to right: boxes nested, halves apart, and otherwise in source order.
std::vector<int> first_order(const Chart& chart) {
  const int blocks = count_of(chart.blocks), boxes = count_of(chart.boxes);
  // A lane or a label follows the block that its leg starts from, and a box stands where its first member
  // does.
  std::vector<int> leader(blocks);
  std::iota(leader.begin(), leader.end(), 0);
  for (const Leg& leg : chart.legs) {
    if (leg.lane != kNone) leader[leg.lane] = leader[leg.block[0]];
    if (chart.blocks[leg.block[1]].part == Part::kLabel) leader[leg.block[1]] = leader[leg.block[0]];
  }
  for (const Leg& leg : chart.legs)
    for (const int end : {0, 1})
      if (chart.blocks[leg.block[end]].part == Part::kConnector && leader[leg.block[end]] == leg.block[end])
        leader[leg.block[end]] = leader[leg.block[1 - end]];
  for (int b = 0; b < blocks && boxes > 0; ++b) {
    if (chart.blocks[b].part != Part::kNode) continue;
    for (int box = chart.blocks[b].box; box != kNone && leader[chart.boxes[box].open] > b;
         box = chart.boxes[box].parent)
      leader[chart.boxes[box].open] = b;
  }
  const Buckets by_leader(blocks, blocks,
                          [&](int b) { return chart.blocks[b].part < Part::kClose ? leader[b] : kNone; });
  const std::vector<int>& sorted = by_leader.members();
  const Buckets by_box(3 * (boxes + 1), count_of(sorted), [&](int i) {
    const Block& block = chart.blocks[sorted[i]];
    const int box = block.part == Part::kOpen ? chart.boxes[block.box].parent : block.box;
    return 3 * (box + 1) + (block.side == Side::kLeft ? 0 : block.side == Side::kEither ? 1 : 2);
  });

  std::vector<int> order, waiting, members;
  order.reserve(blocks);
  const auto queue_members = [&](int box) {
    for (int side = 2; side >= 0; --side) {
      members.clear();
      for (const int i : by_box[3 * (box + 1) + side]) members.push_back(sorted[i]);
      if (boxes > 0) deal_boxes_into_tracks(chart, members);
      waiting.insert(waiting.end(), members.rbegin(), members.rend());
    }
  };
  if (chart.first_wall != kNone) {
    order.push_back(chart.first_wall);
    waiting.push_back(chart.first_wall + 1);
  }
  for (queue_members(kNone); !waiting.empty();) {
    const int b = order.emplace_back(waiting.back());
    waiting.pop_back();
    if (chart.blocks[b].part != Part::kOpen) continue;
    waiting.push_back(b + 1);
    queue_members(chart.blocks[b].box);
  }
  return order;
}

// Finds a block's item in a given layer.
class ItemIndex {
 public:
  ItemIndex(const Chart& chart, Lattice& lattice) : origin_(chart.blocks.size()) {
    Coverage<> width(chart.layer_count);
    int items = 0;
    for (int b = 0; b < count_of(chart.blocks); ++b) {
      const Block& block = chart.blocks[b];
      width.add(block.first_layer, block.last_layer + 1);
      origin_[b] = items - block.first_layer;
      items += block.last_layer - block.first_layer + 1;
    }
    std::vector<int> next = width.totals();
    next.push_back(0);
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
    lattice.first_item = next;
    items_.resize(items);
    lattice.block_of.resize(items);
    lattice.trait.resize(items);
    lattice.top_item.resize(chart.blocks.size());
    for (const int b : first_order(chart)) {
      const Block& block = chart.blocks[b];
      const int kind = static_cast<int>(block.part) | static_cast<int>(block.side) << 3;
      const int joined = block.part != Part::kWall;
      lattice.top_item[b] = next[block.first_layer];
      for (int l = block.first_layer; l <= block.last_layer; ++l) {
        const int item = items_[origin_[b] + l] = next[l]++;
        lattice.block_of[item] = b;
        lattice.trait[item].bits = static_cast<std::uint8_t>(kind | (joined & (l > block.first_layer)) << 5 |
                                                             (joined & (l < block.last_layer)) << 6);
      }
    }
  }

  [[nodiscard]] int at(int block, int layer) const { return items_[origin_[block] + layer]; }

 private:
  std::vector<int> origin_, items_;
};

// What a leg asks of its place at one of its ends.
struct Wish {
  std::uint16_t rank = kMiddleRank;
  std::uint8_t stiffness = 0;
};

Wish wish_for(std::int64_t index, std::int64_t count, std::uint8_t stiffness) {
  return {static_cast<std::uint16_t>(std::clamp<std::int64_t>((2 * index + 1) * 0x8000 / count, 0, 0xffff)),
          stiffness};
}

// Per leg and end.
std::vector<Wish> find_wishes(const LayoutInput& input, const Chart& chart) {
  const int nodes = count_of(input.size), legs = count_of(chart.legs);
  std::vector<int> operands(nodes), index(input.head.size());
  for (EdgeId e = 0; e < count_of(input.head); ++e) index[e] = operands[input.head[e]]++;

  std::vector<Wish> wishes(std::size_t{2} * legs);
  std::vector<std::tuple<int, int, int, int>> ordered;  // Node, end, sequence, leg.
  for (int i = 0; i < legs; ++i) {
    const Leg& leg = chart.legs[i];
    for (const int end : {0, 1}) {
      const NodeId v = leg.block[end];
      if (v >= nodes) continue;
      if (leg.berth[end] != kNone) {
        const Length room = chart.blocks[v].left;
        wishes[2 * i + end] =
            wish_for(chart.berths[leg.berth[end]].pin + room, std::int64_t{2} * room, kPortStiffness);
      } else if (value_or(input.ordering, v, 0) & (end == 0 ? kOrderOut : kOrderIn)) {
        ordered.emplace_back(v, end, value_or(input.sequence, leg.edge, leg.edge), i);
      } else if (end == 1 && operands[v] > 1) {
        wishes[2 * i + 1] = wish_for(index[leg.edge], operands[v], kOperandStiffness);
      }
    }
  }
  std::ranges::sort(ordered);
  for (int first = 0, last = 0; first < count_of(ordered); first = last) {
    const auto [v, end, sequence, leg] = ordered[first];
    while (last < count_of(ordered) && std::get<0>(ordered[last]) == v && std::get<1>(ordered[last]) == end)
      ++last;
    for (int k = first; k < last; ++k)
      wishes[2 * std::get<3>(ordered[k]) + end] = wish_for(k - first, last - first, kOrderedStiffness);
  }
  return wishes;
}

struct Link {
  int item[2];  // Per way.
  Wish wish[2];
  int leg;
  std::uint8_t pull;
  std::uint8_t ends;  // Bits: which of the leg's ends it serves.
};

class LinkMaker {
 public:
  LinkMaker(const LayoutInput& input, const Chart& chart)
      : input_(input), chart_(chart), degree_(chart.blocks.size()) {
    wishes_ = find_wishes(input, chart);
    for (const Leg& leg : chart.legs) ++degree_[leg.block[0]], ++degree_[leg.block[1]];
  }

  [[nodiscard]] std::vector<Link> make(const ItemIndex& index) const {
    std::vector<Link> links;
    links.reserve(2 * chart_.legs.size());
    for (int i = 0; i < count_of(chart_.legs); ++i) {
      const Leg& leg = chart_.legs[i];
      if (leg.block[0] == leg.block[1]) continue;
      const int layer[2] = {chart_.layer_of(leg.block[0]), chart_.layer_of(leg.block[1])};
      for (int end = 0; end < (leg.lane == kNone ? 1 : 2); ++end) {
        if (end == leg.shared_end) continue;
        const int way = layer[1 - end] < layer[end] ? kAbove : kBelow;
        Link link{{}, {}, i, pull(i), static_cast<std::uint8_t>(leg.lane == kNone ? 3 : 1 << end)};
        link.item[1 - way] = index.at(leg.block[end], layer[end]);
        link.wish[1 - way] = wishes_[2 * i + end];
        link.item[way] = index.at(leg.lane == kNone ? leg.block[1] : leg.lane, layer[end] + 2 * way - 1);
        if (leg.lane == kNone) link.wish[way] = wishes_[2 * i + 1];
        if (layer[0] == layer[1] && !chart_.folded) link.wish[way] = wish_for(end, 2, kFlatStiffness);
        links.push_back(link);
      }
    }
    return links;
  }

 private:
  [[nodiscard]] std::uint8_t pull(int i) const {
    const Leg& leg = chart_.legs[i];
    const auto [fewer, more] = std::minmax(degree_[leg.block[0]], degree_[leg.block[1]]);
    const int owner = chart_.trunk_owner[i] == kNone ? i : chart_.trunk_owner[i];
    const bool crosses_fold = chart_.blocks[leg.block[0]].side != chart_.blocks[leg.block[1]].side;
    int base = fewer == 1 ? kLeafPull : kChainPull - 2 * std::min(more, 8);
    if (leg.lane != kNone) base = std::min(base, kLanePull);
    if (chart_.branches[owner] || crosses_fold) base = kBranchPull;
    const int weight = std::clamp(value_or(input_.weight, leg.edge, 1), 0, kBlockPull);
    return static_cast<std::uint8_t>(std::clamp(base * weight, 1, kBlockPull));
  }

  const LayoutInput& input_;
  const Chart& chart_;
  std::vector<int> degree_;
  std::vector<Wish> wishes_;
};

// Fills the ties that lead one way, each block's own first. Returns each link's tie.
std::vector<int> fill_ties(const Chart& chart, const ItemIndex& index, const std::vector<Link>& links,
                           int way, Lattice& lattice) {
  const int items = count_of(lattice.trait);
  std::vector<int>& first = lattice.first_tie[way];
  first.assign(items + 2, 0);
  for (const Link& link : links) ++first[link.item[1 - way] + 2];
  for (int item = 0; item < items; ++item)
    first[item + 2] += first[item + 1] + lattice.trait[item].continues(way);
  std::vector<Tie>& ties = lattice.ties[way];
  ties.resize(first.back());
  for (int l = 0; l < chart.layer_count; ++l)
    for (int item = lattice.first_item[l]; item < lattice.first_item[l + 1]; ++item)
      if (lattice.trait[item].continues(way))
        ties[first[item + 1]++] = {index.at(lattice.block_of[item], l + 2 * way - 1), kMiddleRank, 0,
                                   kBlockPull};
  std::vector<int> tie_of_link(links.size());
  for (std::size_t k = 0; k < links.size(); ++k) {
    const Link& link = links[k];
    tie_of_link[k] = first[link.item[1 - way] + 1]++;
    ties[tie_of_link[k]] = {link.item[way], link.wish[way].rank, link.wish[way].stiffness, link.pull};
  }
  first.pop_back();
  return tie_of_link;
}

}  // namespace

Lattice build_lattice(const LayoutInput& input, Chart& chart) {
  Lattice lattice;
  std::optional<ItemIndex> index;
  std::optional<LinkMaker> maker;
  tbb::parallel_invoke([&] { index.emplace(chart, lattice); }, [&] { maker.emplace(input, chart); });
  const std::vector<Link> links = maker->make(*index);
  std::vector<int> tie_above, tie_below;
  tbb::parallel_invoke([&] { tie_above = fill_ties(chart, *index, links, kAbove, lattice); },
                       [&] { tie_below = fill_ties(chart, *index, links, kBelow, lattice); });

  const auto match_ties = [&] {
    lattice.link_of_tie_above.resize(lattice.ties[kAbove].size());
    for (int item = 0; item < count_of(lattice.trait); ++item) {
      const int tie = lattice.first_tie[kAbove][item];
      if (lattice.trait[item].continues(kAbove))
        lattice.link_of_tie_above[tie] = lattice.first_tie[kBelow][lattice.ties[kAbove][tie].other];
    }
    for (std::size_t k = 0; k < links.size(); ++k) lattice.link_of_tie_above[tie_above[k]] = tie_below[k];
  };
  const auto match_legs = [&] {
    lattice.leg_of_link.assign(lattice.ties[kBelow].size(), kNone);
    for (std::size_t k = 0; k < links.size(); ++k) {
      lattice.leg_of_link[tie_below[k]] = links[k].leg;
      for (const int end : {0, 1})
        if (links[k].ends >> end & 1) chart.legs[links[k].leg].link[end] = tie_below[k];
    }
    for (int i = 0; i < count_of(chart.legs); ++i)
      if (const int end = chart.legs[i].shared_end; end != kNone)
        chart.legs[i].link[end] = chart.legs[chart.trunk_owner[i]].link[end];
  };
  tbb::parallel_invoke(match_ties, match_legs);
  return lattice;
}

}  // namespace opweave::layered
