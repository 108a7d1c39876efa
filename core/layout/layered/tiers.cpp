// A column is as wide as its widest layer. An optimiser updates a thousand weights side by side, and a loop
// unpacks hundreds of values at once, in layers far wider than the rest. This pass finds such *wide runs* of
// layers, and spreads each over more layers of a moderate width.
//
// It is list scheduling, from the bottom up and depth first, so an op's operands come to lie just above it,
// and few values wait in lanes. A tall piece gets a layer without small nodes, whose room would be mostly
// empty.
#include <algorithm>
#include <climits>
#include <numeric>
#include <unordered_map>

#include "core/layout/layered/layer_widths.h"

namespace opweave::layered {
namespace {

// The constants were chosen by the nodes' size at 4K, over 28 exported models and XLA dumps.
// In a drawing of many columns, layers are filled to this multiple of the median layer's width, or to this
// share of the square root of their area.
constexpr double kTimesMedian = 1.5, kShareOfSide = 0.06;
// A drawing of one column is left alone up to this width.
constexpr double kEasyWidth = 60.0 * kInch;
// A drawing takes about this many times the area of its layers.
constexpr double kLooseness = 2.5;
// A run is rearranged only if some layer exceeds its limit by this factor.
constexpr double kOutsize = 1.25;
// A run stays as it is if its lanes would take more room than this many times its nodes'. The nodes of a
// mesh, for one, cannot wait for each other.
constexpr double kMostLaneRoom = 2, kLanePitch = 0.05 * kInch;
constexpr int kLongestLull = 3;
// An edge of a node with more neighbours than this shares a trunk with the others.
constexpr int kHubDegree = 8;
// A piece is tall if its height is more than this, and then admits only this much beside it that is not.
constexpr Length kTall = 5 * kInch, kBesideTall = 3 * kInch;

// What a variable takes of a layer, or what a layer holds.
struct Load {
  std::int64_t width = 0, small_width = 0;
  Length height = 0;
  int nodes = 0;

