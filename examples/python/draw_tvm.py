"""A Relax module, and what a pass does to it. Writes tvm.png and tvm_pass.png; --view opens the timeline.

It needs TVM 0.26 or later, for `relax.TensorType`.
"""

import sys

import numpy as np
import tvm
from tvm import relax

import opweave

builder = relax.BlockBuilder()
x = relax.Var("x", relax.TensorType((8, 16), "float32"))
with builder.function("main", [x]):
    with builder.dataflow():
        hidden = builder.emit(relax.op.matmul(x, relax.const(np.ones((16, 64), "float32"))))
        halves = builder.emit(relax.op.split(hidden, 2, axis=1))
        gated = builder.emit(relax.op.multiply(relax.op.sigmoid(halves[0]), halves[1]))
        builder.emit(relax.op.exp(hidden))  # Dead code.
        result = builder.emit_output(relax.Tuple([gated, hidden]))
    builder.emit_func_output(result)
module = builder.get()
opweave.draw(module).render("tvm.png")

recorder = opweave.tvm.record_passes()
with tvm.transform.PassContext(instruments=[recorder]):
    for transform in (relax.transform.DeadCodeElimination(), relax.transform.LegalizeOps()):
        module = transform(module)
timeline = recorder.timeline()
opweave.diff(timeline[0], timeline[1]).render("tvm_pass.png")
if "--view" in sys.argv:
    timeline.view()
