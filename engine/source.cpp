#include "engine/source.h"

#include <algorithm>
#include <filesystem>

#include "core/dot/cluster_ends.h"
#include "core/dot/layout_attrs.h"
#include "core/layout/backend_choice.h"
#include "core/types/fixed_sizes.h"
#include "engine/comparison.h"
#include "engine/stored.h"
#include "engine/timeline.h"
#include "importers/formats.h"
#include "importers/input/bytes.h"
#include "importers/input/decompress.h"
#include "importers/load.h"

namespace opweave {
namespace {

using SourcePtr = std::shared_ptr<const Source>;

LoadOptions load_options(const Recipe& recipe, const Context& context) {
  return {recipe.graph_attrs, recipe.node_attrs,   recipe.edge_attrs,
          context.on_warning, context.on_progress, recipe.fixed_sizes};
}

// The size of a text tells that of its graph. A binary file may be all weights, and a view may leave little.
void start_cuda_for(std::string_view content, const Recipe& recipe, Context& context) {
  constexpr std::size_t kBytesPerNode = 120, kSample = 4096;
  // A core reads and styles about this much text in a second.
  constexpr double kBytesPerSecond = 80e6;
  const bool tells_size =
      content.substr(0, kSample).find('\0') == content.npos && recipe.structure.steps.empty();
  if (!context.cuda_starting.valid())
    context.cuda_starting =
        start_cuda_if_it_pays(recipe.arrangement.options, tells_size ? content.size() / kBytesPerNode : 0,
                              static_cast<double>(content.size()) / kBytesPerSecond);
}

SourcePtr source_of_opw(std::string_view bytes, const std::string& name, const Recipe& recipe,
                        Context& context) {
  if (!recipe.node_attrs.empty() || !recipe.edge_attrs.empty())
    context.warn("-N and -E apply only while DOT is read; use --style for an .opw file");
  return source_of_saved(read_opw(bytes, name), name);
}

// Reads inputs one after another. It keeps a log open, so that all its graphs take one pass over it.
class SourceReader {
 public:
  SourceReader(const Recipe& recipe, Context& context) : recipe_(recipe), context_(context) {}

  SourcePtr read(const Input& input, bool expects_layout = false) {
    if (input.source) return input.source;
    const auto timed = context_.timings.measure("import");
    std::error_code ignored;
    if (!std::filesystem::is_directory(input.path, ignored)) return read_file(input.path, expects_layout);
    std::vector<std::string> dumps = paths_in_folder(input.path);
    const SourcePtr first = read_file(dumps[0], expects_layout);
    if (dumps.size() > 1) context_.warn(only_the_first(input.path, dumps.size()) + ": " + dumps[0]);
    return first;
  }

 private:
  SourcePtr read_file(const std::string& path, bool expects_layout) {
    const DumpPath dump = split_dump_path(path);
    const std::string name = display_name(dump.file);
    if (!contents_ || dump.file != file_ || is_taken_[chosen_graph(dump, *contents_)]) {
      contents_.reset();
      // If CUDA was asked for, its start does not even wait for the file to be read and unpacked.
      if (expects_layout && !path.ends_with(".opw")) start_cuda_for({}, recipe_, context_);
      bytes_ = Bytes::read(file_ = dump.file);
      if (std::optional<Bytes> content = decompress(bytes_.view(), name)) bytes_ = std::move(*content);
      if (is_opw(bytes_.view())) return source_of_opw(bytes_.view(), name, recipe_, context_);
      if (expects_layout) start_cuda_for(bytes_.view(), recipe_, context_);
      is_taken_.assign(contents_.emplace(bytes_.view(), name, load_options(recipe_, context_)).size(), false);
    }
    const std::size_t index = chosen_graph(dump, *contents_), graphs = contents_->size();
    const bool is_timeline =
        graphs > 1 && recipe_.prefers_timeline && recipe_.baseline.empty() && file_ != "-";
    // Taking a graph may take its title along.
    std::vector<std::string> timeline =
        is_timeline ? paths_of_graphs(file_, *contents_) : std::vector<std::string>{};
    is_taken_[index] = true;
    Source source = *source_of(contents_->take(index));
    source.timeline = std::move(timeline);
    source.step = index;
    source.trace = contents_->trace();
    if (graphs > 1 && dump.choice.empty() && !is_timeline)
      context_.warn(only_the_first(name, graphs) + "; name another as '" + file_ + "#2'");
    if (graphs == 1) contents_.reset(), bytes_ = {};
    return std::make_shared<const Source>(std::move(source));
  }