  [[nodiscard]] Load with(const Load& other) const {
    const Load& taller = height < other.height ? other : *this;
    const Load& lower = height < other.height ? *this : other;
    return {.width = width + other.width,
            .small_width =
                taller.small_width + (2 * lower.height < taller.height ? lower.width : lower.small_width),
            .height = taller.height,
            .nodes = nodes + other.nodes};
  }
  [[nodiscard]] bool fits(double limit) const {
    return nodes < 2 ||
           (static_cast<double>(width) <= limit && (height <= kTall || small_width <= kBesideTall));
  }
};

struct Run {
  int first, last;
  double limit;  // The width to which its layers are filled.
};

double median_width(std::span<const Load> layers) {
  std::vector<std::int64_t> widths;
  for (const Load& layer : layers)
    if (layer.height <= kTall) widths.push_back(layer.width);
  const auto middle = widths.begin() + std::ssize(widths) / 2;
  std::ranges::nth_element(widths, middle);
  return widths.empty() ? 0 : static_cast<double>(*middle);
}

double area_of(std::span<const Load> layers, Length layer_gap, Length tallest = INT32_MAX) {
  double area = 0;
  for (const Load& layer : layers)
    if (layer.height <= tallest) area += static_cast<double>(layer.width) * (layer.height + layer_gap);
  return area;
}

// The layers above and below layer `divide`, each with their limit. Nothing, if the layers had better stay.
std::vector<Run> find_limits(const LayoutInput& input, const LayerGoal& goal, std::span<const Load> layers,
                             int divide) {
  const double area = area_of(layers, input.layer_gap), shape = 1.0 * goal.aspect.width / goal.aspect.height;
  const double column_height =
      goal.column_height > 0 ? goal.column_height : std::sqrt(kLooseness * area / shape);
  double height = 0;
  for (const Load& layer : layers) height += layer.height + input.layer_gap;
  const bool has_columns = goal.column_height > 0 || divide < std::ssize(layers) || goal.has_pieces ||
                           height > 1.5 * column_height;
  if (!has_columns) {
    const double ideal = std::sqrt(area * shape);
    if (static_cast<double>(std::ranges::max(layers, {}, &Load::width).width) <=
        std::max(kEasyWidth, 2 * ideal))
      return {};
    return {{0, count_of(layers) - 1, std::max(kEasyWidth / 2, ideal)}};
  }
  std::vector<Run> sections;
  const double usual = kTimesMedian * median_width(layers.first(divide));
  for (const auto& [first, end] : {std::pair{0, divide}, {divide + 1, count_of(layers)}}) {
    if (first >= end) continue;

    const double own = area_of(layers.subspan(first, end - first), input.layer_gap, kTall);
    sections.push_back(
        {first, end - 1,
         std::max({goal.narrowest, goal.must_fill ? std::min(usual, own / column_height) : usual,
                   kShareOfSide * std::sqrt(own)})});
  }
  return sections;
}

// `within` gives the layers to look at, and their limit.
void find_wide_runs(const std::vector<Load>& layers, Run within, std::vector<Run>& runs) {
  const auto exceeds = [&](int l, double factor) { return !layers[l].fits(within.limit * factor); };
  for (int first = within.first, last = 0; first <= within.last; first = last + 1) {
    bool is_outsize = false;
    last = first;
    for (int l = first; l <= within.last && l <= last + 2 * kLongestLull && exceeds(first, 1); ++l) {
      if (exceeds(l, 1)) last = l;
      is_outsize |= exceeds(l, kOutsize);
    }
    // The layers next to it hold the weights and the outputs of its ops.
    if (is_outsize)
      runs.push_back({std::max(first - kLongestLull, within.first),
                      std::min(last + kLongestLull - 1, within.last), within.limit});
  }
}

// Per group: about how wide its box is.
std::vector<double> box_widths(const LayoutInput& input, const Ranking& ranking, int layers) {
  constexpr Length kMargins = 400;
  const int groups = count_of(ranking.top_of_group);
  const auto layer_of = [&](NodeId v) { return ranking.layer[ranking.variable_of_node[v]]; };
  const Buckets by_layer(layers, count_of(input.group), layer_of);
  WidestRows rows(groups);
  for (const NodeId v : by_layer.members())
    if (input.group[v] != kNone) rows.add(input.group[v], layer_of(v), width_of(input, v));
  std::vector<double> width(groups), inner(groups);
  for (GroupId g = groups - 1; g >= 0; --g) {
    width[g] = std::max<double>(rows[g] + inner[g], value_or(input.group_title, g, {}).width) + kMargins;
    if (const GroupId parent = input.group_parent[g]; parent != kNone)
      inner[parent] = std::max(inner[parent], width[g]);
  }
  return width;
}

// Short sibling boxes that each share a layer with the next may come to form a staircase. Its width is that
// of all of them, so their layers count as that wide.
void widen_staircases(const LayoutInput& input, const Ranking& ranking, const std::vector<double>& box_width,
                      std::vector<Load>& layers) {
  constexpr int kTallestStep = 24, kFewestSteps = 3;
  const auto top = [&](GroupId g) { return ranking.layer[ranking.top_of_group[g]]; };
  const auto bottom = [&](GroupId g) { return ranking.layer[ranking.bottom_of_group[g]]; };
  Array<GroupId> steps = select(count_of(box_width), [&](GroupId g) {
    return ranking.top_of_group[g] != kNone && bottom(g) - top(g) < kTallestStep;
  });
  std::ranges::stable_sort(steps, {}, [&](GroupId g) { return std::pair{input.group_parent[g], top(g)}; });
  for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
    double width = 0;
    int last = top(steps[first]);
    for (; end < steps.size() && input.group_parent[steps[end]] == input.group_parent[steps[first]] &&
           top(steps[end]) <= last;
         ++end) {
      width += box_width[steps[end]];
      last = std::max(last, bottom(steps[end]));
    }
    for (int l = top(steps[first]); l <= last && end - first >= kFewestSteps; ++l)
      layers[l] = {.width = std::max(layers[l].width, static_cast<std::int64_t>(width)),
                   .small_width = layers[l].small_width,
                   .height = layers[l].height,
                   .nodes = layers[l].nodes + 2};
  }
}

// The half of each variable. Rungs are ignored here: one from the end of a wide run's first half to the start
// of its other would put the whole of the one above the other.
class Halves {
 public:
  Halves(const LayoutInput& input, const Ranking& ranking, const std::vector<Half>& of_node)
      : half_(ranking.schedule.size(), Half::kEither) {
    for (NodeId v = 0; v < count_of(of_node); ++v) {
      half_[ranking.variable_of_node[v]] = of_node[v];
      for (GroupId g = value_or(input.group, v, kNone);
           g != kNone && half_[ranking.top_of_group[g]] != of_node[v]; g = input.group_parent[g])
        half_[ranking.top_of_group[g]] = half_[ranking.bottom_of_group[g]] = of_node[v];
    }
  }

