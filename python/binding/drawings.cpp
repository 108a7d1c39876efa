// Sources, and the documents that the engine makes from them.
#include <nanobind/stl/string_view.h>

#include "engine/keyed_map.h"
#include "engine/output_set.h"
#include "engine/reports.h"
#include "engine/stored.h"
#include "engine/web_page.h"
#include "engine/writers.h"
#include "python/binding/binding.h"
#include "render/scene/describe.h"

namespace opweave::python {
namespace {

Content read_file(Task& task, const Recipe& recipe, const nb::bytes& path) {
  const std::string name(view_of(path));
  return task.run(recipe, [&](Context& context) { return Content{source_of_file(name, recipe, context)}; });
}

Content read_bytes(Task& task, const Recipe& recipe, const nb::bytes& bytes, std::string_view name) {
  const std::string_view text = view_of(bytes);
  return task.run(recipe, [&](Context& context) {
    return Content{source_of_bytes(text, std::string(name), recipe, context)};
  });
}

Content compare(Task& task, Recipe recipe, const Content& before, const Content& after) {
  recipe.baseline.source = before.source;
  recipe.input.source = after.source;
  return task.run(recipe, [&](Context& context) { return Content{read_source(recipe, context, false)}; });
}

// `data` is JSON, or empty.
Document prepare(Task& task, Recipe recipe, const Content& content, std::string_view look,
                 const nb::bytes& data) {
  recipe.input.source = content.source;
  recipe.look = look;
  if (data.size() > 0) recipe.data_text = std::make_shared<const std::string>(view_of(data));
  return task.run(recipe, [&](Context& context) { return make_document(recipe, context, {.draws = false}); });
}

Document draw(Task& task, const Document& prepared) {
  Recipe recipe = prepared.recipe;
  task.place(recipe.arrangement.options);
  return task.run(recipe, [&](Context& context) {
    return make_document(recipe, context, {.last = &prepared, .redo = Redo::kStyle});
  });
}

const Writer& writer_for(const Document& document, std::string_view format) {
  const Writer& writer = writer_named(format);
  if (writer.needs_layout && !document.layout) throw std::logic_error("the graph has not been drawn");
  return writer;
}

// The package chooses the overview for a page itself, before anything is laid out.
WriteJob job_for(const Document& document, Context& context, const Recipe& shown) {
  return {.document = document, .context = context, .picture = shown.picture, .keeps_view = true};
}

nb::bytes as_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

// `shown` has the options of the picture.
nb::bytes write_bytes(Task& task, const Recipe& shown, const Document& document, std::string_view format) {
  return as_bytes(task.run(shown, [&](Context& context) {
    std::string bytes;
    writer_for(document, format).write(job_for(document, context, shown), [&](std::string_view more) {
      context.begin("write");
      bytes += more;
    });
    return bytes;
  }));
}

nb::bytes page_graph(Task& task, const Recipe& shown, const Document& document) {
  writer_for(document, "html");
  return as_bytes(task.run(shown, [&](Context& context) {
    std::string bytes;
    write_page_graph(job_for(document, context, shown), [&](std::string_view more) { bytes += more; });
    return bytes;
  }));
}

void write_to(Task& task, const Recipe& shown, const Document& document, std::string_view format,
              const nb::bytes& path) {
  const std::string name(view_of(path));
  task.run(shown, [&](Context& context) {
    write_file(job_for(document, context, shown), writer_for(document, format), name);
    return true;
  });
}

nb::bytes describe(Task& task, const Document& document) {
  return as_bytes(task.run(document.recipe, [&](Context& context) {
    std::string json;
    write_info(document, context, [&](std::string_view more) { json += more; });
    return json;
  }));
}

void check_output(const nb::bytes& path, const nb::list& inputs) {
  check_output_paths({std::string(view_of(path))}, strings_of(inputs));
}

// The format's own name, and whether it needs a layout, and OpenGL.
nb::tuple find_format(std::string_view name) {
  const Writer& writer = writer_named(name);
  return nb::make_tuple(writer.name, writer.needs_layout, writer.needs_opengl);
}

Placement placement_of(const Document& document) {
  if (!document.layout) throw std::logic_error("the graph has not been drawn");
  return {document.styled->size, document.graph().tail, document.graph().head, *document.layout};
}

}  // namespace

void bind_drawings(nb::module_& module) {
  nb::class_<Content>(module, "Content")
      .def_prop_ro("format", [](const Content& c) { return text_of(c.source->graph().format); })
      .def_prop_ro("title", [](const Content& c) { return text_of(c.source->graph().title); })
      .def_prop_ro("is_stored", [](const Content& c) { return c.source->stored || c.source->trace; })
      .def_prop_ro("is_diff", [](const Content& c) { return c.source->comparison.has_value(); });
  nb::class_<Document>(module, "Document")
      .def_prop_ro("node_count", [](const Document& d) { return d.graph().node_count(); })
      .def_prop_ro("edge_count", [](const Document& d) { return d.graph().edge_count(); })
      .def_prop_ro("is_drawn", [](const Document& d) { return d.layout != nullptr; })
      .def_prop_ro("removes_nodes", removes_nodes)
      .def("wants_overview",
           [](const Document& d) {
             const nb::gil_scoped_release release;
             return d.structure.steps.empty() && !d.source->comparison && wants_overview(*d.whole->analyses);
           })
      .def("has_node",
           [](const Document& d, const nb::bytes& name) {
             return find_named_node(d.whole->graph(), view_of(name)) != kNone;
           })
      .def("placement", placement_of);
  module.def("read_file", read_file).def("read_bytes", read_bytes).def("compare", compare);
  module.def("prepare", prepare).def("draw", draw).def("describe", describe);
  module.def("write_bytes", write_bytes).def("write_file", write_to);
  module.def("page_graph", page_graph).def("empty_page", [] { return as_bytes(std::string(empty_page())); });
  module.def("check_output", check_output).def("find_format", find_format);
}

}  // namespace opweave::python
