// Titles that keep clear of edges, and the counts of parallel edges.
#include "render/scene/beside_edges.h"

#include <gmock/gmock.h>

#include <random>

#include "render/output/vector.h"
#include "render/scene/path.h"
#include "tests/render/drawn.h"

namespace opweave::testing {
namespace {

int count_struck_titles(const Drawn& drawn) {
  int struck = 0;
  for (const GroupBox& group : drawn.layout.group_boxes) {
    const Size size = drawn.styled.labels[drawn.styled.group_label[group.group]].size;
    const Rect title = rect_around(place_title(drawn.scene, group), {size.width / 2.0, size.height / 2.0});
    EXPECT_GE(title.low.x, group.box.low.x);
    EXPECT_LE(title.high.x, group.box.high.x);
    bool is_struck = false;
    Path path;
    for (EdgeId e = 0; e < drawn.graph.edge_count(); ++e) {
      path.trace(drawn.layout, e, {});
      for (const Piece& piece : path.pieces) {
        const int steps = piece.step == kJump ? -1 : 1 + static_cast<int>(length(piece.to - piece.from) / 40);
        for (int i = 0; i <= steps; ++i) is_struck |= title.meets(rect_around(piece.at(1.0 * i / steps), {}));
      }
    }
    struck += is_struck;
  }
  return struck;
}

std::string random_clusters(const char* rankdir, std::uint32_t seed) {
  constexpr int kNodes = 24;
  std::mt19937 random(seed);
  std::string dot = std::string("digraph { node [shape=box]; rankdir=") + rankdir + ";\n";
  int depth = 0;
  for (int v = 0; v < kNodes; ++v) {
    for (; depth > 0 && random() % 3 == 0; --depth) dot += "}\n";
    if (depth < 2 && random() % 2 == 0) {
      dot += "subgraph cluster_" + std::to_string(v) + " { labeljust=" + "lcr"[random() % 3] +
             "; label=" + std::string(2 + random() % 20, 'w') + ";\n";
      ++depth;
    }
    dot += std::to_string(v) + ";\n";
  }
  dot.append(depth, '}');
  for (int v = 1; v < kNodes; ++v)
    for (int operands = 1 + static_cast<int>(random() % 2); operands > 0; --operands)
      dot += std::to_string(random() % v) + " -> " + std::to_string(v) + ";\n";
  return dot + "}";
}

TEST(Titles, NoEdgeRunsThroughThem) {
  EXPECT_EQ(count_struck_titles(Drawn(kBlock)), 0);
  for (const char* rankdir : {"TB", "LR", "BT", "RL"})
    for (std::uint32_t seed = 0; seed < 12; ++seed)
      EXPECT_EQ(count_struck_titles(Drawn(random_clusters(rankdir, seed))), 0)
          << rankdir << ", seed " << seed;
}

TEST(Titles, LeaveTheirAlignmentOnlyForAnEdge) {
  const Drawn drawn(
      "digraph { subgraph cluster_a { label=first; a } subgraph cluster_b { label=second; b } a -> b }");
  const auto offset = [&](int box) {
    const GroupBox& group = drawn.layout.group_boxes[box];
    return place_title(drawn.scene, group).x - to_rect(group.box).centre().x;
  };
  EXPECT_EQ(offset(0), 0);
  EXPECT_NE(offset(1), 0);
  EXPECT_EQ(count_struck_titles(drawn), 0);
}

std::string parallel_edges(int count, const std::string& attributes = "", const std::string& head = "b") {
  std::string dot;
  for (int i = 0; i < count; ++i) dot += "a -> " + head + " " + attributes + ";\n";
  return dot;
}

std::string loops(int count, const std::string& attributes = "") {
  return parallel_edges(count, attributes, "a");
}

TEST(Loops, EvenTheLongestEndsAnArrowsLengthFromItsNode) {
  // Labels keep the loops nested.
  const Drawn drawn("digraph {" + loops(5000, "[label=x]") + "}");
  ASSERT_GT(drawn.scene.bounds.width(), 1000 * kInch);
  const EdgeLook& look = drawn.styled.edge_looks[drawn.styled.bands.back().edge_look[0]];
  Path path;
  for (EdgeId e = 0; e < drawn.graph.edge_count(); ++e) {
    path.trace(drawn.layout, e, look);
    ASSERT_NEAR(length(path.head.tip - path.head.base), look.arrow_length, 0.1 * look.arrow_length)
        << "loop " << e;
  }
}

std::vector<int> counts_in(const std::string& statements) {
  const Drawn drawn("digraph {" + statements + "}");
  std::vector<int> counts;
  for (const EdgeCount& count : drawn.scene.edge_counts) counts.push_back(count.count);
  return counts;
}

TEST(ParallelEdges, AreCountedOnlyWhereTheyCannotBeToldApart) {
  using ::testing::ElementsAre;
  EXPECT_THAT(counts_in(parallel_edges(3)), ElementsAre());
  EXPECT_THAT(counts_in(parallel_edges(8)), ElementsAre(8));
  EXPECT_THAT(counts_in(parallel_edges(8, "[label=x]")), ElementsAre());
  EXPECT_THAT(counts_in(parallel_edges(8) + parallel_edges(2, "[style=invis]")), ElementsAre(8));
  EXPECT_THAT(counts_in(parallel_edges(2, "[tailport=s, headport=n]")), ElementsAre(2));
  EXPECT_THAT(counts_in("a -> b; {c d e f g h} -> b; a -> b; c -> b; c -> b"), ElementsAre(2, 3));
}

TEST(ParallelEdges, ManyLoopsShareOneCountedPath) {
  using ::testing::ElementsAre;
  EXPECT_THAT(counts_in(loops(6)), ElementsAre());
  EXPECT_THAT(counts_in(loops(9, "[label=x]")), ElementsAre());
  EXPECT_THAT(counts_in(loops(9, "[tailport=w]")), ElementsAre());
  for (const std::string direction : {"TB", "BT", "LR", "RL"})
    EXPECT_THAT(counts_in("rankdir=" + direction + ";" + loops(2, "[label=x]") + loops(7)), ElementsAre(7));
  const Drawn drawn("digraph {" + loops(1000) + "}");
  EXPECT_LT(drawn.scene.bounds.width(), 3 * kInch);
}

TEST(ParallelEdges, TheirCountIsDrawnWithinThePicture) {
  const Drawn drawn("digraph {" + parallel_edges(1200) + "}");
  std::string svg;
  write_svg(drawn.scene, fonts(), {}, [&](std::string_view text) { svg += text; });
  EXPECT_THAT(svg, ::testing::HasSubstr("×1,200"));
  EXPECT_GT(drawn.scene.bounds.high.x, drawn.scene.edge_counts.at(0).at.x + 0.4 * kInch);
}

}  // namespace
}  // namespace opweave::testing
