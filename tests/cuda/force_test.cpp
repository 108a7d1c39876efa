// The device's force layout and bundling against the CPU's. Needs a GPU or a CUDA simulator.
#include "tests/core/layout/checks.h"
#include "tests/core/layout/samples.h"

namespace opweave::test {
namespace {

class ForceOnCuda : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const CudaStatus status = cuda_status(); !status.usable) GTEST_SKIP() << status.problem;
  }

  static ::testing::AssertionResult matches_cpu(const LayoutInput& input, LayoutOptions options) {
    options.effort = Effort::kFast;
    options.backend = Backend::kCuda;
    const Layout device = lay_out(input, options);
    EXPECT_EQ(device.report.backend, "cuda");
    options.backend = Backend::kCpu;
    return same_geometry(device, lay_out(input, options));
  }
};

TEST_F(ForceOnCuda, Placement) {
  LayoutOptions options;
  options.method = Method::kForce;
  options.pull = 0.3;
  for (const LayoutInput& input : {graph_of(3, {}), star(40), mesh(18)})
    EXPECT_TRUE(matches_cpu(input, options));
}

TEST_F(ForceOnCuda, Groups) {
  LayoutInput input = random_dag(120, 1);
  add_scopes(input, 2, 6, 1);
  for (const Method method : {Method::kForce, Method::kHybrid}) {
    LayoutOptions options;
    options.method = method;
    EXPECT_TRUE(matches_cpu(input, options));
  }
}

TEST_F(ForceOnCuda, MoreNodesThanOneBlockSorts) {
  LayoutOptions options;
  options.method = Method::kForce;
  options.effort = Effort::kFast;
  EXPECT_TRUE(matches_cpu(mesh(75), options));
}

TEST_F(ForceOnCuda, Bundling) {
  LayoutOptions options;
  options.keep_positions = true;
  options.bundling = 1;
  EXPECT_TRUE(matches_cpu(placed_clusters(5, 100), options));
}

}  // namespace
}  // namespace opweave::test
