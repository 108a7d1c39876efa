#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/bench/report.h"
#include "core/platform/system.h"
#include "core/threads.h"

namespace opweave {
namespace {

constexpr double kPanelWidth = 300, kPanelHeight = 220, kLeft = 64, kTop = 78, kGapX = 56, kGapY = 72;

struct Engine {
  std::string_view backend, name, color;
};
constexpr std::array kEngines{Engine{"cpu", "opweave, CPU", "#0072b2"},
                              Engine{"cuda", "opweave, CUDA", "#009e73"}, Engine{"dot", "dot", "#d55e00"},
                              Engine{"sfdp", "sfdp", "#e69f00"}, Engine{"igraph", "igraph", "#cc79a7"}};

// Whole powers of ten.
struct Axis {
  int low = 99, high = -99;

  void include(double value) {
    constexpr double kSlack = 0.02;
    low = std::min(low, static_cast<int>(std::floor(std::log10(value) + kSlack)));
    high = std::max({high, low + 1, static_cast<int>(std::ceil(std::log10(value) - kSlack))});
  }
  [[nodiscard]] double share(double value) const { return (std::log10(value) - low) / (high - low); }
};

std::string power_name(int power) {
  const int thousands = std::clamp(power / 3, 0, 3);
  return fmt::format("{:g}{}", std::pow(10, power - 3 * thousands), std::array{"", "k", "M", "G"}[thousands]);
}

std::string text(double x, double y, std::string_view anchor, std::string content, bool bold = false) {
  std::erase_if(content, [](char c) { return c == '<' || c == '&'; });
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'{}>{}</text>\n", x, y, anchor,
                     bold ? " font-weight='bold'" : "", content);
}

std::string dot(double x, double y, std::string_view color) {
  return fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5' fill='{}'/>\n", x, y, color);
}

std::string grid(const Axis& ops, const Axis& rate) {
  std::string svg;
  for (int power = ops.low; power <= ops.high; ++power) {
    const double x = kPanelWidth * ops.share(std::pow(10, power));
    svg += fmt::format("<path d='M{:.1f} 0v{}' stroke='#dde1e6'/>\n", x, kPanelHeight) +
           text(x, kPanelHeight + 16, "middle", power_name(power));
  }
  for (int power = rate.low; power <= rate.high; ++power) {
    const double y = kPanelHeight * (1 - rate.share(std::pow(10, power)));
    svg += fmt::format("<path d='M0 {:.1f}h{}' stroke='#dde1e6'/>\n", y, kPanelWidth) +
           text(-6, y + 4, "end", power_name(power));
  }
  return svg + text(kPanelWidth / 2, kPanelHeight + 32, "middle", "ops");
}

// Files share a panel, and no line joins them.
std::string panel_name(const Measurement& m) { return m.generated ? m.graph : "files"; }

std::string series(std::span<const Measurement> points, std::string_view color, const Axis& ops,
                   const Axis& rate) {
  std::string line, dots;
  for (const Measurement& m : points) {
    const double x = kPanelWidth * ops.share(static_cast<double>(m.ops)),
                 y = kPanelHeight * (1 - rate.share(m.ops_per_second()));
    if (m.generated) line += fmt::format("{:.1f},{:.1f} ", x, y);
    dots += dot(x, y, color);
  }
  return line.empty() ? dots
                      : fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n{}",
                                    line, color, dots);
}

}  // namespace

void write_plot(std::span<const Measurement> measurements, const Sink& sink) {
  std::vector<Measurement> timed;
  std::vector<std::string> rows, columns;
  Axis ops, rate;
  for (const Measurement& m : measurements) {
    if (!m.times || m.ops == 0) continue;
    timed.push_back(m);
    if (std::ranges::count(rows, m.method) == 0) rows.push_back(m.method);
    if (std::ranges::count(columns, panel_name(m)) == 0) columns.push_back(panel_name(m));
    ops.include(static_cast<double>(m.ops));
    rate.include(m.ops_per_second());
  }
  std::ranges::sort(timed, {}, &Measurement::ops);

  std::string svg =
      text(kLeft, 22, "start", fmt::format("Layout throughput on {}, {} threads", cpu_name(), thread_count()),
           true);
  double key_x = kLeft;
  for (const Engine& engine : kEngines) {
    if (std::ranges::count(timed, engine.backend, &Measurement::backend) == 0) continue;
    svg += dot(key_x + 4, 40, engine.color) + text(key_x + 13, 44, "start", std::string(engine.name));
    key_x += 32 + 6.5 * static_cast<double>(engine.name.size());
  }
  for (int row = 0; row < std::ssize(rows); ++row)
    for (int column = 0; column < std::ssize(columns); ++column) {
      svg += fmt::format("<g transform='translate({} {})'>\n", kLeft + column * (kPanelWidth + kGapX),
                         kTop + row * (kPanelHeight + kGapY));
      svg += text(0, -9, "start", columns[column] + ", " + rows[row], true) + grid(ops, rate);
      if (column == 0)
        svg +=
            "<g transform='rotate(-90)'>" + text(-kPanelHeight / 2, -46, "middle", "ops a second") + "</g>\n";
      for (const Engine& engine : kEngines) {
        std::vector<Measurement> points;
        for (const Measurement& m : timed)
          if (m.method == rows[row] && panel_name(m) == columns[column] && m.backend == engine.backend)
            points.push_back(m);
        svg += series(points, engine.color, ops, rate);
      }
      svg += "</g>\n";
    }
  sink(fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-size='12' "
      "font-family='Arial, sans-serif' fill='#1c2430'>\n<rect width='100%' height='100%' "
      "fill='white'/>\n{2}</svg>\n",
      std::max(560.0, kLeft - kGapX / 2 + static_cast<double>(columns.size()) * (kPanelWidth + kGapX)),
      kTop - 26 + static_cast<double>(rows.size()) * (kPanelHeight + kGapY), svg));
}

}  // namespace opweave
