// Spells a chart out as items and links. The work is divided into *bands* of layers, each small enough for
// the cache, and every block and link is first handed to the bands that it reaches.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tuple>

#include "core/layout/layered/plan.h"

namespace opweave::layered {
namespace {

// How hard each kind of link pulls its ends into line. The spine of a network comes first.
constexpr int kBlockPull = 240, kChainPull = 48, kLanePull = 16, kLeafPull = 8, kBranchPull = 4;
// The cost of two links arriving out of order. For operands it only decides between equals.
constexpr std::uint8_t kOperandStiffness = 1, kFlatStiffness = 100, kOrderedStiffness = 255;

class Bands {
 public:
  explicit Bands(const Chart& chart) : layers_(chart.layer_count) {
    constexpr int kBlocksInBand = 1024, kMostBands = 1024;
    const int most = std::clamp(count_of(chart.blocks) / kBlocksInBand, 1, kMostBands);
    const bool is_small = count_of(chart.blocks) < kGrain;
    while (count() > (is_small ? 1 : most)) ++shift_;
  }

  [[nodiscard]] int count() const { return of(layers_ - 1) + 1; }
  [[nodiscard]] int of(int layer) const { return layer >> shift_; }
  [[nodiscard]] int first(int band) const { return band << shift_; }
  [[nodiscard]] int end(int band) const { return std::min(first(band + 1), layers_); }

 private:
  int layers_, shift_ = 0;
};

// Numbers the items, and finds a block's item in a given layer.
class ItemIndex {
 public:
  ItemIndex(const Chart& chart, const Bands& bands, Lattice& lattice) : origin_(chart.blocks.size()) {
    const int blocks = count_of(chart.blocks);
    const Array<Piece> pieces = find_pieces(chart, bands);
    const Buckets by_band(bands.count(), count_of(pieces),
                          [&](int p) { return bands.of(pieces[p].first_layer); });
    lattice.first_item.resize(chart.layer_count + 1);
    for_each_task(bands.count(), [&](int band) {
      std::vector<int> steps(bands.end(band) - bands.first(band) + 1);
      for (const int p : by_band[band]) {
        ++steps[pieces[p].first_layer - bands.first(band)];
        --steps[pieces[p].last_layer + 1 - bands.first(band)];
      }
      std::partial_sum(steps.begin(), steps.end() - 1, &lattice.first_item[bands.first(band)]);
    });
    std::exclusive_scan(lattice.first_item.begin(), lattice.first_item.end(), lattice.first_item.begin(), 0);

    const int items = lattice.first_item.back();
    items_.resize(items);
    lattice.block_of.resize(items);
    lattice.trait.resize(items);
    lattice.top_item.resize(blocks);
    lattice.blocks_begun.resize(chart.layer_count);
    for_each_task(bands.count(), [&](int band) {
      std::vector<int> next(&lattice.first_item[bands.first(band)], &lattice.first_item[bands.end(band)]);
      for (const int p : by_band[band]) number(pieces[p], {next.data(), bands.first(band)}, lattice);
    });
  }

  [[nodiscard]] int at(int block, int layer) const { return items_[origin_[block] + layer]; }

 private:
  // What one band holds of a block.
  struct Piece {
    int block, first_layer, last_layer;
    Trait trait;  // It continues if it does so from the piece's end.
  };

