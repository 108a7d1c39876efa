#include "app/layout_flags.h"

#include <charconv>
#include <limits>

namespace opweave {
namespace {

Choice choice(std::string_view text) {
  return one_of<Choice>(text, {{"auto", Choice::kAuto}, {"on", Choice::kOn}, {"off", Choice::kOff}});
}

double share(std::string_view text, double least) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= least && value <= 1))
    throw UsageError(least > 0 ? "expected a number from 0.01 to 1" : "expected a number from 0 to 1");
  return value;
}

}  // namespace

void add_layout_flags(std::vector<Flag>& flags, LayoutOptions& options, int& threads) {
  constexpr int kMostThreads = 1024;
  flags.push_back(
      {"--layout", "NAME", "layered, force or hybrid",
       [&](auto text) {
         options.method = one_of<Method>(
             text, {{"layered", Method::kLayered}, {"force", Method::kForce}, {"hybrid", Method::kHybrid}});
       },
       "layered force hybrid"});
  flags.push_back({"--bundle", "", "bundle the edges", [&](auto) {
                     if (options.bundling == 0) options.bundling = kUsualBundling;
                   }});
  flags.push_back({"--bundle-strength", "X", "the same, from 0.01 (barely) to 1 (default: 0.8)",
                   [&](auto text) { options.bundling = share(text, 0.01); }});
  flags.push_back({"--pull", "X", "turn a force layout's edges one way, from 0 (default) to 1",
                   [&](auto text) { options.pull = share(text, 0); }});
  flags.push_back({"--fold", "auto|on|off", "draw a backward pass beside its forward pass",
                   [&](auto text) { options.fold = choice(text); }, "auto on off"});
  flags.push_back({"--wrap", "auto|on|off", "cut a tall drawing into columns",
                   [&](auto text) { options.wrap = choice(text); }, "auto on off"});
  flags.push_back({"--effort", "LEVEL", "normal, fast or best",
                   [&](auto text) {
                     options.effort = one_of<Effort>(
                         text,
                         {{"normal", Effort::kNormal}, {"fast", Effort::kFast}, {"best", Effort::kBest}});
                   },
                   "normal fast best"});
  flags.push_back({"--backend", "NAME", "auto, cpu or cuda",
                   [&](auto text) {
                     options.backend = one_of<Backend>(
                         text, {{"auto", Backend::kAuto}, {"cpu", Backend::kCpu}, {"cuda", Backend::kCuda}});
                   },
                   "auto cpu cuda"});
  flags.push_back({"--seed", "N", "another seed gives another layout", [&](auto text) {
                     options.seed = whole_number(text, 0, std::numeric_limits<std::uint32_t>::max());
                   }});
  flags.push_back({"--threads", "N", "CPU threads (default: all)",
                   [&](auto text) { threads = static_cast<int>(whole_number(text, 1, kMostThreads)); }});
}

}  // namespace opweave
