#include "viewer/model/cost_list.h"

#include <algorithm>
#include <cmath>

namespace opweave {

std::vector<std::string> cost_fields(const ShownGraph& whole) {
  std::vector<std::string> names;
  const NodeFields fields = whole.fields();
  if (fields.find("time").kind != FieldRef::Kind::kUnknown) names.emplace_back("time");
  for (const DataColumn& column : whole.data->columns) {
    const bool is_listed = !names.empty() &&
                           fields.find("data." + column.name).index == fields.find("time").index &&
                           fields.find("time").kind == FieldRef::Kind::kData;
    if (!is_listed && !std::ranges::all_of(column.number, [](double number) { return std::isnan(number); }))
      names.push_back(column.name);
  }
  for (const char* name : {"flops", "bytes", "parameters", "live_bytes"})
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  return names;
}

void CostList::show(const std::shared_ptr<const ShownGraph>& whole, const Settings& settings) {
  if (whole == whole_ && settings == settings_) return;
  const bool has_other_rows =
      whole != whole_ || settings.by != settings_.by || settings.by == CostRows::kEachOp;
  if (has_other_rows || settings.field != settings_.field)
    table_.emplace(*whole, settings.field, settings.by);
  whole_ = whole;
  settings_ = settings;
  if (has_other_rows) {
    // A stack's blocks are shown at once, unless they would bury all that follows them.
    constexpr std::size_t kMostOpenChildren = 48, kFewRows = 16, kFewestRows = 3;
    const std::vector<CostRow>& rows = table_->rows;
    children_.assign(rows.size() + 1, {});
    for (std::int32_t r = 0; r < std::ssize(rows); ++r)
      if (rows[r].greatest != kNone)
        (rows[r].parent == kNone ? children_.back() : children_[rows[r].parent]).push_back(r);
    is_open_.assign(rows.size(), false);
    for (const std::int32_t r : children_.back())
      is_open_[r] = children_[r].size() <= kMostOpenChildren &&
                    (children_.back().size() <= kFewestRows ||
                     (children_.back().size() <= kFewRows && rows[r].name.find("×") != std::string::npos));
  }
  sort();
  list_lines();
}

void CostList::toggle(std::int32_t row) {
  is_open_[row] = !is_open_[row];
  list_lines();
}

void CostList::sort() {
  const std::vector<CostRow>& rows = table_->rows;
  const auto is_less = [&](std::int32_t a, std::int32_t b) {
    if (settings_.order == Order::kName) return rows[a].name < rows[b].name;
    if (settings_.order == Order::kOps) return rows[a].ops < rows[b].ops;
    return settings_.order == Order::kValue &&
           std::fmax(rows[a].value, -HUGE_VAL) < std::fmax(rows[b].value, -HUGE_VAL);
  };
  for (std::vector<std::int32_t>& siblings : children_) {
    std::ranges::sort(siblings);
    std::ranges::stable_sort(siblings, [&](std::int32_t a, std::int32_t b) {
      return settings_.descends ? is_less(b, a) : is_less(a, b);
    });
  }
}

void CostList::list_lines() {
  lines_.clear();
  for (std::vector<Line> pending{{static_cast<std::int32_t>(children_.size() - 1), -1}}; !pending.empty();) {
    const Line line = pending.back();
    pending.pop_back();
    if (line.depth >= 0) lines_.push_back(line);
    if (line.depth >= 0 && !is_open_[line.row]) continue;
    for (auto child = children_[line.row].rbegin(); child != children_[line.row].rend(); ++child)
      pending.push_back({*child, line.depth + 1});
  }
}

MemoryCurve::MemoryCurve(const Document& document)
    : whole(document.whole), nodes(whole->graph().node_count()) {
  NodeFields fields = whole->fields();
  const FieldRef field = fields.find("live_bytes");
  points.resize(std::min<std::size_t>(kMostPoints, whole->graph().node_count()));
  for (NodeId v = 0; v < whole->graph().node_count(); ++v) {
    const double bytes = fields.number(field, v);
    for (Point* point :
         {&points[static_cast<std::size_t>(place_of(v) * static_cast<double>(points.size()))], &peak})
      if (bytes > point->bytes) *point = {v, bytes};
  }
  std::erase_if(points, [](const Point& point) { return point.node == kNone; });
  const std::optional<Comparison>& comparison = document.source->comparison;
  if (points.empty() || (field.kind != FieldRef::Kind::kMeasure && !comparison)) return;
  const Memory& memory = (comparison ? comparison->own : whole->analyses)->memory();
  const auto here = [&](NodeId v) { return comparison && v != kNone ? comparison->node_of_own[v] : v; };
  if (memory.peak_node != kNone) peak.node = here(memory.peak_node);
  for (const Memory::Value& value : memory.at_peak)
    at_peak.push_back({value.bytes, here(value.maker), here(value.last_user)});
}

}  // namespace opweave
