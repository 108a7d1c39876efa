import json
import subprocess
import sys

import numpy as np
import pytest
from support import DEEP, assert_same_graph, labelled

import opweave

tvm = pytest.importorskip("tvm")
relax = pytest.importorskip("tvm.relax")


def tensor(name, *shape):
    # It had another name before TVM 0.26.
    type_ = getattr(relax, "TensorType", None) or relax.TensorStructInfo
    return relax.Var(name, type_(shape, "float32"))


def build():
    builder, x = relax.BlockBuilder(), tensor("x", 2, 8)
    with builder.function("main", [x]):
        with builder.dataflow():
            hidden = builder.emit(relax.op.matmul(x, relax.const(np.ones((8, 8), "float32"))))
            halves = builder.emit(relax.op.split(hidden, 2, axis=1))
            gated = builder.emit(relax.op.multiply(relax.op.sigmoid(halves[0]), halves[1]))
            builder.emit(relax.op.exp(hidden))
            result = builder.emit_output(relax.Tuple([gated, hidden]))
        builder.emit_func_output(result)
    return builder.get()


def test_the_graph_is_that_of_tvms_use_def_analysis():
    module = build()
    main = module["main"]
    [block] = main.body.blocks
    labels = {hash(main.params[0]): "var", "weight": "constant", "main": "function"}
    for binding in block.bindings:
        kind = type(binding.value).__name__
        op = {"Tuple": "tuple", "TupleGetItem": "projection"}.get(kind) or binding.value.op.name
        labels[hash(binding.var)] = op.removeprefix("relax.")
    pairs = [
        (hash(var), hash(user)) for var, users in relax.analysis.udchain(block).items() for user in users
    ]
    pairs += [("weight", hash(block.bindings[0].var)), (hash(main.body.body), "main")]
    for source in (module, main):
        assert_same_graph(opweave.draw(source), lambda node: node.op, labelled(labels, pairs))


def test_nodes_have_attributes_types_and_results():
    nodes = opweave.tvm.graph(build()).nodes
    [split] = [node for node in nodes if node.op == "split"]
    assert (split.attrs["axis"], split.type) == ("1", "(f32[2,4], f32[2,4])")
    assert [node.operand_results for node in nodes if node.op == "projection"] == [(0,), (1,)]


def test_a_deep_expression_without_types():
    expr = tensor("x", 2)
    for _ in range(DEEP):
        expr = relax.op.negative(expr)
    nodes = opweave.draw(expr).nodes
    assert [node.type for node in nodes if node.op == "negative"] == [""] * DEEP


def test_called_functions_and_branches_are_groups():
    builder, x, y = relax.BlockBuilder(), tensor("x", 2), tensor("y", 2)
    with builder.function("helper", [y]):
        helper = builder.emit_func_output(relax.op.sin(y))
    with builder.function("main", [x]):
        builder.emit_func_output(relax.If(relax.const(True), helper(x), relax.op.cos(x)))
    nodes = opweave.draw(builder.get()).nodes
    sin, cos = (next(node for node in nodes if node.op == op) for op in ("sin", "cos"))
    assert sin.group[-1] == "helper" and cos.group and cos.group != sin.group
    assert nodes[sin.operands[0]].name == nodes[cos.operands[0]].name == "x"


def test_the_instrument_records_a_timeline():
    recorder, module = opweave.tvm.record_passes(), build()
    passes = relax.transform
    with tvm.transform.PassContext(instruments=[recorder]):
        for transform in (passes.DeadCodeElimination(), passes.DeadCodeElimination(), passes.LegalizeOps()):
            module = transform(module)
    assert recorder.timeline().names == ("input", "DeadCodeElimination", "DeadCodeElimination", "LegalizeOps")
    timeline = recorder.timeline(changed_only=True)
    assert timeline.names == ("input", "DeadCodeElimination", "LegalizeOps")
    assert timeline[-1].nodes == opweave.draw(module).nodes
    timeline.save("passes")
    steps = json.loads(
        subprocess.check_output([sys.executable, "-m", "opweave", "diff", "passes", "--info"])
    )["steps"]
    assert (steps[0]["removed"], steps[0]["added"], steps[1]["changed"] > 0) == (1, 0, True)


def test_passes_over_kernels_alone_are_no_steps():
    recorder, module = opweave.tvm.record_passes(), relax.transform.LegalizeOps()(build())
    kernels = tvm.IRModule({var: f for var, f in module.functions.items() if var.name_hint != "main"})
    with tvm.transform.PassContext(instruments=[recorder]):
        for target in (kernels, module):
            relax.transform.AnnotateTIROpPattern()(target)
    assert recorder.timeline().names == ("input", "AnnotateTIROpPattern")


def test_a_module_without_functions_is_refused():
    with pytest.raises(opweave.InputError, match="found nothing"):
        opweave.draw(tvm.IRModule())
