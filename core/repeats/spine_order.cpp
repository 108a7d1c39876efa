#include "core/repeats/spine_order.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "core/hash.h"

namespace opweave {
namespace {

using Unit = std::int32_t;

// The nodes of the text, with each small body as one unit. A unit's operands come before it.
class Units {
 public:
  Units(const Graph& graph, const Likeness& likeness) {
    const std::vector<NodeId> end_of_body = small_bodies(graph);
    std::vector<Unit> unit_of(graph.node_count(), kNone);
    for (NodeId v = 0; v < graph.node_count();) {
      const Unit unit = count();
      std::uint64_t unit_exact = 0, unit_loose = 0;
      for (const NodeId end = std::max(end_of_body[v], v + 1); v < end; ++v) {
        if (!likeness.in_text(v)) continue;
        for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e)
          if (const NodeId base = likeness.base[graph.tail[e]];
              base != kNone && unit_of[base] != kNone && unit_of[base] != unit)
            operands_.push_back(unit_of[base]);
        unit_of[v] = unit;
        nodes_.push_back(v);
        unit_exact = hash_pair(unit_exact, likeness.exact[v]);
        unit_loose = hash_pair(unit_loose, likeness.loose[v]);
      }
      if (nodes_.size() == first_node_.back()) continue;
      first_node_.push_back(nodes_.size());
      first_operand_.push_back(operands_.size());
      exact.push_back(unit_exact);
      loose.push_back(unit_loose);
    }
  }

  [[nodiscard]] Unit count() const { return static_cast<Unit>(exact.size()); }
  [[nodiscard]] std::span<const NodeId> nodes(Unit u) const {
    return {nodes_.data() + first_node_[u], nodes_.data() + first_node_[u + 1]};
  }
  [[nodiscard]] std::span<const Unit> operands(Unit u) const {
    return {operands_.data() + first_operand_[u], operands_.data() + first_operand_[u + 1]};
  }

  std::vector<std::uint64_t> exact, loose;

 private:
  // Per node: the end of the largest small body that starts with it, or 0.
  static std::vector<NodeId> small_bodies(const Graph& graph) {
    constexpr NodeId kMostNodes = 256;
    struct Extent {
      NodeId first, end = 0, count = 0;
      void add(const Extent& more) {
        *this = {std::min(first, more.first), std::max(end, more.end), count + more.count};
      }
    };
    std::vector<Extent> extents(graph.group_count(), {graph.node_count()});
    for (NodeId v = 0; v < graph.node_count(); ++v)
      if (graph.group[v] != kNone) extents[graph.group[v]].add({v, v + 1, 1});
    std::vector<NodeId> ends(graph.node_count());
    for (GroupId g = graph.group_count(); g-- > 0;) {
      const Extent& extent = extents[g];
      if (graph.group_parent[g] != kNone) extents[graph.group_parent[g]].add(extent);
      if (extent.count > 0 && extent.count <= kMostNodes && extent.count == extent.end - extent.first &&
          !graph.attr(graph.group_attrs[g], "body_of").empty())
        ends[extent.first] = std::max(ends[extent.first], extent.end);
    }
    return ends;
  }

  std::vector<NodeId> nodes_;
  std::vector<Unit> operands_;
  std::vector<std::size_t> first_node_{0}, first_operand_{0};
};

// Per unit: its place on the spine, counted from 1, or 0. Of two equally long paths, that through the earlier
// operand is taken, which is the same choice in every block.
std::vector<std::int32_t> places_on_spine(const Units& units) {
  std::vector<std::int32_t> depth(units.count(), 1), place(units.count());
  for (Unit u = 0; u < units.count(); ++u)
    for (const Unit operand : units.operands(u)) depth[u] = std::max(depth[u], depth[operand] + 1);
  for (auto u = static_cast<Unit>(std::ranges::max_element(depth) - depth.begin());;) {
    place[u] = depth[u];
    if (depth[u] == 1) return place;
    u = *std::ranges::find(units.operands(u), depth[u] - 1, [&](Unit operand) { return depth[operand]; });
  }
}

// Per unit: the place on the spine at which it is listed.
std::vector<std::int32_t> levels_of(const Units& units, std::vector<std::int32_t> level) {
  constexpr std::int32_t kSeveral = -1;
  for (Unit u = 0; u < units.count(); ++u)
    for (const Unit operand : units.operands(u)) level[u] = std::max(level[u], level[operand]);
  std::vector<std::int32_t> of_users(units.count());
  for (Unit u = units.count(); u-- > 0;) {
    if (level[u] == 0) level[u] = std::max(of_users[u], 0);
    for (const Unit operand : units.operands(u)) {
      std::int32_t& shared = of_users[operand];
      shared = level[u] > 0 && (shared == 0 || shared == level[u]) ? level[u] : kSeveral;
    }
  }
  return level;
}

// Per unit: stands for its users, and for theirs. It orders branches that differ only in where they lead.
std::vector<std::uint64_t> hashes_of_users(const Units& units) {
  std::vector<std::uint64_t> hash(units.count());
  for (int round = 0; round < 2; ++round) {
    std::vector<std::uint64_t> next(units.count());
    for (Unit u = 0; u < units.count(); ++u) {
      std::uint64_t slot = hash[u];
      for (const Unit operand : units.operands(u)) next[operand] += hash_pair(units.loose[u], ++slot);
    }
    hash = std::move(next);
  }
  return hash;
}

// The units of the spine, each followed by the last units of the branches that hang from it.
std::vector<Unit> ends_of_branches(const Units& units) {
  const std::vector<std::int32_t> place = places_on_spine(units), level = levels_of(units, place);
  std::vector<std::uint64_t> exact = units.exact, loose = units.loose;
  std::vector<std::uint8_t> is_inner(units.count());
  for (Unit u = 0; u < units.count(); ++u) {
    for (const Unit operand : units.operands(u)) {
      if (level[operand] != level[u] || place[operand] != 0) continue;
      is_inner[operand] = 1;
      exact[u] = hash_pair(exact[u], exact[operand]);
      loose[u] = hash_pair(loose[u], loose[operand]);
    }
  }
  std::vector<Unit> ends;
  for (Unit u = 0; u < units.count(); ++u)
    if (is_inner[u] == 0) ends.push_back(u);
  const std::vector<std::uint64_t> users = hashes_of_users(units);
  std::ranges::sort(
      ends, {}, [&](Unit u) { return std::tuple(level[u], place[u] == 0, loose[u], exact[u], users[u], u); });
  return ends;
}

}  // namespace

std::vector<NodeId> spine_order(const Graph& graph, const Likeness& likeness) {
  const Units units(graph, likeness);
  std::vector<NodeId> order;
  if (units.count() == 0) return order;
  std::vector<std::uint8_t> seen(units.count());
  std::vector<std::pair<Unit, std::size_t>> path;
  for (const Unit end : ends_of_branches(units)) {
    if (std::exchange(seen[end], 1) == 0) path.emplace_back(end, 0);
    while (!path.empty()) {
      const auto [u, slot] = path.back();
      if (slot == units.operands(u).size()) {
        order.insert(order.end(), units.nodes(u).begin(), units.nodes(u).end());
        path.pop_back();
        continue;
      }
      ++path.back().second;
      if (const Unit operand = units.operands(u)[slot]; std::exchange(seen[operand], 1) == 0)
        path.emplace_back(operand, 0);
    }
  }
  return order;
}

}  // namespace opweave