  [[nodiscard]] int returns(int variable) const { return half_[variable] == Half::kRight; }
  [[nodiscard]] bool is_rung(const Precedence& rule) const {
    return half_[rule.from] == Half::kLeft && half_[rule.to] == Half::kRight;
  }

 private:
  std::vector<Half> half_;
};

class Rescheduler {
 public:
  Rescheduler(const LayoutInput& input, const Ranking& ranking, const Halves& halves,
              const std::vector<Load>& load, const std::vector<int>& run_of_layer,
              const std::vector<double>& box_width)
      : input_(input),
        ranking_(ranking),
        schedule_(ranking.schedule),
        halves_(halves),
        load_(load),
        run_(tabulate(schedule_.size(), [&](int v) { return run_of_layer[ranking.layer[v]]; })),
        into_(schedule_.size(), count_of(schedule_.rules()),
              [&](int r) { return is_inside(schedule_.rules()[r]) ? schedule_.rules()[r].to : kNone; }),
        degree_(schedule_.size()),
        depth_(schedule_.size()),
        waiting_(schedule_.size()),
        rise_(schedule_.size()),
        group_of_(schedule_.size(), kNone),
        box_width_(box_width) {
    for (GroupId g = 0; g < count_of(box_width_); ++g)
      if (const int top = ranking.top_of_group[g], bottom = ranking.bottom_of_group[g];
          top != kNone && run_[top] == run_[bottom])
        group_of_[top] = group_of_[bottom] = g;
    for (const Precedence& rule : schedule_.rules()) {
      if (rule.weight > 0) ++degree_[rule.from], ++degree_[rule.to];
      if (!is_inside(rule)) continue;
      depth_[rule.to] = std::max(depth_[rule.to], depth_[rule.from] + rule.length);
      waiting_[rule.from] += !is_outlet(rule.to);
    }
  }

  [[nodiscard]] int run_of(int variable) const { return run_[variable]; }
  // How many layers above the bottom of its run a variable lies.
  [[nodiscard]] int rise(int variable) const { return rise_[variable]; }

  // Returns the run's new number of layers, or kNone if it had better stay as it is. Runs may be done at
  // once.
  int reschedule(std::span<const int> variables, double limit) {
    std::vector<int> ready;
    std::ranges::copy_if(variables, std::back_inserter(ready),
                         [&](int v) { return waiting_[v] == 0 && !is_outlet(v); });
    // Each half of a fold fills layers of its own, or the one that comes first would leave the other no room.
    double widths[2] = {0, 0};
    for (const int v : variables)
      widths[halves_.returns(v)] += load_[v].height > kTall ? 0 : static_cast<double>(load_[v].width);
    Layers halves[2];
    for (const int half : {0, 1})
      halves[half].limit =
          limit * std::clamp(0.25 + widths[half] / std::max(widths[0] + widths[1], 1.0), 0.5, 1.0);
    while (!ready.empty()) {
      const int v = ready.back();
      ready.pop_back();
      // What has no user here to stay close to starts so that its operands end about where the layers do.
      const bool is_free = std::ranges::none_of(schedule_.rules_from(v), [&](const Precedence& rule) {
        return is_inside(rule) && is_lane(rule) && !is_outlet(rule.to);
      });
      if (is_free)
        rise_[v] = std::max(rise_[v], count_of(halves[halves_.returns(v)].load) - depth_[v] - kLongestLull);
      const int lowest = rise_[v];
      for (const Precedence& rule : schedule_.rules_from(v)) {
        if (!is_inside(rule) || !is_outlet(rule.to)) continue;
        rise_[rule.to] = place(rule.to, std::max(lowest - rule.length, 0), halves);
        rise_[v] = std::max(rise_[v], rise_[rule.to] + rule.length);
      }
      if (load_[v].width > 0) rise_[v] = place(v, rise_[v], halves);
      if (const GroupId g = group_of_[v]; g != kNone)
        shelve(v, halves[halves_.returns(v)].limit,
               halves[halves_.returns(v)].shelves[input_.group_parent[g]]);
      const auto old = std::ssize(ready);
      for (const int r : into_[v]) {
        const Precedence& rule = schedule_.rules()[r];
        rise_[rule.from] = std::max(rise_[rule.from], rise_[v] + rule.length);
        if (--waiting_[rule.from] == 0) ready.push_back(rule.from);
      }
      // The shallowest operand goes first, and so gets the nearest place.
      std::sort(ready.begin() + old, ready.end(), [&](int a, int b) {
        return std::pair{-depth_[a], a} < std::pair{-depth_[b], b};
      });
    }
    const int height = 1 + rise_[*std::ranges::max_element(variables, {}, [&](int v) { return rise_[v]; })];
    return is_worthwhile(variables) ? height : kNone;
  }

