"""fx graphs, and so exported programs. Each fx node is a node, but `output` is one for each result."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Mapping
from typing import Any

import torch
from torch.fx.node import map_arg

from opweave import _engine
from opweave._torch.common import BUFFER, ModuleScopes, type_of
from opweave._walk import attribute_text, collector_paused

# Where a node keeps an example of its value, by the tool that traced it.
_VALUE_KEYS = ("val", "example_value", "tensor_meta")
_LOOPS = ("while_loop", "scan", "associative_scan", "map_impl")
_FRAME = re.compile(r'File "([^"]*)", line (\d+)')
_KEY = re.compile(r"(?:\._(?:modules|parameters|buffers))?\['?([^]']*)'?\]")

Weights = Mapping[str, tuple[str, str]]
"""By placeholder: the weight's full name, and "parameter", "buffer" or "constant"."""


def plain_path(source: str) -> str:
    """`layers.0.weight` for Dynamo's `L['self']._modules['layers'][0]._parameters['weight']`."""
    if not source.startswith(("L[", "G[")):
        return source
    start = re.sub(r"^[LG]\['[^']*'\](\[\d+\])*", "", source)
    return _KEY.sub(r".\1", start).removeprefix(".")


@collector_paused()
def export_fx(source: Any, title: str, known_weights: Weights | None = None) -> _engine.Content:
    weights = dict(known_weights or {})
    if isinstance(source, torch.export.ExportedProgram):
        for spec in source.graph_signature.input_specs:
            if spec.target is not None:
                kind = {"PARAMETER": "parameter", "BUFFER": "buffer"}.get(spec.kind.name, "constant")
                weights[spec.arg.name] = spec.target, kind
        source = source.graph_module
    graph = source if isinstance(source, torch.fx.Graph) else source.graph
    return _Exporter(title).export(graph, weights)


