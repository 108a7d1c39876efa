// Gives each of PyTorch's events to a node: by the node's name round it, or else by the order of the ops.
#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "importers/profile/torch_order.h"

namespace opweave::profile {
namespace {

class TorchPlacer {
 public:
  TorchPlacer(const Trace& trace, const Analyses& analyses)
      : trace_(trace), analyses_(analyses), graph_(analyses.graph()), ops_(trace), samples_(events_.size()) {}

  Placement place() && {
    Placement placement;
    placement.runs = place_by_labels();
    if (placement.runs == 0) placement.runs = place_by_order(ops_, analyses_, samples_);
    if (placement.runs == 0)
      fail_other_model(trace_,
                       "its ops do not follow this graph's in order and shapes. Profile the model with "
                       "record_shapes=True, on inputs of the shapes that the graph has");
    pass_up();
    pass_on();
    measure();
    std::erase_if(samples_, [](const Sample& sample) { return sample.us == 0 && sample.node == kNone; });
    placement.samples = std::move(samples_);
    return placement;
  }

 private:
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

  // An op that the graph lacks belongs to the node of the ops within it, if they agree on one.
  void pass_up() {
    std::vector<bool> has_several(events_.size());
    for (auto i = static_cast<std::int32_t>(events_.size()); i-- > 0;) {
      const std::int32_t parent = ops_.parent[i];
      if (has_several[i]) samples_[i] = {};
      if (parent == kNone || !ops_.is_op(parent) || (samples_[i].node == kNone && !has_several[i])) continue;
      const NodeId known = samples_[parent].node;
      has_several[parent] =
          has_several[parent] || has_several[i] || (known != kNone && known != samples_[i].node);
      samples_[parent] = samples_[i];
    }
  }

  // An op belongs to the node of the op round it, and a backward function to that of its forward op. In a
  // fused layer, which has no one node, it goes with the op before it.
  void pass_on() {
    std::unordered_map<std::int64_t, Sample> of_sequence;
    std::int32_t run = 0, latest = kNone;
    for (std::int32_t i = 0; i < std::ssize(events_); ++i) {
      Sample& sample = samples_[i];
      if (const std::int32_t parent = ops_.parent[i]; sample.node == kNone && parent != kNone)
        sample = samples_[samples_[parent].node == kNone && ops_.is_op(parent) ? std::max(parent, latest)
                                                                               : parent];
      if (sample.node != kNone) latest = i;
      if (ops_.backward_of[i] == kNone && events_[i]->sequence >= 0)
        of_sequence[events_[i]->sequence] = sample;
      if (const auto found =
              ops_.backward_of[i] == i ? of_sequence.find(events_[i]->sequence) : of_sequence.end();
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
    const std::vector<double> own = own_times(events_, ops_.parent);
    std::vector<bool> is_in_op(events_.size());
    for (std::int32_t i = 0; i < std::ssize(events_); ++i) {
      is_in_op[i] = ops_.is_op(i) || (ops_.parent[i] != kNone && is_in_op[ops_.parent[i]]);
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
  const Analyses& analyses_;
  const Graph& graph_;
  TorchOps ops_;
  const Events& events_ = ops_.events;
  std::vector<Sample> samples_;  // Per event.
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
