// Graphs from Python, a node a call: flat ones, and programs of bodies as the importers make them.
//
// An operand is one integer: its node or op, plus its result shifted by kResultShift.
#include <nanobind/stl/string_view.h>

#include <algorithm>

#include "core/limits.h"
#include "core/node_kind.h"
#include "importers/program/program.h"
#include "python/binding/binding.h"

namespace opweave::python {
namespace {

constexpr int kResultShift = 32;

// Any object stands for its str(). A lone surrogate, which UTF-8 cannot hold, is spelled as its escape.
StringId intern(GraphBuilder& builder, nb::handle object) {
  if (!PyUnicode_Check(object.ptr())) return intern(builder, nb::str(object));
  Py_ssize_t size = 0;
  if (const char* text = PyUnicode_AsUTF8AndSize(object.ptr(), &size))
    return builder.intern({text, static_cast<std::size_t>(size)});
  PyErr_Clear();
  return builder.intern(view_of(nb::cast<nb::bytes>(object.attr("encode")("utf-8", "backslashreplace"))));
}

AttrListId attrs_of(GraphBuilder& builder, nb::handle dict_or_none) {
  if (dict_or_none.is_none()) return 0;
  std::vector<Attr> attrs;
  for (const auto [key, value] : nb::cast<nb::dict>(dict_or_none))
    attrs.push_back({intern(builder, key), intern(builder, value)});
  return builder.merge_attrs(0, attrs);
}

NodeKind kind_named(std::string_view name) {
  if (const std::optional<NodeKind> kind = node_kind_named(name)) return *kind;
  throw InputError("kind '" + std::string(name) +
                   "': expected op, input, parameter, constant, output or value");
}

// `least` is kNone where the id may be left out.
std::int32_t checked(std::int64_t id, std::size_t count, const char* what, std::int32_t least = 0) {
  if (id < least || id >= static_cast<std::int64_t>(count))
    throw InputError("there is no " + std::string(what) + " " + std::to_string(id) + "; add it first");
  return static_cast<std::int32_t>(id);
}

Value value_of(nb::handle operand, std::size_t count) {
  const auto code = nb::cast<std::int64_t>(operand);
  return {checked(code < 0 ? code : code & ((std::int64_t{1} << kResultShift) - 1), count, "node"),
          static_cast<std::int32_t>(code >> kResultShift)};
}

void set_header(GraphBuilder& builder, std::string_view format, nb::handle title) {
  builder.graph().format = format;
  const StringId id = intern(builder, title);
  builder.graph().title = builder.graph().strings[id];
}

// A call that throws adds nothing to the graph.
class FlatWriter {
 public:
  FlatWriter(std::string_view format, nb::handle title, bool directed, nb::handle attrs) {
    set_header(builder_, format, title);
    builder_.graph().directed = directed;
    builder_.graph().graph_attrs = attrs_of(builder_, attrs);
  }

  GroupId add_group(nb::handle name, std::int64_t parent, nb::handle attrs) {
    const GroupId outer = checked(parent, depths_.size(), "group", kNone);
    const int depth = outer == kNone ? 1 : depths_[outer] + 1;
    check_nesting(depth);
    const GroupId group = builder_.add_group(intern(builder_, name), outer, attrs_of(builder_, attrs));
    depths_.push_back(depth);
    return group;
  }

  NodeId add_node(nb::handle op, nb::handle name, nb::handle type, std::string_view kind,
                  const nb::list& operands, nb::handle attrs, std::int64_t group) {
    std::vector<Value> values;
    values.reserve(operands.size());
    for (const nb::handle operand : operands) values.push_back(value_of(operand, node_count()));
    const NodeId v = builder_.add_node({intern(builder_, op), intern(builder_, name), intern(builder_, type),
                                        kind_named(kind), checked(group, depths_.size(), "group", kNone),
                                        attrs_of(builder_, attrs)});
    for (const Value value : values) builder_.add_edge(value.op, v, value.result);
    return v;
  }

  void add_edge(nb::handle operand, std::int64_t head, nb::handle attrs) {
    const Value value = value_of(operand, node_count());
    builder_.add_edge(value.op, checked(head, node_count(), "node"), value.result, attrs_of(builder_, attrs));
  }

  // The writer can go on afterwards.
  Content snapshot() {
    Graph graph = GraphBuilder(builder_).finish();
    graph.ops_top_level = graph.ops_total = std::ranges::count(graph.kind, NodeKind::kOp);
    return {source_of(std::move(graph))};
  }

  std::size_t node_count() { return builder_.graph().op.size(); }

