import base64
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import ATTENTION, EXAMPLES, edges, looks, named_edges, png_size, svg_texts

import opweave


def command(*arguments):
    program = [sys.executable, "-m", "opweave", *arguments]
    return subprocess.run(program, check=True, capture_output=True).stdout


def chain(length, op="relu"):
    graph = opweave.GraphBuilder()
    node = graph.add_node("input", kind="input", name="x")
    for index in range(length):
        node = graph.add_node(op if index == 1 else "add", [node], name=f"n{index}")
    return graph


@pytest.mark.parametrize("format", ["svg", "png", "plain", "dot", "json", "graph-json"])
def test_writes_the_command_lines_bytes(format):
    written = opweave.draw(ATTENTION).render("out", format=format).read_bytes()
    assert written == command(ATTENTION, f"-T{format}")


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"layout": "force", "seed": 3, "bundle": True}, ["--layout=force", "--seed=3", "--bundle"]),
        ({"wrap": True, "size": (900, 300)}, ["--wrap=on", "--size=900x300"]),
        ({"collapse": "repeats", "hide": ["op:mul"]}, ["--collapse=repeats", "--hide=op:mul"]),
        ({"focus": "op:exp", "radius": 1}, ["--focus=op:exp", "--radius=1"]),
        ({"style": ["dark", "types"], "legend": False}, ["--style=dark", "--style=types", "--no-legend"]),
        ({"graph_attr": {"rankdir": "LR"}}, ["-Grankdir=LR"]),
        ({"nodes": "both"}, ["--nodes=both"]),
    ],
)
def test_options_mirror_the_flags(options, flags):
    svg = opweave.draw(ATTENTION, **options).to_bytes("svg")
    assert svg == command(ATTENTION, "-Tsvg", *flags)
    assert svg != opweave.draw(ATTENTION).to_bytes("svg")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layot": "force"}, "did you mean layout"),
        ({"layout": "spiral"}, "expected one of layered, force, hybrid"),
        ({"radius": 2}, "radius has no effect without focus"),
        ({"bundle": "no"}, "expected True or False"),
        ({"collapse": True}, "needs a value"),
        ({"data": [1, 2]}, "must be a path"),
        ({"render": "out.png"}, r"render\(\)"),
        ({"hide": "a\0b"}, "NUL"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(opweave.UsageError, match=message):
        opweave.draw(ATTENTION, **options)


def test_bad_input_raises_with_its_place():
    Path("cut.dot").write_text("digraph {\n a ->")
    with pytest.raises(opweave.InputError, match=r"cut\.dot:2:\d+"):
        opweave.draw("cut.dot")
    with pytest.raises(opweave.InputError, match="No such file"):
        opweave.draw("absent.onnx")
    with pytest.raises(opweave.InputError, match="encode"):
        opweave.draw("digraph { a -> b }")
    with pytest.raises(TypeError, match="cannot draw int"):
        opweave.draw(3)


def test_a_bad_output_path_raises_and_harms_nothing():
    Path("in.dot").write_text("digraph { a }")
    drawing = opweave.draw("in.dot")
    for path, message in [("in.dot", "also an input"), ("a.bmp", "unknown"), ("no/a.png", "cannot write")]:
        with pytest.raises(opweave.UsageError, match=message):
            drawing.render(path)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"in.dot": "digraph { a }"}


def test_cuda_runs_or_raises():
    try:
        backend = opweave.draw(ATTENTION, backend="cuda").layout.backend
    except opweave.MachineError as error:
        assert "CUDA cannot run" in str(error)
    else:
        assert backend == "cuda"


def test_the_engines_warnings_blame_the_caller():
    with pytest.warns(opweave.OpweaveWarning, match="no node matches") as caught:
        opweave.draw(ATTENTION, hide="op:absent")
    assert caught[0].filename == __file__


def test_positions_are_those_of_plain():
    drawing = opweave.draw(EXAMPLES / "residual.json")
    rows = [line.split() for line in drawing.to_bytes("plain").decode().splitlines()]
    plain = np.array([row[2:6] for row in rows if row[0] == "node"], float)
    np.testing.assert_allclose(np.hstack([drawing.positions, drawing.layout.sizes]), plain, atol=1e-3)
    assert drawing.layout.edges.tolist() == [list(edge) for edge in edges(drawing)]


