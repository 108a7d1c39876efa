// Puts layers in an order that no schedule can disturb, and finds stacks and blocks in that order.
#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/overview/draft.h"
#include "core/repeats/periods.h"

namespace opweave::overview {
namespace {

using Kind = Part::Kind;

// A part, and the place of its first layer in the order.
struct Item {
  PartId part;
  int place;
  bool forks = false;  // Several parts use it.
};
using Items = std::vector<Item>;

// Some parts that share a parent, with the values that they give one another.
class Siblings {
 public:
  // Each pair in `edges` is of indices into `parts`.
  Siblings(const Draft& draft, const std::vector<PartId>& parts, std::vector<std::pair<int, int>> edges)
      : draft_(draft),
        parts_(parts),
        operands_(parts.size()),
        users_(parts.size()),
        place_(parts.size(), kNone) {
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    for (const auto& [from, to] : edges) {
      operands_[to].push_back(from);
      ++users_[from];
    }
    put_in_order();
    measure_cuts(edges);
  }

  Items items;
  // Per place: how many values pass from before it to after it, leaving out those that go a long way.
  std::vector<int> width;

 private:
  [[nodiscard]] int depth_of(int i) const { return draft_.flow.depth[draft_.parts[parts_[i]].anchor]; }

  // Each part follows its operands, the longest chain first, so that a side input comes just before its user.
  // One that many parts use would then disturb the first of them, and is placed beforehand.
  void put_in_order() {
    constexpr int kManyUsers = 6;
    const auto deeper = [&](int a, int b) { return std::pair(depth_of(a), b) > std::pair(depth_of(b), a); };
    for (std::vector<int>& operands : operands_) std::ranges::sort(operands, deeper);
    std::vector<int> all(parts_.size());
    std::iota(all.begin(), all.end(), 0);
    std::ranges::sort(all, deeper);
    for (int i = 0; i < std::ssize(all); ++i)
      if (draft_.parts[parts_[i]].look == "input") visit(i);
    for (auto i = all.rbegin(); i != all.rend(); ++i)
      if (users_[*i] >= kManyUsers) visit(*i);
    for (const int i : all)
      if (users_[i] == 0) visit(i);
    for (const int i : all) visit(i);
  }

  void visit(int start) {
    constexpr int kEntered = -2;
    if (place_[start] != kNone) return;
    place_[start] = kEntered;
    for (std::vector<std::pair<int, std::size_t>> path{{start, 0}}; !path.empty();) {
      const auto [i, next] = path.back();
      if (next == operands_[i].size()) {
        items.push_back({parts_[i], place_[i] = static_cast<int>(items.size()), users_[i] > 1});
        path.pop_back();
        continue;
      }
      ++path.back().second;
      if (const int operand = operands_[i][next]; place_[operand] == kNone) {
        place_[operand] = kEntered;
        path.emplace_back(operand, 0);
      }
    }
  }

  void measure_cuts(const std::vector<std::pair<int, int>>& edges) {
    constexpr int kLongWay = 24;
    std::vector<int> last_use(parts_.size());
    for (const auto& [from, to] : edges)
      if (place_[to] - place_[from] <= kLongWay && draft_.parts[parts_[from]].look != "input")
        last_use[place_[from]] = std::max(last_use[place_[from]], place_[to]);
    width.assign(parts_.size() + 2, 0);
    for (int place = 0; place < std::ssize(last_use); ++place) {
      if (last_use[place] <= place) continue;
      ++width[place + 1];
      --width[last_use[place] + 1];
    }
    std::partial_sum(width.begin(), width.end(), width.begin());
  }

  const Draft& draft_;
  const std::vector<PartId>& parts_;
  std::vector<std::vector<int>> operands_;
  std::vector<int> users_, place_;
};

// Recurses over stacks within stacks. Each holds at most half of the one around it.
class Gatherer {
 public:
  Gatherer(Draft& draft, const std::vector<int>& width) : draft_(draft), width_(width) {}

  // Returns at most `most` parts that hold these.
  std::vector<PartId> gather(Items items, std::size_t most) {
    constexpr std::size_t kShortList = 12;
    items = with_stacks(items, &Part::token);
    if (items.size() > kShortList) items = with_stacks(items, &Part::sizeless_token);
    if (items.size() > kShortList) items = with_blocks(items);
    return parts_of(with_stretches(items, most));
  }

  static constexpr std::size_t kMostInBlock = 16;

 private:
  static std::vector<PartId> parts_of(std::span<const Item> items) {
    std::vector<PartId> parts;
    for (const Item& item : items) parts.push_back(item.part);
    return parts;
  }

  Item wrap(Kind kind, std::vector<PartId> children, int place) {
    const std::int64_t count = kind == Kind::kStack ? std::ssize(children) : 0;
    const PartId part = draft_.add({.kind = kind, .count = count, .children = std::move(children)});
    name_by_content(draft_, part);
    return {part, place};
  }

