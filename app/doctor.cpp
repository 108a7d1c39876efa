#include "app/doctor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>

#include "app/flags.h"
#include "core/error.h"
#include "core/layout/device.h"
#include "core/platform/system.h"
#include "core/threads.h"
#include "engine/output_set.h"
#include "engine/web_page.h"
#include "render/gl/cards.h"
#include "render/gl/headless.h"
#include "render/text/fonts.h"
#include "viewer/desktop/display.h"

namespace opweave {
namespace {

struct Finding {
  bool works = false;
  std::string text;  // What was found; or what is wrong, and the remedy.
};

Finding check_cuda(int device) {
  const CudaStatus cuda = cuda_status_of(device);
  std::string text = cuda.ran_kernel ? cuda.device + " ran a kernel"
                     : cuda.usable   ? cuda.device + " has no free memory"
                                     : cuda.problem;
  if (!cuda.driver_version.empty()) text += "; driver " + cuda.driver_version;
  if (!cuda.runtime_version.empty()) text += "; runtime " + cuda.runtime_version;
  return {cuda.ran_kernel, cuda.ran_kernel ? text : text + " (optional: layouts run on the CPU)"};
}

std::string describe_opengl(int device) {
  const std::string renderer = HeadlessContext(device).renderer();
  if (std::string warning = software_fallback_warning(renderer); !warning.empty()) return warning;
  return is_software_renderer(renderer) ? renderer + ", which draws in software" : renderer;
}

template <typename Probe>
Finding attempt(Probe probe) {
  try {
    return {true, probe()};
  } catch (const MachineError& error) {
    return {false, error.what()};
  }
}

Finding check_viewer() {
#ifdef OPWEAVE_HAS_VIEWER
  return attempt(probe_display);
#else
  return {false, "this build has none; install libglfw3-dev and libimgui-dev, and build again"};
#endif
}

Finding check_font(Fonts& fonts, std::string_view sample, std::string_view package) {
  const std::vector<Glyph>& glyphs = fonts.shape(sample, {}).glyphs;
  if (glyphs.empty() || std::ranges::count(glyphs, 0, &Glyph::index) > 0)
    return {false, fmt::format("no font has such characters; install {}", package)};
  const FaceFile file = fonts.file_of(glyphs.front().face);
  return {true, file.path + (file.bytes.empty() ? "" : ", built in")};
}

void report(std::string_view subject, const Finding& finding) {
  print(fmt::format("{:<11}{:<9}{}\n", subject, finding.works ? "ok" : "missing", finding.text));
}

}  // namespace

void run_doctor(std::span<const std::string> arguments) {
  int device = kAnyDevice;
  const std::array flags{Flag{"--device", "N", "the GPU to check", [&](std::string_view value) {
                                device = static_cast<int>(whole_number(value, 0, INT_MAX));
                              }}};
  if (!parse_flags(flags, arguments).files.empty()) throw UsageError("doctor takes no files");
  require_device(device);
  print("opweave " OPWEAVE_VERSION "\n\n");
  report("CPU", {true, fmt::format("{}, {} threads", cpu_name(), thread_count())});
  report("CUDA", check_cuda(device));
  Finding opengl = attempt([&] { return describe_opengl(device); });
  if (!opengl.works) opengl.text += " (optional: the CPU draws pictures)";
  report("OpenGL", opengl);
  report("viewer", check_viewer());
  report("browser", attempt([] {
           return fmt::format("built in, {:.1f} MB", 1e-6 * static_cast<double>(empty_page().size()));
         }));
  Fonts fonts;
  report("font", check_font(fonts, "Relu", "opweave again"));
  report("math font", check_font(fonts, "∇⊗", "fonts-dejavu-core"));
  report("CJK font", check_font(fonts, "畳み込み", "fonts-droid-fallback"));
}

}  // namespace opweave
