import networkx as nx
import numpy as np
import pytest
from support import named_edges

import opweave

DIAMOND = [(0, 1), (0, 2), (1, 3), (2, 3)]


def test_edges_point_down_and_join_their_nodes():
    layout = opweave.layout(np.array(DIAMOND), sizes=[(1, 1), (3, 0.5), (3, 0.5), (1, 1)])
    assert abs(layout[1][0] - layout[2][0]) >= 3
    for edge, (tail, head) in enumerate(DIAMOND):
        assert layout[tail][1] > layout[head][1]
        path = layout.edge_path(edge)
        assert len(path) % 3 == 1
        for end, node in ((path[0], tail), (path[-1], head)):
            assert np.all(abs(end - layout[node]) <= layout.sizes[node] / 2 + 0.01)


def test_rankdir_turns_the_layout():
    x = opweave.layout(iter(DIAMOND), graph_attr={"rankdir": "LR"}).positions[:, 0]
    assert x[0] < x[1] == x[2] < x[3]


def test_node_count_adds_lone_nodes():
    assert len({tuple(point) for point in opweave.layout([], node_count=5).positions}) == 5
    assert opweave.layout([]).positions.shape == (0, 2)


def test_a_deep_chain_is_the_same_at_any_thread_count():
    chain = np.arange(50_000)[:, None] + [0, 1]
    one, two = (opweave.layout(chain, wrap=False, threads=threads).positions for threads in (1, 2))
    assert np.array_equal(one, two)
    assert np.all(np.diff(one[:, 1]) < 0)


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ([(0, -1)], {}, "negative"),
        ([(0, 0.5)], {}, "whole numbers"),
        ([(0, 1, 2), (1, 2, 3)], {}, "transpose"),
        ([(0, 1), (2,)], {}, "edges"),
        ([(0, 2**40)], {}, "limit"),
        (DIAMOND, {"node_count": 2}, "need 4"),
        (DIAMOND, {"sizes": (1, np.nan)}, "between"),
        (DIAMOND, {"sizes": np.ones((3, 2))}, "shape"),
        (DIAMOND, {"style": "dark"}, "no effect"),
    ],
)
def test_bad_arrays_are_refused(edges, options, message):
    with pytest.raises(opweave.Error, match=message):
        opweave.layout(edges, **options)


def test_a_networkx_layout_is_keyed_by_its_nodes():
    grid = nx.grid_2d_graph(8, 8)
    pos = opweave.layout(grid, layout="force")
    assert list(pos) == list(grid) == list(nx.rescale_layout_dict(pos))
    longest = max(np.linalg.norm(pos[a] - pos[b]) for a, b in grid.edges)
    assert np.linalg.norm(pos[0, 0] - pos[7, 7]) > 4 * longest


def test_a_networkx_graph_is_drawn_with_its_attributes():
    graph = nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", 3)])
    graph.add_node("a", op="conv", kind="input", stride=2)
    drawing = opweave.draw(graph)
    assert named_edges(drawing) == sorted((str(tail), str(head)) for tail, head in graph.edges())
    first = drawing.nodes[0]
    assert (first.op, first.kind, first.attrs) == ("conv", "input", {"stride": "2"})
    assert graph.nodes["a"] == {"op": "conv", "kind": "input", "stride": 2}
