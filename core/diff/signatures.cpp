#include "core/diff/signatures.h"

#include <algorithm>
#include <array>
#include <functional>

#include "core/costs/measures.h"
#include "core/hash.h"

namespace opweave {
namespace {

constexpr int kRadius = 3;

std::uint64_t hash_text(std::string_view text) { return std::hash<std::string_view>{}(text); }

// Where a node came from and where it was drawn, not what it does.
bool is_bookkeeping(std::string_view key) {
  constexpr std::array<std::string_view, 8> kKeys{"source",  "scope",       "pos",      "id",
                                                  "tooltip", "stack_trace", "external", "name"};
  return std::ranges::count(kKeys, key) > 0 || key.starts_with(kStatedPrefix);
}

// Python prints objects with their address, which differs from run to run.
std::uint64_t hash_value(std::string_view text) { return hash_text(text.substr(0, text.find(" at 0x"))); }

std::vector<std::uint64_t> hash_attr_lists(const Graph& graph) {
  std::vector<std::uint64_t> hashes(graph.first_attr.size() - 1);
  for (AttrListId list = 0; list < hashes.size(); ++list)
    for (const Attr& attr : graph.attrs(list))
      if (!is_bookkeeping(graph.strings[attr.key]))
        hashes[list] += hash_pair(hash_text(graph.strings[attr.key]), hash_value(graph.strings[attr.value]));
  return hashes;
}

std::uint64_t hash_op(const Graph& graph, NodeId v) {
  const std::string_view op = graph.strings[graph.op[v]];
  // A DOT node without a label has only its name, in which a number is numbering.
  return graph.op[v] == graph.name[v] && graph.format == "dot" ? hash_without_digits(op) : hash_text(op);
}

}  // namespace

std::vector<Signature> signatures_of(const Graph& graph, bool ordered_operands) {
  const std::vector<std::uint64_t> attr_hashes = hash_attr_lists(graph);
  std::vector<Signature> signatures(graph.node_count());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    Signature& s = signatures[v];
    s.op = hash_pair(hash_op(graph, v), static_cast<std::uint8_t>(graph.kind[v]));
    s.label =
        hash_pair(hash_pair(s.op, hash_text(graph.strings[graph.type[v]])), attr_hashes[graph.node_attrs[v]]);
    s.above = s.below = s.label;
  }
  std::vector<std::array<std::uint64_t, 2>> sums(graph.node_count());
  for (int round = 0; round < kRadius; ++round) {
    for (EdgeId e = 0; e < graph.edge_count(); ++e) {
      const NodeId tail = graph.tail[e], head = graph.head[e];
      const std::uint64_t slot = ordered_operands
                                     ? std::uint64_t{static_cast<std::uint32_t>(graph.result[e])} << 32 |
                                           (e - graph.first_operand[head])
                                     : 0;
      sums[head][0] += hash_pair(signatures[tail].above, slot);
      sums[tail][1] += hash_pair(signatures[head].below, slot);
    }
    for (NodeId v = 0; v < graph.node_count(); ++v) {
      signatures[v].above = hash_pair(signatures[v].label, sums[v][0]);
      signatures[v].below = hash_pair(signatures[v].label, sums[v][1]);
      sums[v] = {};
    }
  }
  return signatures;
}

}  // namespace opweave