 private:
  GraphBuilder builder_;
  std::vector<int> depths_;  // Per group.
};

class ProgramWriter {
 public:
  ProgramWriter(std::string_view format, nb::handle title) { set_header(program_.builder, format, title); }

  BodyId add_body(nb::handle name) { return program_.add_body(text(name)); }

  ScopeId scope(std::int64_t parent, nb::handle name) {
    return program_.scopes.child(checked(parent, program_.scopes.size(), "scope"), text(name));
  }

  OpId add_op(std::int64_t body, nb::handle op, nb::handle name, nb::handle type, std::string_view kind,
              const nb::list& operands, nb::handle attrs, std::int64_t scope) {
    operands_.clear();
    for (const nb::handle operand : operands) operands_.push_back({value_of(operand, program_.ops.size())});
    const OpId id = program_.add_op(
        body_id(body), {text(op), text(name), text(type), kind_named(kind), attrs_of(program_.builder, attrs),
                        checked(scope, program_.scopes.size(), "scope", kNone)});
    program_.set_operands(id, operands_);
    return id;
  }

  OpId add_argument(std::int64_t body, nb::handle op, nb::handle name, nb::handle type,
                    std::string_view kind) {
    return program_.add_argument(body_id(body), {text(op), text(name), text(type), kind_named(kind)});
  }

  void add_result(std::int64_t body, nb::handle operand, nb::handle name, nb::handle type) {
    program_.bodies[body_id(body)].results.push_back(
        {value_of(operand, program_.ops.size()), text(name), text(type)});
  }

  // Each use is (body, role, whether it is a call, the position of each argument's operand).
  void set_bodies(std::int64_t op, const nb::list& uses, nb::handle title) {
    std::vector<BodyUse> all;
    for (const nb::handle use : uses) {
      BodyUse& added = all.emplace_back(body_use(use));
      for (const nb::handle position : nb::object(use[3]))
        added.operand_of_argument.push_back(std::max(nb::cast<std::int32_t>(position), kNone));
    }
    program_.set_bodies(checked(op, program_.ops.size(), "op"), std::move(all), text(title));
  }

  // Leaves the writer empty.
  Content finish(std::int64_t main) {
    const BodyId body = body_id(main);
    const std::int64_t top_level = std::ranges::count_if(
        program_.bodies[body].ops, [&](OpId op) { return program_.ops[op].record.kind == NodeKind::kOp; });
    Program program = std::exchange(program_, {});
    const nb::gil_scoped_release release;
    Graph graph = expand(std::move(program), body);
    graph.ops_top_level = top_level;
    graph.ops_total = std::ranges::count(graph.kind, NodeKind::kOp);
    return {source_of(std::move(graph))};
  }

 private:
  StringId text(nb::handle object) { return intern(program_.builder, object); }
  [[nodiscard]] BodyId body_id(std::int64_t body) const {
    return checked(body, program_.bodies.size(), "body");
  }
  BodyUse body_use(nb::handle use) {
    return {body_id(nb::cast<std::int64_t>(use[0])),
            text(use[1]),
            nb::cast<bool>(use[2]) ? Passing::kDirect : Passing::kIfCountsMatch,
            {}};
  }

  Program program_;
  std::vector<Operand> operands_;
};

}  // namespace

void bind_builders(nb::module_& module) {
  const auto any = nb::arg();
  const auto attrs = nb::arg().none();
  module.attr("RESULT_SHIFT") = kResultShift;
  nb::class_<FlatWriter>(module, "FlatWriter")
      .def(nb::init<std::string_view, nb::handle, bool, nb::handle>(), any, any, any, attrs)
      .def("add_group", &FlatWriter::add_group, any, any, attrs)
      .def("add_node", &FlatWriter::add_node, any, any, any, any, any, attrs, any)
      .def("add_edge", &FlatWriter::add_edge, any, any, attrs)
      .def("snapshot", &FlatWriter::snapshot)
      .def_prop_ro("node_count", &FlatWriter::node_count);
  nb::class_<ProgramWriter>(module, "ProgramWriter")
      .def(nb::init<std::string_view, nb::handle>())
      .def("add_body", &ProgramWriter::add_body)
      .def("scope", &ProgramWriter::scope)
      .def("add_op", &ProgramWriter::add_op, any, any, any, any, any, any, attrs, any)
      .def("add_argument", &ProgramWriter::add_argument)
      .def("add_result", &ProgramWriter::add_result)
      .def("set_bodies", &ProgramWriter::set_bodies)
      .def("finish", &ProgramWriter::finish);
}

}  // namespace opweave::python
