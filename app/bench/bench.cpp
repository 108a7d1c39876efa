#include "app/bench/bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "app/bench/frames.h"
#include "app/bench/networks.h"
#include "app/bench/peer.h"
#include "app/bench/report.h"
#include "app/layout_flags.h"
#include "core/layout/device.h"
#include "core/platform/system.h"
#include "core/style/layout_input.h"
#include "core/threads.h"
#include "engine/arrange.h"
#include "engine/output_set.h"
#include "engine/timings.h"
#include "importers/load.h"
#include "render/gl/headless.h"
#include "render/text/fonts.h"

namespace opweave {
namespace {

constexpr std::string_view kUsage = R"(usage: opweave bench [FILE...] [options]
       opweave bench --frames FILE [--json]

Times the layout of each FILE, or else of generated networks, on each back end that this machine has.

)";

constexpr std::string_view kExamples = R"(
examples:
  opweave bench model.onnx --peers                            beside Graphviz and igraph, with quality
  opweave bench --sizes 1k,100k,5M --runs 1 --plot rates.svg  throughput by size
)";

struct BenchOptions {
  std::vector<std::string> files, networks;
  std::vector<std::int64_t> sizes;
  LayoutOptions layout;
  int threads = 0;
  int runs = 3;
  int peer_seconds = 0;
  std::vector<Method> methods;
  std::string json_path, plot_path;
  bool help = false;
};

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items(1);
  for (const char c : text) c == ',' ? void(items.emplace_back()) : items.back().push_back(c);
  return items;
}

std::int64_t op_count(std::string_view text) {
  constexpr std::int64_t kMostOps = 10'000'000;
  const std::int64_t unit = text.ends_with('k') ? 1000 : text.ends_with('M') ? 1'000'000 : 1;
  return unit * whole_number(text.substr(0, text.size() - (unit > 1 ? 1 : 0)), 1, kMostOps / unit);
}

