// What DOT's attributes say of how things look. Values that cannot be read are ignored, as in Graphviz.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/graph.h"
#include "core/style/sheet.h"

namespace opweave {

class DotAttrs {
 public:
  DotAttrs(const Graph& graph, AttrListId list) : graph_(graph), list_(list) {}

  [[nodiscard]] const Attr* find(std::string_view key) const;
  [[nodiscard]] std::string_view text(std::string_view key) const { return graph_.attr(list_, key); }
  // Clamped to least .. most.
  [[nodiscard]] std::optional<double> number(std::string_view key, double least, double most) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  // The first of a list.
  [[nodiscard]] std::optional<Color> color(std::string_view key) const;
  [[nodiscard]] bool has_style(std::string_view word) const;

 private:
  const Graph& graph_;
  AttrListId list_;
};

// How a node's size follows from its label's.
struct Sizing {
  Size least{750, 500};
  Size padding{222, 111};
  bool fixed = false;
  bool shrinks_label = false;
};

struct DotNode {
  Properties properties;
  Shape shape;
  Sizing sizing;
  bool own_colors = false;  // Else it takes those of the default style.
};

DotNode read_dot_node(const DotAttrs& attrs);
Properties read_dot_cluster(const DotAttrs& attrs);
// The font, its size and its colour.
Properties read_dot_font(const DotAttrs& attrs);
// `look` as the attributes amend it.
EdgeLook read_dot_edge(const DotAttrs& attrs, EdgeLook look, bool directed);

// Warnings about the first few shapes, colours and images that cannot be drawn as written.
std::vector<std::string> unsupported_attrs(const Graph& graph);

Direction read_direction(const Graph& graph);

// What `\N`, `\G`, `\T`, `\H` and `\E` stand for.
struct DotNames {
  std::string_view graph{}, node{}, tail{}, head{};
  bool directed = true;
};

// Appends `label` to `out` with the names put in.
void substitute_names(std::string_view label, const DotNames& names, bool markup, std::string& out);

}  // namespace opweave
