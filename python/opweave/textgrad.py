"""TextGrad's variables."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from opweave import _engine
from opweave._drawing import Drawing, Source
from opweave._options import Options
from opweave._walk import collector_paused, is_a, postorder

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["generate_graph"]


def generate_graph(variable: Any, print_gradients: bool = False, **options: Unpack[Options]) -> Drawing:
    """The graph that computes a variable: roles, values, backward functions and, if asked, gradients."""
    if not is_a(variable, "textgrad", "Variable"):
        raise TypeError(f"expected a textgrad.Variable, not {type(variable).__name__}")
    return Drawing(Source(_export(variable, print_gradients), "textgrad"), options)


@collector_paused()
def _export(variable: Any, print_gradients: bool) -> _engine.Content:
    writer = _engine.FlatWriter("textgrad", variable.role_description, True, {"ranksep": "0.3"})
    node_of: dict[int, int] = {}
    for v, predecessors in postorder([variable], _Order(variable).predecessors):
        role, value = _content(v)
        attrs = {"role": role, "value": value, "requires_grad": "True" if v.requires_grad else "False"}
        op = "Variable"
        if v.grad_fn is not None:
            op = attrs["grad_fn"] = _function_name(v.grad_fn)
        if print_gradients and v.gradients:
            attrs["gradients"] = "\n".join(sorted(_text(gradient.value) for gradient in v.gradients))
        kind = "op" if predecessors else "parameter" if v.requires_grad else "input"
        operands = sorted([node_of[id(predecessor)] for predecessor in predecessors])
        node_of[id(v)] = writer.add_node(op, role, "", kind, operands, attrs, -1)
    return writer.snapshot()


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return f"<image of {len(value):,} bytes, CRC {zlib.crc32(value):08x}>"
    return str(value)


def _content(variable: Any) -> tuple[str, str]:
    return str(variable.role_description), _text(variable.value)


def _function_name(grad_fn: Any) -> str:
    function = getattr(grad_fn, "backward_fn", None) or getattr(grad_fn, "func", grad_fn)
    return getattr(function, "__qualname__", None) or type(function).__name__


class _Order:
    """Predecessors are sets, whose order follows addresses. This orders them by what they hold."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self._digests: dict[int, tuple[int, int]] = {}

    def predecessors(self, variable: Any) -> Sequence[Any]:
        members = list(variable.predecessors)
        if len(members) < 2:
            return members
        by_content = {_content(member): member for member in members}
        if len(by_content) == len(members):
            return [by_content[content] for content in sorted(by_content)]
        self._digests = self._digests or self._digest_all()
        return sorted(members, key=lambda member: (_content(member), self._digests[id(member)]))

    def _digest_all(self) -> dict[int, tuple[int, int]]:
        """Tells variables with equal text apart: by all that feeds each, and by all that it feeds."""
        walk = list(postorder([self._root], lambda variable: list(variable.predecessors)))
        above: dict[int, int] = {}
        for v, members in walk:
            gradients = sorted(_text(gradient.value) for gradient in v.gradients)
            own = ascii((_content(v), v.requires_grad, v.grad_fn and _function_name(v.grad_fn), gradients))
            above[id(v)] = hash((zlib.crc32(own.encode()), *sorted(above[id(member)] for member in members)))
        below = dict.fromkeys(above, 0)
        for v, members in reversed(walk):
            for member in members:
                below[id(member)] += hash((above[id(v)], below[id(v)]))
        return {key: (above[key], below[key]) for key in above}
