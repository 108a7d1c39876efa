"""What real PyTorch and JAX print, against their own walk of the same graph."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support import edges, named_edges

import opweave


def read(printed):
    return opweave.draw(f"{printed}\n".encode())


def ops(drawing):
    return {node.name: node for node in drawing.nodes if node.kind == "op"}


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.compiler.reset()
    return torch


@pytest.fixture
def model(torch):
    class Block(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = torch.nn.Conv1d(4, 8, 3, stride=1, padding=1, groups=2)
            self.norm = torch.nn.BatchNorm1d(4)

        def forward(self, x):
            gate, value = self.conv(self.norm(x)).chunk(2, 1)
            x = x[:, :, : x.size(2)] + torch.dropout(-gate, 0.5, False).sigmoid() * value**2
            return torch.cat([x, x.max(1, keepdim=True)[0]], dim=1)[:, 1:]

    return torch.nn.Sequential(Block(), Block())


def operands_in(arguments):
    from torch.fx import map_arg

    found = []
    map_arg(arguments, found.append)
    return found


def assert_is_graph(drawing, graph, typed, is_code=True):
    """Placeholders and attributes are compared by position, since weights take their full names."""
    nodes = [node for node in graph.nodes if node.op != "output"]
    if is_code:
        nodes.sort(key=lambda node: node.op != "placeholder")
    place = {node: index for index, node in enumerate(nodes)}
    results = operands_in(graph.output_node().args)
    expected = [(place[v], place[user]) for user in nodes for v in operands_in((user.args, user.kwargs))]
    assert edges(drawing) == expected + [(place[v], len(nodes) + i) for i, v in enumerate(results)]
    live = ops(opweave.draw(graph))
    for name, node in ops(drawing).items():
        assert node.op == live[name].op or "module" in node.attrs
        if typed and not node.type.startswith("("):
            assert node.type == live[name].type
        if node.op.startswith("aten."):
            named = {
                key for key, value in node.attrs.items() if not key.startswith("arg") and value != "None"
            }
            assert named - {"code", "scope", "expression"} <= set(live[name].attrs)


def test_each_printed_form_of_an_fx_graph_is_that_graph(torch, model):
    exported = torch.export.export(
        model, (torch.ones(2, 4, 6),), dynamic_shapes=({0: torch.export.Dim("n")},)
    )
    for module in (torch.fx.symbolic_trace(model), exported.graph_module, exported.module()):
        assert_is_graph(read(module.graph), module.graph, typed=False, is_code=False)
        assert_is_graph(read(module), module.graph, typed=False)
        readable = module.print_readable(False, include_stride=True, include_device=True, colored=True)
        assert_is_graph(read(readable), module.graph, typed=True)
    printed = read(exported)
    assert_is_graph(printed, exported.graph, typed=True)
    assert printed.info["parameters"] == sum(weight.numel() for weight in model.parameters())
    assert ops(printed)["conv1d"].attrs["groups"] == "2"
    stacked = read(exported.graph_module.print_readable(False, additional_meta=["nn_module_stack"]))
    assert ops(stacked)["sigmoid_1"].group == ("1",)
    torch.export.save(exported, "model.pt2")
    source = ops(opweave.draw("model.pt2"))["conv1d"].attrs["source"]
    assert source == ops(opweave.draw(exported))["conv1d"].attrs["source"]
    assert source.startswith(__file__)


def test_subgraphs_are_groups_that_take_their_operands(torch):
    class Branches(torch.nn.Module):
        def forward(self, x):
            y = torch.cond(x.sum() > 0, lambda a: a.sin(), lambda a: a.cos(), (x,))
            with torch.no_grad():
                return y.tanh()

    exported = torch.export.export(Branches(), (torch.ones(2),))
    assert named_edges(read(exported)) == named_edges(opweave.draw(exported))


def test_the_back_end_records_what_torch_logs_prints(torch, model, capsys):
    x = torch.randn(2, 4, 6)
    expected = model(x)
    recorder = opweave.torch.CompileRecorder()
    torch._logging.set_logs(graph_code=True, aot_graphs=True)
    try:
        result = torch.compile(model, backend=recorder)(x)
    finally:
        with capsys.disabled():
            torch._logging.set_logs()
    Path("log.txt").write_text(capsys.readouterr().err)
    timeline = recorder.timeline()
    assert timeline.names == ("forward 0", "backward 0")
    weights = sum(weight.numel() for weight in model.parameters())
    assert timeline[0].info["parameters"] == opweave.draw("log.txt#1").info["parameters"] == weights
    assert {"0.conv.weight", "1.norm.running_mean"} <= {node.name for node in timeline[0].nodes}
    for name, live in zip(("forward", "backward"), timeline, strict=True):
        logged = opweave.draw(f"log.txt#{name}")
        assert Counter(node.op for node in ops(logged).values()) == Counter(n.op for n in ops(live).values())
        assert logged.info["edges"] == live.info["edges"]
        assert {node.group[:1] for node in ops(live).values()} >= {("0",), ("1",)}
    torch.testing.assert_close(result, expected)
    result.sum().backward()
    assert all(weight.grad is not None for weight in model.parameters())


def test_the_back_end_has_a_name_and_records_each_side_of_a_graph_break(torch):
    def broken(x):
        y = x.sin()
        torch._dynamo.graph_break()
        return y.cos()

    opweave.torch.recorder.clear()
    torch.compile(broken, backend="opweave")(torch.ones(2))
    timeline = opweave.torch.recorder.timeline()
    assert timeline.names == ("forward 0", "forward 1")
    assert [node.op for step in timeline for node in ops(step).values()] == [
        "aten.sin.default",
        "aten.cos.default",
    ]


XLA_PROGRAM = """
import jax, jax.numpy as jnp
def step(x, w):
    y = jax.lax.conv_general_dilated(x, w, (2, 1), "SAME", rhs_dilation=(1, 2), feature_group_count=2)
    y, _ = jax.lax.scan(lambda c, _: (jnp.tanh(c @ c.swapaxes(2, 3) @ c), None), y, None, length=5)
    return jax.lax.cond(y.sum() > 0, jnp.sin, jnp.cos, jnp.pad(y, 1)[::2, 1:])
