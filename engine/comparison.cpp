#include "engine/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "core/costs/measures.h"

namespace opweave {
namespace {

using Numbers = std::vector<double>;

// Per node of the merged graph; `otherwise` for one that only the other graph has.
Numbers numbers_of(const ShownGraph& side, std::string_view name, const std::vector<NodeId>& node_of,
                   NodeId nodes, double otherwise) {
  NodeFields fields = side.fields();
  const FieldRef field = fields.find(name);
  Numbers numbers(nodes, otherwise);
  for (NodeId v = 0; v < side.graph().node_count(); ++v)
    numbers[node_of[v]] = name == "ops" ? side.graph().kind[v] == NodeKind::kOp : fields.number(field, v);
  return numbers;
}

struct Compared {
  std::string_view key;
  std::array<std::string_view, 2> columns;
};

constexpr std::array kCompared{Compared{"ops", {"old_ops", "new_ops"}},
                               Compared{"flops", {"old_flops", "flops"}},
                               Compared{"peak_bytes", {"old_live_bytes", "live_bytes"}}};

// Per entry of kCompared, old and new.
using BoxCosts = std::array<std::array<double, 2>, kCompared.size()>;

// Per group, and last for the whole graph.
std::vector<BoxCosts> costs_of_boxes(const ShownGraph& merged) {
  const Graph& graph = merged.graph();
  NodeFields fields = merged.fields();
  std::vector<BoxCosts> boxes(graph.group_count() + 1);
  for (std::size_t k = 0; k < kCompared.size(); ++k) {
    for (const int side : {0, 1}) {
      const std::string_view name = kCompared[k].columns[side];
      const FieldRef field = fields.find(name);
      const auto add = [&, how = combine_for(name)](GroupId g, double number) {
        double& total = (g == kNone ? boxes.back() : boxes[g])[k][side];
        total = combined(how, total, number);
      };
      for (NodeId v = 0; v < graph.node_count(); ++v) add(graph.group[v], fields.number(field, v));
      for (GroupId g = graph.group_count(); g-- > 0;) add(graph.group_parent[g], boxes[g][k][side]);
    }
  }
  return boxes;
}

void write_box(const BoxCosts& costs, JsonWriter& json) {
  for (std::size_t k = 0; k < kCompared.size(); ++k) {
    json.key(kCompared[k].key).begin_array();
    for (const double number : costs[k])
      std::abs(number) < 9e18 ? json.value(static_cast<std::int64_t>(number)) : json.value(number);
    json.end_array();
  }
}

}  // namespace

DataTable compared_costs(const ShownGraph& before, const ShownGraph& after, const MergedGraph& merged) {
  DataTable data;
  if (after.graph().format == "dot") return data;
  const NodeId nodes = merged.graph.node_count();
  std::unordered_map<double, StringId> texts;
  const auto add = [&](std::string name, const Numbers& numbers) {
    DataColumn& column =
        data.columns.emplace_back(DataColumn{std::move(name), std::vector<StringId>(nodes), numbers});
    for (NodeId v = 0; v < nodes; ++v) {
      if (std::isnan(numbers[v])) continue;
      const auto [known, is_new] = texts.try_emplace(numbers[v]);
      if (is_new) known->second = data.strings.intern(fmt::format("{:.15g}", numbers[v]));
      column.text[v] = known->second;
    }
  };
  for (const std::string name : {"ops", "flops", "live_bytes"}) {
    const bool adds_up = combine_for(name) == Combine::kSum;
    const double otherwise = adds_up ? 0 : std::nan("");
    const Numbers old = numbers_of(before, name, merged.node_of_old, nodes, otherwise);
    Numbers now = numbers_of(after, name, merged.node_of_new, nodes, otherwise);
    add("old_" + name, old);
    add(name == "ops" ? "new_ops" : name, now);
    std::ranges::transform(now, old, now.begin(), std::minus{});
    if (adds_up) add(name + "_change", now);
  }
  for (const char* name : {"matmul_flops", "uncounted"})
    add(name, numbers_of(after, name, merged.node_of_new, nodes, 0));
  return data;
}

void write_compared_costs(const ShownGraph& merged, JsonWriter& json) {
  constexpr int kDeepest = 2;
  constexpr std::size_t kMostListed = 100;
  const Graph& graph = merged.graph();
  if (merged.data->columns.empty()) return;
  const std::vector<BoxCosts> boxes = costs_of_boxes(merged);
  write_box(boxes.back(), json.key("costs").begin_object());
  json.end_object();

  std::vector<int> depth(graph.group_count());
  std::vector<GroupId> listed;
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    depth[g] = graph.group_parent[g] == kNone ? 1 : depth[graph.group_parent[g]] + 1;
    const bool differs = std::ranges::any_of(boxes[g], [](const auto& pair) { return pair[0] != pair[1]; });
    if (depth[g] <= kDeepest && differs && graph.attr(graph.group_attrs[g], "body_of") != "fusion")
      listed.push_back(g);
  }
  // The largest are kept, in the graph's order.
  std::ranges::stable_sort(listed, std::greater{}, [&](GroupId g) { return std::ranges::max(boxes[g][0]); });
  listed.resize(std::min(listed.size(), kMostListed));
  std::ranges::sort(listed);
  json.key("boxes").begin_array();
  for (const GroupId g : listed) {
    write_box(boxes[g], json.begin_object().field("box", group_path(graph, g)));
    json.end_object();
  }
  json.end_array();
}

}  // namespace opweave
