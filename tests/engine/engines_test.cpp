// What a DOT file means under Graphviz's force engines, and what a picture says of its size.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/engine/documents.h"

namespace opweave::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string kClusters =
    "subgraph cluster_in { label=first; p -- q; subgraph cluster_deep { r } } subgraph cluster_out { s -- t "
    "} "
    "cluster_in -- lone; cluster_deep -- cluster_out; q -- r }";

bool is_on_rim(const Box& box, Point p) {
  const Length inside = std::min({p.x - box.low.x, box.high.x - p.x, p.y - box.low.y, box.high.y - p.y});
  return std::abs(inside) <= 2;
}

TEST(Engines, UnderFdpAnEdgeThatNamesAClusterEndsOnItsBox) {
  const Made by_flag("graph {" + kClusters, {{"-K", "fdp"}}), by_attr("graph { layout=fdp; " + kClusters);
  for (const Made* made : {&by_flag, &by_attr}) {
    ASSERT_THAT(made->names(), ElementsAre("p", "q", "r", "s", "t", "lone"));
    const Graph& graph = made->document.graph();
    const Layout& layout = *made->document.layout;
    int ends_on_boxes = 0;
    for (const auto& [group, box] : layout.group_boxes) {
      for (EdgeId e = 0; e < graph.edge_count(); ++e) {
        const auto names_it = [&, name = graph.strings[graph.group_name[group]]](const char* key) {
          return graph.attr(graph.edge_attrs[e], key) == name;
        };
        ends_on_boxes += names_it("ltail") && is_on_rim(box, layout.points[layout.first_point[e]]);
        ends_on_boxes += names_it("lhead") && is_on_rim(box, layout.points[layout.first_point[e + 1] - 1]);
      }
    }
    EXPECT_EQ(layout.group_boxes.size(), 3);
    EXPECT_EQ(ends_on_boxes, 3);
  }
}

TEST(Engines, ElsewhereAClustersNameMakesANode) {
  EXPECT_THAT(Made("graph {" + kClusters).names(), Contains("cluster_in"));
  EXPECT_THAT(Made("graph { layout=dot; " + kClusters, {{"-K", "fdp"}}).names(), Contains("cluster_in"));
  EXPECT_THAT(Made("graph { subgraph cluster_a {} b -- cluster_a }", {{"-K", "fdp"}}).names(),
              Contains("cluster_a"));
}

TEST(Engines, UnderNeatoLenIsInInches) {
  // Larger nodes would need more than an inch in some directions, and all edges would then grow.
  const Made made("graph { node [width=0.5]; a -- b [len=3]; b -- c [len=1.5]; c -- d [len=oops] }",
                  {{"-K", "neato"}});
  const std::vector<Point>& centre = made.document.layout->centre;
  for (const auto& [v, inches] : {std::pair{0, 3.0}, {1, 1.5}, {2, 1.0}})
    EXPECT_NEAR(std::hypot(centre[v].x - centre[v + 1].x, centre[v].y - centre[v + 1].y) / kInch, inches,
                0.03);
}

TEST(Picture, APngSaysWhenALimitHasShrunkIt) {
  const std::string wide = "digraph { a [width=999] }";
  Made shrunk(wide), sized(wide, {{"size", "400x100"}}), as_asked(wide, {{"-G", "size=5,5"}}), as_svg(wide);
  for (Made* made : {&shrunk, &sized, &as_asked}) made->as("png");
  as_svg.as("svg");
  EXPECT_THAT(shrunk.warnings, HasSubstr("shrunk to 33.4%"));
  for (const Made* made : {&sized, &as_asked, &as_svg})
    EXPECT_THAT(made->warnings, ::testing::Not(HasSubstr("shrunk")));
}

}  // namespace
}  // namespace opweave::testing
