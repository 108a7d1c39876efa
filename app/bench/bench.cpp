#include "app/bench/bench.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "app/bench/frames.h"
#include "app/bench/measure.h"
#include "app/bench/networks.h"
#include "app/bench/peer.h"
#include "app/layout_flags.h"
#include "app/layout_hints.h"
#include "app/machine.h"
#include "app/output_set.h"
#include "app/pipeline.h"
#include "core/style/layout_input.h"

namespace opweave {
namespace {

constexpr std::string_view kUsage = R"(usage: opweave bench [FILE...] [options]
       opweave bench --frames FILE [--json]

Times the layout of each FILE, or else of generated networks, on each back end that this machine has.

)";

struct BenchOptions {
  std::vector<std::string> files, networks;
  std::vector<std::int64_t> sizes;
  LayoutOptions layout;
  int threads = 0;
  int runs = 3;
  int peer_seconds = 0;
  std::string json_path;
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

std::vector<Flag> bench_flags(BenchOptions& options) {
  std::vector<Flag> flags{
      {"--sizes", "N,N...", "ops of the generated networks (default: 1k,10k,100k,1M)",
       [&](auto text) {
         for (const std::string& item : split_list(text)) options.sizes.push_back(op_count(item));
       }},
      {"--networks", "NAME,...", "recurrent, transformer, residual (default: all)",
       [&](auto text) {
         options.networks = split_list(text);
         for (const std::string& name : options.networks)
           if (std::ranges::count(kNetworkNames, name) == 0)
             throw UsageError("expected recurrent, transformer or residual");
       }},
      {"--runs", "N", "timed runs, after one to warm up (default: 3)",
       [&](auto text) { options.runs = static_cast<int>(whole_number(text, 1, 1000)); }},
      {"--json", "FILE", "write the results as JSON too; - prints it in place of the table",
       [&](auto path) { options.json_path = path; }},
  };
  flags.push_back(
      {"--peers", "", "time Graphviz too: dot, or sfdp beside a force or hybrid layout", [&](auto) {
         if (options.peer_seconds == 0) options.peer_seconds = 60;
       }});
  flags.push_back(
      {"--peer-seconds", "N", "the same, and stop it after this long (default: 60)",
       [&](auto text) { options.peer_seconds = static_cast<int>(whole_number(text, 1, 86'400)); }});
  add_layout_flags(flags, options.layout, options.threads);
  flags.push_back({"--help", "", "print this help", [&](auto) { options.help = true; }});
  return flags;
}

class Bench {
 public:
  explicit Bench(const BenchOptions& options) : options_(options) {
    const Backend wanted = options.layout.backend;
    const CudaStatus cuda = wanted == Backend::kCpu ? CudaStatus{} : cuda_status();
    if (wanted == Backend::kCuda && !cuda.usable) throw MachineError("CUDA cannot run: " + cuda.problem);
    if (wanted != Backend::kCuda) backends_.push_back(Backend::kCpu);
    if (cuda.usable) backends_.push_back(Backend::kCuda);
    print("cpu: " + cpu_name() + ", " + std::to_string(thread_count()) + " threads\n");
    if (wanted != Backend::kCpu)
      print("cuda: " + (cuda.usable ? cuda.device : "absent (" + cuda.problem + ")") + "\n");
    print("\n" + table_header());
  }

  void measure(const std::string& name, Graph graph) {
    LayoutInput input = make_layout_input(graph, style_graph(graph, fonts_));
    add_layout_hints(graph, options_.layout.method, input);
    const Measurement counts{name, graph.ops_total, graph.node_count(), graph.edge_count(), {}, {}, {}, {}};
    graph = {};
    for (const Backend backend : backends_) {
      LayoutOptions layout = options_.layout;
      layout.backend = backend;
      measure_layout(input, layout, options_.runs, measurements_.emplace_back(counts));
      print(table_row(measurements_.back()));
    }
    if (options_.peer_seconds == 0) return;
    Measurement peer = counts;
    const std::string problem = measure_peer(input, options_.layout.method, options_.peer_seconds, peer);
    print(problem.empty() ? table_row(measurements_.emplace_back(peer))
                          : "    " + peer.backend + ": " + problem + "\n");
  }

  void finish() const {
    if (options_.json_path.empty()) return;
    OutputSet files;
    write_measurements(measurements_, options_.runs, files.open(options_.json_path));
    files.commit();
  }

 private:
  void print(const std::string& text) const {
    if (options_.json_path == "-") return;
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
  }

  const BenchOptions& options_;
  std::vector<Backend> backends_;
  std::vector<Measurement> measurements_;
  Fonts fonts_;
};

}  // namespace

void run_bench(std::span<const std::string> arguments) {
  if (std::ranges::any_of(arguments, [](const std::string& word) { return word.starts_with("--frames"); }))
    return run_frames_bench(arguments);
  BenchOptions options;
  const std::vector<Flag> flags = bench_flags(options);
  options.files = parse_flags(flags, arguments).files;
  if (options.help) return void(std::fputs((std::string(kUsage) + describe_flags(flags)).c_str(), stdout));
  if (!options.json_path.empty()) check_output_paths({options.json_path}, options.files);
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
