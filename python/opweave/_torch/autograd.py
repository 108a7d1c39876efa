"""The graph of backward functions behind a tensor. Edges run the way the forward pass did."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from opweave import _engine
from opweave._errors import InputError, warn
from opweave._torch.common import type_of
from opweave._walk import collector_paused, leaves

# What these make of a weight is still that weight.
_WEIGHT_VIEWS = ("TBackward", "Transpose", "Permute", "View", "Expand", "Unsqueeze", "ToCopy")
_DEEPEST_SAFE_GRAPH = 20_000


@collector_paused()
def export_autograd(tensors: Any, params: Any) -> _engine.Content:
    outputs = _outputs(tensors)
    names = _names(params)
    ends = [_last_function(output) for output in outputs]
    functions, operands, index_of = _walk([function for function, _ in ends])
    _warn_if_freeing_recurses(len(functions))
    writer = _engine.ProgramWriter("autograd", "")
    body = writer.add_body("")
    scopes = _scopes(writer, functions, operands, names) if names else [0] * len(functions)
    add_op = writer.add_op
    for function, taken, scope in zip(functions, operands, scopes, strict=True):
        op = type(function).__name__
        if op == "AccumulateGrad":
            leaf = function.variable
            kind = "parameter" if isinstance(leaf, torch.nn.Parameter) else "input"
            add_op(body, op, names.get(id(leaf), kind), type_of(leaf), kind, taken, None, scope)
        else:
            add_op(body, op, "", "", "op", taken, None, scope)
    for output, (function, result) in zip(outputs, ends, strict=True):
        operand = index_of[function] | result << _engine.RESULT_SHIFT
        writer.add_result(body, operand, names.get(id(output), "output"), type_of(output))
    return writer.finish(body)


def _outputs(tensors: Any) -> list[Any]:
    """A model's output may hold indices, caches and None beside what has a graph."""
    found: list[Any] = [
        x for x in leaves(tensors) if isinstance(x, torch.Tensor) or hasattr(x, "next_functions")
    ]
    if not found:
        raise TypeError(f"expected a tensor, a grad_fn or a collection of them, not {type(tensors).__name__}")
    outputs = [x for x in found if not isinstance(x, torch.Tensor) or x.requires_grad]
    if not outputs:
        raise InputError("the tensor has no autograd graph; compute it from one that requires a gradient")
    return outputs


def _warn_if_freeing_recurses(count: int) -> None:
    if count > _DEEPEST_SAFE_GRAPH and "2.12" <= torch.__version__ < "2.16":
        warn(
            f"PyTorch {torch.__version__} may overflow its stack when it frees a deep autograd graph"
            " that Python has walked; render before the tensor is deleted, or use PyTorch 2.16"
        )


def _names(params: Any) -> dict[int, str]:
    if params is None:
        return {}
    if isinstance(params, torch.nn.Module):
        params = params.named_parameters()
    pairs = list(params.items() if isinstance(params, Mapping) else params)
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
        raise TypeError("params must be a module, or names with their tensors, such as named_parameters()")
    return {id(tensor): str(name) for name, tensor in pairs}


def _last_function(output: Any) -> tuple[Any, int]:
    if not isinstance(output, torch.Tensor):
        return output, 0
    edge = torch.autograd.graph.get_gradient_edge(output)
    return edge.node, edge.output_nr


def _walk(roots: Sequence[Any]) -> tuple[list[Any], list[list[int]], dict[Any, int]]:
    """The functions with operands first, the operands of each, and each one's index.

    An eager op takes a few microseconds, so this is `postorder` without its calls.
    """
    index_of: dict[Any, int] = {None: -1}
    functions: list[Any] = []
    operands = []
    shift = _engine.RESULT_SHIFT
    stack: list[Any] = list(reversed(roots))
    while stack:
        top = stack.pop()
        if type(top) is tuple:
            function, edges = top
            index_of[function] = len(functions)
            functions.append(function)
            operands.append(
                [index_of[source] | result << shift for source, result in edges if source is not None]
            )
        elif top not in index_of:
            edges = top.next_functions
            stack.append((top, edges))
            for source, _ in reversed(edges):
                if source not in index_of:
                    stack.append(source)
    return functions, operands, index_of


def _scopes(
    writer: _engine.ProgramWriter,
    functions: Sequence[Any],
    operands: Sequence[list[int]],
    names: Mapping[int, str],
) -> list[int]:
    """Autograd knows no modules, so they follow from the weights.

    An op that alone takes a weight, or a view of it, is in that weight's module. Any other is
    in the innermost module that holds both the last such op before it and the first ones after it.
    """
    mask = (1 << _engine.RESULT_SHIFT) - 1
    sources = [[operand & mask for operand in taken] for taken in operands]
    uses = [0] * len(functions)
    for taken in sources:
        for source in set(taken):
            uses[source] += 1
    own: list[tuple[str, ...] | None] = []
    is_weight: list[bool] = []
    before: list[tuple[str, ...]] = []
    for function, taken in zip(functions, sources, strict=True):
        if taken:
            path = next((own[source] for source in taken if is_weight[source] and uses[source] == 1), None)
            is_weight.append(
                len(taken) == 1 and path is not None and type(function).__name__.startswith(_WEIGHT_VIEWS)
            )
        else:
            name = names.get(id(getattr(function, "variable", None)), "")
            path = tuple(name.split(".")[:-1])
            is_weight.append(bool(name))
        own.append(path)
        before.append(path if path is not None else before[max(taken)])
    after: list[tuple[str, ...] | None] = [None] * len(functions)
    scopes = [-1] * len(functions)
    scope_of: dict[tuple[str, ...], int] = {}
    for index in reversed(range(len(functions))):
        path, later = own[index], after[index] or ()
        for source in sources[index]:
            after[source] = _common(after[source], later if path is None else path)
        if not sources[index]:
            continue
        path = _common(before[index], later) if path is None else path
        if path not in scope_of:
            scope = 0
            for part in path:
                scope = writer.scope(scope, part)
            scope_of[path] = scope
        scopes[index] = scope_of[path]
    return scopes


def _common(a: tuple[str, ...] | None, b: tuple[str, ...]) -> tuple[str, ...]:
    if a is None or a == b:
        return b
    return a[: next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))]
