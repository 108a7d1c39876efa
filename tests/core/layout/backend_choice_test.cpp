// When Backend::kAuto takes the device.
#include "core/layout/backend_choice.h"

#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include "tests/core/layout/samples.h"

namespace opweave {
namespace {

LayoutOptions options_for(Method method, Effort effort = Effort::kNormal) {
  LayoutOptions options;
  options.method = method;
  options.effort = effort;
  return options;
}

bool takes_cuda(const LayoutOptions& options, std::size_t nodes, int threads, bool running) {
  return estimate_work(options, nodes, threads, running).favours_cuda();
}

TEST(BackendChoice, WorkShorterThanTheStartOfCudaStaysOnTheCpu) {
  const LayoutOptions layered = options_for(Method::kLayered);
  EXPECT_FALSE(takes_cuda(layered, 345'000, 2, false));
  EXPECT_TRUE(takes_cuda(layered, 345'000, 2, true));
  EXPECT_TRUE(takes_cuda(layered, 5'000'000, 2, false));
  EXPECT_FALSE(takes_cuda(layered, 1000, 1, true));
}

TEST(BackendChoice, MethodEffortAndThreadsAllCount) {
  EXPECT_TRUE(takes_cuda(options_for(Method::kForce), 345'000, 2, false));
  EXPECT_FALSE(takes_cuda(options_for(Method::kForce), 345'000, 64, false));
  EXPECT_FALSE(takes_cuda(options_for(Method::kForce), 100'000, 2, false));
  EXPECT_TRUE(takes_cuda(options_for(Method::kForce, Effort::kBest), 100'000, 2, false));
}

TEST(BackendChoice, AWarmProcessTakesTheDeviceForFarSmallerForceLayouts) {
  const LayoutOptions force = options_for(Method::kForce);
  EXPECT_TRUE(takes_cuda(force, 50'000, 16, true));
  EXPECT_FALSE(takes_cuda(force, 1'000'000, 16, false));
  EXPECT_FALSE(takes_cuda(force, 3000, 1, true)) << "all its levels would stay on the CPU";
}

TEST(BackendChoice, GivenPositionsNeedADeviceOnlyForBundling) {
  LayoutOptions options;
  options.keep_positions = true;
  EXPECT_FALSE(takes_cuda(options, 5'000'000, 1, true));
  options.bundling = kUsualBundling;
  EXPECT_TRUE(takes_cuda(options, 5'000'000, 1, false));
}

TEST(BackendChoice, OnlyAnExplicitRequestStartsCudaInAProcessThatMayFork) {
  if (cuda_is_running()) GTEST_SKIP() << "an earlier test has started CUDA";
  LayoutOptions options;
  options.keep_positions = true;
  options.bundling = kUsualBundling;
  options.may_start_cuda = false;
  constexpr std::size_t kHuge = 100'000'000;
  EXPECT_FALSE(start_cuda_if_it_pays(options, kHuge).valid());
  options.backend = Backend::kCuda;
  EXPECT_TRUE(start_cuda_if_it_pays(options, 1).valid());
}

TEST(BackendChoice, AnImportThatHidesTheStartMakesItPaySooner) {
  const LayoutOptions force = options_for(Method::kForce);
  tbb::task_arena(1).execute([&] {
    EXPECT_TRUE(cuda_is_running() || !start_cuda_if_it_pays(force, 50'000, 0).valid());
    EXPECT_FALSE(start_cuda_if_it_pays(force, 100, 10).valid());
    EXPECT_TRUE(start_cuda_if_it_pays(force, 50'000, 10).valid());
  });
}

TEST(BackendChoice, ADeviceThatDoesNotExistIsAMachineError) {
  LayoutOptions options;
  options.backend = Backend::kCuda;
  options.device = 999;
  EXPECT_THROW(lay_out(test::chain(3), options), MachineError);
}

}  // namespace
}  // namespace opweave
