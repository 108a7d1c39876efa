// Which card draws, and what is said when none does.
#include "render/gl/cards.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "render/gl/headless.h"

namespace opweave {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr GraphicsCard kOther{.is_nvidia = false}, kHidden{.is_nvidia = true};

constexpr GraphicsCard nvidia(int number) { return {.is_nvidia = true, .cuda_device = number}; }

TEST(Cards, FollowCudasNumbersAndSkipHiddenOnes) {
  // As under CUDA_VISIBLE_DEVICES=2,1 on a node with three cards and integrated graphics.
  const std::vector cards{kOther, kHidden, nvidia(1), nvidia(0)};
  EXPECT_THAT(choose_cards(cards, -1), ElementsAre(3, 2, 0));
  EXPECT_THAT(choose_cards(cards, 0), ElementsAre(3));
  EXPECT_THAT(choose_cards(cards, 1), ElementsAre(2));
  EXPECT_THAT(choose_cards(cards, 2), IsEmpty());
}

TEST(Cards, OfOtherMakersAreCountedInEglsOrder) {
  const std::vector cards{kOther, kOther};
  EXPECT_THAT(choose_cards(cards, -1), ElementsAre(0, 1));
  EXPECT_THAT(choose_cards(cards, 1), ElementsAre(1));
  EXPECT_THAT(choose_cards(cards, 2), IsEmpty());
}

TEST(Cards, SoftwareIsKnownByItsName) {
  EXPECT_TRUE(is_software_renderer("llvmpipe (LLVM 15.0.6, 256 bits)"));
  EXPECT_FALSE(is_software_renderer("NVIDIA H100 80GB HBM3/PCIe/SSE2"));
  EXPECT_THAT(software_fallback_warning("NVIDIA H100 80GB HBM3/PCIe/SSE2"), IsEmpty());
}

TEST(Cards, OneThatDoesNotExistIsAMachineError) {
  EXPECT_NO_THROW(require_device(-1));
  EXPECT_THROW(require_device(999), MachineError);
  EXPECT_THROW(HeadlessContext(999), MachineError);
}

}  // namespace
}  // namespace opweave