  // In the first order. Also gives each block its stretch of `items_`.
  Array<Piece> find_pieces(const Chart& chart, const Bands& bands) {
    struct Place {
      int piece = 0, item = 0;
      Place operator+(const Place& other) const { return {piece + other.piece, item + other.item}; }
    };
    const Array<int> order = first_order(chart);
    const Offsets<Place> places(count_of(order), {}, [&](int i) {
      const Block& block = chart.blocks[order[i]];
      return Place{bands.of(block.last_layer) - bands.of(block.first_layer) + 1,
                   block.last_layer - block.first_layer + 1};
    });
    Array<Piece> pieces(places.end().piece);
    places.for_each([&](int i, Place& at) {
      const Block& block = chart.blocks[order[i]];
      origin_[order[i]] = at.item - block.first_layer;
      at.item += block.last_layer - block.first_layer + 1;
      for (int first = block.first_layer, last = 0; first <= block.last_layer; first = last + 1) {
        last = std::min(block.last_layer, bands.end(bands.of(first)) - 1);
        pieces[at.piece++] = {
            order[i], first, last,
            Trait::of(block.part, block.side, first > block.first_layer, last < block.last_layer)};
      }
    });
    return pieces;
  }

  void number(const Piece& piece, Window<int> next, Lattice& lattice) {
    const Trait trait = piece.trait;
    const bool joined = trait.part() != Part::kWall;
    if (!trait.continues(kAbove)) {
      lattice.top_item[piece.block] = next[piece.first_layer];
      ++lattice.blocks_begun[piece.first_layer];
    }
    for (int l = piece.first_layer; l <= piece.last_layer; ++l) {
      const int item = items_[origin_[piece.block] + l] = next[l]++;
      lattice.block_of[item] = piece.block;
      lattice.trait[item] =
          Trait::of(trait.part(), trait.side(), joined && (l > piece.first_layer || trait.continues(kAbove)),
                    joined && (l < piece.last_layer || trait.continues(kBelow)));
    }
  }

