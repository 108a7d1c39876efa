#include "app/bench/peer.h"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "app/bench/process.h"

namespace opweave {
namespace {

constexpr const char* kIgraphScript =
#include "igraph_peer.inc"
    ;

// The first Python that has igraph: a distribution's package serves only the distribution's own.
std::string python_with_igraph() {
  constexpr int kMostSeconds = 30;
  for (const char* python : {"python3", "/usr/bin/python3"})
    if (run_process({python, "-I", "-c", "import igraph"}, "", kMostSeconds).end == ProcessRun::End::kDone)
      return python;
  return "";
}

std::string as_dot(const LayoutInput& input) {
  // Graphviz's paths stop short of an arrowhead, and opweave's do not.
  std::string text =
      "digraph { overlap=true; node [shape=box, fixedsize=true, label=\"\"]; edge [arrowhead=none];\n";
  for (std::size_t v = 0; v < input.size.size(); ++v)
    text += fmt::format("{} [width={:.3f}, height={:.3f}];\n", v, input.size[v].width / double{kInch},
                        input.size[v].height / double{kInch});
  for (std::size_t e = 0; e < input.tail.size(); ++e)
    text += fmt::format("{} -> {};\n", input.tail[e], input.head[e]);
  return text + "}\n";
}

// What a peer printed. Edges come in its own order, so `graph` holds their ends.
struct PeerDrawing {
  LayoutInput graph;
  Layout layout;
  std::optional<double> seconds;
  bool is_whole = false;
};

Point read_point(std::istream& line) {
  double x = 0, y = 0;
  line >> x >> y;
  return {static_cast<Length>(std::llround(x * kInch)), static_cast<Length>(std::llround(y * kInch))};
}

void read_edge(std::istream& line, PeerDrawing& drawing) {
  std::size_t tail = 0, head = 0, points = 0;
  line >> tail >> head >> points;
  if (std::max(tail, head) >= drawing.graph.size.size() || points % 3 != 1) return;
  drawing.graph.tail.push_back(static_cast<NodeId>(tail));
  drawing.graph.head.push_back(static_cast<NodeId>(head));
  Layout& layout = drawing.layout;
  for (std::size_t i = 0; i < points; ++i) {
    layout.points.push_back(read_point(line));
    layout.step.push_back(i == 0 ? kStart : i % 3 == 0 ? kCurve : kControl);
  }
  layout.first_point.push_back(static_cast<std::uint32_t>(layout.points.size()));
}

PeerDrawing read_plain(const std::string& text, const LayoutInput& input) {
  PeerDrawing drawing;
  drawing.graph.size = input.size;
  drawing.layout.centre.resize(input.size.size());
  std::istringstream lines(text);
  for (std::string row, word; std::getline(lines, row);) {
    std::istringstream line(row);
    double scale = 0;
    std::size_t node = 0;
    line >> word;
    if (word == "graph" && line >> scale) {
      const Point corner = read_point(line);
      drawing.layout.extent = {corner.x, corner.y};
    }
    if (word == "node" && line >> node && node < input.size.size())
      drawing.layout.centre[node] = read_point(line);
    if (word == "edge") read_edge(line, drawing);
    if (word == "seconds") line >> drawing.seconds.emplace();
    drawing.is_whole = word == "stop" && drawing.graph.tail.size() == input.tail.size();
  }
  return drawing;
}

}  // namespace

std::vector<Peer> peers_of(Method method) {
  static const std::string python = python_with_igraph();
  const bool layered = method == Method::kLayered;
  const std::string graphviz = layered ? "dot" : "sfdp";
  return {{graphviz, {graphviz, "-q", "-Tplain", "/dev/stdin"}},
          {"igraph", {python, "-I", "-c", kIgraphScript, layered ? "layered" : "force"}}};
}

void measure_peer(const Peer& peer, const LayoutInput& input, Method method, int most_seconds,
                  Measurement& measurement) {
  using enum ProcessRun::End;
  const ProcessRun run = run_process(peer.command, as_dot(input), most_seconds);
  if (run.end == kNotFound) measurement.problem = kNotInstalled;
  if (run.end == kFailed) measurement.problem = "failed";
  if (run.end == kTimedOut) measurement.problem = fmt::format("stopped after {} s", most_seconds);
  if (run.end != kDone) return;
  const PeerDrawing drawing = read_plain(run.output, input);
  const double seconds = drawing.seconds.value_or(run.seconds);
  measurement.times = {.median = seconds,
                       .fastest = seconds,
                       .slowest = seconds,
                       .passes = {},
                       .peak_rss_bytes = run.peak_rss_bytes};
  measurement.extent = drawing.layout.extent;
  if (drawing.is_whole) measurement.quality = score_layout(drawing.graph, drawing.layout, method);
}

}  // namespace opweave
