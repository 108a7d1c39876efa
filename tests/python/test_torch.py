import copy
from collections import Counter

import pytest
from support import DEEP, assert_same_graph, edges, labelled, named_edges

import opweave

torch = pytest.importorskip("torch")
nn = torch.nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 8)
        self.norm = nn.BatchNorm1d(4)

    def forward(self, x):
        gate, value = self.linear(self.norm(x)).chunk(2, 1)
        return x + gate.sigmoid() * value


class Branching(Block):
    def __init__(self):
        super().__init__()
        self.history = []

    def forward(self, x):
        self.last = x.mul_(2)
        self.history.append(x)
        self.register_buffer("cache", x.detach())
        return super().forward(nn.functional.dropout(x)) if x.sum() > 0 else x


@pytest.fixture
def model():
    return nn.Sequential(Block(), Block())


X = torch.ones(3, 4)


def walk(graph, label_of):
    labels = {node: label_of(node) for node in graph.nodes}
    return labelled(labels, [(source, node) for node in graph.nodes for source in node.all_input_nodes])


def test_a_module_and_its_exported_program_give_that_programs_graph(model):
    program = torch.export.export(model, (X,))
    expected = walk(program.graph, lambda node: node.name if node.op == "call_function" else "")
    for drawing in (opweave.draw(model, X), opweave.draw(program)):
        assert_same_graph(drawing, lambda node: node.name if node.kind == "op" else "", expected)
        gates = [node for node in drawing.nodes if "sigmoid" in node.op]
        assert [(node.group, node.type) for node in gates] == [(("0",), "f32[3,4]"), (("1",), "f32[3,4]")]
        assert {node.name for node in drawing.nodes if node.kind == "parameter"} == set(model.state_dict())


def test_an_export_leaves_the_module_as_it_was(model):
    twin = copy.deepcopy(model)
    opweave.draw(model, X)
    torch.testing.assert_close((model(X), model.state_dict()), (twin(X), twin.state_dict()))


def test_an_fx_graph(model):
    traced = torch.fx.symbolic_trace(model)
    expected = walk(traced.graph, lambda node: "" if node.op == "output" else node.name)
    for source in (traced, traced.graph):
        assert_same_graph(
            opweave.draw(source), lambda node: "" if node.kind == "output" else node.name, expected
        )
    assert Counter(node.op for node in opweave.draw(traced).nodes)["Linear"] == 2


def test_the_branches_of_cond_are_opened():
    def choose(x):
        return torch.cond(x.sum() > 0, lambda x: x.sin(), lambda x: x.cos(), (x,))

    assert {("x", "sin"), ("x", "cos")} <= set(named_edges(opweave.draw(choose, X)))


def test_what_cannot_be_exported_is_run_and_left_as_it_was(capsys):
    model, x = Branching(), X.clone()
    state, random = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    with pytest.warns(opweave.OpweaveWarning, match="torch.export failed"):
        drawing = opweave.draw(model, x)
    assert {("mul_", "dropout"), ("linear.weight", "linear"), ("chunk", "sigmoid")} <= set(
        named_edges(drawing)
    )
    torch.testing.assert_close((model.state_dict(), x, torch.get_rng_state()), (state, X, random))
    assert not hasattr(model, "last") and model.history == []
    assert "def forward" not in capsys.readouterr().err


def test_a_lone_tuple_is_the_inputs_if_there_is_room_for_them():
    def inputs(drawing):
        return [node.name for node in drawing.nodes if node.kind == "input"]

    assert inputs(opweave.draw(nn.Bilinear(4, 4, 2), (X, X + 1))) == ["input1", "input2"]
    assert inputs(opweave.draw(lambda pair: pair[0] * pair[1], (X, X + 1))) == ["pair_0", "pair_1"]


def test_a_lazy_module_stays_lazy():
    model = nn.Sequential(nn.LazyLinear(2), nn.LazyBatchNorm1d())
    assert {node.name: node.type for node in opweave.draw(model, X).nodes}["0.weight"] == "f32[2,4]"
    assert all(layer.has_uninitialized_params() for layer in model)


def test_a_function_is_known_by_its_inputs():
    pytest.importorskip("jax")
    for drawing in (opweave.draw(torch.sin, X), opweave.draw(lambda batch: batch["x"][0].sin(), {"x": [X]})):
        assert [node.op for node in drawing.nodes] == ["input", "aten.sin.default", "output"]


def test_an_autograd_graph_is_that_of_torchviz(model):
    torchviz = pytest.importorskip("torchviz")
    loss = model(X).sum()
    theirs = opweave.draw(torchviz.make_dot(loss))
    # torchviz draws each leaf as two nodes: the tensor, and the function that accumulates its gradient.
    labels = {i: node.attrs["label"].strip() for i, node in enumerate(theirs.nodes) if node.operands}
    expected = labelled(labels, [(tail, head) for tail, head in edges(theirs) if tail in labels])
    for drawing in (opweave.draw(loss), opweave.torch.autograd_graph(loss, params=model)):
        assert_same_graph(drawing, lambda node: "()" if node.kind == "output" else node.op, expected)
    assert {node.name: node.group for node in drawing.nodes}["1.linear.weight"] == ("1", "linear")
    assert all(weight.grad is None for weight in model.parameters())


def test_the_autograd_graph_of_a_nested_output(model):
    output = {"cache": None, "best": [model(X).max(1)]}
    nodes = opweave.draw(output, params=model).nodes
    assert [node.type for node in nodes if node.kind == "output"] == ["f32[3]"]
    assert {node.name for node in nodes if node.kind == "parameter"} == set(dict(model.named_parameters()))


def test_a_deep_autograd_graph():
    y = torch.ones(1, requires_grad=True)
    for _ in range(DEEP):
        y = y.sin()
    assert opweave.draw(y.grad_fn).info["ops_total"] == DEEP


def test_wrong_calls_are_explained(model):
    with pytest.raises(opweave.InputError, match="no autograd graph"):
        opweave.draw(X)
    with pytest.raises(opweave.UsageError, match="capture"):
        opweave.torch.graph(model, X, capture="jit")
    with pytest.raises(TypeError, match="example inputs"):
        opweave.draw(model)
