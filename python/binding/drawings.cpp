// The steps of the pipeline. Each takes a Content and makes another.
#include <nanobind/stl/string_view.h>

#include "app/output_set.h"
#include "app/reports.h"
#include "core/graph_builder.h"
#include "importers/data/data_file.h"
#include "python/binding/binding.h"

namespace opweave::python {
namespace {

// Styles and data come later, in `prepare`, so that what was read can be drawn again in another way.
Pipeline for_reading(const Pipeline& pipeline) {
  PipelineOptions options;
  options.load = pipeline.options().load;
  return Pipeline(std::move(options));
}

Content read_file(Task& task, const Command& command, const nb::bytes& path) {
  const std::string name(view_of(path));
  Content content;
  task.run(command, [&](Pipeline& pipeline) { content.drawing = for_reading(pipeline).read(name); });
  return content;
}

Content read_bytes(Task& task, const Command& command, const nb::bytes& bytes, std::string_view name) {
  const std::string_view text = view_of(bytes);
  Content content;
  task.run(command, [&](Pipeline& pipeline) {
    Drawing& drawing = content.drawing;
    if (!is_opw(text)) {
      drawing.graph = load_bytes(text, std::string(name), pipeline.options().load);
      return;
    }
    SavedDrawing saved = read_opw(text, std::string(name));
    drawing = {.graph = std::move(saved.graph),
               .styled = {},
               .layout = std::move(saved.layout),
               .styles = std::move(saved.styles),
               .data = std::move(saved.data),
               .saved_size = std::move(saved.size),
               .saved_view = saved.view};
  });
  return content;
}

Content compare(Task& task, const Command& command, const Content& before, const Content& after) {
  Content content;
  task.run(command, [&](Pipeline&) {
    const Diff diff = diff_graphs(before.drawing.graph, after.drawing.graph);
    content.comparison.emplace().counts = diff.counts;
    content.drawing.graph = merge_graphs(before.drawing.graph, after.drawing.graph, diff).graph;
  });
  return content;
}

// In DOT they are defaults, as under -G. Any other graph's own attributes are only its adapter's advice.
void set_graph_attrs(Graph& graph, const std::vector<Setting>& settings) {
  if (settings.empty()) return;
  GraphBuilder lists(graph);
  std::vector<Attr> changes;
  for (const Setting& setting : settings)
    if (graph.format != "dot" || graph.attr(graph.graph_attrs, setting.key).empty())
      changes.push_back(lists.attr(setting.key, setting.value));
  graph.graph_attrs = lists.merge_attrs(graph.graph_attrs, changes);
  graph.strings = std::move(lists.graph().strings);
  graph.first_attr = std::move(lists.graph().first_attr);
  graph.attr_pool = std::move(lists.graph().attr_pool);
}

// The view that the options ask for, with its styles and data. `data` is JSON, or empty.
Content prepare(Task& task, const Command& command, const Content& source, const nb::bytes& data) {
  const std::string_view json = view_of(data);
  Content content{{}, source.comparison};
  task.run(command, [&](Pipeline& pipeline) {
    const PipelineOptions& options = pipeline.options();
    const Drawing& saved = source.drawing;
    Drawing drawing = pipeline.adopt(saved.graph);
    set_graph_attrs(drawing.graph, options.load.graph_defaults);
    if (options.styles.empty()) drawing.styles = saved.styles;
    if (options.data_path.empty())
      drawing.data = json.empty() ? saved.data : parse_data(json, "data", drawing.graph, options.load.warn);
    if (!options.fresh_layout) {
      drawing.layout = saved.layout;
      drawing.saved_size = saved.saved_size;
      drawing.saved_view = saved.saved_view;
    }
    content.drawing = pipeline.apply_view(std::move(drawing));
  });
  return content;
}

Content draw(Task& task, const Command& command, const Content& prepared) {
  Content content{{}, prepared.comparison};
  task.run(command, [&](Pipeline& pipeline) { content.drawing = pipeline.draw(prepared.drawing); });
  return content;
}

// Every write is a chance to notice that the task was cancelled.
void write(const Command& command, Pipeline& pipeline, const Content& content, std::string_view format,
           const Sink& sink) {
  const OutputFormat& output = format_named(format);
  if (output.needs_layout && content.drawing.styled.bands.empty())
    throw std::logic_error("the graph has not been drawn");
  output.write({content.drawing, pipeline, command.size, command.legend}, [&](std::string_view bytes) {
    pipeline.options().load.progress("write", 0);
    sink(bytes);
  });
}

nb::bytes write_bytes(Task& task, const Command& command, const Content& content, std::string_view format) {
  std::string bytes;
  task.run(command, [&](Pipeline& pipeline) {
    write(command, pipeline, content, format, [&](std::string_view more) { bytes += more; });
  });
  return nb::bytes(bytes.data(), bytes.size());
}

void write_file(Task& task, const Command& command, const Content& content, std::string_view format,
                const nb::bytes& path) {
  const std::string name(view_of(path));
  task.run(command, [&](Pipeline& pipeline) {
    OutputSet files;
    write(command, pipeline, content, format, files.open(name));
    files.commit();
  });
}

nb::bytes describe(Task& task, const Command& command, const Content& source, const Content& prepared) {
  std::string json;
  task.run(command, [&](Pipeline&) {
    write_info(prepared.drawing.graph, find_repeats(source.drawing.graph).list,
               source.comparison ? &*source.comparison : nullptr,
               [&](std::string_view more) { json += more; });
  });
  return nb::bytes(json.data(), json.size());
}

void check_output(const nb::bytes& path, const nb::list& inputs) {
  check_output_paths({std::string(view_of(path))}, strings_of(inputs));
}

// The format's own name, and whether it needs a layout.
nb::tuple find_format(std::string_view name) {
  const OutputFormat& format = format_named(name);
  return nb::make_tuple(format.name, format.needs_layout);
}

Placement placement_of(const Content& content) {
  const Drawing& drawing = content.drawing;
  return {drawing.styled.size, drawing.graph.tail, drawing.graph.head, drawing.layout};
}

}  // namespace

void bind_drawings(nb::module_& module) {
  nb::class_<Content>(module, "Content")
      .def_prop_ro("format", [](const Content& c) { return text_of(c.drawing.graph.format); })
      .def_prop_ro("title", [](const Content& c) { return text_of(c.drawing.graph.title); })
      .def_prop_ro("node_count", [](const Content& c) { return c.drawing.graph.node_count(); })
      .def_prop_ro("edge_count", [](const Content& c) { return c.drawing.graph.edge_count(); })
      .def_prop_ro("has_saved_layout", [](const Content& c) { return c.drawing.saved_size.has_value(); })
      .def("placement", placement_of);
  module.def("read_file", read_file).def("read_bytes", read_bytes).def("compare", compare);
  module.def("prepare", prepare).def("draw", draw).def("describe", describe);
  module.def("write_bytes", write_bytes).def("write_file", write_file);
  module.def("check_output", check_output).def("find_format", find_format);
}

}  // namespace opweave::python
