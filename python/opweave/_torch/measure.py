"""Runs an exported program node by node, for times or for values."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from opweave import _engine
from opweave._torch.capture import Call
from opweave._torch.fx import export_fx
from opweave._torch.state import copies, state_put_back
from opweave._values import Values

Step = Callable[[Any, Callable[[], Any]], Any]
"""Gets a node and what runs it, and gives the result."""


def write_trace(call: Call, runs: int, backward: bool, path: Path) -> _engine.Content:
    """Returns the graph that the trace belongs to."""
    content, program = call.capture("auto", _rename_apart)

    def labelled(node: Any, run: Callable[[], Any]) -> Any:
        with torch.profiler.record_function(node.name):
            return run()

    def ready() -> Callable[[], Any]:
        """One call, on copies that are made before the profiler starts."""
        if program is not None:
            return partial(_Runner(program.graph_module, labelled).run, *_inputs(program, call).values())
        buffers, args, kwargs = copies(dict(call.module.named_buffers()), call.args, call.kwargs)
        return partial(torch.func.functional_call, call.module, buffers, args, kwargs)

    def run(forward: Callable[[], Any]) -> None:
        results = [result for result in tree_leaves(forward()) if getattr(result, "requires_grad", False)]
        if backward and results:
            weights = [weight for weight in call.module.parameters() if weight.requires_grad]
            torch.autograd.grad(results, weights, list(map(torch.ones_like, results)), allow_unused=True)
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()

    with state_put_back(call.module), torch.set_grad_enabled(backward or program is None):
        run(ready())
        calls = [ready() for _ in range(runs)]
        with torch.profiler.profile(record_shapes=True) as profiler:
            for forward in calls:
                run(forward)
    profiler.export_chrome_trace(str(path))
    return content


def note_values(call: Call, values: Values) -> _engine.Content:
    program = call.export()
    _rename_apart(program)

    def note(name: str, result: Any) -> None:
        for tensor in tree_leaves(result):
            if isinstance(tensor, torch.Tensor) and tensor.layout == torch.strided and not tensor.is_meta:
                is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
                values.note(name, (tensor.float() if is_narrow else tensor).numpy(force=True))

    def noted(node: Any, run: Callable[[], Any]) -> Any:
        result = run()
        # New memory holds whatever was there.
        if "empty" not in str(node.target):
            note(node.name, result)
        return result

    inputs = _inputs(program, call)
    for name, value in inputs.items():
        note(name, value)
    with state_put_back(call.module), torch.no_grad():
        _Runner(program.graph_module, noted).run(*inputs.values())
    return export_fx(program, call.title)


class _Runner(torch.fx.Interpreter):  # type: ignore[misc,unused-ignore]
    """Hands each op to `step`. Of a branch or a loop, those are the ops within it."""

    def __init__(self, module: Any, step: Step) -> None:
        super().__init__(module)
        self._step = step

    def run_node(self, node: Any) -> Any:
        run = partial(super().run_node, node)
        if node.op == "get_attr":
            held = run()
            return _Runner(held, self._step).run if isinstance(held, torch.fx.GraphModule) else held
        holds_body = isinstance(node.target, torch._ops.HigherOrderOperator)
        return self._step(node, run) if node.op == "call_function" and not holds_body else run()


def _inputs(program: Any, call: Call) -> dict[str, Any]:
    """By the name of its node, each input of the program's graph. All but the weights are copies."""
    given = iter(tree_leaves((call.args, call.kwargs)))
    held = {**program.constants, **program.state_dict}
    inputs = {}
    for spec in program.graph_signature.input_specs:
        value = next(given) if spec.target is None else held[spec.target]
        name = spec.arg.name if spec.target is None else spec.target
        inputs[name] = value if spec.kind.name == "PARAMETER" else copies(value)[0]
    return inputs


def _rename_apart(program: Any) -> None:
    """Branches and loops name their nodes on their own."""
    bodies = [module for module in program.graph_module.modules() if isinstance(module, torch.fx.GraphModule)]
    for number, body in enumerate(bodies[1:], 1):
        for node in body.graph.nodes:
            node.name = f"{node.name}_in_{number}"
