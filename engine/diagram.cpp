#include "opweave/diagram.h"

#include <mutex>

#include "core/threads.h"
#include "engine/options.h"
#include "engine/output_set.h"
#include "engine/reports.h"
#include "engine/writers.h"

namespace opweave {
namespace {

Recipe recipe_of(const DiagramOptions& given) {
  Recipe recipe;
  for (const auto& [name, value] : given.options) set_option(recipe, name, value);
  finish_options(recipe);
  return recipe;
}

}  // namespace

struct Diagram::State {
  // `path` names the input if it has one. `baseline` may be null.
  State(const DiagramOptions& options, Input input, std::shared_ptr<const Source> baseline = nullptr)
      : given(options) {
    Recipe recipe = recipe_of(options);
    recipe.input = std::move(input);
    recipe.baseline.source = std::move(baseline);
    run(recipe.threads,
        [&](Context& context) { prepared = make_document(recipe, context, {.draws = false}); });
  }

  void run(int threads, const std::function<void(Context&)>& work) const {
    Context context{given.progress, given.warn};
    with_threads(threads, [&] { work(context); });
  }

  const Document& document(bool with_layout) {
    if (!with_layout) return prepared;
    const std::lock_guard lock(mutex);
    if (!drawn)
      run(prepared.recipe.threads, [&](Context& context) {
        drawn = make_document(prepared.recipe, context, {.last = &prepared, .redo = Redo::kStyle});
      });
    return *drawn;
  }

  void write(const Writer& writer, const std::function<void(const WriteJob&)>& work) {
    const Document& written = document(writer.needs_layout);
    run(written.recipe.threads, [&](Context& context) { work({written, context, written.recipe.picture}); });
  }

  DiagramOptions given;
  Document prepared;
  std::mutex mutex;
  std::optional<Document> drawn;
};

Diagram Diagram::open(const std::string& path, const DiagramOptions& options) {
  return Diagram(std::make_shared<State>(options, Input{path}));
}

Diagram Diagram::read(std::string_view bytes, const DiagramOptions& options) {
  Context context{options.progress, options.warn};
  return Diagram(std::make_shared<State>(
      options, Input{"", source_of_bytes(bytes, "<bytes>", recipe_of(options), context)}));
}

Diagram Diagram::of(Graph graph, const DiagramOptions& options) {
  return Diagram(std::make_shared<State>(options, Input{"", source_of(std::move(graph))}));
}

Diagram Diagram::diff(const Diagram& older, const Diagram& newer, const DiagramOptions& options) {
  return Diagram(std::make_shared<State>(options, Input{"", newer.state_->prepared.source},
                                         older.state_->prepared.source));
}

Diagram Diagram::with(const DiagramOptions& options) const {
  DiagramOptions all = state_->given;
  all.options.insert(all.options.end(), options.options.begin(), options.options.end());
  if (options.warn) all.warn = options.warn;
  if (options.progress) all.progress = options.progress;
  const Document& own = state_->prepared;
  return Diagram(std::make_shared<State>(all, Input{own.recipe.input.path, own.source}));
}

const Graph& Diagram::graph() const { return state_->prepared.graph(); }

std::vector<std::int32_t> Diagram::find(std::string_view query) const {
  const Document& document = state_->prepared;
  const Query parsed = parse_query(query);
  NodeFields fields = document.shown->fields();
  Selection matches = select_nodes(parsed, fields);
  document.shown->folded_nodes().reach(parsed, FoldedNodes::Through::kAny, matches);
  return nodes_of(matches);
}

std::string Diagram::info() const {
  std::string json;
  state_->run(state_->prepared.recipe.threads, [&](Context& context) {
    write_info(state_->prepared, context, [&](std::string_view more) { json += more; });
  });
  return json;
}

std::vector<NodePlace> Diagram::places() const {
  const Document& document = state_->document(true);
  const auto inches = [](Length length) { return 1.0 * length / kInch; };
  std::vector<NodePlace> places;
  for (NodeId v = 0; v < document.graph().node_count(); ++v) {
    const Point centre = document.layout->centre[v];
    const Size size = document.styled->size[v];
    places.push_back({inches(centre.x), inches(centre.y), inches(size.width), inches(size.height)});
  }
  return places;
}

std::string Diagram::to_bytes(std::string_view format) const {
  const Writer& writer = writer_named(format);
  std::string bytes;
  state_->write(
      writer, [&](const WriteJob& job) { writer.write(job, [&](std::string_view more) { bytes += more; }); });
  return bytes;
}

void Diagram::render(const std::string& path) const {
  const Writer& writer = writer_for_path(path);
  check_output_paths({path}, {state_->prepared.recipe.input.path});
  state_->write(writer, [&](const WriteJob& job) { write_file(job, writer, path); });
}

}  // namespace opweave
