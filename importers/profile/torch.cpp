// PyTorch's events name ops, not nodes. Unless each node's name was put round its op, they are lined up with
// the graph's ops by order, name and shapes.
#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "core/analysis/flow.h"
#include "core/hash.h"
#include "core/query/fields.h"
#include "importers/profile/alignment.h"
#include "importers/profile/placement.h"

namespace opweave::profile {
namespace {

constexpr std::string_view kBackwardFunction = "autograd::engine::evaluate_function";

// Equal for `aten::add_`, `aten.add.Tensor` and fx's `iadd`.
std::string plain_name(std::string_view op) {
  std::vector<std::string> words = words_of_op(op);
  std::erase_if(words, [](const std::string& word) {
    return word.empty() || word == "torch" || word == "ops" || word == "nn" || word == "functional" ||
           word == "c";
  });
  if (words.empty()) return {};
  const std::string& name = words[words.size() > 1 ? 1 : 0];
  const std::string plain = name == "iadd"      ? "add"
                            : name == "imul"    ? "mul"
                            : name == "truediv" ? "div"
                                                : name;
  return op.find("backward") == std::string_view::npos ? plain : plain + " backward";
}

// Of the first two inputs that have dimensions, as the trace lists them: `[[ 1 16][][ 8]]`.
std::uint64_t hash_recorded_shapes(std::string_view text, int wanted) {
  std::uint64_t hash = 0;
  for (std::size_t at = 0; wanted > 0 && (at = text.find("[ ", at)) != std::string_view::npos; --wanted) {
    const std::size_t end = std::min(text.find(']', at), text.size());
    for (++at; at < end;) {
      const std::size_t next = std::min(text.find(' ', at + 1), end);
      hash = hash_pair(hash, static_cast<std::uint64_t>(
                                 std::fmin(std::fmax(parse_number(text.substr(at, next - at)), 0), 1e18)));
      at = next;
    }
  }
  return hash;
}

std::uint64_t hash_operand_shapes(const Flow& flow, NodeId v, int wanted) {
  std::uint64_t hash = 0;
  for (EdgeId e = flow.graph.first_operand[v]; e < flow.graph.first_operand[v + 1] && wanted > 0; ++e) {
    const ValueType& type = flow.types.of_edge(e);
    if (std::isnan(type.elements()) || !type.members.empty()) return 0;
    for (const Dimension& dimension : type.dimensions) hash = hash_pair(hash, dimension.size.value_or(0));
    wanted -= !type.dimensions.empty();
  }
  return hash;
}

class TorchPlacer {
 public:
  TorchPlacer(const Trace& trace, const Analyses& analyses)
      : trace_(trace),
        flow_(analyses.flow()),
        graph_(analyses.graph()),
        events_(events_of(trace, Event::Kind::kTorchOp)),
        parent_(find_parents(events_)),
        samples_(events_.size()),
        backward_of_(events_.size(), kNone) {
    for (std::int32_t i = 0; i < std::ssize(events_); ++i)
      backward_of_[i] = name(i).starts_with(kBackwardFunction) ? i
                        : parent_[i] == kNone                  ? kNone
                                                               : backward_of_[parent_[i]];
  }

  Placement place() && {
    Placement placement;
    placement.runs = place_by_labels();
    if (placement.runs == 0) placement.runs = place_by_order();
    pass_on();
    measure();
    std::erase_if(samples_, [](const Sample& sample) { return sample.us == 0 && sample.node == kNone; });
    placement.samples = std::move(samples_);
    return placement;
  }

 private:
  [[nodiscard]] std::string_view name(std::int32_t i) const { return trace_.strings[events_[i]->name]; }
  // Others only wrap ops: a backward function, or a compiled region.
  [[nodiscard]] bool is_op(std::int32_t i) const {
    const std::string_view own = name(i);
    return (own.find("::") != std::string_view::npos && own.find("autograd::") == std::string_view::npos) ||
           own.starts_with("triton_") || own.starts_with("cpp_fused");
  }

  // Returns the number of runs, or 0 if the labels are not the graph's names.
  std::int32_t place_by_labels() {
    const std::vector<NodeId> node_of = ops_by_name(trace_, graph_);
    Events labels = events_of(trace_, Event::Kind::kTorchLabel);
    std::erase_if(labels, [&](const Event* label) { return node_of[label->name] == kNone; });
    std::vector<bool> is_named(graph_.node_count());
    for (const Event* label : labels) is_named[node_of[label->name]] = true;
    if (labels.empty() || 10 * std::ranges::count(is_named, true) < 9 * graph_.ops_top_level) return 0;
    const std::vector<std::int32_t> runs = count_off_runs(labels);
    for (std::size_t i = 0; i < events_.size(); ++i) {
      const auto label =
          std::ranges::upper_bound(labels, events_[i]->start, {}, &Event::start) - labels.begin() - 1;
      if (label >= 0 && events_[i]->start <= labels[label]->end() &&
          events_[i]->thread == labels[label]->thread)
        samples_[i] = {.run = runs[label], .node = node_of[labels[label]->name]};
    }
    return runs.back() + 1;
  }

