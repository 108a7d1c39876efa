// The device's force layout and bundling against the CPU's. Needs a GPU or a CUDA simulator.
#include "tests/core/layout/checks.h"
#include "tests/core/layout/force_samples.h"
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

TEST_F(ForceOnCuda, SettlesAwkwardNetworks) {
  for (const ForceSample& sample : force_samples()) {
    force::Job job = sample.job();
    job.fewest_on_device = sample.nodes / 3;
    EXPECT_TRUE(same_bits(run_on_cuda(job).position, run_on_cpu(job).position)) << sample.name;
  }
}

TEST_F(ForceOnCuda, GoesOnFromAnyLevelOfTheCpus) {
  const ForceSample sample = force_samples()[1];
  force::Job job = sample.job();
  job.fewest_on_device = 20;
  const std::vector<Vector> expected = run_on_cpu(job).position;
  for (const int first_on_device : {0, 1}) {
    const force::Settled begun = run_on_cpu(job, [&](int level) { return level == first_on_device; });
    ASSERT_EQ(begun.level, first_on_device + 1);
    EXPECT_TRUE(same_bits(run_on_cuda(job, begun).position, expected)) << first_on_device;
  }
}

TEST_F(ForceOnCuda, ShowsTheSameFramesAsTheCpu) {
  const ForceSample sample = force_samples()[1];
  force::Job job = sample.job();
  job.fewest_on_device = 40;
  std::vector<Vector> frames;
  job.wants_frame = [] { return true; };
  job.watch = [&](const std::vector<Vector>& frame) {
    EXPECT_EQ(frame.size(), sample.nodes);
    frames.insert(frames.end(), frame.begin(), frame.end());
  };
  run_on_cpu(job);
  const std::vector<Vector> expected = std::exchange(frames, {});
  run_on_cuda(job);
  EXPECT_GT(frames.size(), 10 * sample.nodes);
  EXPECT_TRUE(same_bits(frames, expected));
}

TEST_F(ForceOnCuda, SeparatesACrowd) {
  const CrowdSample sample(force::kFewestOnDevice, 3);
  EXPECT_EQ(separate_on_cuda(sample.crowding()), separate_on_cpu(sample.crowding()));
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

TEST_F(ForceOnCuda, WritesPathsWithLoopsTwinsPortsAndLabels) {
  LayoutOptions options;
  options.method = Method::kForce;
  options.bundling = 1;
  LayoutInput input = random_mixture(60, 1);
  for (std::uint32_t seed = 2; input.label_size.empty() || input.tail_port.empty(); ++seed)
    input = random_mixture(60, seed);
  input.head[0] = input.tail[0];
  input.tail[2] = input.tail[1], input.head[2] = input.head[1];
  EXPECT_TRUE(matches_cpu(input, options));
}

TEST_F(ForceOnCuda, Bundling) {
  LayoutOptions options;
  options.keep_positions = true;
  options.bundling = 1;
  EXPECT_TRUE(matches_cpu(placed_clusters(5, 100), options));
}

}  // namespace
}  // namespace opweave::test