  [[nodiscard]] int width_before(const Items& items, int at) const {
    return at < std::ssize(items) ? width_[items[at].place] : 1;
  }

  // A block starts at the narrowest cut, and of equal ones at the last. A norm ends a block only if the next
  // block's shortcut starts from it.
  [[nodiscard]] Stretch aligned(const Items& items, const Stretch& stretch) const {
    const int count = stretch.count(), slack = stretch.end - stretch.start - count * stretch.period;
    int best = 0, narrowest = INT32_MAX;
    for (int offset = 0; offset <= slack; ++offset) {
      const int at = stretch.start + offset + stretch.period * (count / 2);
      const Item& last = items[at - 1];
      const int width =
          2 * width_before(items, at) + (draft_.parts[last.part].look == "norm" && !last.forks ? 3 : 0);
      if (width <= narrowest) best = offset;
      narrowest = std::min(narrowest, width);
    }
    return {stretch.start + best, stretch.start + best + count * stretch.period, stretch.period};
  }

  // The stretches that save most come first, and later ones make do with what is left.
  [[nodiscard]] std::map<int, Stretch> choose_stacks(const Items& items, std::uint64_t Part::*token) const {
    const bool is_exact = token == &Part::token;
    const auto is_worth = [&](const Stretch& stretch) {
      return stretch.end > stretch.start && (is_exact || stretch.period > 1) &&
             stretch.count() >= (is_exact && stretch.period >= 3 ? 2 : 3);
    };
    std::vector<std::uint64_t> text;
    for (const Item& item : items)
      text.push_back(draft_.parts[item.part].look == "input" ? item.part : draft_.parts[item.part].*token);
    std::vector<Stretch> stretches = find_periodic_stretches(text, 3);
    std::ranges::sort(stretches, {},
                      [](const Stretch& s) { return std::tuple(-s.saving(), s.period, s.start); });
    std::map<int, Stretch> chosen;
    for (Stretch stretch : stretches) {
      const auto after = chosen.upper_bound(stretch.start);
      if (after != chosen.begin()) stretch.start = std::max(stretch.start, std::prev(after)->second.end);
      if (const auto next = chosen.lower_bound(stretch.start); next != chosen.end())
        stretch.end = std::min(stretch.end, next->first);
      if (!is_worth(stretch)) continue;
      stretch = aligned(items, stretch);
      chosen[stretch.start] = stretch;
    }
    return chosen;
  }

  Items with_stacks(const Items& items, std::uint64_t Part::*token) {
    Items fewer;
    int at = 0;
    for (const auto& [start, stretch] : choose_stacks(items, token)) {
      fewer.insert(fewer.end(), items.begin() + at, items.begin() + start);
      std::vector<PartId> blocks;
      for (at = start; at < stretch.end; at += stretch.period)
        blocks.push_back(
            stretch.period == 1
                ? items[at].part
                : wrap(Kind::kBlock,
                       gather({items.begin() + at, items.begin() + at + stretch.period}, kMostInBlock), 0)
                      .part);
      fewer.push_back(wrap(Kind::kStack, std::move(blocks), items[start].place));
    }
    fewer.insert(fewer.end(), items.begin() + at, items.end());
    return fewer;
  }

  // What lies between two cuts that only one value crosses.
  Items with_blocks(const Items& items) {
    Items fewer;
    for (int start = 0, end = 1; start < std::ssize(items); ++end) {
      const auto is_layer = [&](int at) {
        const Part& part = draft_.parts[items[at].part];
        return part.look != "input" && part.look != "output" &&
               (part.kind == Kind::kLayer ||
                (part.kind == Kind::kStack && draft_.parts[part.children[0]].kind == Kind::kLayer));
      };
      if (end < std::ssize(items) && width_before(items, end) > 1 && is_layer(end) && is_layer(end - 1))
        continue;
      const Items inner(items.begin() + start, items.begin() + end);
      if (inner.size() >= 3 && inner.size() < items.size())
        fewer.push_back(wrap(Kind::kBlock, parts_of(with_stretches(inner, kMostInBlock)), inner[0].place));
      else
        fewer.insert(fewer.end(), inner.begin(), inner.end());
      start = end;
    }
    return fewer;
  }

