#include "importers/onnx/control_flow.h"

#include <algorithm>

namespace opweave::onnx {
namespace {

void infer_if(Call& call, const ReadSubgraph& read) {
  const std::vector<Fact> first = read(0, {}), second = read(1, {});
  const auto holder =
      std::ranges::find_if(call.attributes, [](const Attribute& a) { return !a.graphs.empty(); });
  const std::optional<std::int64_t> condition = call.scalar(0).whole().number();
  const bool takes_first = (condition != 0) == (holder->name == "then_branch");
  for (std::size_t i = 0; i < std::min({first.size(), second.size(), call.results.size()}); ++i)
    call.results[i] = !condition ? either(first[i], second[i]) : takes_first ? first[i] : second[i];
}

// The sizes that differ between trips become unknown. Returns whether any did.
bool widen(Fact& carried, const Fact& next) {
  bool changed = carried.is_ranked && (!next.is_ranked || next.rank() != carried.rank());
  if (changed) carried = either(carried, next);
  for (std::int64_t i = 0; i < carried.rank(); ++i)
    if (!carried.shape[i].is_unknown() && carried.shape[i] != next.shape[i]) {
      carried.shape[i] = {};
      changed = true;
    }
  return changed;
}

// One value for each trip, along a new axis.
Fact stacked(const Fact& each, const SizeExpr& trips, std::int64_t axis) {
  Fact all{each.element};
  if (!each.is_ranked || axis < -each.rank() - 1 || axis > each.rank() || each.shape.size() >= kHighestRank)
    return all;
  all.set_shape(each.shape);
  all.shape.insert(all.shape.begin() + index_of(axis, each.rank() + 1), trips);
  return all;
}

void infer_loop(Call& call, const ReadSubgraph& read, bool may_reread) {
  constexpr int kMostReadings = 3;
  const bool starts_true = !call.has(1) || call.scalar(1).real == 1;
  std::vector<Fact> arguments{{element::kInt64, call.in(0).is_ranked || !call.has(0), call.in(0).shape},
                              {element::kBool, call.in(1).is_ranked || !call.has(1), call.in(1).shape}};
  // The body runs only while the condition holds.
  if (arguments[1].small_count() == 1) arguments[1].values = {Number::of(1)};
  for (std::size_t i = 2; i < call.inputs.size(); ++i) arguments.push_back(either(call.in(i), call.in(i)));
  std::vector<Fact> results;
  for (int reading = may_reread ? 1 : kMostReadings, changed = 1; changed != 0; ++reading) {
    for (std::size_t i = 2; reading == kMostReadings && i < arguments.size(); ++i) widen(arguments[i], {});
    results = read(0, arguments);
    if (results.size() + 1 < arguments.size()) return;
    changed = 0;
    for (std::size_t i = 2; i < arguments.size(); ++i) changed += widen(arguments[i], results[i - 1]) ? 1 : 0;
  }
  const bool runs_to_the_end =
      !call.has(1) || (starts_true && results[0].values.size() == 1 && results[0].values[0].real == 1);
  const SizeExpr trips = runs_to_the_end ? greatest(call.scalar(0).whole(), 0) : SizeExpr();
  for (std::size_t i = 0; i < std::min(call.results.size(), results.size() - 1); ++i)
    call.results[i] = i + 2 < arguments.size() ? either(arguments[i + 2], results[i + 1])
                                               : stacked(results[i + 1], trips, 0);
}

void infer_scan(Call& call, const ReadSubgraph& read) {
  const std::int64_t scanned = call.integer("num_scan_inputs", 0), count = std::ssize(call.inputs);
  // Opset 8 had lengths first, which were mostly left out, and a batch axis.
  if (scanned < 1 || scanned > count || !call.has(0)) return;
  const std::int64_t states = count - scanned;
  const auto axis_of = [&](std::string_view name, std::int64_t i) {
    const Attribute* axes = call.attribute(name);
    return axes != nullptr && i < std::ssize(axes->integers) ? axes->integers[i] : 0;
  };
  std::vector<Fact> arguments;
  SizeExpr trips;
  for (std::int64_t i = 0; i < count; ++i) {
    Fact& argument = arguments.emplace_back(either(call.in(i), call.in(i)));
    if (i < states) continue;
    const std::int64_t axis = axis_of("scan_input_axes", i - states);
    if (axis < -argument.rank() || axis >= argument.rank()) {
      argument = {argument.element};
      continue;
    }
    trips = call.size(i, axis);
    argument.shape.erase(argument.shape.begin() + index_of(axis, argument.rank()));
  }
  const std::vector<Fact> results = read(0, arguments);
  for (std::int64_t i = 0; i < std::min(std::ssize(call.results), std::ssize(results)); ++i)
    call.results[i] =
        i < states ? arguments[i] : stacked(results[i], trips, axis_of("scan_output_axes", i - states));
}

}  // namespace

void infer_control_flow(Call& call, std::size_t subgraphs, const ReadSubgraph& read, bool may_reread) {
  if (call.attributes.size() > kMostAttributes) return;
  if (call.op == "If" && subgraphs == 2) infer_if(call, read);
  if (call.op == "Loop" && subgraphs == 1) infer_loop(call, read, may_reread);
  if (call.op == "Scan" && subgraphs == 1) infer_scan(call, read);
}

}  // namespace opweave::onnx
