"""Lays out the DOT that `opweave bench --peers` writes with igraph, and prints Graphviz's plain format.

This file is compiled into the program. Its argument is `layered` or `force`.
"""

import random
import re
import sys
import time

import igraph  # type: ignore[import-not-found]

Point = tuple[float, float]
Edge = tuple[int, int]


def paths_through_dummies(edges: list[Edge], extended: igraph.Graph, nodes: int) -> list[list[int]]:
    """Sugiyama's extended graph has a chain of dummy nodes for each long edge."""
    paths = [[tail] for tail, _ in edges]
    for piece, original in zip(extended.get_edgelist(), extended.es["_original_eid"], strict=True):
        paths[original] += [v for v in piece if v >= nodes and v != paths[original][-1]]
    return [[*path, head] for path, (_, head) in zip(paths, edges, strict=True)]


def main() -> None:
    text = sys.stdin.read()
    sizes = [(float(w), float(h)) for w, h in re.findall(r"width=([\d.]+), height=([\d.]+)", text)]
    edges = [(int(tail), int(head)) for tail, head in re.findall(r"(\d+) -> (\d+)", text)]
    graph = igraph.Graph(len(sizes), edges, directed=True)
    # igraph knows no node sizes, so each node gets the room of a mean one, and dot's gaps.
    width, height = (sum(side) / len(sizes) for side in zip(*sizes, strict=True))
    random.seed(0)
    start = time.perf_counter()
    if sys.argv[1] == "layered":
        layout, extended = graph.layout_sugiyama(
            hgap=width + 0.25, vgap=height + 0.5, return_extended_graph=True
        )
        seconds = time.perf_counter() - start
        paths = paths_through_dummies(edges, extended, len(sizes)) if edges else []
    else:
        layout = graph.layout_fruchterman_reingold()
        seconds = time.perf_counter() - start
        paths = [list(edge) for edge in edges]
    at: list[Point] = layout.coords
    across, down = (max(axis) - min(axis) for axis in zip(*at, strict=True))
    print(f"seconds {seconds}\ngraph 1 {across + width} {down + height}")
    for v in range(len(sizes)):
        print("node", v, *at[v])
    for path in paths:
        # A straight Bezier piece has its ends as control points.
        points = [f"{at[v][0]:.3f} {at[v][1]:.3f}" for v in path for _ in range(3)][1:-1]
        print("edge", path[0], path[-1], len(points), *points)
    print("stop")


if __name__ == "__main__":
    main()
