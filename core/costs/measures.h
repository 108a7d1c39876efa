// The costs as fields: numbers that each node of a view has for all that it stands for.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/query/fields.h"

namespace opweave {

enum class Measure : std::uint8_t { kFlops, kMatmulFlops, kBytes, kParameters, kLiveBytes, kUncounted };
inline constexpr std::array<std::string_view, 6> kMeasureNames{"flops",      "matmul_flops", "bytes",
                                                               "parameters", "live_bytes",   "uncounted"};

// The column that stands in for a measure where the graph cannot tell it. A file that leaves ops out must not
// seem to hold one called "matmul".
constexpr std::string_view column_for(std::string_view measure) {
  return measure == "matmul_flops" ? "linear_flops" : measure;
}

// What is left of a graph in a view no longer tells these. Its nodes can state them instead, in attributes
// such as `cost.flops`.
inline constexpr std::array kStatedMeasures{Measure::kFlops, Measure::kMatmulFlops, Measure::kLiveBytes,
                                            Measure::kUncounted};
inline constexpr std::string_view kStatedPrefix = "cost.";
bool states_costs(const Graph& graph);

// How the numbers of several nodes become one.
enum class Combine : std::uint8_t { kSum, kLeast, kGreatest };

// What the name of a field or a column tells of its numbers.
struct Quantity {
  Unit unit = Unit::kUnknown;
  Combine combine = Combine::kSum;
  bool is_cost = false;  // It has a total, to which a second drawing of a node must not add.
};
Quantity quantity_named(std::string_view name);
inline Combine combine_for(std::string_view name) { return quantity_named(name).combine; }

// Either may be NaN, for no number.
double combined(Combine how, double a, double b);

// Per node of `graph`, which is the source or a view of it. NaN where nothing can be told.
std::vector<double> measure_nodes(Measure measure, const Graph& graph, const Provenance& provenance);

}  // namespace opweave
