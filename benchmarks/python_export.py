#!/usr/bin/env python3
"""Times the export of large live objects against the time that their framework took to make them.

Run it with a Python that has opweave and the frameworks. Each figure is the least CPU time of some runs, each
in a process of its own. It exits 1 if an export is slower than its framework or grows faster than its graph.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable

import opweave

# Ten times the ops may cost this many times the time, as caches run out.
MOST_GROWTH = 13
# The exit code of a run whose framework is not installed.
ABSENT = 3
# Each case does its imports, and returns what makes the live object. All are recurrent cells of three ops.
Maker = Callable[[int], object]


def jax_jaxpr() -> Maker:
    import jax
    import jax.numpy as jnp

    def cell(steps: int, h: jax.Array, w: jax.Array) -> jax.Array:
        for _ in range(steps):
            h = jnp.tanh(h @ w + h)
        return h

    return lambda steps: jax.make_jaxpr(cell, static_argnums=0)(steps, jnp.ones((4, 8)), jnp.ones((8, 8)))


def torch_cell() -> Callable[[int, object, object], object]:
    import torch

    def cell(steps: int, h: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
        for _ in range(steps):
            h = torch.tanh(h @ w + h)
        return h

    return cell


def torch_fx() -> Maker:
    import torch

    cell = torch_cell()
    return lambda steps: torch.fx.Tracer().trace(lambda h, w: cell(steps, h, w))


def torch_autograd() -> Maker:
    import torch

    cell = torch_cell()
    return lambda steps: cell(steps, torch.ones(4, 8), torch.ones(8, 8, requires_grad=True))


def nnabla_variable() -> Maker:
    import nnabla as nn
    import nnabla.functions as F
    import nnabla.parametric_functions as PF

    def make(steps: int) -> object:
        h = nn.Variable((4, 8))
        for _ in range(steps):
            h = F.tanh(PF.affine(h, 8, name="cell") + h)
        return h

    return make


def opto_node() -> Maker:
    from opto.trace import node

    def make(steps: int) -> object:
        h, w = node(1.0), node(0.0, trainable=True)
        for _ in range(steps):
            h = -(h * w + h)
        return h

    return make


def textgrad_variable() -> Maker:
    import textgrad as tg

    def make(steps: int) -> object:
        h, empty = tg.Variable("text", role_description="state"), tg.Variable("", role_description="suffix")
        for _ in range(3 * steps):
            h = h + empty
            h.set_role_description("state")  # Else each role would quote all before it.
        return h

    return make


def tvm_relax() -> Maker:
    from tvm import relax
    from tvm.relax import TensorType

    def make(steps: int) -> object:
        builder = relax.BlockBuilder()
        h, w = (relax.Var(name, TensorType((8, 8), "float32")) for name in "hw")
        with builder.function("main", [h, w]):
            for _ in range(steps):
                h = builder.emit(relax.op.tanh(relax.op.add(relax.op.matmul(h, w), h)))
            builder.emit_func_output(h)
        return builder.get()

    return make


def tvm_relay() -> Maker:
    from tvm import relay

    def make(steps: int) -> object:
        h, w = (relay.var(name, shape=(8, 8)) for name in "hw")
        for _ in range(steps):
            h = relay.tanh(relay.nn.dense(h, w) + h)
        return h

    return make


def onnx_model() -> Maker:
    from onnx import TensorProto, helper

    def make(steps: int) -> object:
        nodes = []
        for step in range(steps):
            nodes += [
                helper.make_node("MatMul", [f"h{step}", "w"], [f"product{step}"]),
                helper.make_node("Add", [f"product{step}", f"h{step}"], [f"sum{step}"]),
                helper.make_node("Tanh", [f"sum{step}"], [f"h{step + 1}"]),
            ]
        ends = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, (8, 8))
            for name in ("h0", "w", f"h{steps}")
        ]
        return helper.make_model(helper.make_graph(nodes, "cell", ends[:2], ends[2:]))

    return make


CASES = {
    case.__name__: case
    for case in (
        jax_jaxpr,
        torch_fx,
        torch_autograd,
        nnabla_variable,
        opto_node,
        textgrad_variable,
        tvm_relax,
        tvm_relay,
        onnx_model,
    )
}


def measure(name: str, ops: int) -> None:
    warnings.simplefilter("ignore")
    try:
        make = CASES[name]()
    except ImportError:
        sys.exit(ABSENT)
    opweave.draw(make(1))
    start = time.process_time()
    live = make(ops // 3)
    made = time.process_time()
    drawing = opweave.draw(live)
    exported = time.process_time()
    if drawing.info["ops_total"] != ops // 3 * 3:
        sys.exit(f"{name}: {drawing.info['ops_total']} ops were exported, not {ops}")
    print(json.dumps([made - start, exported - made]), flush=True)
    os._exit(0)  # Some frameworks recurse when they free a long chain.


def least_seconds(name: str, ops: int, runs: int) -> tuple[float, float]:
    command = [sys.executable, os.path.abspath(__file__), name, f"--ops={ops}", "--once"]
    with tempfile.TemporaryDirectory() as folder:  # TextGrad writes a log.
        rows = [
            json.loads(subprocess.check_output(command, cwd=folder).splitlines()[-1]) for _ in range(runs)
        ]
    return min(row[0] for row in rows), min(row[1] for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; by default all")
    parser.add_argument("--ops", type=int, default=300_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)}")
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # Else Trace and TextGrad fetch a price list.
    if args.once:
        measure(args.cases[0], args.ops)
    missed = False
    print(f"{'case':20}{'framework':>11}{'export':>10}{'share':>8}{'growth from a tenth':>21}")
    for name in args.cases or CASES:
        try:
            _, small = least_seconds(name, args.ops // 10, args.runs)
        except subprocess.CalledProcessError as error:
            if error.returncode != ABSENT:
                raise
            print(f"{name:20}skipped: not installed")
            continue
        made, exported = least_seconds(name, args.ops, args.runs)
        misses = exported > made or exported > MOST_GROWTH * small
        missed |= misses
        figures = f"{made:9.2f} s{exported:8.2f} s{exported / made:8.2f}{exported / small:21.1f}"
        print(f"{name:20}{figures}{'  MISSED' if misses else ''}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
