// ONNX Runtime and TensorRT name what they time after the model's nodes, also where they have fused several.
#include <algorithm>
#include <unordered_map>

#include "core/analysis/flow.h"
#include "importers/profile/placement.h"

namespace opweave::profile {
namespace {

class Names {
 public:
  explicit Names(const Graph& graph) : graph_(graph), node_of_(graph.strings.size(), kNone) {
    for (NodeId v = graph.node_count(); v-- > 0;)
      if (graph.kind[v] == NodeKind::kOp && graph.name[v] != kEmptyString) node_of_[graph.name[v]] = v;
  }

  [[nodiscard]] NodeId exactly(std::string_view name) const { return node_of_[graph_.strings.find(name)]; }

  // An optimiser adds to a name: `fused /fc/Gemm`, `/q/MatMul/MatmulTransposeFusion/`, `/conv/Conv_token_3`.
  [[nodiscard]] NodeId within(std::string_view name) const {
    constexpr int kMostSuffixes = 6;
    if (name.starts_with("fused ")) name.remove_prefix(name.find(' ') + 1);
    for (int cut = 0; cut <= kMostSuffixes && exactly(name) == kNone; ++cut)
      name = name.substr(0, name.find_last_of("/_"));
    return exactly(name);
  }

  // A layer lists its nodes, as in `PWN(a + b, c)`, or the first and the last, as in `{ForeignNode[a...z]}`.
  [[nodiscard]] std::vector<NodeId> in_layer(std::string_view name) const {
    if (exactly(name) != kNone) return {exactly(name)};
    std::vector<NodeId> nodes;
    if (name.starts_with("Reformatting") && name.rfind(" to ") != std::string_view::npos)
      name.remove_prefix(name.rfind(" to "));
    const bool is_range = name.find("...") != std::string_view::npos;
    while (!name.empty()) {
      const std::size_t end = std::min(name.find_first_of(" ,()[]{}|"), name.find("..."));
      if (const NodeId v = within(name.substr(0, end)); v != kNone) nodes.push_back(v);
      name.remove_prefix(
          std::min(name.size(), end == std::string_view::npos ? end : end + (name[end] == '.' ? 3 : 1)));
    }
    if (!is_range || nodes.size() < 2) return nodes;
    const auto [first, last] = std::ranges::minmax(nodes);
    nodes.clear();
    for (NodeId v = first; v <= last; ++v)
      if (graph_.kind[v] == NodeKind::kOp) nodes.push_back(v);
    return nodes;
  }

 private:
  const Graph& graph_;
  std::vector<NodeId> node_of_;
};

// Small models share names such as `/fc/Gemm`, so most of the graph's products must have run as well. If all
// of several have, the optimiser's own nodes may take any time.
void check_model(const Trace& trace, const Placement& placement, const Analyses& graph) {
  const Flow& flow = graph.flow();
  std::vector<bool> has_run(flow.verb.size());
  double total = 0, placed = 0;
  for (const Sample& sample : placement.samples) {
    total += sample.us;
    if (sample.node != kNone) placed += sample.us, has_run[sample.node] = true;
  }
  std::int64_t ran = 0, missing = 0;
  for (std::size_t v = 0; v < has_run.size(); ++v)
    if (is_linear(flow.verb[v])) ++(has_run[v] ? ran : missing);
  if ((2 * placed < total && (missing > 0 || ran < 3)) || std::ranges::count(has_run, true) == 0)
    fail_other_model(trace,
                     "most of its time is in nodes that this graph lacks. If the runtime has optimised the "
                     "model, draw the optimised one");
  if (2 * ran < missing) fail_other_model(trace, "most of this graph's matrix products are not in it");
}

// A convolution that was fused with the ops behind it is named after the last one's result.
NodeId convolution_before(const Flow& flow, NodeId last) {
  constexpr int kFurthest = 3;
  const Graph& graph = flow.graph;
  NodeId v = last;
  for (int step = 0;
       step < kFurthest && !is_linear(flow.verb[v]) && graph.first_operand[v] < graph.first_operand[v + 1];
       ++step)
    v = graph.tail[graph.first_operand[v]];
  return is_linear(flow.verb[v]) ? v : last;
}

// The optimiser names some nodes by their op alone. SkipLayerNormalization stands for the next
// LayerNormalization.
NodeId next_with_op(const Graph& graph, NodeId previous, std::string_view op) {
  constexpr NodeId kFurthest = 32;
  for (NodeId v = previous + 1; previous != kNone && v < std::min(previous + kFurthest, graph.node_count());
       ++v)
    if (graph.kind[v] == NodeKind::kOp && graph.op[v] != kEmptyString &&
        op.ends_with(graph.strings[graph.op[v]]))
      return v;
  return kNone;
}

}  // namespace

Placement place_onnx_nodes(const Trace& trace, const Analyses& analyses) {
  const Graph& graph = analyses.graph();
  const Names names(graph);
  const Events events = events_of(trace, Event::Kind::kOnnxNode),
               runs = events_of(trace, Event::Kind::kOnnxRun);
  const std::vector<double> times = own_times(events, find_parents(events));
  // A node without a name is called after its op and its number, and only its order among its like is left.
  std::unordered_map<std::string_view, std::vector<NodeId>> with_op;
  std::unordered_map<StringId, std::vector<std::int64_t>> numbers;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.kind[v] == NodeKind::kOp) with_op[graph.strings[graph.op[v]]].push_back(v);
  for (const Event* event : events) numbers[event->detail].push_back(event->id);
  for (auto& [op, list] : numbers) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  Placement placement{.samples = {}, .runs = std::max<std::int32_t>(std::ssize(runs), 1)};
  for (std::size_t i = 0; i < events.size(); ++i) {
    const std::string_view name = trace.strings[events[i]->name], op = trace.strings[events[i]->detail];
    const std::vector<std::int64_t>& like = numbers[events[i]->detail];
    NodeId v = names.exactly(name);
    if (v == kNone && name == std::string(op) + "_" + std::to_string(events[i]->id) &&
        with_op[op].size() == like.size())
      v = with_op[op][std::ranges::lower_bound(like, events[i]->id) - like.begin()];
    if (v == kNone && (v = names.within(name)) != kNone) {
      placement.is_approximate = true;
      if (op.ends_with("Conv")) v = convolution_before(analyses.flow(), v);
    }
    const auto later = std::ranges::upper_bound(runs, events[i]->start, {}, &Event::start) - runs.begin();
    placement.samples.push_back({times[i], std::max(static_cast<std::int32_t>(later) - 1, 0), v});
  }
  check_model(trace, placement, analyses);
  NodeId previous = kNone;
  for (std::size_t i = 0; i < events.size(); ++i) {
    NodeId& v = placement.samples[i].node;
    if (v == kNone && (v = next_with_op(graph, previous, trace.strings[events[i]->detail])) != kNone)
      placement.is_approximate = true;
    if (v != kNone) previous = v;
  }
  return placement;
}

Placement place_layers(const Trace& trace, const Analyses& graph) {
  const Names names(graph.graph());
  Placement placement;
  for (const Event* event : events_of(trace, Event::Kind::kLayer)) {
    const std::vector<NodeId> nodes = names.in_layer(trace.strings[event->name]);
    if (nodes.empty()) placement.samples.push_back({event->duration});
    const std::vector<double> shares = shares_of(nodes, graph);
    for (std::size_t i = 0; i < nodes.size(); ++i)
      placement.samples.push_back({event->duration * shares[i], 0, nodes[i]});
    placement.is_approximate |= nodes.size() > 1;
  }
  check_model(trace, placement, graph);
  return placement;
}

}  // namespace opweave::profile
