#include "render/gl/cards.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/layout/device.h"
#include "core/platform/system.h"

namespace opweave {
namespace {

// A job whose scheduler hides all of the node's cards has none to fall back from.
bool has_nvidia_card() {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) return false;
  // The files come first, because counting the devices would start CUDA where there is a driver.
  return card_signs().nvidia || cuda_device_count() > 0;
}

}  // namespace

std::vector<int> choose_cards(std::span<const GraphicsCard> cards, int device) {
  const bool by_cuda_number = std::ranges::any_of(cards, &GraphicsCard::is_nvidia);
  std::vector<int> chosen;
  for (int i = 0; i < std::ssize(cards); ++i) {
    const bool is_hidden = cards[i].is_nvidia && cards[i].cuda_device < 0;
    if (device < 0 ? !is_hidden : device == (by_cuda_number ? cards[i].cuda_device : i)) chosen.push_back(i);
  }
  std::ranges::stable_sort(chosen, {},
                           [&](int i) { return std::pair(!cards[i].is_nvidia, cards[i].cuda_device); });
  return chosen;
}

bool is_software_renderer(std::string_view renderer) {
  constexpr std::array<std::string_view, 4> kNames{"llvmpipe", "softpipe", "SwiftShader",
                                                   "Software Rasterizer"};
  return std::ranges::any_of(kNames,
                             [&](std::string_view name) { return renderer.find(name) != renderer.npos; });
}

bool may_have_card() { return card_signs().any || has_nvidia_card(); }

bool software_is_requested() {
  const char* const setting = std::getenv("LIBGL_ALWAYS_SOFTWARE");
  return setting != nullptr && (std::string_view(setting) == "1" || std::string_view(setting) == "true");
}

std::string software_fallback_warning(std::string_view renderer) {
  if (!(is_software_renderer(renderer) || renderer == kCpuRenderer) || software_is_requested()) return {};
  const std::string problem =
      "OpenGL cannot reach the GPU, so software draws the image (" + std::string(renderer) + "); ";
  if (has_nvidia_card())
    return problem +
           "install NVIDIA's EGL library, or start the container with "
           "NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics";
  if (const std::string node = card_signs().render_node; !node.empty())
    return problem + "install the card's Mesa driver, and check that you may open " + node;
  return {};
}

}  // namespace opweave
