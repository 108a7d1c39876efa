"""A graph's nodes as Python records."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    """The one record that every source's nodes become."""

    op: str
    name: str
    kind: str
    """`op`, `input`, `parameter`, `constant`, `output` or `value`."""
    type: str
    operands: tuple[int, ...]
    """The indices of the nodes that it takes, in order."""
    operand_results: tuple[int, ...]
    """Which result of each of those."""
    attrs: dict[str, str]
    group: tuple[str, ...]
    """The names of the groups around it, the outermost first."""


def read_nodes(graph_json: bytes) -> tuple[Node, ...]:
    graph = json.loads(graph_json.decode(errors="replace"))
    paths: dict[int | None, tuple[str, ...]] = {None: ()}
    for index, group in enumerate(graph.get("groups", [])):
        paths[index] = (*paths[group.get("parent")], group["name"])
    return tuple(
        Node(
            op=node["op"],
            name=node["name"],
            kind=node["kind"],
            type=node["type"],
            operands=tuple(operand["node"] for operand in node["operands"]),
            operand_results=tuple(operand.get("result", 0) for operand in node["operands"]),
            attrs={key: _text(value) for key, value in node["attrs"].items()},
            group=paths[node["group"]],
        )
        for node in graph["nodes"]
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else str(value["html"])
