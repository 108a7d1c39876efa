"""The nodes and trace graphs of Trace (`trace-opt`). Nodes compare by value, so identity is the key."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from opweave import _engine
from opweave._drawing import Drawing, Source
from opweave._errors import UsageError
from opweave._options import Options
from opweave._walk import collector_paused, is_a, postorder, without_addresses

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["visualize"]

_IDENTITIES = ("[identity]", "[clone]")


def visualize(
    node_or_trace_graph: Any,
    simple_visualization: bool = True,
    reverse_plot: bool = False,
    print_limit: int = 100,
    **options: Unpack[Options],
) -> Drawing:
    """The graph that computes a node, or the nodes of a `TraceGraph`. No feedback is propagated.

    `simple_visualization` skips identity ops, and `reverse_plot` turns the edges round. Labels cut
    descriptions and data at `print_limit` characters. The graph inside a message node is a group, which
    starts collapsed unless `expand` is set.
    """
    if print_limit < 0:
        raise UsageError("print_limit must be 0 or more")
    expand = options.pop("expand", False)
    members = None
    if is_a(node_or_trace_graph, "opto", "TraceGraph"):
        roots = [node for _, node in sorted(node_or_trace_graph.graph, key=lambda entry: entry[0])]
        members = {id(node) for node in roots}
    elif is_a(node_or_trace_graph, "opto", "Node"):
        roots = [node_or_trace_graph]
    else:
        raise TypeError(f"expected a Node or a TraceGraph of Trace, not {type(node_or_trace_graph).__name__}")
    exporter = _Exporter(simple_visualization, print_limit, members)
    content = exporter.export(roots, reverse_plot)
    collapse = "depth=1" if exporter.has_groups and not expand else ""
    return Drawing(Source(content, "trace", collapse=collapse), options)


@dataclass
class _Inside:
    """The graph within a message node. Trace runs it on copies of the node's parents."""

    owner: Any
    outer: _Inside | None
    group: int | None = None