inputs = [jax.ShapeDtypeStruct(shape, "float32") for shape in ((2, 4, 8, 8), (4, 2, 3, 3))]
jax.jit(step).lower(*inputs).compile()
"""


def test_an_xla_dump_opens_and_its_protocol_buffers_give_the_graphs_of_its_texts():
    pytest.importorskip("jax")
    flags = "--xla_dump_to=dump --xla_dump_hlo_as_text --xla_dump_hlo_as_proto"
    subprocess.run([sys.executable, "-c", XLA_PROGRAM], env={**os.environ, "XLA_FLAGS": flags}, check=True)
    info = subprocess.run([sys.executable, "-m", "opweave", "diff", "dump", "--info"], capture_output=True)
    assert (info.returncode, info.stderr) == (0, b"")
    assert json.loads(info.stdout)["added"] > 0
    protos = sorted(Path("dump").glob("*step*optimizations.hlo.pb"))
    assert len(protos) == 2
    for proto in protos:
        binary, text = opweave.draw(proto), opweave.draw(str(proto).replace(".hlo.pb", ".txt"))
        assert [repeat["count"] for repeat in binary.info["repeats"]].count(5) == 1
        # The text writes some elements of tuples without a name.
        ours, theirs = (
            {k: v for k, v in ops(d).items() if v.op != "get-tuple-element"} for d in (binary, text)
        )
        assert ours.keys() == theirs.keys()
        for name, node in ours.items():
            other = theirs[name]
            assert (node.op, node.type, node.group) == (other.op, other.type, other.group)
            assert [binary.nodes[v].type for v in node.operands] == [
                text.nodes[v].type for v in other.operands
            ]
            for key in {*node.attrs, *other.attrs} - {"backend_config", "frontend_attributes"}:
                assert node.attrs.get(key) == other.attrs.get(key), (name, key)


def test_jaxprs_with_references_kernels_and_messages_keep_every_equation_and_operand():
    jax = pytest.importorskip("jax", minversion="0.8")
    from jax.experimental import pallas

    def kernel(source, target):
        target[pallas.ds(pallas.program_id(0), 1)] += source[0:1] * 2

    def helper(x):
        return jax.numpy.sin(x) + 1

    helper.__name__ = "an odd name]"

    def program(x, i):
        reference = jax.new_ref(x)
        reference[i] = 2.0
        old = jax.ref.swap(reference, (0,), x[1])
        jax.debug.print("first = {}\n] x:f32[] = y", old)
        twice = jax.jit(helper)
        return pallas.pallas_call(kernel, out_shape=x, grid=(2,))(twice(twice(jax.freeze(reference))))

    jaxpr = jax.make_jaxpr(program)(jax.numpy.ones(4), 1)

    def census(drawing):
        return Counter((node.op, len(node.operands)) for node in drawing.nodes if node.kind == "op")

    for printed in (str(jaxpr), jaxpr.pretty_print(source_info=True, name_stack=True, print_effects=True)):
        assert census(read(printed)) == census(opweave.draw(jaxpr))
        assert any(node.group == ("pallas_call",) for node in read(printed).nodes)