  // The graph's ops that the trace has by name. If it has no products, the first op is the landmark.
  std::vector<Step> list_steps(std::vector<NodeId>& nodes) {
    std::unordered_map<StringId, std::int32_t> op_of;
    std::vector<Step> steps;
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      if (graph_.kind[v] != NodeKind::kOp || flow_.holds_body(v)) continue;
      const auto [op, is_new] = op_of.try_emplace(graph_.op[v]);
      if (is_new)
        op->second = static_cast<std::int32_t>(words_.find(plain_name(graph_.strings[graph_.op[v]])));
      const bool is_product = is_linear(flow_.verb[v]);
      if (op->second == kEmptyString && !is_product) continue;
      // An export repeats the heads of attention's keys, where an eager run shares them.
      const int inputs = is_product && flow_.verb[v] != Verb::kAttention ? 2 : 1;
      inputs_compared_[op->second] = inputs;
      steps.push_back({op->second, hash_operand_shapes(flow_, v, inputs), is_product});
      nodes.push_back(v);
    }
    if (!steps.empty() && std::ranges::none_of(steps, &Step::is_landmark))
      for (Step& step : steps) step.is_landmark = step.op == steps.front().op;
    return steps;
  }

  std::int32_t place_by_order() {
    std::unordered_map<StringId, std::int32_t> op_of;
    for (std::int32_t i = 0; i < std::ssize(events_); ++i)
      if (const auto [op, is_new] = op_of.try_emplace(events_[i]->name); is_new && is_op(i))
        op->second = static_cast<std::int32_t>(words_.intern(plain_name(name(i))));
    inputs_compared_.resize(words_.size());
    std::vector<NodeId> nodes;
    const std::vector<Step> steps = list_steps(nodes);
    // An op that the graph lacks may have been decomposed into the ones within it.
    std::vector<std::int32_t> outermost;
    std::vector<bool> is_taken(events_.size());
    for (std::int32_t i = 0; i < std::ssize(events_); ++i) {
      const std::int32_t op = op_of[events_[i]->name];
      is_taken[i] = parent_[i] != kNone && is_taken[parent_[i]];
      if (!is_taken[i] && op != kEmptyString && inputs_compared_[op] > 0)
        is_taken[i] = true, outermost.push_back(i);
    }
    enum class Passes : std::uint8_t { kForward, kBackward, kBoth };
    for (const Passes passes : {Passes::kForward, Passes::kBackward, Passes::kBoth}) {
      std::vector<std::int32_t> chosen = outermost;
      std::erase_if(chosen, [&](std::int32_t i) {
        return passes == (backward_of_[i] == kNone ? Passes::kBackward : Passes::kForward);
      });
      std::vector<Step> ran;
      for (const std::int32_t i : chosen) {
        const std::int32_t op = op_of[events_[i]->name];
        ran.push_back({op, hash_recorded_shapes(trace_.strings[events_[i]->detail], inputs_compared_[op])});
      }
      const Alignment alignment = align(ran, steps);
      if (!alignment.is_whole) continue;
      for (std::size_t k = 0; k < chosen.size(); ++k)
        if (const auto [run, step] = alignment.of_event[k]; step != kNone)
          samples_[chosen[k]] = {.run = run, .node = nodes[step]};
      return alignment.runs;
    }
    fail_other_model(trace_,
                     "its ops do not follow this graph's in order and shapes. Profile the model on inputs of "
                     "the shapes that the graph has");
  }

  // An op belongs to the node of the op round it, and a backward function to that of its forward op.
  void pass_on() {
    std::unordered_map<std::int64_t, Sample> of_sequence;
    std::int32_t run = 0;
    for (std::int32_t i = 0; i < std::ssize(events_); ++i) {
      Sample& sample = samples_[i];
      if (sample.node == kNone && parent_[i] != kNone) sample = samples_[parent_[i]];
      if (backward_of_[i] == kNone && events_[i]->sequence >= 0) of_sequence[events_[i]->sequence] = sample;
      if (const auto found =
              backward_of_[i] == i ? of_sequence.find(events_[i]->sequence) : of_sequence.end();
          found != of_sequence.end())
        sample = {
            .run = found->second.run, .node = found->second.node, .is_backward = found->second.node != kNone};
      run = sample.run = sample.node == kNone ? run : sample.run;
    }
  }

  // On a GPU, an op's time is that of its kernels.
  void measure() {
    std::unordered_map<std::int64_t, double> on_device;
    for (const Event& event : trace_.events)
      if (event.kind == Event::Kind::kTorchKernel) on_device[event.id] += event.duration;
    const std::vector<double> own = own_times(events_);
    std::vector<bool> is_in_op(events_.size());
    for (std::int32_t i = 0; i < std::ssize(events_); ++i) {
      is_in_op[i] = is_op(i) || (parent_[i] != kNone && is_in_op[parent_[i]]);
      const auto kernels = on_device.find(events_[i]->id);
      samples_[i].us = on_device.empty()            ? (is_in_op[i] ? own[i] : 0)
                       : kernels == on_device.end() ? 0
                                                    : std::exchange(kernels->second, 0);
    }
    double unclaimed = 0;
    for (const auto& entry : on_device) unclaimed += entry.second;
    samples_.push_back({unclaimed});
  }

  const Trace& trace_;
  const Flow& flow_;
  const Graph& graph_;
  Events events_;
  // Per event.
  std::vector<std::int32_t> parent_;
  std::vector<Sample> samples_;
  std::vector<std::int32_t> backward_of_;  // The backward function that it is, or lies in.
  StringTable words_;                      // The plain names of the ops that ran.
  std::vector<int> inputs_compared_;       // Per word; 0 if the graph has no such op.
};

}  // namespace

Placement place_torch_ops(const Trace& trace, const Analyses& graph) {
  constexpr std::array<std::string_view, 9> kOthers{"graphdef", "hlo",       "jaxpr",    "onnx",  "relax",
                                                    "relay",    "stablehlo", "tensorrt", "tflite"};
  if (const std::string& format = graph.graph().format; std::ranges::count(kOthers, format) > 0)
    fail_other_model(trace, "it times the ops of PyTorch, and this graph is " + format);
  return TorchPlacer(trace, graph).place();
}

}  // namespace opweave::profile
