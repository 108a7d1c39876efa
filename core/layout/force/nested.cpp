// Force layouts within force layouts: each group is settled by itself, and then moves as one piece.
#include <algorithm>
#include <cmath>

#include "core/layout/boxes.h"
#include "core/layout/force/force.h"
#include "core/layout/force/groups.h"
#include "core/layout/force/overlaps.h"
#include "core/layout/group_boxes.h"
#include "core/layout/indexing.h"

namespace opweave::force {
namespace {

// A node or a group. The nodes come first, then the groups, and last the whole drawing.
struct Item {
  int parent = kNone;  // Also kNone for a group without nodes.
  int index = 0;       // Among its parent's children.
  Size size;
  Point centre;  // In its parent's own coordinates.
  bool is_pinned = false;

  // Of a group, in its own coordinates: the middles of its box and of its content, which may be mirrored.
  Point box_middle{}, content_middle{};
  bool mirrors_x = false, mirrors_y = false;

  // From its own coordinates to its parent's.
  [[nodiscard]] Point outwards(Point p) const {
    const auto along = [&](Length Point::*axis, bool mirrors) {
      return to_length((mirrors ? 2.0 * (content_middle.*axis) - p.*axis : p.*axis) - box_middle.*axis +
                       centre.*axis);
    };
    return {along(&Point::x, mirrors_x), along(&Point::y, mirrors_y)};
  }
};

// An edge, between the children of the innermost group that holds both its ends.
struct Crossing {
  int tail, head;
};

Point middle_of(const Box& box) {
  return {std::midpoint(box.low.x, box.high.x), std::midpoint(box.low.y, box.high.y)};
}

class Nester {
 public:
  Nester(const LayoutInput& input, const LayoutOptions& options, bool are_boxes)
      : input_(input),
        options_(options),
        are_boxes_(are_boxes),
        nodes_(count_of(input.size)),
        root_(nodes_ + count_of(input.group_parent)),
        nesting_(input.group_parent),
        items_(make_items()),
        crossings_(find_crossings()),
        children_(root_ + 1, root_, [&](int i) { return items_[i].parent; }),
        edges_(root_ + 1, count_of(crossings_), [&](EdgeId e) { return items_[crossings_[e].tail].parent; }) {
  }

  std::vector<Point> run(const Supervisor& supervisor) && {
    std::vector<std::vector<int>> at_depth(1, {root_});
    for (int group = nodes_; group < root_; ++group) {
      if (children_[group].empty()) continue;
      const int depth = nesting_.depth(group - nodes_);
      at_depth.resize(std::max(count_of(at_depth), depth + 1));
      at_depth[depth].push_back(group);
      if (children_[group].size() > children_[watched_].size()) watched_ = group;
    }
    for (auto groups = at_depth.rbegin(); groups != at_depth.rend(); ++groups) {
      const auto large = std::partition(groups->begin(), groups->end(), [&](int group) {
        return group != watched_ && children_[group].size() < kLargeComponent;
      });
      supervisor.stopwatch.begin("groups", 0);
      for_each_task(static_cast<int>(large - groups->begin()), [&](int i) { settle((*groups)[i], nullptr); });
      for (const int group : std::span(large, groups->end())) settle(group, &supervisor);
    }
    return centres_within(root_);
  }

 private:
  [[nodiscard]] int item_of(GroupId g) const { return g == kNone ? root_ : nodes_ + g; }

  [[nodiscard]] std::vector<Item> make_items() const {
    std::vector<Item> items(root_ + 1);
    for (NodeId v = 0; v < nodes_; ++v) {
      items[v] = {.parent = item_of(value_or(input_.group, v, kNone)),
                  .size = input_.size[v],
                  .centre = value_or(input_.position, v, {}),
                  .is_pinned = value_or(input_.pinned, v, 0) != 0};
      for (int group = items[v].parent; group != root_ && items[group].parent == kNone;
           group = items[group].parent)
        items[group].parent = item_of(input_.group_parent[group - nodes_]);
    }
    return items;
  }

