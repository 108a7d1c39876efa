import json

import pytest
from support import assert_same_graph, labelled, looks

import opweave

nn = pytest.importorskip("nnabla")
F = pytest.importorskip("nnabla.functions")
PF = pytest.importorskip("nnabla.parametric_functions")


@pytest.fixture(autouse=True)
def no_parameters():
    nn.clear_parameters()


def rnn(steps, **affine):
    hidden = nn.Variable((2, 8))
    for _ in range(steps):
        hidden = F.tanh(
            PF.affine(F.concatenate(nn.Variable((2, 3)), hidden, axis=1), 8, name="cell", **affine)
        )
    return hidden


def visited(variable, hidden=()):
    """What nnabla's own `visit` finds."""
    labels, pairs = {}, []

    def add(function):
        key = object()
        labels[key] = function.info.type_name
        inputs = [v for v in function.inputs if hash(v) not in hidden]
        labels.update({hash(v): str(v.shape) for v in (*inputs, *function.outputs)})
        pairs.extend([(hash(v), key) for v in inputs] + [(key, hash(v)) for v in function.outputs])

    variable.visit(add)
    return labelled(labels, pairs)


def label(node):
    return node.op if node.kind == "op" else node.attrs["dims"]


def test_the_graph_is_that_of_visit():
    y = rnn(3)
    assert_same_graph(opweave.nnabla.draw_graph(y, hide_params=False), label, visited(y))
    assert_same_graph(opweave.draw(y), label, visited(y, {hash(p) for p in nn.get_parameters().values()}))


@pytest.mark.parametrize("fixed", [False, True])
def test_shared_parameters_are_one_node(fixed):
    nodes = opweave.nnabla.draw_graph(rnn(3, fix_parameters=fixed), False).nodes
    assert [node.name for node in nodes if node.kind == "parameter"] == ["cell/affine/W", "cell/affine/b"]


def test_the_parameters_of_a_module():
    class Cell(nn.Module):
        def call(self, x):
            return PF.affine(x, 4)

    cell = Cell()
    drawing = opweave.nnabla.draw_graph(cell(nn.Variable((2, 3))), params=cell.get_parameters())
    assert [label(node) for node in drawing.nodes] == ["(2, 3)", "Affine", "(2, 4)"]


def test_the_look():
    drawn = looks(opweave.nnabla.draw_graph(rnn(2), hide_params=False))
    look = {node["lines"][0]: (node["shape"], node["fillcolor"]) for node in drawn}
    assert look["(2, 3)"] == ("box", "#cbffba")
    assert look["(2, 8)"] == ("box", "#f8baff")
    assert look["(11, 8)"] == ("box", "#f8baff75")
    assert {"Affine_1", "Affine_2", "Tanh_2"} <= set(look)


def test_op_as_edge():
    drawing = opweave.nnabla.draw_graph(rnn(1), hide_params=False, op_as_edge=True)
    assert [label(node) for node in drawing.nodes] == ["(2, 3)", "(2, 8)", "(2, 11)", "(2, 8)", "(2, 8)"]
    drawn = [(e["tail"], e["head"], e["label"]) for e in json.loads(drawing.to_bytes("json"))["edges"]]
    assert drawn == [(0, 2, "Concatenate_1"), (1, 2, "Concatenate_1"), (2, 3, "Affine_1"), (3, 4, "Tanh_1")]


def test_a_list_a_sink_and_a_lone_variable():
    halves = [F.relu(half) for half in F.split(nn.Variable((2, 3)), axis=0)]
    assert opweave.draw(halves).nodes == opweave.draw(F.sink(*halves)).nodes
    assert [node.operand_results for node in opweave.draw(halves).nodes[2:4]] == [(0,), (1,)]
    assert [label(node) for node in opweave.draw(nn.Variable((5,))).nodes] == ["(5,)"]
    with pytest.raises(TypeError, match="nnabla.Variable"):
        opweave.nnabla.draw_graph([halves[0], 1])


def test_3000_steps():
    drawing = opweave.draw(rnn(3000))
    assert (drawing.info["ops_total"], len(drawing.positions)) == (9000, 21_001)
    assert len(opweave.draw(drawing, collapse="repeats").nodes) < 30
