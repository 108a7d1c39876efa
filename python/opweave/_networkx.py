"""NetworkX graphs."""

from __future__ import annotations

from typing import Any

from opweave import _engine
from opweave._walk import is_a

_FIELDS = ("op", "name", "type")
_KINDS = ("op", "input", "parameter", "constant", "output", "value")


def is_networkx(graph: object) -> bool:
    return is_a(graph, "networkx", "Graph")


def export_networkx(graph: Any) -> _engine.Content:
    """A node's `op`, `name`, `type` and `kind` fill its record. The op defaults to its label or name."""
    writer = _engine.FlatWriter("networkx", graph.name or "", graph.is_directed(), None)
    index_of = {}
    for node, data in graph.nodes(data=True):
        attrs = {key: value for key, value in data.items() if value is not None}
        op, name, type_ = (attrs.pop(field, "") for field in _FIELDS)
        kind = attrs.pop("kind") if str(attrs.get("kind")) in _KINDS else "op"
        name = str(name) or str(node)
        index_of[node] = writer.add_node(
            str(op) or attrs.get("label", name), name, type_, kind, [], attrs, -1
        )
    for tail, head, data in graph.edges(data=True):
        writer.add_edge(index_of[tail], index_of[head], dict(data))
    return writer.snapshot()