class _Exporter:
    def __init__(self, title: str) -> None:
        self._writer = _engine.ProgramWriter("fx", title)
        self._scopes = ModuleScopes(self._writer)
        self._body_of: dict[int, int] = {}
        self._waiting: deque[Any] = deque()
        self._targets: dict[Any, tuple[str, str, list[str]]] = {}
        self._sources: dict[str, str] = {}

    def export(self, graph: Any, weights: Weights) -> _engine.Content:
        main = self._body(graph)
        self._write_body(self._waiting.pop(), weights)
        while self._waiting:
            self._write_body(self._waiting.popleft(), {})
        return self._writer.finish(main)

    def _body(self, graph: Any) -> int:
        if id(graph) not in self._body_of:
            self._body_of[id(graph)] = self._writer.add_body("")
            self._waiting.append(graph)
        return self._body_of[id(graph)]

    def _write_body(self, graph: Any, weights: Weights) -> None:
        writer, body = self._writer, self._body_of[id(graph)]
        values: dict[Any, int] = {}
        subgraphs: dict[Any, Any] = {}
        unused = []
        for node in graph.nodes:
            if node.op == "output":
                for result in _nodes_in(node.args):
                    writer.add_result(body, values[result], result.name, _type(result))
            elif node.op == "get_attr":
                held = _held(node)
                if isinstance(held, torch.fx.GraphModule):
                    subgraphs[node] = held.graph
                    continue
                kind = "constant" if node.target.startswith("_tensor_constant") else "parameter"
                values[node] = writer.add_op(
                    body, kind, node.target, _type(node) or type_of(held), kind, [], None, -1
                )
            elif node.op != "placeholder":
                values[node] = self._write_call(node, body, values, subgraphs)
            elif node.name not in weights:
                values[node] = writer.add_argument(body, "input", node.name, _type(node), "input")
            elif node.users:
                name, kind = weights[node.name]
                if kind == "buffer":
                    values[node] = writer.add_op(
                        body, "parameter", name, _type(node), "parameter", [], BUFFER, -1
                    )
                else:
                    values[node] = writer.add_argument(body, kind, name, _type(node), kind)
            else:
                unused.append(node)
        for node in unused:  # They have no user whose group to join.
            name, kind = weights[node.name]
            kind, attrs = ("parameter", BUFFER) if kind == "buffer" else (kind, None)
            writer.add_op(body, kind, name, _type(node), kind, [], attrs, self._scopes.around(name))

    def _write_call(
        self, node: Any, body: int, values: Mapping[Any, int], subgraphs: Mapping[Any, Any]
    ) -> int:
        op, short, names = self._describe(node)
        operands, bodies = [], []
        attrs = {"operator": short}
        for key, argument in (*enumerate(node.args), *node.kwargs.items()):
            found = [argument] if isinstance(argument, torch.fx.Node) else _nodes_in(argument)
            for source in found:
                if source in subgraphs:
                    bodies.append((source.target, subgraphs[source]))
                else:
                    operands.append(values[source])
            if not found and argument is not None:
                name = key if isinstance(key, str) else names[key] if key < len(names) else f"arg{key}"
                attrs[name] = attribute_text(argument)
        if short == "getitem" and len(operands) == 1 and _picks_result(node):
            operands[0] |= node.args[1] << _engine.RESULT_SHIFT
        if node.op == "call_module":
            attrs["module"] = node.target
            if isinstance(getattr(held := _held(node), "graph", None), torch.fx.Graph):
                bodies.append((node.target, held.graph))
        if source_line := self._source(node.meta.get("stack_trace")):
            attrs["source"] = source_line
        added = self._writer.add_op(
            body, op, node.name, _type(node), "op", operands, attrs, self._scope(node)
        )
        if bodies:
            uses = [
                (self._body(g), role, short not in _LOOPS, _last_positions(g, len(operands)))
                for role, g in bodies
            ]
            self._writer.set_bodies(added, list(uses), attrs.get("module", short))
        return added

    def _describe(self, node: Any) -> tuple[str, str, list[str]]:
        """The op, its short name, and the names of its arguments where they are known."""
        if node.op == "call_module":
            held = _held(node)
            name = node.target if held is None else type(held).__name__
            return name, name, []
        target = node.target
        if target not in self._targets:
            if (schema := getattr(target, "_schema", None)) is not None:
                names = [argument.name for argument in schema.arguments]
                self._targets[target] = str(target), schema.name.rpartition(":")[2], names
            else:
                name = (
                    target if isinstance(target, str) else getattr(target, "__name__", type(target).__name__)
                )
                self._targets[target] = name, name, []
        return self._targets[target]

    def _scope(self, node: Any) -> int:
        stack = node.meta.get("nn_module_stack", node.meta.get("fwd_nn_module_stack"))
        if stack is None:
            return 0
        modules = []
        for key, entry in stack.items():
            path = entry[0] if isinstance(entry, tuple) else key
            if path.startswith("_empty_nn_module_stack"):
                return -1
            call = key.rpartition("@")[2]
            path = plain_path(path.partition("@")[0])
            modules.append((path, int(call) if "@" in key and call.isdigit() else 0))
        return self._scopes.of_stack(modules)

    def _source(self, stack_trace: str | None) -> str:
        """The innermost line outside PyTorch, else the innermost."""
        if not stack_trace:
            return ""
        if stack_trace not in self._sources:
            frames = [f"{file}:{line}" for file, line in _FRAME.findall(stack_trace)]
            own = [frame for frame in frames if not frame.startswith(torch.__path__[0] + "/")]
            self._sources[stack_trace] = (own or frames or [""])[-1]
        return self._sources[stack_trace]


def _type(node: Any) -> str:
    meta = node.meta
    return next((type_of(meta[key]) for key in _VALUE_KEYS if key in meta), "")


def _nodes_in(argument: Any) -> list[Any]:
    found: list[Any] = []
    if isinstance(argument, tuple | list | dict | slice):
        map_arg(argument, found.append)
    return found


def _picks_result(getitem: Any) -> bool:
    whole, index = getitem.args
    value = next((whole.meta[key] for key in _VALUE_KEYS if key in whole.meta), None)
    is_several = isinstance(value, tuple | list) and not hasattr(value, "dtype")
    return type(index) is int and index >= 0 and is_several


def _held(node: Any) -> Any:
    """The module or tensor that a node names. None if the graph belongs to no module."""
    held = node.graph.owning_module
    for name in node.target.split("."):
        held = getattr(held, name, None)
    return held


def _last_positions(graph: Any, operand_count: int) -> range:
    """A body takes the last operands: those before them choose a branch."""
    count = sum(node.op == "placeholder" for node in graph.nodes)
    return range(operand_count - count, operand_count) if count <= operand_count else range(0)
