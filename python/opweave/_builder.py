"""Graphs from any program."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from opweave import _engine
from opweave._errors import InputError

Operand = int | tuple[int, int]

_MOST = 2**31 - 1


class GraphBuilder:
    """Assembles a graph for `opweave.draw` or `opweave.diff`. It can be added to afterwards.

    Nodes and groups are numbered from 0 as they are added. Add nodes in the order in which they run: layout,
    repeats and diff rely on it. An attribute's value is stored as its `str()`.
    """

    __module__ = "opweave"

    def __init__(
        self, title: str = "", *, directed: bool = True, attrs: Mapping[str, object] | None = None
    ) -> None:
        self._writer = _engine.FlatWriter("python", title or "", bool(directed), _as_dict(attrs))

    def add_node(
        self,
        op: str,
        operands: Iterable[Operand] = (),
        *,
        name: str = "",
        type: str = "",
        kind: Literal["op", "input", "parameter", "constant", "output", "value"] = "op",
        group: int | None = None,
        attrs: Mapping[str, object] | None = None,
    ) -> int:
        """An operand is an earlier node, or a pair of one and the number of its result."""
        codes = [_operand_code(operand) for operand in operands]
        return self._writer.add_node(
            str(op), name or "", type or "", str(kind), codes, _as_dict(attrs), _group_code(group)
        )

    def add_edge(self, tail: Operand, head: int, *, attrs: Mapping[str, object] | None = None) -> None:
        """Gives `head` one more operand, which may be a later node. The attribute `label` is drawn."""
        self._writer.add_edge(_operand_code(tail), _number(head, "node"), _as_dict(attrs))

    def add_group(
        self, name: str, *, parent: int | None = None, attrs: Mapping[str, object] | None = None
    ) -> int:
        return self._writer.add_group(str(name), _group_code(parent), _as_dict(attrs))

    def __repr__(self) -> str:
        return f"<opweave.GraphBuilder: {self._writer.node_count:,} nodes>"


def _number(value: Any, what: str) -> int:
    number = operator.index(value)
    if not 0 <= number <= _MOST:
        raise InputError(f"there is no {what} {number}")
    return number


def _operand_code(operand: Operand) -> int:
    node, result = operand if isinstance(operand, tuple) else (operand, 0)
    return _number(node, "node") | _number(result, "result") << _engine.RESULT_SHIFT


def _group_code(group: int | None) -> int:
    return -1 if group is None else _number(group, "group")


def _as_dict(attrs: Mapping[str, object] | None) -> dict[str, object] | None:
    return dict(attrs) if attrs else None
