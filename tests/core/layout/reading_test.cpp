// What readers take from a layered drawing: the order of children, and the sides of loops.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/core/layout/checks.h"
#include "tests/core/layout/samples.h"

namespace opweave::test {
namespace {

Layout drawn(const LayoutInput& input, Choice choice = Choice::kOff) {
  LayoutOptions options;
  options.fold = options.wrap = choice;
  options.backend = Backend::kCpu;
  return layered_layout(input, options);
}

void shuffle_sequence(LayoutInput& input, std::uint32_t seed) {
  input.sequence.resize(input.tail.size());
  std::iota(input.sequence.begin(), input.sequence.end(), 0);
  std::shuffle(input.sequence.begin(), input.sequence.end(), std::mt19937(seed));
}

// Neighbours among a node's children that are not in their written order.
int count_misplaced_children(const LayoutInput& input, const Layout& layout) {
  std::vector<EdgeId> edges(input.tail.size());
  std::iota(edges.begin(), edges.end(), 0);
  std::ranges::sort(edges, {}, [&](EdgeId e) { return std::pair{input.tail[e], input.sequence[e]}; });
  int misplaced = 0;
  for (std::size_t i = 1; i < edges.size(); ++i)
    misplaced += input.tail[edges[i - 1]] == input.tail[edges[i]] &&
                 layout.centre[input.head[edges[i - 1]]].x > layout.centre[input.head[edges[i]]].x;
  return misplaced;
}

// Whether a level piece of one edge meets an upright piece of an edge with no end in common.
bool has_right_angle_crossing(const LayoutInput& input, const Layout& layout) {
  struct Piece {
    Length at, low, high;
    EdgeId edge;
  };
  std::vector<Piece> level, upright;
  for (EdgeId e = 0; e < static_cast<EdgeId>(input.tail.size()); ++e) {
    for (const auto [a, b] : segments_of(layout, e)) {
      if (a.y == b.y) level.push_back({a.y, std::min(a.x, b.x), std::max(a.x, b.x), e});
      if (a.x == b.x) upright.push_back({a.x, std::min(a.y, b.y), std::max(a.y, b.y), e});
    }
  }
  std::ranges::sort(level, {}, &Piece::at);
  for (const Piece& piece : upright) {
    const auto touches = [&](NodeId v) { return v == input.tail[piece.edge] || v == input.head[piece.edge]; };
    for (auto other = std::ranges::lower_bound(level, piece.low, {}, &Piece::at);
         other != level.end() && other->at <= piece.high; ++other)
      if (other->low <= piece.at && piece.at <= other->high && !touches(input.tail[other->edge]) &&
          !touches(input.head[other->edge]))
        return true;
  }
  return false;
}

TEST(Children, OfATreeStandAsTheyWereWritten) {
  for (const int nodes : {40, 600, 12'000}) {
    LayoutInput input = random_tree(nodes, nodes);
    shuffle_sequence(input, 1);
    EXPECT_EQ(count_misplaced_children(input, drawn(input)), 0) << nodes << " nodes";
  }
}

TEST(Children, OfOtherGraphsDoSoWhereThatCostsNoCrossing) {
  for (std::uint32_t seed = 0; seed < 10; ++seed) {
    // A tree below a diamond.
    LayoutInput input = graph_of(3, {{0, 1}, {0, 2}});
    std::mt19937 random(seed);
    add_node(input, {1, 2});
    for (NodeId v = 4; v < 50; ++v) add_node(input, {3 + static_cast<NodeId>(random() % (v - 3))});
    shuffle_sequence(input, seed);
    if (input.sequence[0] > input.sequence[1]) std::swap(input.sequence[0], input.sequence[1]);
    const Layout layout = drawn(input);
    EXPECT_EQ(count_misplaced_children(input, layout), 0) << "seed " << seed;
    EXPECT_EQ(crossing_pairs(input, layout), 0) << "seed " << seed;
  }
}

TEST(Children, ChangePlacesToSaveACrossing) {
  LayoutInput input = graph_of(6, {{0, 1}, {0, 2}, {0, 3}, {1, 4}, {3, 4}, {2, 5}});
  input.sequence = {0, 1, 2, 3, 4, 5};
  const Layout layout = drawn(input);
  EXPECT_EQ(crossing_pairs(input, layout), 0);
  EXPECT_EQ(count_misplaced_children(input, layout), 1);
}

TEST(Trees, DoNotCrossWhateverTheLengthsOfTheirEdges) {
  for (std::uint32_t seed = 0; seed < 4; ++seed) {
    LayoutInput input = random_tree(seed < 2 ? 300 : 9000, seed);
    std::mt19937 random(seed);
    for (std::size_t e = 0; e < input.tail.size(); ++e)
      input.min_length.push_back(e == 20 ? 300 : random() % 4 == 0 ? 1 + static_cast<int>(random() % 4) : 1);
    if (seed % 2 == 1) std::swap(input.tail, input.head);
    input.edge_shape = EdgeShape::kOrthogonal;
    EXPECT_FALSE(has_right_angle_crossing(input, drawn(input))) << "seed " << seed;
  }
  LayoutInput knot = graph_of(4, {{0, 2}, {0, 3}, {1, 2}, {1, 3}});
  knot.edge_shape = EdgeShape::kOrthogonal;
  EXPECT_TRUE(has_right_angle_crossing(knot, drawn(knot)));
}

TEST(Trees, AndMeshesStayInOneColumnWithoutCrossings) {
  for (LayoutInput input : {random_tree(700, 1), random_tree(12'000, 2), mesh(24), mesh(100)}) {
    input.edge_shape = EdgeShape::kOrthogonal;
    const Layout layout = drawn(input, Choice::kAuto);
    EXPECT_EQ(layout.columns.size(), 1U) << input.size.size() << " nodes";
    EXPECT_FALSE(has_right_angle_crossing(input, layout)) << input.size.size() << " nodes";
  }
}

TEST(Trees, AWideOneIsSetInRowsThatFillThePicture) {
  for (const bool root_on_top : {true, false}) {
    LayoutInput input = random_tree(5000, 3);
    if (!root_on_top) std::swap(input.tail, input.head);
    const Layout layout = drawn(input, Choice::kAuto);
    EXPECT_TRUE(is_valid(input, layout));
    EXPECT_GT(layout.extent.width, layout.extent.height);
    EXPECT_LT(layout.extent.width, 3 * layout.extent.height);
    for (std::size_t e = 0; e < input.tail.size(); ++e)
      ASSERT_LT(layout.centre[input.tail[e]].y, layout.centre[input.head[e]].y);
  }
}

TEST(Loops, LeaveAndArriveByTheirPorts) {
  constexpr Length kX = kNodeSize.width / 2, kY = kNodeSize.height / 2;
  const std::vector<Point> compass{{0, -kY}, {kX, 0}, {0, kY}, {-kX, 0}, {kX, -kY}, {-kX, kY}};
  for (const Direction direction : {Direction::kDown, Direction::kRight, Direction::kUp, Direction::kLeft}) {
    for (const Point from : compass) {
      for (const Point to : compass) {
        LayoutInput input = graph_of(5, {{2, 2}, {2, 2}, {0, 1}, {0, 2}, {0, 3}, {2, 4}});
        input.direction = direction;
        input.tail_port = input.head_port = std::vector<Port>(6);
        input.tail_port[0] = {true, {from, from}};
        input.head_port[0] = {true, {to, to}};
        input.label_size.resize(6);
        input.label_size[0] = {900, 200};
        const Layout layout = drawn(input);
        ASSERT_TRUE(is_valid(input, layout));
        const Point centre = layout.centre[2];
        const std::vector<Segment> path = segments_of(layout, 0);
        EXPECT_EQ(path.front().from, (Point{centre.x + from.x, centre.y + from.y}));
        EXPECT_EQ(path.back().to, (Point{centre.x + to.x, centre.y + to.y}));
        for (std::size_t i = 0; i + 1 < path.size(); ++i)
          ASSERT_TRUE(std::abs(path[i].to.x - centre.x) > kX || std::abs(path[i].to.y - centre.y) > kY);
        // A loop with one port for both ends keeps to that side.
        for (std::size_t i = 0; i < path.size() && from == to && from.x * from.y == 0; ++i)
          ASSERT_GT((path[i].to.x - centre.x) * from.x + (path[i].to.y - centre.y) * from.y, 0);
      }
    }
  }
}

}  // namespace
}  // namespace opweave::test