  const Recipe& recipe_;
  Context& context_;
  std::string file_;
  Bytes bytes_;
  std::optional<Contents> contents_;
  std::vector<bool> is_taken_;
};

Diff compare(const Source& before, const Source& after, Context& context) {
  const auto timed = context.timings.measure("diff");
  context.begin("compare");
  return diff_graphs(before.graph(), after.graph());
}

SourcePtr read_comparison(const Recipe& recipe, Context& context, bool expects_layout) {
  const std::vector<std::string>& dumps = recipe.timeline;
  const bool spans_timeline =
      dumps.size() > 2 && recipe.baseline.path == dumps.front() && recipe.input.path == dumps.back();
  Comparison comparison;
  SourceReader reader(recipe, context);
  const SourcePtr before = reader.read(recipe.baseline, expects_layout);
  SourcePtr after = spans_timeline ? before : reader.read(recipe.input);
  for (std::size_t i = 1; spans_timeline && i < dumps.size(); ++i) {
    SourcePtr next = reader.read({dumps[i]});
    comparison.steps.push_back({dumps[i - 1], dumps[i], compare(*after, *next, context).counts});
    after = std::move(next);
  }
  const Diff diff = compare(*before, *after, context);
  MergedGraph merged = merge_graphs(before->graph(), after->graph(), diff);
  const auto costs = std::make_shared<const DataTable>(compared_costs(*before->whole, *after->whole, merged));
  comparison.counts = diff.counts;
  comparison.own = after->whole->analyses;
  comparison.node_of_own = std::move(merged.node_of_new);
  return std::make_shared<const Source>(
      Source{show_whole(std::make_shared<const Analyses>(std::move(merged.graph)), costs),
             {},
             std::move(comparison)});
}

// `graph` has the nodes and edges of `shown`.
std::shared_ptr<const ShownGraph> with_graph(const ShownGraph& shown, Graph graph,
                                             std::shared_ptr<const ShownGraph> before) {
  const auto copy = std::make_shared<ShownGraph>(shown);
  copy->analyses = std::make_shared<const Analyses>(std::move(graph));
  copy->before = std::move(before);
  return copy;
}

SourcePtr with_sizes(SourcePtr source, const FixedSizes& sizes, const Warn& warn) {
  std::optional<Graph> graph = with_fixed_sizes(source->graph(), sizes, warn);
  if (!graph) return source;
  const auto copy = std::make_shared<Source>(*source);
  copy->whole = with_graph(*source->whole, std::move(*graph), nullptr);
  if (std::optional<StoredDrawing>& stored = copy->stored) {
    const Graph& view = stored->shown->graph();
    stored->shown =
        stored->shown == source->whole
            ? copy->whole
            : with_graph(*stored->shown, with_fixed_sizes(view, sizes, {}).value_or(view), copy->whole);
  }
  return copy;
}

// A file's reader has set them already, so this leaves all but graphs in memory and .opw files as they are.
SourcePtr with_graph_attrs(SourcePtr source, std::vector<Setting> settings) {
  const Graph& graph = source->graph();
  std::ranges::reverse(settings);
  std::set<std::string> seen;
  std::erase_if(settings, [&](const Setting& setting) {
    return !seen.insert(setting.key).second || graph.attr(graph.graph_attrs, setting.key) == setting.value;
  });
  std::ranges::reverse(settings);
  if (settings.empty()) return source;
  const auto amended = [&](const ShownGraph& shown, std::shared_ptr<const ShownGraph> before) {
    Graph changed = shown.graph();
    set_graph_attrs(changed, settings);
    return with_graph(shown, std::move(changed), std::move(before));
  };
  const auto copy = std::make_shared<Source>(*source);
  copy->whole = amended(*source->whole, nullptr);
  if (std::optional<StoredDrawing>& stored = copy->stored) {
    stored->shown = stored->shown == source->whole ? copy->whole : amended(*stored->shown, copy->whole);
    if (std::ranges::any_of(settings, moves_nodes, &Setting::key)) stored->layout.reset();
    if (std::ranges::count(settings, "layout", &Setting::key) > 0) stored->layout_options.clear();
  }
  return copy;
}

// Only fdp takes a cluster's name for the cluster. Under any other engine it names a node.
SourcePtr as_engine_reads(SourcePtr source, std::string_view engine) {
  const Graph& graph = source->graph();
  if (const std::string_view own = graph.attr(graph.graph_attrs, "layout"); !own.empty()) engine = own;
  if (engine != "fdp" || graph.format != "dot" || source->stored || source->comparison) return source;
  std::optional<Graph> amended = with_edges_to_clusters(graph);
  return amended ? source_of(std::move(*amended)) : source;
}

}  // namespace

SourcePtr source_of(Graph graph) {
  return std::make_shared<const Source>(Source{
      show_whole(std::make_shared<const Analyses>(std::move(graph)), std::make_shared<const DataTable>())});
}

SourcePtr source_of_bytes(std::string_view bytes, const std::string& name, const Recipe& recipe,
                          Context& context) {
  const auto timed = context.timings.measure("import");
  const std::optional<Bytes> content = decompress(bytes, name);
  if (content) bytes = content->view();
  if (is_opw(bytes)) return source_of_opw(bytes, name, recipe, context);
  Contents contents(bytes, name, load_options(recipe, context));
  Source source = *source_of(contents.take(0));
  source.trace = contents.trace();
  if (contents.size() > 1) context.warn(only_the_first(name, contents.size()));
  return std::make_shared<const Source>(std::move(source));
}

SourcePtr source_of_file(const std::string& path, const Recipe& recipe, Context& context,
                         bool expects_layout) {
  return SourceReader(recipe, context).read({path}, expects_layout);
}

std::vector<SourcePtr> sources_of_file(const std::string& path, const Recipe& recipe, Context& context) {
  const auto timed = context.timings.measure("import");
  std::vector<SourcePtr> sources;
  for (Graph& graph : load_all(path, load_options(recipe, context)))
    sources.push_back(source_of(std::move(graph)));
  return sources;
}

SourcePtr read_source(const Recipe& recipe, Context& context, bool expects_layout) {
  SourcePtr source = recipe.baseline.empty()
                         ? SourceReader(recipe, context).read(recipe.input, expects_layout)
                         : read_comparison(recipe, context, expects_layout);
  source = with_sizes(std::move(source), recipe.fixed_sizes, context.on_warning);
  return as_engine_reads(with_graph_attrs(std::move(source), recipe.graph_attrs), recipe.arrangement.engine);
}

}  // namespace opweave
