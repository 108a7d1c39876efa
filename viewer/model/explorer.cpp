#include "viewer/model/explorer.h"

#include <algorithm>

namespace opweave {
namespace {

constexpr std::size_t kMostStrands = 20'000;

std::int64_t wrapped_index(std::int64_t index, std::size_t count) {
  const auto size = static_cast<std::int64_t>(count);
  return (index % size + size) % size;
}

// The shared steps of lit edges, which the edge that inks them may not light.
std::vector<Strand> trunks_of(const Scene& scene, const Selection& lit) {
  std::vector<EdgeId> edges;
  for (EdgeId e = 0; e < scene.graph.edge_count() && edges.size() < kMostStrands; ++e) {
    const auto steps = std::span(scene.layout.step)
                           .subspan(scene.layout.first_point[e],
                                    scene.layout.first_point[e + 1] - scene.layout.first_point[e]);
    if (lit[scene.graph.tail[e]] && lit[scene.graph.head[e]] &&
        std::any_of(steps.begin(), steps.end(), [](std::uint8_t step) { return (step & kShared) != 0; }))
      edges.push_back(e);
  }
  return distinct_strands(scene.layout, edges, kMostStrands);
}

std::vector<NodeId> ends_among(const Scene& scene, std::vector<NodeId> nodes, NodeId root) {
  const Graph& graph = scene.graph;
  std::erase_if(nodes, [&](NodeId v) {
    return v == root || (graph.kind[v] != NodeKind::kInput && graph.kind[v] != NodeKind::kParameter &&
                         graph.kind[v] != NodeKind::kOutput);
  });
  const auto rank = [&](NodeId v) {
    return std::tuple(graph.type[v] != graph.type[root],
                      length(to_vec(scene.layout.centre[v]) - to_vec(scene.layout.centre[root])), v);
  };
  std::sort(nodes.begin(), nodes.end(), [&](NodeId a, NodeId b) { return rank(a) < rank(b); });
  return nodes;
}

}  // namespace

void Explorer::resume(const Explorer& before, const std::function<NodeId(NodeId)>& moved) {
  const auto select_moved = [&](NodeId v) {
    const NodeId here = v == kNone ? kNone : moved(v);
    select(here == kNone ? Item{} : Item{Item::Kind::kNode, here});
  };
  search_.sorted_by = before.search_.sorted_by;
  run_search(before.search_.text);
  select_moved(before.root_);
  set_highlight(before.highlight_);
  if (before.highlight_ == Highlight::kPaths && moved(before.path_end_) != kNone)
    highlight_paths(moved(before.path_end_));
  select_moved(before.selected_node());
}

void Explorer::trace_selection() {
  const Graph& graph = scene_.graph;
  std::vector<EdgeId> edges;
  emphasis_.ringed.clear();
  if (const NodeId v = selected_node(); v != kNone) {
    emphasis_.ringed = {v};
    for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e) edges.push_back(e);
    edges.insert(edges.end(), graph.uses_of(v).begin(), graph.uses_of(v).end());
    if (const Selection* lit = emphasis_.lit.get())
      std::erase_if(edges, [&](EdgeId e) { return !(*lit)[graph.tail[e]] || !(*lit)[graph.head[e]]; });
  } else if (selected_.kind == Item::Kind::kEdge) {
    edges = {selected_.id};
    emphasis_.ringed = {graph.tail[selected_.id], graph.head[selected_.id]};
  }
  if (highlight_ == Highlight::kPaths) emphasis_.ringed.insert(emphasis_.ringed.end(), {root_, path_end_});
  emphasis_.traced = distinct_strands(scene_.layout, edges, kMostStrands);
}

void Explorer::select(Item item) {
  selected_ = item;
  if (emphasis_.lit &&
      (item.kind == Item::Kind::kNothing || (item.kind == Item::Kind::kNode && !(*emphasis_.lit)[item.id])))
    light(Highlight::kNone, {});
  trace_selection();
}

void Explorer::visit(NodeId v) {
  select({Item::Kind::kNode, v});
  navigator_.reveal(scene_.node_rect(v));
}

void Explorer::visit_group(GroupId g) {
  const std::vector<GroupBox>& boxes = scene_.layout.group_boxes;
  const auto box = std::ranges::find(boxes, g, &GroupBox::group);
  if (box != boxes.end()) follow({Item::Kind::kGroupBox, static_cast<std::int32_t>(box - boxes.begin())}, {});
}

// The one at the other end of its own edge's jump, else any that continues it.
void Explorer::follow_connector(const Connector& connector) {
  const Layout& layout = scene_.layout;
  const auto path = std::span(layout.points)
                        .subspan(layout.first_point[connector.edge],
                                 layout.first_point[connector.edge + 1] - layout.first_point[connector.edge]);
  const Connector* best = nullptr;
  for (const Connector& other : layout.connectors) {
    if (other.tag != connector.tag || other.outgoing == connector.outgoing) continue;
    const Rect box = to_rect(other.box).grown(2);
    if (best == nullptr ||
        std::any_of(path.begin(), path.end(), [&](Point point) { return box.contains(to_vec(point)); }))
      best = &other;
  }
  select({Item::Kind::kEdge, connector.edge});
  if (best != nullptr) navigator_.reveal(to_rect(best->box));
}

