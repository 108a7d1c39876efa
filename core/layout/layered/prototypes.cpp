// Finds the pieces whose graphs are equal, so that only one of them is drawn.
#include <string>
#include <unordered_map>

#include "core/layout/layered/piece_graphs.h"

namespace opweave::layered {
namespace {

// All that a piece's drawing depends on, but for the sizes.
std::string shape_of(const PieceGraph& graph, const PieceGraphs& graphs) {
  const LayoutInput& input = graph.input;
  std::vector<int> words;
  words.reserve(graph.stand_ins.size() + 2 * input.tail.size());
  for (const StandIn& stand_in : graph.stand_ins)
    words.push_back(stand_in.kind == StandIn::kPiece ? -graphs.of_piece[stand_in.number].prototype
                                                     : stand_in.kind);
  for (EdgeId e = 0; e < count_of(input.tail); ++e) {
    const Passage& passage = graph.passages[e];
    if (graph.height > 0)
      words.insert(words.end(), {passage.gate[0], passage.gate[1], passage.via[0], passage.via[1]});
    if (!input.label_size.empty()) words.push_back(has_label(input, e));
    if (!input.sequence.empty()) words.push_back(input.sequence[e] - input.sequence[0]);
    for (const std::vector<Port>* ports : {&input.tail_port, &input.head_port})
      if (const Port port = value_or(*ports, e, {}); port.present)
        words.insert(words.end(),
                     {e, port.area.low.x, port.area.low.y, port.area.high.x, port.area.high.y,
                      input.size[(ports == &input.tail_port ? input.tail : input.head)[e]].width});
  }
  std::string shape;
  const auto append = [&](const auto&... columns) {
    ((shape += std::to_string(columns.size()) + ' ',
      shape.append(reinterpret_cast<const char*>(columns.data()), std::as_bytes(std::span(columns)).size())),
     ...);
  };
  append(words, input.tail, input.head, input.group, input.group_parent, input.outline, input.ordering,
         input.trunk_class, input.weight, input.min_length, input.constraint, graph.bearings.section,
         graph.bearings.climbs, graph.bearings.gates[kAbove], graph.bearings.gates[kBelow]);
  return shape;
}

void widen(std::vector<Size>& sizes, const std::vector<Size>& to) {
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    shared::raise(sizes[i].width, to[i].width);
    shared::raise(sizes[i].height, to[i].height);
  }
}

}  // namespace

void find_prototypes(std::span<const int> pieces, PieceGraphs& graphs) {
  const int count = count_of(pieces);
  const auto graph = [&](int i) -> PieceGraph& { return graphs.of_piece[pieces[i]]; };
  std::vector<std::string> shape(count);
  const Array<std::size_t> hashes = tabulate(
      count,
      [&](int i) { return count == 1 ? 0 : std::hash<std::string>{}(shape[i] = shape_of(graph(i), graphs)); },
      16);
  std::unordered_map<std::size_t, int> first_with;
  std::vector<int> first(count);
  for (int i = 0; i < count; ++i) first[i] = first_with.try_emplace(hashes[i], i).first->second;
  for_each_index(
      count,
      [&](int i) {
        const bool is_copy = first[i] != i && shape[i] == shape[first[i]];
        graph(i).prototype = pieces[is_copy ? first[i] : i];
        if (!is_copy) return;
        LayoutInput& prototype = graph(first[i]).input;
        widen(prototype.size, graph(i).input.size);
        widen(prototype.label_size, graph(i).input.label_size);
        widen(prototype.group_title, graph(i).input.group_title);
        graph(i).input = {};
        graph(i).bearings = {};
        graph(i).passages = std::vector<Passage>{};
      },
      16);
}

}  // namespace opweave::layered