  // Cuts a long list into a few of about equal length, each at the narrowest place nearby.
  Items with_stretches(const Items& items, std::size_t most) {
    constexpr int kMostPieces = 6, kShortest = 4;
    if (items.size() <= most) return items;
    const int size = static_cast<int>(items.size()), pieces = std::clamp(size / kShortest, 2, kMostPieces);
    Items fewer;
    for (int piece = 1, start = 0; piece <= pieces; ++piece) {
      const int even = static_cast<int>(std::int64_t{size} * piece / pieces),
                leeway = piece == pieces ? 0 : size / pieces / 3;
      int end = even;
      for (int at = even - leeway; at <= even + leeway; ++at)
        if (std::pair(width_before(items, at), std::abs(at - even)) <
            std::pair(width_before(items, end), std::abs(end - even)))
          end = at;
      const Items inner(items.begin() + start, items.begin() + end);
      fewer.push_back(inner.size() == 1
                          ? inner[0]
                          : wrap(Kind::kStretch, parts_of(with_stretches(inner, most)), inner[0].place));
      start = end;
    }
    return fewer;
  }

  Draft& draft_;
  const std::vector<int>& width_;
};

// The innermost loop that holds all of a layer. A loop of one trip is none.
std::int32_t loop_around(const Draft& draft, PartId layer) {
  const std::vector<Loop>& loops = draft.flow.loops;
  std::int32_t loop = draft.flow.loop_of(draft.parts[layer].anchor);
  for (const PartId child : draft.parts[layer].children)
    for (std::int32_t other = draft.flow.loop_of(draft.parts[child].anchor); other != loop;)
      (other > loop ? other : loop) = loops[std::max(other, loop)].parent;
  while (loop != kNone && loops[loop].trips == 1) loop = loops[loop].parent;
  return loop;
}

// Loops become parts, so that each layer and each loop has its parent.
PartId nest_in_loops(Draft& draft, const std::vector<PartId>& layers) {
  const PartId forward = draft.add({.kind = Kind::kPhase, .name = "forward pass", .look = "block"});
  const std::vector<Loop>& loops = draft.flow.loops;
  std::vector<PartId> part_of_loop(loops.size(), kNone);
  for (const PartId layer : layers) {
    PartId inner = layer;
    for (std::int32_t loop = loop_around(draft, layer); inner != kNone;
         loop = loop == kNone ? kNone : loops[loop].parent) {
      if (loop != kNone && loops[loop].trips == 1) continue;
      const bool is_new = loop != kNone && part_of_loop[loop] == kNone;
      if (is_new) part_of_loop[loop] = draft.add({.kind = Kind::kLoop, .count = loops[loop].trips});
      draft.adopt(loop == kNone ? forward : part_of_loop[loop], inner);
      inner = is_new ? part_of_loop[loop] : kNone;
    }
    // While siblings are ordered, a loop is as deep as its last layer.
    const NodeId anchor = draft.parts[layer].anchor;
    for (PartId p = draft.parts[layer].parent; p != kNone; p = draft.parts[p].parent)
      if (NodeId& own = draft.parts[p].anchor;
          own == kNone || draft.flow.depth[anchor] > draft.flow.depth[own])
        own = anchor;
  }
  return forward;
}

}  // namespace

PartId arrange_layers(Draft& draft, const std::vector<PartId>& layers) {
  constexpr std::size_t kMostOnTop = 7;
  const PartId forward = nest_in_loops(draft, layers);
  std::vector<PartId> inward{forward};
  std::vector<int> depth(draft.parts.size()), index(draft.parts.size());
  for (std::size_t at = 0; at < inward.size(); ++at) {
    for (int i = 0; const PartId child : draft.parts[inward[at]].children) {
      depth[child] = depth[inward[at]] + 1;
      index[child] = i++;
      inward.push_back(child);
    }
  }
  // Each link is one between two children of the innermost part that holds both of its ends.
  std::vector<std::vector<std::pair<int, int>>> edges(draft.parts.size());
  for (Link link : find_links(draft)) {
    while (draft.parts[link.from].parent != draft.parts[link.to].parent) {
      PartId& deeper = depth[link.from] > depth[link.to] ? link.from : link.to;
      deeper = draft.parts[deeper].parent;
    }
    edges[draft.parts[link.from].parent].emplace_back(index[link.from], index[link.to]);
  }
  for (auto p = inward.rbegin(); p != inward.rend(); ++p) {
    const std::vector<PartId> children = draft.parts[*p].children;
    if (children.empty()) continue;
    const Siblings siblings(draft, children, std::move(edges[*p]));
    // The projections of attention are alike, but each has a job of its own.
    std::vector<PartId> gathered;
    if (draft.parts[*p].look == "attention")
      for (const Item& item : siblings.items) gathered.push_back(item.part);
    else
      gathered = Gatherer(draft, siblings.width)
                     .gather(siblings.items, *p == forward ? kMostOnTop : Gatherer::kMostInBlock);
    draft.set_children(*p, std::move(gathered));
    if (draft.parts[*p].kind != Kind::kLoop) continue;
    const NodeId last = draft.parts[*p].anchor;
    name_by_content(draft, *p);
    draft.parts[*p].anchor = last;
  }
  return forward;
}

}  // namespace opweave::overview
