// The device's layered layout against the CPU's. Needs a GPU or a CUDA simulator.
#include <gmock/gmock.h>

#include "tests/core/layout/checks.h"
#include "tests/core/layout/samples.h"

namespace opweave::test {
namespace {

class LayeredOnCuda : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const CudaStatus status = cuda_status(); !status.usable) GTEST_SKIP() << status.problem;
  }

  static ::testing::AssertionResult matches_cpu(const LayoutInput& input, Choice choice, Effort effort) {
    LayoutOptions options;
    options.fold = options.wrap = choice;
    options.effort = effort;
    options.backend = Backend::kCuda;
    const Layout device = layered_layout(input, options);
    EXPECT_EQ(device.report.backend, "cuda");
    options.backend = Backend::kCpu;
    return same_geometry(device, layered_layout(input, options));
  }
};

TEST_F(LayeredOnCuda, TinyGraphs) {
  for (const LayoutInput& input : {LayoutInput{}, graph_of(1, {}), graph_of(1, {{0, 0}}), chain(3)})
    EXPECT_TRUE(matches_cpu(input, Choice::kAuto, Effort::kNormal));
}

TEST_F(LayeredOnCuda, RandomMixtures) {
  for (std::uint32_t seed = 0; seed < 18; ++seed)
    EXPECT_TRUE(matches_cpu(random_mixture(70, seed), static_cast<Choice>(seed % 3), Effort::kFast))
        << "seed " << seed;
}

TEST_F(LayeredOnCuda, ManyStarts) {
  EXPECT_TRUE(matches_cpu(random_dag(60, 2), Choice::kOff, Effort::kNormal));
}

TEST_F(LayeredOnCuda, LayersTooWideForSharedMemory) {
  LayoutInput input = star(500);
  for (NodeId v = 1; v <= 300; ++v) add_node(input, {v, 1 + v * 7 % 500});
  EXPECT_TRUE(matches_cpu(input, Choice::kOff, Effort::kFast));
}

TEST_F(LayeredOnCuda, ASmallGraphsLongStripIsPlacedOnTheHost) {
  EXPECT_TRUE(matches_cpu(wide_layers(30, 50, 1, 1), Choice::kOff, Effort::kFast));
}

TEST_F(LayeredOnCuda, WideStripsInWorkgroups) {
  LayoutInput input = wide_layers(24, 300, 2, 1);
  add_scopes(input, 2, 60, 1);
  input.stack_groups = false;
  EXPECT_TRUE(matches_cpu(input, Choice::kOff, Effort::kFast));
}

TEST_F(LayeredOnCuda, WideStripsOnTheWholeDevice) {
  LayoutInput input = wide_layers(4, 3000, 2, 2);
  EXPECT_TRUE(matches_cpu(input, Choice::kOff, Effort::kFast));
  add_scopes(input, 2, 400, 2);
  input.stack_groups = false;
  LayoutOptions options;
  options.fold = Choice::kOn;
  options.wrap = Choice::kOff;
  options.effort = Effort::kFast;
  options.backend = Backend::kCuda;
  const Layout device = layered_layout(input, options);
  options.backend = Backend::kCpu;
  EXPECT_TRUE(same_geometry(device, layered_layout(input, options)));
}

TEST_F(LayeredOnCuda, ATree) {
  EXPECT_TRUE(matches_cpu(random_tree(12'000, 1), Choice::kOff, Effort::kFast));
}

TEST_F(LayeredOnCuda, StampedBlocks) {
  LayoutInput input = residual_network(120);
  const auto period =
      static_cast<int>(3 * (residual_network(2).size.size() - residual_network(1).size.size()));
  input.in_pieces = true;
  for (NodeId v = 0; v < std::ssize(input.size); ++v) {
    input.block.push_back((v + period - 1) / period);
    input.size[v].width += v % 7 * 40;
    input.outline.push_back(v % period == 3 ? Outline::kEllipse : Outline::kBox);
  }
  LayoutOptions options;
  options.backend = Backend::kCpu;
  EXPECT_THAT(layered_layout(input, options).report.passes,
              ::testing::Contains(::testing::Field(&PassTime::name, "stamp")));
  EXPECT_TRUE(matches_cpu(input, Choice::kAuto, Effort::kFast));
}

// Its arcs do not fit into shared memory.
TEST_F(LayeredOnCuda, ADenseStrip) {
  LayoutInput input = graph_of(40, {});
  for (NodeId v = 40; v < 120; ++v) {
    add_node(input);
    for (NodeId operand = (v / 40 - 1) * 40; operand < v / 40 * 40; ++operand) {
      if ((operand * 7 + v * 3) % 5 == 0) continue;
      input.tail.push_back(operand);
      input.head.push_back(v);
    }
  }
  EXPECT_TRUE(matches_cpu(input, Choice::kOff, Effort::kFast));
}

// The CPU orders one of each kind, and the device all.
TEST_F(LayeredOnCuda, EqualStrips) {
  EXPECT_TRUE(matches_cpu(training_step(1500), Choice::kOff, Effort::kFast));
}

TEST_F(LayeredOnCuda, StripsWithWallsAndSharedBoxes) {
  LayoutInput input = training_step(700, true);
  add_scopes(input, 2, 20, 3);
  EXPECT_TRUE(matches_cpu(input, Choice::kAuto, Effort::kFast));
}

}  // namespace
}  // namespace opweave::test
