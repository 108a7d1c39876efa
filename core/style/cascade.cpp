#include "core/style/cascade.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/query/folded_nodes.h"
#include "core/style/numbers.h"

namespace opweave {
namespace {

// A rule that recolours this few nodes, and this small a share of all, is pointing them out.
constexpr std::size_t kFewNodes = 200, kFewShare = 20, kMarkedPeaks = 12;

struct Range {
  double low = std::numeric_limits<double>::infinity(), high = -low;
};

// Per node: NaN where the scale does not apply.
std::vector<double> scale_values(const BoundRule& bound, const std::string& name, NodeFields& fields) {
  const FieldRef field = fields.find(name);
  if (field.kind == FieldRef::Kind::kUnknown)
    throw InputError(fmt::format("{}: no node has a field '{}'; the nearest is '{}', and {}",
                                 bound.rule->place, name, nearest_word(name, fields.names()),
                                 name == "time" ? "--profile FILE adds times" : "--data FILE adds more"));
  std::vector<double> values(bound.selected.size(), std::nan(""));
  for (NodeId v = 0; v < values.size(); ++v)
    if (bound.selected[v]) values[v] = fields.number(field, v);
  return values;
}

Range range_of(const Rule& rule, const std::vector<double>& values) {
  if (rule.range) return {rule.range->first, rule.range->second};
  Range range;
  for (const double value : values)
    if (!std::isnan(value) && (!rule.logarithmic || value > 0))
      range = {std::min(range.low, value), std::max(range.high, value)};
  return range;
}

std::vector<std::uint8_t> levels_of(const Rule& rule, const std::vector<double>& values, Range range) {
  std::vector<std::uint8_t> levels(values.size());
  if (range.low > range.high) return levels;
  // Halved, so that a difference cannot overflow.
  const auto along = [&](double value) {
    value = std::clamp(value, range.low, range.high);
    return rule.logarithmic ? std::log(value) : value / 2;
  };
  const double low = along(range.low), span = along(range.high) - low;
  for (std::size_t v = 0; v < values.size(); ++v) {
    if (std::isnan(values[v])) continue;
    const double share = span > 0 ? (along(values[v]) - low) / span : 1;
    levels[v] = static_cast<std::uint8_t>(1 + std::lround(share * (kScaleLevels - 1)));
  }
  return levels;
}

// The highest values, if they stand out from the rest.
std::vector<NodeId> peaks_of(const std::vector<double>& values, const std::vector<std::uint8_t>& levels) {
  std::vector<NodeId> high;
  for (NodeId v = 0; v < levels.size(); ++v)
    if (levels[v] > kScaleLevels / 2) high.push_back(v);
  if (high.size() <= kMarkedPeaks) return high;
  std::nth_element(high.begin(), high.begin() + kMarkedPeaks, high.end(),
                   [&](NodeId a, NodeId b) { return values[a] > values[b]; });
  const double next = values[high[kMarkedPeaks]];
  std::erase_if(high, [&](NodeId v) { return values[v] <= next; });
  return high;
}

// Any other rule would give a node the label, shape or visibility of one that it merely stands for.
bool only_paints(const Rule& rule) {
  const Properties& set = rule.properties;
  return !set.label && !set.edge_label && !set.shape && !set.visible && !set.edge_visible && !set.font &&
         !set.font_size && !set.bold && !set.italic && !set.wrap && !set.limit && !set.show;
}

bool is_color_scale(std::size_t scale) { return scale == kFillScale || scale == kEdgeColorScale; }

Properties scaled(const Rule& rule, std::size_t scale, int level) {
  const double share = (level - 1.0) / (kScaleLevels - 1);
  const double width = rule.thinnest + (rule.thickest - rule.thinnest) * share;
  Properties set;
  if (scale == kFillScale) {
    set.fill = palette_color(rule.palette, share);
    set.border = rule.properties.border;
    set.font_color = rule.properties.font_color;
  }
  if (scale == kEdgeColorScale) set.edge_color = palette_color(rule.palette, share);
  if (scale == kBorderWidthScale) set.border_width = width;
  if (scale == kEdgeWidthScale) set.edge_width = width;
  return set;
}

// Splits each outcome by `levels`: 0 leaves a node alone, any other applies `properties_of(level)`.
template <class PropertiesOf>
void refine(Cascade& result, const Rule& rule, const std::vector<std::uint8_t>& levels, int level_count,
            PropertiesOf properties_of) {
  std::vector<std::uint32_t> next(result.outcomes.size() * level_count);
  for (std::size_t v = 0; v < levels.size(); ++v) {
    if (levels[v] == 0) continue;
    std::uint32_t& outcome = result.outcome_of_node[v];
    std::uint32_t& known = next[std::size_t{outcome} * level_count + levels[v] - 1];
    if (known == 0) {
      known = static_cast<std::uint32_t>(result.outcomes.size());
      Cascade::Outcome refined = result.outcomes[outcome];
      const Properties later = properties_of(levels[v]);
      refined.properties.apply(later);
      if (later.fill) refined.filled_by = &rule;
      result.outcomes.push_back(std::move(refined));
    }
    outcome = known;
  }
}

}  // namespace

BoundRule bind_rule(const Rule& rule, NodeFields& fields, FoldedNodes* folded) {
  BoundRule bound;
  bound.rule = &rule;
  bound.selected = select_nodes(rule.match, fields);
  if (folded != nullptr && only_paints(rule))
    folded->reach(rule.match,
                  rule.properties.mark == true ? FoldedNodes::Through::kAny : FoldedNodes::Through::kInstance,
                  bound.selected);
  const std::size_t count = std::count(bound.selected.begin(), bound.selected.end(), 1);
  const bool few = count <= kFewNodes && count * kFewShare <= bound.selected.size();
  if (rule.properties.mark.value_or(few && rule.properties.fill)) bound.marked = nodes_of(bound.selected);
  bound.levels.resize(rule.scales.size());
  for (std::size_t scale = 0; scale < rule.scales.size(); ++scale) {
    if (rule.scales[scale].empty()) continue;
    const std::vector<double> values = scale_values(bound, rule.scales[scale], fields);
    const Range range = range_of(rule, values);
    bound.levels[scale] = levels_of(rule, values, range);
    if (range.low > range.high) continue;
    if (scale == kFillScale && !rule.properties.mark) bound.marked = peaks_of(values, bound.levels[scale]);
    const FieldRef rough = fields.find(kApproximateTime), field = fields.find(rule.scales[scale]);
    const bool is_rough =
        rough.kind == FieldRef::Kind::kData && field.kind == rough.kind && field.index == rough.index;
    const std::string title = !rule.legend.empty() ? rule.legend
                              : is_rough           ? "approximate time"
                                                   : rule.scales[scale];
    bound.scale_legend.push_back(
        {is_color_scale(scale) ? LegendEntry::Kind::kColorScale : LegendEntry::Kind::kWidthScale,
         title + (rule.logarithmic ? " (log)" : ""), rule.palette, amount_text(range.low, fields.unit(field)),
         amount_text(range.high, fields.unit(field))});
  }
  return bound;
}

Cascade cascade(std::span<const BoundRule> rules, NodeId node_count, double zoom) {
  Cascade result;
  result.outcome_of_node.resize(node_count);
  for (const BoundRule& bound : rules) {
    const Rule& rule = *bound.rule;
    if (zoom < rule.min_zoom || zoom >= rule.max_zoom) continue;
    refine(result, rule, bound.selected, 1, [&](int) { return rule.properties; });
    for (std::size_t scale = 0; scale < bound.levels.size(); ++scale)
      if (!bound.levels[scale].empty())
        refine(result, rule, bound.levels[scale], kScaleLevels,
               [&](int level) { return scaled(rule, scale, level); });
  }
  return result;
}

std::vector<double> zoom_steps(std::span<const BoundRule> rules) {
  std::vector<double> steps{0};
  for (const BoundRule& bound : rules)
    for (const double zoom : {bound.rule->min_zoom, bound.rule->max_zoom})
      if (std::isfinite(zoom)) steps.push_back(zoom);
  std::sort(steps.begin(), steps.end());
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  return steps;
}

Color palette_color(std::span<const Color> stops, double share) {
  const double at = std::clamp(share, 0.0, 1.0) * static_cast<double>(stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(at), stops.size() - 2);
  return mix(stops[below], stops[below + 1], at - static_cast<double>(below));
}

}  // namespace opweave
