// Graphs taken through styling and layout, for tests to look at.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/style/layout_input.h"
#include "core/style/sheet.h"
#include "render/scene/scene.h"
#include "render/text/fonts.h"
#include "tests/support/graphs.h"

namespace opweave::testing {

inline Fonts& fonts() {
  static Fonts shared;
  return shared;
}

// Two weights, a group with a group in it, and a skip connection.
inline constexpr std::string_view kBlock = R"({"format": "opweave-graph", "version": 1,
  "groups": [{"name": "encoder"}, {"name": "attn", "parent": 0}],
  "nodes": [
    {"id": "x", "op": "input", "name": "x", "kind": "input", "type": "f32[8,64]"},
    {"id": "w", "op": "parameter", "name": "w", "kind": "parameter", "type": "f32[64,256]", "group": 1},
    {"id": "c", "op": "Conv", "name": "attn_conv", "type": "f32[8,256]", "operands": ["x", "w"], "group": 1,
     "attrs": {"stride": 2}},
    {"id": "r", "op": "Relu", "name": "relu", "type": "f32[8,256]", "operands": ["c"], "group": 0},
    {"id": "t", "op": "ConvTranspose", "name": "up", "type": "f32[8,64]", "operands": ["r"], "attrs": {"stride": 1}},
    {"id": "a", "op": "Add", "name": "sum", "type": "f32[8,64]", "operands": ["x", "t"]},
    {"op": "output", "name": "y", "kind": "output", "type": "f32[8,64]", "operands": ["a"]}]})";

// A recurrent network of three ops a step, all fed by one weight. Step `odd` has an attribute of its own.
inline std::string unrolled(int steps, int odd = -1) {
  std::string json = R"({"format": "opweave-graph", "version": 1, "nodes": [
    {"id": "w", "op": "parameter", "name": "w", "kind": "parameter", "type": "f32[8,8]"},
    {"id": "h0", "op": "input", "name": "h0", "kind": "input", "type": "f32[8]"})";
  const auto add = [&](const char* op, const std::string& name, const std::string& a, const std::string& b,
                       bool marked) {
    json.append(",\n{\"id\": \"")
        .append(name)
        .append("\", \"name\": \"")
        .append(name)
        .append("\", \"op\": \"")
        .append(op);
    json.append(R"(", "type": "f32[8]", "operands": [")")
        .append(a)
        .append(b.empty() ? "" : "\", \"")
        .append(b);
    json.append(marked ? R"("], "attrs": {"fast": true}})" : "\"]}");
  };
  const auto name = [](char letter, int step) { return std::string(1, letter).append(std::to_string(step)); };
  for (int step = 1; step <= steps; ++step) {
    add("dot", name('d', step), name('h', step - 1), "w", false);
    add("tanh", name('t', step), name('d', step), "", step == odd);
    add("add", name('h', step), name('t', step), name('h', step - 1), false);
  }
  return json + "]}";
}

inline Styled styled_with(const Graph& graph, std::string_view rules, const DataTable* data = nullptr) {
  const StyleSheet sheet = parse_style_sheet(rules, "rules.toml");
  return style_graph(graph, fonts(), {{&sheet, 1}, data});
}

struct Drawn {
  explicit Drawn(std::string_view content, std::string_view rules = "")
      : graph(parse(content)),
        styled(styled_with(graph, rules)),
        layout(layered_layout(make_layout_input(graph, styled))),
        scene(graph, styled, layout) {}
  Drawn(const Drawn&) = delete;
  Drawn& operator=(const Drawn&) = delete;

  [[nodiscard]] NodeId node(std::string_view name) const { return node_named(graph, name); }
  [[nodiscard]] Camera camera_on(std::string_view name, double zoom, Vec size = {1920, 1080}) const {
    return {to_vec(layout.centre[node(name)]), zoom * kNaturalScale, size};
  }

  Graph graph;
  Styled styled;
  Layout layout;
  Scene scene;
};

// The message with which `work` fails.
template <class Error, class Work>
std::string failure_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no failure";
}

}  // namespace opweave::testing
