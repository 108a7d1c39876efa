// Choosing and starting a device. Needs a GPU or a CUDA simulator.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>

#include "core/error.h"
#include "core/layout/device.h"
#include "render/gl/cards.h"
#include "tests/core/layout/samples.h"

namespace opweave::test {
namespace {

class CudaDevice : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const CudaStatus status = cuda_status(); !status.usable) GTEST_SKIP() << status.problem;
  }

  static Layout lay_out_on(int device) {
    LayoutOptions options;
    options.backend = Backend::kCuda;
    options.device = device;
    return lay_out(chain(5), options);
  }
};

TEST_F(CudaDevice, RunsAKernelAndKnowsBothVersions) {
  const CudaStatus status = cuda_status_of(0);
  EXPECT_TRUE(status.ran_kernel);
  EXPECT_GE(std::stoi(status.driver_version), std::stoi(status.runtime_version));
}

TEST_F(CudaDevice, TheLastCanBeChosenAndTheNextCannot) {
  const int last = cuda_device_count() - 1;
  EXPECT_EQ(lay_out_on(last).report.device, cuda_status_of(last).device);
  EXPECT_THROW(lay_out_on(last + 1), MachineError);
  EXPECT_EQ(lay_out_on(0).report.backend, "cuda") << "the failure must leave no error behind";
}

TEST_F(CudaDevice, HostTimeLeavesOutTheWaits) {
  const double waited_before = device::Wait::seconds_on_this_thread();
  const auto start = std::chrono::steady_clock::now();
  const double host = lay_out_on(0).report.host_seconds;
  const std::chrono::duration<double> total = std::chrono::steady_clock::now() - start;
  const double waited = device::Wait::seconds_on_this_thread() - waited_before;
  EXPECT_GT(host, 0);
  EXPECT_GT(waited, 0);
  EXPECT_LE(host + waited, total.count());
}

TEST_F(CudaDevice, AForkedChildIsToldWhyItCannotUseIt) {
  const pid_t child = fork();
  if (child == 0) std::_Exit(cuda_status().problem.find("forked") == std::string::npos);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(CudaDevice, MakesSoftwareRenderingAFallback) {
  if (software_is_requested()) GTEST_SKIP() << "LIBGL_ALWAYS_SOFTWARE is set";
  EXPECT_NE(software_fallback_warning("llvmpipe").find("NVIDIA_DRIVER_CAPABILITIES"), std::string::npos);
}

}  // namespace
}  // namespace opweave::test