  [[nodiscard]] std::vector<Crossing> find_crossings() const {
    std::vector<Crossing> crossings(input_.tail.size());
    for_each_index(count_of(crossings), [&](EdgeId e) {
      const NodeId tail = input_.tail[e], head = input_.head[e];
      const Nesting::Meeting meeting =
          nesting_.meet(value_or(input_.group, tail, kNone), value_or(input_.group, head, kNone));
      crossings[e] = {meeting.towards_a == kNone ? tail : item_of(meeting.towards_a),
                      meeting.towards_b == kNone ? head : item_of(meeting.towards_b)};
    });
    return crossings;
  }

  // Many edges between two boxes pull no harder than their firmest, or such boxes would lie on one another.
  void add_edges(int group, LayoutInput& level) const {
    std::vector<EdgeId> edges(edges_[group].begin(), edges_[group].end());
    const auto ends = [&](EdgeId e) { return std::pair(crossings_[e].tail, crossings_[e].head); };
    std::ranges::stable_sort(edges, {}, [&](EdgeId e) {
      return std::pair(ends(e), -std::int64_t{value_or(input_.weight, e, 1)});
    });
    edges.erase(
        std::unique(edges.begin(), edges.end(), [&](EdgeId a, EdgeId b) { return ends(a) == ends(b); }),
        edges.end());
    const auto reach = [&](int i) {
      return i < nodes_ ? 0 : std::max(items_[i].size.width, items_[i].size.height) / 2;
    };
    for (const EdgeId e : edges) {
      const auto [tail, head] = crossings_[e];
      level.tail.push_back(items_[tail].index);
      level.head.push_back(items_[head].index);
      level.weight.push_back(value_or(input_.weight, e, 1));
      if (!input_.length.empty())
        level.length.push_back(
            to_length(1.0 * (input_.length[e] == 0 ? kInch : input_.length[e]) + reach(tail) + reach(head)));
    }
  }

  void settle(int group, const Supervisor* supervisor) {
    const std::span<const int> children = children_[group];
    LayoutInput level;
    std::vector<std::uint8_t> is_box;
    for (const int child : children) {
      items_[child].index = count_of(level.size);
      level.size.push_back(items_[child].size);
      level.position.push_back(items_[child].centre);
      level.pinned.push_back(items_[child].is_pinned);
      is_box.push_back(are_boxes_ || child >= nodes_);
    }
    add_edges(group, level);
    level.direction = input_.direction;
    level.node_gap = input_.node_gap;
    level.layer_gap = input_.layer_gap;
    level.may_overlap = input_.may_overlap && std::ranges::count(is_box, 1) == 0;
    const std::vector<Point> centre = place_flat(level, options_for(group), is_box, supervisor);
    move_children(group, centre);
    if (options_.pull == 0) mirror_children(group);
    if (group == root_) return;

    Box content = box_around(centre[0], level.size[0]);
    for (std::size_t i = 1; i < centre.size(); ++i)
      content = joined(content, box_around(centre[i], level.size[i]));
    const Box box = frame_around(content, value_or(input_.group_title, group - nodes_, {}));
    Item& item = items_[group];
    item.size = {to_length(2.0 + box.high.x - box.low.x), to_length(2.0 + box.high.y - box.low.y)};
    item.centre = item.box_middle = middle_of(box);
    item.content_middle = middle_of(content);
    item.is_pinned = std::ranges::count(level.pinned, 1) > 0;
  }

  void move_children(int group, const std::vector<Point>& centre) {
    for (const int child : children_[group]) items_[child].centre = centre[items_[child].index];
  }

  LayoutOptions options_for(int group) {
    constexpr int kManyNodes = 20'000;
    LayoutOptions options = options_;
    if (group != watched_ && nodes_ > kManyNodes && options.effort == Effort::kNormal)
      options.effort = Effort::kFast;
    options.watch = nullptr;
    if (group == watched_ && options_.watch)
      options.watch = [this](const std::vector<Point>& centre) {
        move_children(watched_, centre);
        options_.watch(centres_within(watched_));
      };
    return options;
  }