 private:
  // A row of sibling boxes. Were each box to begin as soon as there is room, it would stand beside the one
  // before it, and all of them would form a staircase.
  struct Shelf {
    int floor = 0, ceiling = kNone;
    double used = 0;
  };

  struct Layers {
    double limit = 0;
    std::vector<Load> load;
    std::vector<int> next_open;  // A full layer points further up.
    std::vector<int> refusals;
    std::unordered_map<GroupId, Shelf> shelves;  // By the boxes' parent.

    // The first layer from `rise` up that has room. One that has refused a few nodes counts as full, which
    // keeps the search short.
    int first_fit(const Load& more, int rise) {
      constexpr int kMostRefusals = 4;
      for (;;) {
        while (count_of(load) <= rise) {
          next_open.push_back(count_of(load));
          load.emplace_back();
          refusals.push_back(0);
        }
        if (int& next = next_open[rise]; next != rise) {
          if (next < count_of(load)) next = next_open[next];
          rise = next;
          continue;
        }
        if (load[rise].with(more).fits(limit)) return rise;
        if (++refusals[rise] == kMostRefusals) ++next_open[rise];
        ++rise;
      }
    }
  };

  void shelve(int variable, double limit, Shelf& shelf) {
    const GroupId g = group_of_[variable];
    if (variable == ranking_.top_of_group[g]) {
      shelf.ceiling = std::max(shelf.ceiling, rise_[variable]);
      return;
    }
    if (rise_[variable] > shelf.ceiling || shelf.used + box_width_[g] > limit)
      shelf = {.floor = shelf.ceiling + 1, .ceiling = shelf.ceiling};
    shelf.used += box_width_[g];
    rise_[variable] = std::max(rise_[variable], shelf.floor);
    shelf.ceiling = std::max(shelf.ceiling, rise_[variable]);
  }

  [[nodiscard]] bool is_inside(const Precedence& rule) const {
    return run_[rule.from] != kNone && run_[rule.from] == run_[rule.to] && !halves_.is_rung(rule);
  }
  // An output or a tag that hangs from a single op. It gets its place when that op does.
  [[nodiscard]] bool is_outlet(int v) const {
    return load_[v].width > 0 && into_[v].size() == 1 &&
           std::ranges::none_of(schedule_.rules_from(v),
                                [&](const Precedence& rule) { return rule.weight > 0 || is_inside(rule); });
  }
  // Whether the rule stands for an edge that takes a lane of its own.
  [[nodiscard]] bool is_lane(const Precedence& rule) const {
    return rule.weight > 0 && rule.length > 0 && std::max(degree_[rule.from], degree_[rule.to]) <= kHubDegree;
  }

  // A tall piece takes its layer in both halves.
  int place(int variable, int rise, Layers* halves) const {
    const Load& load = load_[variable];
    Layers &own = halves[halves_.returns(variable)], &other = halves[1 - halves_.returns(variable)];
    rise = own.first_fit(load, rise);
    if (load.height > kTall) {
      const Load shadow{.height = load.height};
      for (int free = 0; (free = other.first_fit(shadow, rise)) != rise;) rise = own.first_fit(load, free);
      other.load[rise] = other.load[rise].with(shadow);
    }
    own.load[rise] = own.load[rise].with(load);
    return rise;
  }