  Array<int> origin_, items_;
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

// Per edge: how many edges into its head come before it.
Array<int> number_operands(const LayoutInput& input) {
  const int edges = count_of(input.head);
  Array<int> index(edges);
  if (holds_for_any(edges - 1, [&](EdgeId e) { return input.head[e] > input.head[e + 1]; })) {
    std::vector<int> operands(input.size.size());
    for (EdgeId e = 0; e < edges; ++e) index[e] = operands[input.head[e]]++;
    return index;
  }
  Chunks{edges}.for_each([&](int /*chunk*/, EdgeId first, EdgeId end) {
    index[first] = first - static_cast<EdgeId>(std::ranges::lower_bound(input.head, input.head[first]) -
                                               input.head.begin());
    for (EdgeId e = first + 1; e < end; ++e)
      index[e] = input.head[e] == input.head[e - 1] ? index[e - 1] + 1 : 0;
  });
  return index;
}

// Per leg and end, if any node wants its edges in order.
std::vector<Wish> find_ordered_wishes(const LayoutInput& input, const Chart& chart) {
  if (input.ordering.empty()) return {};
  std::vector<std::tuple<int, int, int, int>> ordered;  // Node, end, sequence, leg.
  for (int i = 0; i < count_of(chart.legs); ++i) {
    const Leg& leg = chart.legs[i];
    for (const int end : {0, 1})
      if (const NodeId v = leg.block[end]; v < count_of(input.size) && leg.berth[end] == kNone &&
                                           (input.ordering[v] & (end == 0 ? kOrderOut : kOrderIn)) != 0)
        ordered.emplace_back(v, end, value_or(input.sequence, leg.edge, leg.edge), i);
  }
  std::ranges::sort(ordered);
  std::vector<Wish> wishes(2 * chart.legs.size());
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

// A leg has a link at each end that it does not share, or one for both if it has no lane. Link 2 * leg + end
// is the one at that end.
class LinkMaker {
 public:
  LinkMaker(const LayoutInput& input, const Degrees& degrees, const Chart& chart, const ItemIndex& index)
      : input_(input),
        degrees_(degrees),
        chart_(chart),
        index_(index),
        operand_(number_operands(input)),
        ordered_(find_ordered_wishes(input, chart)) {}

  // The layer above the link, or kNone if there is no such link.
  [[nodiscard]] int upper_layer(int number) const {
    const Leg& leg = chart_.legs[number / 2];
    const int end = number % 2;
    if ((end == 1 && leg.lane == kNone) || end == leg.shared_end || leg.block[0] == leg.block[1])
      return kNone;
    const int own = chart_.layer_of(leg.block[end]);
    return own - (chart_.layer_of(leg.block[1 - end]) < own);
  }

  [[nodiscard]] Link make(int number) const {
    const int i = number / 2, end = number % 2;
    const Leg& leg = chart_.legs[i];
    const int layer[2] = {chart_.layer_of(leg.block[0]), chart_.layer_of(leg.block[1])};
    const int way = layer[1 - end] < layer[end] ? kAbove : kBelow;
    Link link{{}, {}, i, pull(i), static_cast<std::uint8_t>(leg.lane == kNone ? 3 : 1 << end)};
    link.item[1 - way] = index_.at(leg.block[end], layer[end]);
    link.wish[1 - way] = wish(i, end);
    link.item[way] = index_.at(leg.lane == kNone ? leg.block[1] : leg.lane, layer[end] + 2 * way - 1);
    if (leg.lane == kNone) link.wish[way] = wish(i, 1);
    if (layer[0] == layer[1] && !chart_.folded) link.wish[way] = wish_for(end, 2, kFlatStiffness);
    return link;
  }

 private:
  [[nodiscard]] Wish wish(int i, int end) const {
    const Leg& leg = chart_.legs[i];
    const NodeId v = leg.block[end];
    if (v >= count_of(input_.size)) return {};
    if (leg.berth[end] != kNone) {
      const Length room = chart_.blocks[v].left;
      return wish_for(chart_.berths[leg.berth[end]].pin + room, std::int64_t{2} * room, kPortStiffness);
    }
    if (const Wish ordered = value_or(ordered_, 2 * i + end, {}); ordered.stiffness != 0) return ordered;
    return end == 1 && degrees_.in[v] > 1 ? wish_for(operand_[leg.edge], degrees_.in[v], kOperandStiffness)
                                          : Wish{};
  }

  [[nodiscard]] std::uint8_t pull(int i) const {
    const Leg& leg = chart_.legs[i];
    const auto degree = [&](int end) {
      return chart_.departures[leg.block[end]] + chart_.arrivals[leg.block[end]];
    };
    const auto [fewer, more] = std::minmax({degree(0), degree(1)});
    const int owner = chart_.trunk_owner[i] == kNone ? i : chart_.trunk_owner[i];
    const bool crosses_fold = chart_.blocks[leg.block[0]].side != chart_.blocks[leg.block[1]].side;
    int base = fewer == 1 ? kLeafPull : kChainPull - 2 * std::min(more, 8);
    if (leg.lane != kNone) base = std::min(base, kLanePull);
    if (chart_.branches[owner] || crosses_fold) base = kBranchPull;
    const int weight = std::clamp(value_or(input_.weight, leg.edge, 1), 0, kBlockPull);
    return static_cast<std::uint8_t>(std::clamp(base * weight, 1, kBlockPull));
  }

  const LayoutInput& input_;
  const Degrees& degrees_;
  const Chart& chart_;
  const ItemIndex& index_;
  Array<int> operand_;
  std::vector<Wish> ordered_;
};

// The links in the gaps below a band's layers, which are numbered from `first_link` on.
struct BandOfLinks {
  int first_layer, end_layer, first_link;
  std::vector<Link> links;  // Those of legs.
};

// Fills the band's ties that lead one way, each block's own first. Returns each link's tie.
std::vector<int> fill_ties(const Chart& chart, const ItemIndex& index, const BandOfLinks& band, int way,
                           Lattice& lattice) {
  const int top = std::min(band.first_layer + 1 - way, chart.layer_count),
            bottom = std::min(band.end_layer + 1 - way, chart.layer_count);
  const int first_item = lattice.first_item[top];
  std::vector<int> counts(lattice.first_item[bottom] - first_item), tie_of_link(band.links.size());
  const Window<int> next{counts.data(), first_item};
  for (const Link& link : band.links) ++next[link.item[1 - way]];
  Tie* const ties = lattice.ties[way].data();
  for (int l = top, tie = band.first_link; l < bottom; ++l) {
    for (int item = lattice.first_item[l]; item < lattice.first_item[l + 1]; ++item) {
      lattice.first_tie[way][item] = tie;
      if (lattice.trait[item].continues(way)) {
        const int other = index.at(lattice.block_of[item], l + 2 * way - 1);
        ties[tie] = {other, kMiddleRank, 0, kBlockPull};
        (way == kBelow ? lattice.leg_of_link : lattice.link_of_tie_above)[tie++] =
            way == kBelow ? kNone : lattice.first_tie[kBelow][other];
      }
      tie += std::exchange(next[item], tie);
    }
  }
  for (std::size_t k = 0; k < band.links.size(); ++k) {
    const Link& link = band.links[k];
    ties[tie_of_link[k] = next[link.item[1 - way]]++] = {link.item[way], link.wish[way].rank,
                                                         link.wish[way].stiffness, link.pull};
  }
  return tie_of_link;
}

void fill_band(const ItemIndex& index, const BandOfLinks& band, Chart& chart, Lattice& lattice) {
  const std::vector<int> tie_below = fill_ties(chart, index, band, kBelow, lattice);
  const std::vector<int> tie_above = fill_ties(chart, index, band, kAbove, lattice);
  for (std::size_t k = 0; k < band.links.size(); ++k) {
    const Link& link = band.links[k];
    lattice.link_of_tie_above[tie_above[k]] = tie_below[k];
    lattice.leg_of_link[tie_below[k]] = link.leg;
    for (const int end : {0, 1})
      if (link.ends >> end & 1) chart.legs[link.leg].link[end] = tie_below[k];
  }
}

}  // namespace

Lattice build_lattice(const LayoutInput& input, const Degrees& degrees, Chart& chart) {
  Lattice lattice;
  const Bands bands(chart);
  const ItemIndex index(chart, bands, lattice);
  const LinkMaker maker(input, degrees, chart, index);
  const Buckets by_band(bands.count(), 2 * count_of(chart.legs),
                        [&](int number) { return bands.of(maker.upper_layer(number)); });
  std::vector<int> first_link(bands.count() + 1);
  for_each_task(bands.count(), [&](int band) {
    const auto traits = lattice.trait.begin();
    first_link[band] = count_of(by_band[band]) +
                       static_cast<int>(std::count_if(traits + lattice.first_item[bands.first(band)],
                                                      traits + lattice.first_item[bands.end(band)],
                                                      [](Trait trait) { return trait.continues(kBelow); }));
  });
  std::exclusive_scan(first_link.begin(), first_link.end(), first_link.begin(), 0);

  const int links = first_link.back();
  for (const int way : {kAbove, kBelow}) {
    lattice.ties[way].resize(links);
    lattice.first_tie[way].resize(lattice.trait.size() + 1);
    lattice.first_tie[way].back() = links;
  }
  std::fill_n(lattice.first_tie[kAbove].begin(), lattice.first_item[1], 0);
  lattice.link_of_tie_above.resize(links);
  lattice.leg_of_link.resize(links);
  for_each_task(bands.count(), [&](int b) {
    BandOfLinks band{bands.first(b), bands.end(b), first_link[b], {}};
    band.links.reserve(by_band[b].size());
    for (const int number : by_band[b]) band.links.push_back(maker.make(number));
    fill_band(index, band, chart, lattice);
  });
  for_each_index(count_of(chart.legs), [&](int i) {
    if (const int owner = chart.trunk_owner[i]; owner != kNone)
      chart.legs[i].link[chart.legs[i].shared_end] = chart.legs[owner].link[chart.legs[i].shared_end];
  });
  return lattice;
}

}  // namespace opweave::layered
