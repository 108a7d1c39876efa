// Geometry as arrays, which cross as the bytes of 32-bit integers.
#include <cstring>

#include "core/limits.h"
#include "core/style/layout_input.h"
#include "python/binding/binding.h"
#include "render/gl/headless.h"
#include "render/scene/path.h"

namespace opweave::python {
namespace {

template <class Value>
std::vector<Value> values_of(const nb::bytes& bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Value));
  return values;
}

// What `rankdir`, `nodesep` and the like say, for a graph that has no attributes of its own.
LayoutInput input_with_settings(const std::vector<Setting>& settings) {
  Graph graph;
  set_graph_attrs(graph, settings);
  Styled styled;
  styled.bands.emplace_back();
  return make_layout_input(graph, styled);
}

Placement lay_out_edges(Task& task, const Recipe& recipe, const nb::bytes& sizes, const nb::bytes& tails,
                        const nb::bytes& heads) {
  LayoutInput input = input_with_settings(recipe.graph_attrs);
  input.size = values_of<Size>(sizes);
  input.tail = values_of<NodeId>(tails);
  input.head = values_of<NodeId>(heads);
  check_node_count(std::ssize(input.size));
  check_edge_count(std::ssize(input.tail));
  Layout layout = task.run(recipe, [&](Context& context) {
    LayoutOptions options = recipe.arrangement.options;
    options.progress = context.on_progress;
    task.place(options);
    require_device(options.device);
    Layout made = lay_out(input, options);
    context.warn(made.report.notices);
    return made;
  });
  return {std::move(input.size), std::move(input.tail), std::move(input.head), std::move(layout)};
}

// The control points of a chain of cubic Bezier curves, from outline to outline.
nb::bytes path_of(const Placement& placement, EdgeId e) {
  const Point tail = placement.layout.centre[placement.tail.at(e)];
  Path path;
  path.trace(placement.layout, e, {});
  std::vector<Point> points;
  const auto add = [&](Vec at) { points.push_back({static_cast<Length>(at.x), static_cast<Length>(at.y)}); };
  if (path.pieces.empty()) return bytes_of(std::vector(4, tail));
  add(path.pieces.front().from);
  for (const Piece& piece : path.pieces)
    for (const Vec at : {piece.control1, piece.control2, piece.to}) add(at);
  return bytes_of(points);
}

}  // namespace

void bind_layouts(nb::module_& module) {
  module.attr("INCH") = kInch;
  module.attr("MAX_NODES") = kMaxNodes;
  nb::class_<Placement>(module, "Placement")
      .def_prop_ro("width", [](const Placement& p) { return p.layout.extent.width; })
      .def_prop_ro("height", [](const Placement& p) { return p.layout.extent.height; })
      .def_prop_ro("backend", [](const Placement& p) { return text_of(p.layout.report.backend); })
      .def("centres", [](const Placement& p) { return bytes_of(p.layout.centre); })
      .def("sizes", [](const Placement& p) { return bytes_of(p.size); })
      .def("tails", [](const Placement& p) { return bytes_of(p.tail); })
      .def("heads", [](const Placement& p) { return bytes_of(p.head); })
      .def("path", path_of);
  module.def("lay_out_edges", lay_out_edges);
}

}  // namespace opweave::python