  [[nodiscard]] bool is_worthwhile(std::span<const int> variables) const {
    // A longer edge is cut by connectors if it has much company.
    constexpr int kLongest = 200;
    double nodes = 0, lanes = 0;
    for (const int v : variables) {
      int reach = 0;
      for (const Precedence& rule : schedule_.rules_from(v))
        if (is_inside(rule) && is_lane(rule)) reach = std::max(reach, rise_[v] - rise_[rule.to] - 1);
      nodes += static_cast<double>(load_[v].width);
      lanes += std::min(reach, kLongest) * kLanePitch;
    }
    return lanes <= kMostLaneRoom * nodes;
  }

  const LayoutInput& input_;
  const Ranking& ranking_;
  const Schedule& schedule_;
  const Halves& halves_;
  const std::vector<Load>& load_;
  Array<int> run_;
  Buckets into_;
  // Per variable. Its depth is its distance from the top of its run.
  std::vector<int> degree_, depth_, waiting_, rise_;
  std::vector<GroupId> group_of_;  // For the top and the bottom of a group that lies within one run.
  const std::vector<double>& box_width_;
};

}  // namespace

void narrow_wide_layers(const LayoutInput& input, const LayerGoal& goal, const std::vector<Half>& half,
                        NodeId barrier, Ranking& ranking) {
  if (goal.narrowest == 0 || !input.rank_sets.empty()) return;
  if (goal.column_height == 0 && barrier == kNone && narrow_wide_tree(input, goal.aspect, ranking)) return;
  if (is_squat_mesh(input, [&](NodeId v) { return ranking.layer[ranking.variable_of_node[v]]; })) return;
  const int variables = ranking.schedule.size();
  std::vector<Load> load(variables),
      layers(greatest_of(variables, [&](int v) { return ranking.layer[v]; }) + 1);
  for (NodeId v = 0; v < count_of(input.size); ++v) {
    const int variable = ranking.variable_of_node[v];
    load[variable] = {
        .width = width_of(input, v), .height = upright(input.size[v], input.direction).height, .nodes = 1};
    layers[ranking.layer[variable]] = layers[ranking.layer[variable]].with(load[variable]);
  }
  const std::vector<Run> sections =
      find_limits(input, goal, layers,
                  barrier == kNone ? count_of(layers) : ranking.layer[ranking.variable_of_node[barrier]]);
  if (sections.empty()) return;
  std::vector<Run> runs;
  const std::vector<double> box_width = box_widths(input, ranking, count_of(layers));
  widen_staircases(input, ranking, box_width, layers);
  for (const Run& section : sections) find_wide_runs(layers, section, runs);
  if (runs.empty()) return;

  std::vector<int> run_of_layer(layers.size(), kNone), height(runs.size());
  for (int r = 0; r < count_of(runs); ++r)
    std::fill(&run_of_layer[runs[r].first], &run_of_layer[runs[r].last] + 1, r);
  const Halves halves(input, ranking, half);
  Rescheduler rescheduler(input, ranking, halves, load, run_of_layer, box_width);
  const Buckets by_run(count_of(runs), variables, [&](int v) { return rescheduler.run_of(v); });
  for_each_index(
      count_of(runs), [&](int r) { height[r] = rescheduler.reschedule(by_run[r], runs[r].limit); },
      coarse_grain(variables));

  std::vector<int> moved(layers.size());  // For a rescheduled run, its last layer's place counts.
  for (int l = 0, growth = 0; l < count_of(layers); ++l) {
    if (const int r = run_of_layer[l]; r != kNone && l == runs[r].first && height[r] != kNone)
      growth += height[r] - (runs[r].last - runs[r].first + 1);
    moved[l] = l + growth;
  }
  for_each_index(variables, [&](int v) {
    const int r = rescheduler.run_of(v);
    ranking.layer[v] = r == kNone || height[r] == kNone ? moved[ranking.layer[v]]
                                                        : moved[runs[r].last] - rescheduler.rise(v);
  });
  for (const Precedence& rule : ranking.schedule.rules())
    if (!halves.is_rung(rule))
      ranking.layer[rule.to] = std::max(ranking.layer[rule.to], ranking.layer[rule.from] + rule.length);
}

}  // namespace opweave::layered
