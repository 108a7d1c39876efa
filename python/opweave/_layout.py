"""Geometry as NumPy arrays, and the layout of a bare graph. NumPy is imported on first use."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator, Mapping, Set
from functools import cached_property
from typing import TYPE_CHECKING, Any

from opweave import _engine, _tasks
from opweave._errors import InputError, UsageError
from opweave._networkx import is_networkx
from opweave._options import LayoutOptions, Options, recipe_for

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, DTypeLike, NDArray
    from typing_extensions import Unpack

_LARGEST_NODE_INCHES = 10_000


class Layout(Mapping[Any, "NDArray[np.float64]"]):
    """Where nodes and edges lie: in inches from the lower left corner, with y up, as in `-Tplain`.

    It maps each node to its centre, so NetworkX takes it as `pos`. A NetworkX graph's nodes are its own;
    any other's are 0, 1, 2 and so on. The arrays are read-only.
    """

    __module__ = "opweave"

    def __init__(self, placement: _engine.Placement, index_of: Mapping[Hashable, int] | None = None) -> None:
        """Not public: see `opweave.layout` and `Drawing.layout`."""
        self._placement = placement
        self._index_of = index_of

    @cached_property
    def positions(self) -> NDArray[np.float64]:
        """Each node's centre, with shape (nodes, 2)."""
        return self._points(self._placement.centres())

    @cached_property
    def sizes(self) -> NDArray[np.float64]:
        """Each node's width and height, with shape (nodes, 2)."""
        return _read_only(_inches(self._placement.sizes()))

    @cached_property
    def edges(self) -> NDArray[np.int32]:
        """Each edge's tail and head as rows of `positions`, with shape (edges, 2)."""
        import numpy as np

        ends = (self._placement.tails(), self._placement.heads())
        return _read_only(np.column_stack([np.frombuffer(end, np.int32) for end in ends]))

    @property
    def extent(self) -> tuple[float, float]:
        """The width and height of the whole."""
        return self._placement.width / _engine.INCH, self._placement.height / _engine.INCH

    @property
    def backend(self) -> str:
        """`cpu` or `cuda`; `none` for a layout that was read from a file."""
        return self._placement.backend

    def edge_path(self, edge: int) -> NDArray[np.float64]:
        """The 3k + 1 control points of the k cubic Bezier curves from an edge's tail to its head."""
        return self._points(self._placement.path(range(len(self.edges))[edge]))

    def _points(self, pairs: bytes) -> NDArray[np.float64]:
        points = _inches(pairs)
        points[:, 1] = self.extent[1] - points[:, 1]
        return _read_only(points)

    def __getitem__(self, node: Any) -> NDArray[np.float64]:
        if self._index_of is not None:
            node = self._index_of[node]
        elif not (hasattr(node, "__index__") and 0 <= node < len(self)):
            raise KeyError(node)
        centre: NDArray[np.float64] = self.positions[operator.index(node)]
        return centre

    def __iter__(self) -> Iterator[Any]:
        return iter(range(len(self)) if self._index_of is None else self._index_of)

    def __len__(self) -> int:
        return len(self.positions)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.positions.astype(dtype or float, copy=bool(copy))

    # A mapping would compare its values, and arrays give no one answer.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        width, height = self.extent
        return f"<opweave.Layout: {len(self):,} nodes, {len(self.edges):,} edges, {width:g} x {height:g} in>"


def layout(
    graph: Any,
    /,
    *,
    node_count: int | None = None,
    sizes: ArrayLike = (0.75, 0.5),
    **options: Unpack[LayoutOptions],
) -> Layout:
    """Lays out a bare graph, without labels or styles.

    `graph` is a NetworkX graph, or edges of shape (edges, 2): each row a tail and a head, counted from 0.
    `node_count` adds nodes after the last that an edge names. `sizes` is a width and a height in inches,
    for all nodes or for each.
    """
    if extra := sorted(options.keys() & (Options.__optional_keys__ - LayoutOptions.__optional_keys__)):
        raise UsageError(f"{extra[0]} has no effect on a bare layout; use opweave.draw")
    recipe = recipe_for(options)
    recipe.check_backend()
    index_of = None
    if is_networkx(graph):
        if node_count is not None:
            raise UsageError("node_count has no effect on a NetworkX graph")
        index_of = {node: index for index, node in enumerate(graph)}
        node_count = len(index_of)
        graph = [(index_of[tail], index_of[head]) for tail, head in graph.edges()]
    edges = _edge_array(graph)
    boxes = _size_array(sizes, _count_nodes(edges, node_count))
    tails, heads = (edges[:, end].astype("int32").tobytes() for end in (0, 1))
    return Layout(_tasks.run(_engine.lay_out_edges, recipe, boxes.tobytes(), tails, heads), index_of)


def _edge_array(edges: Any) -> NDArray[Any]:
    import numpy as np

    try:
        array = np.asarray(list(edges) if isinstance(edges, Iterator | Set) else edges)
    except ValueError as error:
        raise InputError(f"edges: expected pairs of node numbers: {error}") from None
    if array.ndim == 0:
        raise TypeError(
            f"expected edges or a NetworkX graph, not {type(edges).__name__}; for anything else,"
            " use opweave.draw(...).layout"
        )
    if array.size == 0:
        return np.empty((0, 2), np.int32)
    if array.ndim != 2 or array.shape[1] != 2:
        advice = "; transpose them" if array.ndim == 2 and len(array) == 2 else ""
        raise InputError(f"edges: expected the shape (edges, 2), not {array.shape}{advice}")
    if array.dtype.kind not in "iu":
        raise InputError(f"edges: expected whole numbers, not {array.dtype}")
    if array.min() < 0:
        raise InputError(f"edges: row {array.min(axis=1).argmin()} has a negative node number")
    return array


def _count_nodes(edges: NDArray[Any], given: int | None) -> int:
    named = int(edges.max()) + 1 if edges.size else 0
    count = named if given is None else operator.index(given)
    if count < named:
        raise InputError(f"node_count is {count}, but the edges need {named}")
    if count > _engine.MAX_NODES:
        raise InputError(f"{count:,} nodes pass the limit of {_engine.MAX_NODES:,}; number them from 0")
    return count


def _size_array(sizes: ArrayLike, count: int) -> NDArray[np.int32]:
    import numpy as np

    try:
        inches = np.broadcast_to(np.asarray(sizes, float), (count, 2))
    except ValueError:
        raise InputError(f"sizes: expected a width and a height, or the shape ({count}, 2)") from None
    if not np.all((inches >= 0) & (inches <= _LARGEST_NODE_INCHES)):
        raise InputError(f"sizes: must lie between 0 and {_LARGEST_NODE_INCHES:,} inches")
    units: NDArray[np.int32] = np.rint(inches * _engine.INCH).astype(np.int32)
    return units


def _inches(pairs: bytes) -> NDArray[np.float64]:
    import numpy as np

    return np.frombuffer(pairs, np.int32).reshape(-1, 2) / _engine.INCH


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
