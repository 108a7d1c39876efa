"""Packages that call Graphviz, unchanged, with opweave as their `dot`."""

import subprocess
from pathlib import Path

import pytest
from support import named_edges, png_size, svg_texts

import opweave

pytestmark = pytest.mark.usefixtures("our_dot")


def test_graphviz():
    graphviz = pytest.importorskip("graphviz")
    graph = graphviz.Digraph()
    graph.edge("a", "b", label="to b")
    assert graphviz.version() == (2, 43, 0)
    assert sorted(svg_texts(graph.pipe(format="svg"))) == ["a", "b", "to b"]
    assert min(png_size(graph.pipe(format="png", engine="neato"))) > 20
    assert Path(graph.render("graph")).read_bytes().startswith(b"%PDF")
    assert named_edges(opweave.draw(graph)) == [("a", "b")]
    with pytest.raises(subprocess.CalledProcessError):
        graphviz.Source("digraph { a -> ").pipe(format="svg", quiet=True)


def test_pydot():
    pydot = pytest.importorskip("pydot")
    graph = pydot.Dot()
    graph.add_edge(pydot.Edge("a", "b"))
    assert sorted(svg_texts(graph.create_svg())) == ["a", "b"]
    assert min(png_size(graph.create_png(prog="sfdp"))) > 20
    [placed] = pydot.graph_from_dot_data(graph.create_dot().decode())
    assert "," in placed.get_node("a")[0].get("pos")
    assert named_edges(opweave.draw(graph)) == [("a", "b")]


def test_torchviz():
    torch, torchviz = pytest.importorskip("torch"), pytest.importorskip("torchviz")
    model = torch.nn.Linear(3, 2)
    graph = torchviz.make_dot(model(torch.ones(1, 3)), dict(model.named_parameters()), show_attrs=True)
    assert {"weight", "bias", "AddmmBackward0"} <= set(svg_texts(graph.pipe(format="svg")))


def test_the_drawer_of_torch_fx():
    torch = pytest.importorskip("torch")
    pytest.importorskip("pydot")
    from torch.fx.passes.graph_drawer import FxGraphDrawer

    traced = torch.fx.symbolic_trace(torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.ReLU()))
    texts = svg_texts(FxGraphDrawer(traced, "net").get_dot_graph().create_svg())
    assert {f"name=%{node.name}" for node in traced.graph.nodes} <= set(texts)


def test_backward_of_trace():
    trace = pytest.importorskip("opto.trace")
    x = trace.node(2, name="x", trainable=True)
    y = x * 3
    texts = svg_texts(y.backward("too low", visualize=True).pipe(format="svg"))
    assert {x.py_name, y.py_name, "6"} <= set(texts)


def test_generate_graph_of_textgrad():
    textgrad = pytest.importorskip("textgrad")
    parts = [textgrad.Variable(text, role_description="part") for text in ("1 < 2", "salt & pepper")]
    texts = " ".join(svg_texts(textgrad.sum(parts).generate_graph().pipe(format="svg")))
    assert texts.count("Role:") == 3
    assert "1 < 2" in texts and "salt & pepper" in texts