def test_info_is_the_command_lines():
    assert opweave.draw(ATTENTION).info == json.loads(command(ATTENTION, "--info"))


def test_a_saved_drawing_keeps_its_layout_and_style():
    drawing = opweave.draw(ATTENTION, layout="force", style="dark")
    path = drawing.save("saved.opw")
    assert opweave.draw(path).to_svg() == opweave.draw(path.read_bytes()).to_svg() == drawing.to_svg()


def test_its_dot_reads_back():
    drawing = opweave.draw(chain(3))
    assert named_edges(opweave.draw(drawing.to_dot().encode())) == named_edges(drawing)


def test_a_drawing_is_drawn_again_with_more_options():
    whole = opweave.draw(chain(3))
    assert named_edges(opweave.draw(whole, hide="op:relu")) == [("n0", "n2"), ("x", "n0")]
    assert len(whole.nodes) == 4


def test_a_hidden_hub_leaves_a_junction():
    drawing = opweave.draw(b"digraph { {a b c d e} -> hub -> {v w x y z} }", hide="name:hub")
    assert {("a", "junction"), ("junction", "z")} < set(named_edges(drawing))
    assert drawing.layout.sizes.min() < 0.2


def test_a_png_that_had_to_be_shrunk_warns():
    with pytest.warns(opweave.OpweaveWarning, match="shrunk"):
        opweave.draw(b"digraph { a [width=999] }").to_bytes("png")


def test_data_may_be_a_mapping():
    data = {"n0": {"time": np.float32(2)}, "n1": {"time": 9}, "n2": {"time": float("nan")}}
    drawing = opweave.draw(chain(3), data=data, focus="time>5", radius=0)
    assert [node.name for node in drawing.nodes] == ["n1"]


def test_diff_counts_and_colours_the_changes():
    changed = opweave.diff(chain(9), chain(9, "gelu"))
    assert [changed.info[key] for key in ("added", "removed", "changed", "unchanged")] == [0, 0, 1, 9]
    assert looks(changed)[2]["lines"] == ["gelu", "was relu"]
    assert "added" in svg_texts(opweave.diff(chain(9), opweave.draw(chain(10))).to_svg())


def test_a_notebook_shows_svg_when_small_and_png_when_large():
    formatter = pytest.importorskip("IPython.core.formatters").DisplayFormatter()
    small, _ = formatter.format(opweave.draw(chain(3)))
    assert set(small) == {"text/plain", "image/svg+xml"}
    assert "relu" in svg_texts(small["image/svg+xml"])
    large, _ = formatter.format(opweave.draw(chain(5000)))
    assert set(large) == {"text/plain", "image/png"}
    assert max(png_size(base64.b64decode(large["image/png"]))) <= 3600


def test_a_notebook_shows_a_large_network_as_its_overview():
    graph = opweave.GraphBuilder()
    x = graph.add_node("input", kind="input", type="f32[4,8]")
    for _ in range(50):
        y = x
        for op in ("matmul", "relu", "matmul"):
            weights = [graph.add_node("w", kind="parameter", type="f32[8,8]")] if op == "matmul" else []
            y = graph.add_node(op, [y, *weights], type="f32[4,8]")
        x = graph.add_node("add", [x, y], type="f32[4,8]")
    drawing = opweave.draw(graph)
    assert drawing.info["motifs"] == {"mlp": 50, "residual": 50}
    assert "MLP block ×50" in svg_texts(drawing._repr_mimebundle_()["image/svg+xml"])
    assert len(svg_texts(opweave.draw(graph, overview=False)._repr_mimebundle_()["image/svg+xml"])) > 300
    assert sum(int(node.attrs["covers"]) for node in opweave.draw(graph, budget=4).nodes) == len(
        drawing.nodes
    )


def test_threads_may_share_a_drawing():
    drawing = opweave.draw(ATTENTION)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: drawing.to_svg(), range(8))) == {opweave.draw(ATTENTION).to_svg()}


def test_importing_loads_no_framework():
    script = (
        "import sys, opweave; from opweave import *; opweave.jax.graph, opweave.torch.graph; "
        "assert 'torch' not in dir(); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "opweave.tvm" in loaded
    assert not loaded & {"jax", "torch", "nnabla", "opto", "textgrad", "tvm", "onnx", "networkx", "numpy"}
