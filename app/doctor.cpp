#include "app/doctor.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/output_set.h"
#include "core/error.h"
#include "core/layout/layout.h"
#include "engine/machine.h"
#include "render/gl/headless.h"
#include "render/text/fonts.h"
#include "viewer/desktop/display.h"

namespace opweave {
namespace {

struct Finding {
  bool works = false;
  std::string text;  // What was found; or what is wrong, and the remedy.
};

Finding check_cuda() {
  const CudaStatus cuda = cuda_status();
  if (cuda.usable) return {true, cuda.device};
  return {false, cuda.problem + " (optional: layouts run on the CPU)"};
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
  return {true, fonts.file_of(glyphs.front().face).path};
}

bool report(std::string_view subject, const Finding& finding) {
  print(fmt::format("{:<11}{:<9}{}\n", subject, finding.works ? "ok" : "missing", finding.text));
  return finding.works;
}

}  // namespace

void run_doctor(std::span<const std::string> arguments) {
  if (!arguments.empty()) throw UsageError("doctor takes no arguments");
  print("opweave " OPWEAVE_VERSION "\n\n");
  report("CPU", {true, fmt::format("{}, {} threads", cpu_name(), thread_count())});
  report("CUDA", check_cuda());
  const bool draws = report("OpenGL", attempt([] { return HeadlessContext().renderer(); }));
  report("viewer", check_viewer());
  Fonts fonts;
  const bool writes = report("font", check_font(fonts, "Relu", "fonts-liberation2"));
  report("math font", check_font(fonts, "∇⊗", "fonts-dejavu-core"));
  report("CJK font", check_font(fonts, "畳み込み", "fonts-droid-fallback"));
  if (!draws) throw MachineError("PNG files cannot be drawn without OpenGL");
  if (!writes) throw MachineError("pictures have no text without a font");
}

}  // namespace opweave
