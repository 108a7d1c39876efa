// The table of costs and the curve of memory, as the user has set them up. Both are about the source graph.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/costs/memory.h"
#include "engine/cost_table.h"
#include "engine/document.h"

namespace opweave {

// The fields that are worth a table: a profile's time, the user's numbers, and the static costs.
std::vector<std::string> cost_fields(const ShownGraph& whole);

class CostList {
 public:
  enum class Order : std::uint8_t { kGraph, kName, kOps, kValue };
  struct Settings {
    std::string field;
    CostRows by = CostRows::kParts;
    Order order = Order::kValue;
    bool descends = true;
    bool operator==(const Settings&) const = default;
  };
  struct Line {
    std::int32_t row, depth;
  };

  // Does only the work that a change calls for.
  void show(const std::shared_ptr<const ShownGraph>& whole, const Settings& settings);
  // Shows or hides the rows within a row.
  void toggle(std::int32_t row);

  // These are valid after `show`.
  [[nodiscard]] const CostTable& table() const { return *table_; }
  // The rows in view, each before those within it.
  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] bool has_children(std::int32_t row) const { return !children_[row].empty(); }
  [[nodiscard]] bool is_open(std::int32_t row) const { return is_open_[row]; }

 private:
  void sort();
  void list_lines();

  std::shared_ptr<const ShownGraph> whole_;
  Settings settings_;
  std::optional<CostTable> table_;
  std::vector<std::vector<std::int32_t>> children_;  // Per row, and last those at the top.
  std::vector<bool> is_open_;
  std::vector<Line> lines_;
};

struct MemoryCurve {
  static constexpr std::size_t kMostPoints = 512;

  explicit MemoryCurve(const Document& document);

  // Of a node of the source, from 0 to 1.
  [[nodiscard]] double place_of(NodeId v) const { return (v + 0.5) / nodes; }

  struct Point {
    NodeId node = kNone;  // The one with the most in its stretch of the file.
    double bytes = 0;
  };
  std::shared_ptr<const ShownGraph> whole;
  double nodes;
  std::vector<Point> points;  // Empty if the sizes are unknown.
  Point peak;
  std::vector<Memory::Value> at_peak;
};

}  // namespace opweave