void Explorer::follow(Item item, Vec from) {
  if (item.kind == Item::Kind::kNode) visit(item.id);
  if (item.kind == Item::Kind::kConnector) follow_connector(scene_.layout.connectors[item.id]);
  if (item.kind == Item::Kind::kGroupBox) {
    select(item);
    navigator_.reveal(to_rect(scene_.layout.group_boxes[item.id].box));
  }
  if (item.kind != Item::Kind::kEdge) return;
  const NodeId tail = scene_.graph.tail[item.id], head = scene_.graph.head[item.id];
  visit(length(to_vec(scene_.layout.centre[tail]) - from) > length(to_vec(scene_.layout.centre[head]) - from)
            ? tail
            : head);
}

void Explorer::step(Along along) {
  const Graph& graph = scene_.graph;
  const NodeId v = selected_node();
  if (v == kNone) {
    if (graph.node_count() > 0) visit(scene_.nearest_node(navigator_.camera().centre));
    return;
  }
  std::vector<NodeId> next;
  if (along == Along::kUpstream)
    next.assign(graph.tail.begin() + graph.first_operand[v], graph.tail.begin() + graph.first_operand[v + 1]);
  else
    for (const EdgeId e : graph.uses_of(v)) next.push_back(graph.head[e]);
  if (emphasis_.lit) std::erase_if(next, [&](NodeId other) { return !(*emphasis_.lit)[other]; });
  next.erase(std::unique(next.begin(), next.end()), next.end());
  if (next.empty()) return;
  choices_ = std::move(next);
  visit(choices_.front());
}

void Explorer::step_sideways(int by) {
  const auto at = std::find(choices_.begin(), choices_.end(), selected_node());
  if (at != choices_.end()) visit(choices_[wrapped_index(at - choices_.begin() + by, choices_.size())]);
}

void Explorer::light(Highlight highlight, Selection lit) {
  highlight_ = highlight;
  root_ = highlight == Highlight::kNone ? kNone : selected_node();
  lit_nodes_ = nodes_of(lit);
  lit_ends_ = ends_among(scene_, lit_nodes_, root_);
  emphasis_.lit_trunks = lit.empty() ? std::vector<Strand>{} : trunks_of(scene_, lit);
  emphasis_.lit = lit.empty() ? nullptr : std::make_shared<const Selection>(std::move(lit));
  trace_selection();
}

void Explorer::set_highlight(Highlight highlight, std::int32_t result) {
  const Graph& graph = scene_.graph;
  const NodeId v = selected_node();
  if (v == kNone || highlight == Highlight::kNone || highlight == Highlight::kPaths)
    return light(Highlight::kNone, {});
  Selection lit(graph.node_count());
  lit[v] = 1;
  if (highlight != Highlight::kUsers)
    return light(highlight, reach(graph, std::move(lit),
                                  highlight == Highlight::kUpstream ? Along::kUpstream : Along::kDownstream));
  for (const EdgeId e : graph.uses_of(v))
    if (result == kNone || graph.result[e] == result) lit[graph.head[e]] = 1;
  light(highlight, std::move(lit));
}

bool Explorer::highlight_paths(NodeId other) {
  if (selected_node() == kNone) return false;
  Selection one(scene_.graph.node_count()), two(one);
  one[selected_node()] = two[other] = 1;
  Selection lit = between(scene_.graph, one, two);
  if (!lit[other]) return false;
  path_end_ = other;
  light(Highlight::kPaths, std::move(lit));
  return true;
}

void Explorer::reveal_highlight() {
  if (lit_nodes_.empty()) return;
  Rect all = scene_.node_rect(lit_nodes_[0]);
  for (const NodeId v : lit_nodes_) all = all.joined(scene_.node_rect(v));
  navigator_.reveal(all);
}

void Explorer::run_search(const std::string& text) {
  search_.run(text, fields_, &folded_);
  // To mark every node would say nothing.
  emphasis_.found =
      search_.results.size() < scene_.graph.node_count() ? search_.results : std::vector<NodeId>{};
  ++results_version_;
}

void Explorer::sort_results(const std::string& field) { search_.sort(field, fields_); }

void Explorer::visit_result(std::int64_t index) {
  if (search_.count() == 0) return;
  search_.current = wrapped_index(index, search_.count());
  const std::int64_t node = search_.current - std::ssize(search_.groups);
  node < 0 ? visit_group(search_.groups[search_.current]) : visit(search_.results[node]);
}

void Explorer::visit_next_result(int by) {
  visit_result(search_.current == kNone && by < 0 ? by : search_.current + by);
}

void Explorer::clear_one() {
  if (highlight_ != Highlight::kNone)
    set_highlight(Highlight::kNone);
  else if (selected_.kind != Item::Kind::kNothing)
    select({});
  else
    run_search("");
}

}  // namespace opweave