def _originals(roots: Sequence[Any], parents: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Pairs those roots of an inner graph that are copies with the parents that they were made from.

    Trace keeps no link, and `info["inputs"]` is shared by all calls of a function. A copy keeps all but the
    number in its name, and copies are numbered in the order of the arguments.
    """

    def likeness(node: Any) -> tuple[object, ...]:
        # An optimiser may have changed a parameter since.
        data = None if node.trainable else str(node._data)
        return node.name.rpartition("/")[2].rpartition(":")[0], node.description, node.level, data

    waiting: dict[tuple[object, ...], deque[Any]] = {}
    for parent in parents:
        waiting.setdefault(likeness(parent), deque()).append(parent)
    numbered = sorted(roots, key=lambda root: int(root.name.rpartition(":")[2]))
    return [(root, alike.popleft()) for root in numbered if (alike := waiting.get(likeness(root)))]


class _Exporter:
    def __init__(self, simple: bool, print_limit: int, members: Container[int] | None) -> None:
        from opto.trace import nodes

        self._classes = nodes
        self._simple = simple
        self._print_limit = print_limit
        self._members = members
        self._writer = _engine.FlatWriter("trace", "", True, None)
        self._operands: dict[int, list[Any]] = {}
        self._place: dict[int, _Inside] = {}
        self._stands_for: dict[int, Any] = {}
        self.has_groups = False

    @collector_paused()
    def export(self, roots: Sequence[Any], reverse: bool) -> _engine.Content:
        if self._members is not None and self._simple:
            users = {id(parent) for node in roots for parent in node.parents}
            roots = [node for node in roots if id(node) not in users or self._skipping(node) is node]
        order = self._explore(roots)
        if self.has_groups:
            order = [node for node, _ in postorder(roots, lambda node: self._operands[id(node)])]
        node_of = {id(node): self._add_node(node) for node in order}
        for node in order:
            for operand in self._operands[id(node)]:
                tail, head = node_of[id(operand)], node_of[id(node)]
                self._writer.add_edge(*((head, tail) if reverse else (tail, head)), None)
        return self._writer.snapshot()

    def _skipping(self, node: Any) -> Any:
        skipped = []
        while self._simple and node.description.startswith(_IDENTITIES) and len(node.parents) == 1:
            skipped.append(id(node))
            node = self._stands_for.get(id(node), node.parents[0])
        for key in skipped:
            self._stands_for[key] = node
        return node

    def _explore(self, roots: Sequence[Any]) -> list[Any]:
        """Finds every node's operands and place: the outer graph first, so that it keeps what it shares."""
        order = self._explore_level(roots, None)
        self._members = None
        for node in order:  # It grows by the nodes within.
            output = node.info.get("output") if isinstance(node.info, dict) else None
            if not isinstance(output, self._classes.MessageNode) or not node.parents:
                continue
            output = self._skipping(output)
            if id(output) in self._operands:
                continue
            inside = _Inside(node, self._place.get(id(node)))
            within = self._explore_level([output], inside)
            self._connect(inside, within, output)
            order += within
            self.has_groups = True
        return order

    def _explore_level(self, roots: Sequence[Any], inside: _Inside | None) -> list[Any]:
        def new_operands(node: Any) -> list[Any]:
            # A parent that comes twice is one edge, as in Trace's own picture.
            parents = {id(parent): parent for parent in map(self._skipping, node.parents)}
            operands = [p for key, p in parents.items() if self._members is None or key in self._members]
            fresh = [operand for operand in operands if id(operand) not in self._operands]
            self._operands[id(node)] = operands
            if inside is not None:
                self._place[id(node)] = inside
            return fresh

        return [node for node, _ in postorder(roots, new_operands)]

    def _connect(self, inside: _Inside, within: Sequence[Any], output: Any) -> None:
        """The parents feed their copies, and the output feeds the message node, which closes the group."""
        direct = {id(operand): operand for operand in self._operands[id(inside.owner)]}
        drawn = set(direct)
        for copy, original in _originals([node for node in within if not node.parents], inside.owner.parents):
            parent = self._skipping(original)
            if id(parent) in drawn:
                self._operands[id(copy)] = [parent]
                direct.pop(id(parent), None)
        self._operands[id(inside.owner)] = [*direct.values(), output]
        self._place[id(inside.owner)] = inside

    def _group(self, inside: _Inside | None) -> int:
        missing = []
        while inside is not None and inside.group is None:
            missing.append(inside)
            inside = inside.outer
        group = -1 if inside is None or inside.group is None else inside.group
        for inner in reversed(missing):
            label = self._attrs(inner.owner)["label"]
            group = inner.group = self._writer.add_group(inner.owner.name, group, {"label": label})
        return group

    def _add_node(self, node: Any) -> int:
        description = node.description
        op = description[1 : description.find("]")] if description.startswith("[") else type(node).__name__
        if isinstance(node, self._classes.MessageNode) and node.parents:
            kind = "op"
        elif self._operands[id(node)]:
            kind = "value"
        else:
            kind = "parameter" if isinstance(node, self._classes.ParameterNode) else "input"
        group = self._group(self._place.get(id(node)))
        return self._writer.add_node(op, node.name, "", kind, [], self._attrs(node), group)

    def _attrs(self, node: Any) -> dict[str, str]:
        # Within a traced function, reading `data` would count as a use of the node.
        data = node._data
        whole = without_addresses(data)
        shown = str(data["content"]) if isinstance(data, dict) and "content" in data else whole
        label = f"{node.name}\n{self._cut(node.description)}\n{self._cut(shown)}"
        attrs = {"description": node.description, "data": whole, "label": label}
        if isinstance(node, self._classes.ExceptionNode):
            attrs["exception"] = "true"
        return attrs

    def _cut(self, text: str) -> str:
        return text if len(text) <= self._print_limit else text[: self._print_limit] + "..."
