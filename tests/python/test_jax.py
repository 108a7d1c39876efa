from collections import Counter

import pytest
from support import DEEP, assert_same_graph, labelled, looks

import opweave

jax = pytest.importorskip("jax")
export = pytest.importorskip("jax.export")
jnp, lax = jax.numpy, jax.lax

TABLE = jnp.arange(4.0)
X, W = jnp.ones((2, 4)), jnp.ones((4, 8))


def net(x, w):
    with jax.named_scope("encoder"):
        hidden = x @ w
        with jax.named_scope("gate"):
            gate, value = lax.split(hidden, (4, 4), axis=1)
            gate = lax.tanh(gate)
    return jnp.sum(gate * value * TABLE + 0.5)


def walk(jaxpr):
    """A flat jaxpr, by the rules in the docs."""
    labels = {var: "constant" for var in jaxpr.constvars} | {var: "input" for var in jaxpr.invars}
    pairs = []

    def use(atom, user):
        if hasattr(atom, "val"):
            atom = object()
            labels[atom] = "constant"
        pairs.append((atom, user))

    for equation in jaxpr.eqns:
        op = object() if equation.primitive.multiple_results else equation.outvars[0]
        labels[op] = equation.primitive.name
        for atom in equation.invars:
            use(atom, op)
        for var in equation.outvars if equation.primitive.multiple_results else []:
            labels[var] = "value"
            pairs.append((op, var))
    for index, atom in enumerate(jaxpr.outvars):
        labels[index] = "output"
        use(atom, index)
    return labelled(labels, pairs)


def label(node):
    return node.op if node.kind == "op" else node.kind


def ops(drawing):
    return Counter(node.op for node in drawing.nodes if node.kind == "op")


def test_a_function_and_its_jaxpr_give_the_jaxprs_graph():
    closed = jax.make_jaxpr(net)(X, W)
    for drawing in (opweave.draw(net, X, W), opweave.draw(closed), opweave.jax.graph(closed.jaxpr)):
        assert_same_graph(drawing, label, walk(closed.jaxpr))
        group = {node.op: node.group for node in drawing.nodes}
        assert (group["dot_general"], group["tanh"], group["add"]) == (("encoder",), ("encoder", "gate"), ())


def test_grad_graph_is_the_backward_function_of_vjp():
    result, backward = jax.vjp(net, X, W)
    drawing = opweave.jax.grad_graph(net, X, W)
    assert_same_graph(drawing, label, walk(jax.make_jaxpr(backward)(result).jaxpr))
    assert [node.type for node in drawing.nodes if node.kind == "output"] == ["f32[2,4]", "f32[4,8]"]
    assert "tanh" not in ops(drawing)


def test_grad_graph_takes_trees_and_integers():
    drawing = opweave.jax.grad_graph(lambda p, i: (p["w"][i] * 2, i + 1), {"w": W}, jnp.array([1, 2]))
    assert "f32[4,8]" in [node.type for node in drawing.nodes if node.kind == "output"]


def test_the_look():
    drawing = opweave.jax.graph(net, X, W)
    look = {label(node): drawn for node, drawn in zip(drawing.nodes, looks(drawing), strict=True)}
    fills = {
        "constant": "#ffc125",
        "input": "#00fa9a",
        "tanh": "#87cefa",
        "value": "#6495ed",
        "output": "#ff6a6a",
    }
    assert {name: look[name]["fillcolor"] for name in fills} == fills
    assert look["tanh"]["shape"] == "box"
    assert "dashed" in look["output"]["style"]
    assert [look[name]["lines"] for name in ("input", "value", "output")] == [
        ["f32[4,8]"],
        ["f32[2,4]"],
        ["out"],
    ]
    assert "#87cefa" not in opweave.jax.graph(net, X, W, look=False).to_svg()


def test_every_call_has_its_own_copy_of_a_body():
    inner = jax.jit(lax.sin)
    drawing = opweave.draw(lambda x: inner(inner(x)), X)
    first, second = (index for index, node in enumerate(drawing.nodes) if node.op == "sin")
    assert drawing.nodes[drawing.nodes[first].operands[0]].kind == "input"
    assert drawing.positions[first, 1] > drawing.positions[second, 1]
    assert drawing.info["groups"] == 2


def test_control_flow_is_opened():
    def flow(x, limit):
        x = lax.cond(x > 0, lax.sin, lax.cos, x)
        x, _ = lax.scan(lambda carry, item: (lax.max(carry, item), carry), x, TABLE)
        return lax.while_loop(lambda x: x < limit, lax.exp, x)

    drawing = opweave.draw(flow, 1.0, 9.0)
    nodes = drawing.nodes
    assert {"cond", "scan", "while", "sin", "cos", "max", "lt", "exp"} <= set(ops(drawing))
    [test] = [node for node in nodes if node.op == "lt"]
    source = test.operands[1]
    while nodes[source].operands:
        source = nodes[source].operands[0]
    assert nodes[source].name == "limit"


def test_lowered_compiled_and_exported_functions():
    lowered = jax.jit(net).lower(X, W)
    for stage in (lowered, export.export(jax.jit(net))(X, W)):
        found = Counter(node.op.removeprefix("stablehlo.") for node in opweave.draw(stage).nodes)
        assert found["multiply"] == lowered.as_text().count("stablehlo.multiply") == 2
    assert "tanh" in ops(opweave.draw(lowered.compile()))
    assert "tanh" in ops(opweave.draw(jax.jit(net).trace(X, W)))
    with pytest.raises(TypeError, match="traced already"):
        opweave.draw(lowered, X)


def test_static_and_keyword_arguments():
    def power(x, count, *, scale):
        return [x := lax.mul(x, scale) for _ in range(count)][-1]

    assert ops(opweave.jax.graph(power, X, 3, static_argnums=1, kwargs={"scale": X})) == {"mul": 3}


def test_flags_are_static():
    def layer(x, mode, train=False):
        return lax.sin(x) if train and mode == "wave" else lax.cos(x)

    flags = {"kwargs": {"train": True}}
    assert ops(opweave.jax.graph(layer, X, "wave", static_argnums=-1, **flags)) == {"sin": 1}
    assert "sin" in ops(opweave.draw(jax.jit(layer, static_argnames=("mode", "train")), X, "wave", **flags))
    assert ops(opweave.jax.grad_graph(layer, X, "wave", static_argnums=1, **flags)) == {"mul": 1}
    with pytest.raises(opweave.UsageError, match="static_argnums"):
        opweave.jax.graph(layer, X, static_argnums=1)


def test_a_deep_chain_is_one_repeat():
    drawing = opweave.draw(lambda x: [x := lax.sin(x) for _ in range(DEEP)][-1], X)
    assert [repeat["count"] for repeat in drawing.info["repeats"]] == [DEEP]
    assert __file__ in drawing.nodes[1].attrs["source"]


def test_two_traces_give_the_same_bytes():
    def draw():
        return opweave.draw(lambda x: jax.nn.relu(jax.checkpoint(jnp.sort)(x)), X).to_bytes("graph-json")

    assert len({draw() for _ in range(2)}) == 1
