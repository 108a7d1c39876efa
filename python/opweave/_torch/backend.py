"""Gets the ATen graphs of what Dynamo has captured, and lets them run as they are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from functorch.compile import default_partition, make_boxed_func
from torch._dynamo.backends.common import aot_autograd

from opweave import _engine
from opweave._torch.fx import Weights, export_fx, plain_path


def trace_passes(
    captured: Any, inputs: Sequence[Any], record: Callable[[str, _engine.Content], None]
) -> Callable[..., Any]:
    """Records "forward", and then "backward" if a gradient is needed, before either runs."""
    backward: list[Any] = []

    def partition(*args: Any, **kwargs: Any) -> Any:
        halves = default_partition(*args, **kwargs)
        backward.append(halves[1])
        return halves

    def keep(module: Any, _inputs: Any) -> Any:
        return make_boxed_func(module.forward)

    def record_both(forward: Any, example: Any) -> Any:
        weights = _weights(captured, inputs, forward)
        record("forward", export_fx(forward, "forward", weights))
        while backward:
            record("backward", export_fx(backward.pop(), "backward", weights))
        return keep(forward, example)

    compiler = aot_autograd(fw_compiler=record_both, bw_compiler=keep, partition_fn=partition)
    compiled: Callable[..., Any] = compiler(captured, inputs)
    return compiled


def _weights(captured: Any, inputs: Sequence[Any], forward: Any) -> Weights:
    """The forward graph takes Dynamo's inputs in order, and the backward graph keeps their names."""
    given, taken = (
        [n for n in module.graph.nodes if n.op == "placeholder"] for module in (captured, forward)
    )
    if not len(given) == len(taken) == len(inputs):
        return {}
    weights = {}
    for node, placeholder, value in zip(given, taken, inputs, strict=True):
        name = getattr(getattr(node, "_dynamo_source", None), "name", node.name)
        source = name() if callable(name) else name
        if isinstance(value, torch.nn.Parameter) or "._buffers[" in source:
            kind = "parameter" if isinstance(value, torch.nn.Parameter) else "buffer"
            weights[placeholder.name] = plain_path(source) or node.name, kind
    return weights
