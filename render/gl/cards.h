// Which graphics card draws. These functions make no EGL call, so they are tested without a GPU.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opweave {

// A hardware device that EGL lists.
struct GraphicsCard {
  bool is_nvidia = false;
  int cuda_device =
      -1;  // CUDA's number for it, or -1 if CUDA_VISIBLE_DEVICES hides it or it is not NVIDIA's.
};

// The indices of the cards that may draw, best first. Where NVIDIA's cards are present, `device` is CUDA's
// number; elsewhere it counts the cards. Without a device (-1), every card that is not hidden may draw.
std::vector<int> choose_cards(std::span<const GraphicsCard> cards, int device);

// The name of opweave's own rasteriser.
inline constexpr std::string_view kCpuRenderer = "cpu";

// Whether OpenGL's name for a renderer is that of a rasteriser on the CPU.
bool is_software_renderer(std::string_view renderer);

// A warning with its remedy if `renderer` is software although the machine has a GPU, and otherwise nothing.
// Software is no fallback on a machine without a GPU, or where LIBGL_ALWAYS_SOFTWARE asks for it.
std::string software_fallback_warning(std::string_view renderer);

// Whether the machine shows any sign of a GPU. It loads no driver.
bool may_have_card();

// Whether LIBGL_ALWAYS_SOFTWARE is set to true.
bool software_is_requested();

}  // namespace opweave