  // Mirrors each box within the group if its edges then leave it on the side where they go.
  void mirror_children(int group) {
    std::vector<std::pair<double, double>> agreement(children_[group].size());
    const auto weigh = [&](NodeId v, int own, int other) {
      if (own < nodes_) return;
      Point at = items_[v].centre;
      for (int within = items_[v].parent; within != own; within = items_[within].parent)
        at = items_[within].outwards(at);
      const Point middle = items_[own].content_middle, from = items_[own].centre, to = items_[other].centre;
      agreement[items_[own].index].first += (1.0 * at.x - middle.x) * (1.0 * to.x - from.x);
      agreement[items_[own].index].second += (1.0 * at.y - middle.y) * (1.0 * to.y - from.y);
    };
    for (const EdgeId e : edges_[group]) {
      weigh(input_.tail[e], crossings_[e].tail, crossings_[e].head);
      weigh(input_.head[e], crossings_[e].head, crossings_[e].tail);
    }
    for (const int child : children_[group]) {
      Item& item = items_[child];
      item.mirrors_x = !item.is_pinned && agreement[item.index].first < 0;
      item.mirrors_y = !item.is_pinned && agreement[item.index].second < 0;
    }
  }

  // Per node, in the group's coordinates. Those outside it are at the origin.
  [[nodiscard]] std::vector<Point> centres_within(int group) const {
    std::vector<Point> centre(nodes_);
    // Each is a group whose own mapping leads straight to `group`.
    std::vector<std::pair<int, Item>> open{{group, Item{}}};
    while (!open.empty()) {
      const auto [outer, mapping] = open.back();
      open.pop_back();
      for (const int child : children_[outer]) {
        Item item = items_[child];
        if (child < nodes_) {
          centre[child] = mapping.outwards(item.centre);
          continue;
        }
        item.centre = mapping.outwards(item.outwards(item.content_middle));
        item.box_middle = item.content_middle;
        item.mirrors_x ^= mapping.mirrors_x;
        item.mirrors_y ^= mapping.mirrors_y;
        open.emplace_back(child, item);
      }
    }
    return centre;
  }

  const LayoutInput& input_;
  const LayoutOptions& options_;
  bool are_boxes_;
  int nodes_, root_;
  Nesting nesting_;
  std::vector<Item> items_;
  std::vector<Crossing> crossings_;  // Per edge.
  Buckets children_, edges_;         // Per item.
  int watched_ = root_;              // The group with the most children.
};

// Per node: the innermost group round it that gets a box. May be empty.
std::vector<GroupId> marked_groups(const LayoutInput& input) {
  // Each level of boxes takes room from the nodes, which only a small graph can spare.
  constexpr int kMostWithEveryBox = 150;
  if (input.may_overlap && !input.box_every_group) return {};
  if (input.box_every_group || input.size.size() <= kMostWithEveryBox || input.group.empty())
    return input.group;
  return innermost_groups(input, find_group_roles(input, Method::kForce), GroupRole::kBlock);
}

}  // namespace

Layout place_nested(const LayoutInput& input, const LayoutOptions& options, bool are_boxes,
                    const Supervisor& supervisor) {
  Layout layout;
  layout.centre = Nester(input, options, are_boxes).run(supervisor);
  layout.group_boxes = frame_groups(input, layout.centre);
  return layout;
}

Layout place_by_force(const LayoutInput& input, const LayoutOptions& options, const Supervisor& supervisor) {
  std::vector<GroupId> group = marked_groups(input);
  Layout layout;
  if (std::ranges::count(group, kNone) == std::ssize(group)) {
    layout.centre = options.keep_positions ? input.position : place_flat(input, options, {}, &supervisor);
    return layout;
  }
  LayoutInput marked = input;
  marked.group = std::move(group);
  if (!options.keep_positions) return place_nested(marked, options, false, supervisor);
  layout.centre = input.position;
  layout.group_boxes = frame_groups(marked, layout.centre);
  return layout;
}

}  // namespace opweave::force
