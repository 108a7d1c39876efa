"""These need a TVM from before 0.20."""

import pytest
from support import DEEP, assert_same_graph, edges, labelled

import opweave

tvm = pytest.importorskip("tvm")
relay = pytest.importorskip("tvm.relay")


def build():
    x, w = relay.var("x", shape=(2, 8)), relay.var("w", shape=(8, 8))
    hidden = relay.nn.dense(x, w)
    halves = relay.split(hidden, 2, axis=1)
    return relay.Function([x, w], relay.Tuple([relay.sigmoid(halves[0]) * halves[1], hidden]))


def test_the_graph_is_that_of_post_order_visit():
    function, labels, pairs = build(), {}, []

    def add(expr):
        if isinstance(expr, relay.Call):
            labels[expr], operands = expr.op.name, expr.args
        elif isinstance(expr, relay.Tuple):
            labels[expr], operands = "tuple", expr.fields
        elif isinstance(expr, relay.TupleGetItem):
            labels[expr], operands = "projection", [expr.tuple_value]
        elif isinstance(expr, relay.Function):
            labels[expr], operands = "output", [expr.body]
        elif isinstance(expr, relay.Var):
            labels[expr], operands = "input", []
        else:
            return
        pairs.extend((operand, expr) for operand in operands)

    relay.analysis.post_order_visit(function, add)
    for source in (function, function.body, tvm.IRModule.from_expr(function)):
        drawing = opweave.draw(source)
        assert_same_graph(drawing, lambda n: n.op if n.kind == "op" else n.kind, labelled(labels, pairs))


def test_names_are_any_text():
    names = ["scope/input:0", "a, b) {"]
    drawing = opweave.draw(relay.var(names[0]) + relay.var(names[1]))
    assert [node.name for node in drawing.nodes if node.kind == "input"] == names


def test_a_let_only_names_its_value():
    module = tvm.IRModule.from_expr(build())
    lets = relay.transform.ToANormalForm()(module)
    assert isinstance(lets["main"].body, relay.Let)
    plain = opweave.draw(module)
    expected = labelled({index: node.op for index, node in enumerate(plain.nodes)}, edges(plain))
    assert_same_graph(opweave.draw(lets), lambda node: node.op, expected)


def test_a_deep_expression():
    expr = relay.var("x", shape=(relay.Any(), 2))
    for _ in range(DEEP):
        expr = relay.negative(expr)
    drawing = opweave.draw(expr)
    assert (drawing.info["ops_total"], drawing.nodes[0].type) == (DEEP, "f32[?,2]")


def test_a_whole_build_is_recorded():
    recorder, x = opweave.tvm.record_passes(), relay.var("x", shape=(2, 8))
    with tvm.transform.PassContext(opt_level=3, instruments=[recorder]):
        relay.build(tvm.IRModule.from_expr(relay.nn.relu(x * x)), "c")
    timeline = recorder.timeline(changed_only=True)
    fused = timeline[timeline.names.index("FuseOps")].nodes
    assert {node.group for node in fused if node.op in ("nn.relu", "multiply")} == {("fused",)}
    assert "call_lowered" in {node.op for step in timeline for node in step.nodes}


def test_types_show_once_they_are_inferred():
    recorder = opweave.tvm.record_passes()
    with tvm.transform.PassContext(instruments=[recorder]):
        relay.transform.InferType()(tvm.IRModule.from_expr(build()))
    types = [node.type for step in recorder.timeline() for node in step.nodes if node.op == "sigmoid"]
    assert types == ["", "f32[2,4]"]