std::vector<Flag> flags_for(BenchOptions& options) {
  std::vector<Flag> flags{
      {"--sizes", "N,N...", "ops of the generated networks (default: 1k,10k,100k,1M)",
       [&](auto text) {
         for (const std::string& item : split_list(text)) options.sizes.push_back(op_count(item));
       }},
      {"--networks", "NAME,...", "recurrent, transformer, residual, irregular, wide (default: all)",
       [&](auto text) {
         options.networks = split_list(text);
         for (const std::string& name : options.networks)
           if (std::ranges::count(kNetworkNames, name) == 0)
             throw UsageError("expected recurrent, transformer, residual, irregular or wide");
       },
       "recurrent transformer residual irregular wide"},
      {"--runs", "N", "timed runs, after a cold one (default: 3)",
       [&](auto text) { options.runs = static_cast<int>(whole_number(text, 1, 1000)); }},
      {"--json", "FILE", "write the results as JSON too; - prints it in place of the table",
       [&](auto path) { options.json_path = path; }},
      {"--plot", "OUT.svg", "plot throughput against size",
       [&](auto path) {
         if (!path.ends_with(".svg")) throw UsageError("a plot is SVG; name an .svg file");
         options.plot_path = path;
       }},
      {"--frames", "FILE", "time the viewer's frames in place of the layout", {}},
  };
  flags.push_back({"--peers", "", "run dot, sfdp and igraph too, and score all drawings", [&](auto) {
                     if (options.peer_seconds == 0) options.peer_seconds = 60;
                   }});
  flags.push_back(
      {"--peer-seconds", "N", "the same, and stop each after this long (default: 60)",
       [&](auto text) { options.peer_seconds = static_cast<int>(whole_number(text, 1, 86'400)); }});
  add_layout_flags(flags, options.layout, options.threads);
  flags.push_back({"--help", "", "print this help", [&](auto) { options.help = true; }});
  return flags;
}

class Bench {
 public:
  explicit Bench(const BenchOptions& options) : options_(options) {
    const Backend wanted = options.layout.backend;
    const Timer timer;
    require_device(options.layout.device);
    const CudaStatus cuda = wanted == Backend::kCpu ? CudaStatus{} : cuda_status_of(options.layout.device);
    if (cuda.usable && !is_simulated(cuda.device)) cuda_start_seconds_ = timer.seconds();
    if (wanted == Backend::kCuda && !cuda.usable) throw MachineError("CUDA cannot run: " + cuda.problem);
    if (wanted != Backend::kCuda) backends_.push_back(Backend::kCpu);
    if (cuda.usable) backends_.push_back(Backend::kCuda);
    show("cpu: " + cpu_name() + ", " + std::to_string(thread_count()) + " threads\n");
    if (wanted != Backend::kCpu)
      show("cuda: " + (cuda.usable ? cuda.device : "absent (" + cuda.problem + ")") + "\n");
    if (cuda_start_seconds_)
      show(fmt::format("cuda started in {:.0f} ms, which a command pays on top of the cold run\n",
                       1000 * *cuda_start_seconds_));
    show("\n" + table_header());
  }

  void measure(const std::string& name, Graph graph) {
    Measurement blank;
    blank.graph = name;
    blank.generated = graph.format == "generated";
    blank.ops = graph.ops_total;
    blank.nodes = graph.node_count();
    blank.edges = graph.edge_count();
    LayoutInput input = make_layout_input(graph, style_graph(graph, fonts_));
    add_layout_hints(Analyses(borrowed(graph)), options_.methods.front(), input);
    // The peak of memory is to be the layout's.
    graph = {};
    for (const Method method : options_.methods) {
      blank.method = method == Method::kLayered ? "layered" : method == Method::kForce ? "force" : "hybrid";
      // No peer moves nodes apart after a force layout.
      input.may_overlap |= options_.peer_seconds > 0 && method == Method::kForce;
      for (const Backend backend : backends_) measure_ours(input, method, backend, blank);
      if (options_.peer_seconds == 0) continue;
      for (const Peer& peer : peers_of(method)) measure_theirs(input, method, peer, blank);
    }
  }

  void finish() const {
    OutputSet files;
    if (!options_.json_path.empty())
      write_measurements(measurements_, options_.runs, cuda_start_seconds_, files.open(options_.json_path));
    if (!options_.plot_path.empty()) write_plot(measurements_, files.open(options_.plot_path));
    files.commit();
  }

 private:
  void measure_ours(const LayoutInput& input, Method method, Backend backend, Measurement measurement) {
    LayoutOptions layout = options_.layout;
    layout.method = method;
    layout.backend = backend;
    measure_layout(input, layout, options_.runs, options_.peer_seconds > 0, measurement);
    show(table_row(measurements_.emplace_back(std::move(measurement))));
  }

  // A peer that gave up on a network is not tried on a larger one.
  void measure_theirs(const LayoutInput& input, Method method, const Peer& peer, Measurement measurement) {
    const auto rules_out = [&](const Measurement& earlier) {
      if (earlier.backend != peer.name || earlier.problem.empty()) return false;
      return earlier.problem == kNotInstalled ||
             (earlier.generated && earlier.graph == measurement.graph &&
              earlier.method == measurement.method && earlier.ops <= measurement.ops);
    };
    if (std::ranges::any_of(measurements_, rules_out)) return;
    measurement.backend = peer.name;
    measure_peer(peer, input, method, options_.peer_seconds, measurement);
    show(table_row(measurements_.emplace_back(std::move(measurement))));
  }

  void show(const std::string& text) const {
    if (options_.json_path != "-") print(text);
  }

  const BenchOptions& options_;
  std::vector<Backend> backends_;
  std::vector<Measurement> measurements_;
  std::optional<double> cuda_start_seconds_;
  Fonts fonts_;
};

}  // namespace

std::vector<Flag> bench_flags() {
  BenchOptions options;
  return without_actions(flags_for(options));
}

void run_bench(std::span<const std::string> arguments) {
  if (std::ranges::any_of(arguments, [](const std::string& word) { return word.starts_with("--frames"); }))
    return run_frames_bench(arguments);
  BenchOptions options;
  const std::vector<Flag> flags = flags_for(options);
  const ParsedFlags parsed = parse_flags(flags, arguments);
  if (options.help) return print(std::string(kUsage).append(describe_flags(flags)).append(kExamples));
  options.files = parsed.files;
  std::vector<std::string> outputs{options.json_path, options.plot_path};
  std::erase(outputs, "");
  check_output_paths(outputs, options.files);
  options.methods = {options.layout.method};
  if (options.peer_seconds > 0 && std::ranges::count(parsed.given, "--layout") == 0)
    options.methods.push_back(Method::kForce);
  if (options.sizes.empty() && (options.files.empty() || !options.networks.empty()))
    options.sizes = {1000, 10'000, 100'000, 1'000'000};
  if (options.networks.empty()) options.networks.assign(kNetworkNames.begin(), kNetworkNames.end());

  with_threads(options.threads, [&] {
    Bench bench(options);
    for (const std::string& path : options.files)
      bench.measure(std::filesystem::path(path).filename(), load(path));
    for (const std::string& network : options.networks)
      for (const std::int64_t ops : options.sizes) bench.measure(network, generate_network(network, ops));
    bench.finish();
  });
}

}  // namespace opweave
