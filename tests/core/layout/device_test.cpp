// How the layout lives with a program that uses CUDA itself, against a mock of NVIDIA's driver.
#include "core/layout/device.h"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>

namespace opweave {
namespace {

// The process passes through these states once, so they are one test.
TEST(Device, FollowsTheHostProgramsUseOfCuda) {
  EXPECT_FALSE(cuda_is_running());
  EXPECT_EQ(current_cuda_device(), kAnyDevice);

  void* const driver = dlopen(OPWEAVE_MOCK_DRIVER, RTLD_NOW);
  ASSERT_NE(driver, nullptr) << dlerror();
  const auto initialise = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto set_context = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
  EXPECT_FALSE(cuda_is_running()) << "loading the driver does not start it";

  initialise(0);
  EXPECT_TRUE(cuda_is_running());
  EXPECT_FALSE(cuda_is_ready(2)) << "the device has no context yet";
  int hosts_device = 2, layouts_device = 3;
  set_context(&hosts_device);
  EXPECT_EQ(current_cuda_device(), 2);
  EXPECT_TRUE(cuda_is_ready(2));
  EXPECT_FALSE(cuda_is_ready(kAnyDevice));
  EXPECT_EQ(std::async(std::launch::async, current_cuda_device).get(), kAnyDevice);
  {
    const device::Scope scope(kAnyDevice);
    set_context(&layouts_device);
    EXPECT_EQ(current_cuda_device(), 3);
  }
  EXPECT_EQ(current_cuda_device(), 2) << "the thread gets its context back";

  ASSERT_TRUE(device::note_start());
  const pid_t child = fork();
  if (child == 0) std::_Exit(device::note_start() || cuda_is_running());
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0) << "a forked child must not use its parent's CUDA";
  EXPECT_TRUE(device::note_start());
}

}  // namespace
}  // namespace opweave
