"""Records the ops of one real call, for code that `torch.export` cannot follow."""

from __future__ import annotations

import inspect
import threading
from collections import Counter
from collections.abc import Mapping
from typing import Any

import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.utils._pytree import tree_leaves
from torch.utils.weak import WeakIdKeyDictionary

from opweave import _engine
from opweave._torch.common import BUFFER, ModuleScopes, type_of
from opweave._torch.state import copies, state_put_back
from opweave._walk import attribute_text


def record_run(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any], title: str) -> _engine.Content:
    """The inputs and buffers are copies, and the random state and the modules' attributes are put back."""
    args, kwargs = copies(args, kwargs)
    buffers = {name: buffer.clone() for name, buffer in module.named_buffers()}
    recorder = _Recorder(module, buffers, title)
    for name, argument in (*zip(_argument_names(module, len(args)), args, strict=True), *kwargs.items()):
        recorder.add_input(name, argument)
    with (
        state_put_back(module),
        register_module_forward_pre_hook(recorder.enter_module),
        register_module_forward_hook(recorder.leave_module, always_call=True),
        torch.no_grad(),
        recorder,
    ):
        output = torch.func.functional_call(module, buffers, args, kwargs)
    return recorder.finish(output)


def _argument_names(module: Any, count: int) -> list[str]:
    try:
        parameters = inspect.signature(module.forward).parameters.values()
    except (TypeError, ValueError):
        return [f"arg_{index}" for index in range(count)]
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [*names, *(f"arg_{index}" for index in range(len(names), count))][:count]


def _tensors_in(value: Any) -> list[Any]:
    if isinstance(value, torch.Tensor):
        return [value]
    if not isinstance(value, tuple | list | Mapping):
        return []
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


class _Recorder(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, module: Any, buffers: Mapping[str, Any], title: str) -> None:
        super().__init__()
        self._writer = _engine.ProgramWriter("torch", title)
        self._body = self._writer.add_body("")
        self._scopes = ModuleScopes(self._writer)
        self._thread = threading.get_ident()
        self._paths = {id(inner): path for path, inner in module.named_modules()}
        self._weights = {id(tensor): name for name, tensor in (*module.named_parameters(), *buffers.items())}
        self._buffers = set(buffers)
        self._stack = [(0, "")]
        self._calls: Counter[tuple[int, str]] = Counter()
        self._counts: Counter[str] = Counter()
        self._values = WeakIdKeyDictionary()  # Weak, so that activations are freed as usual.

    def add_input(self, name: str, argument: Any) -> None:
        tensors = _tensors_in(argument)
        for index, tensor in enumerate(tensors):
            label = name if len(tensors) == 1 else f"{name}_{index}"
            self._values[tensor] = self._writer.add_argument(
                self._body, "input", label, type_of(tensor), "input"
            )

    def enter_module(self, module: Any, *_: Any) -> None:
        if self._follows(module):
            (scope, outer), path = self._stack[-1], self._paths[id(module)]
            self._stack.append((self._scopes.enter(scope, outer, path, self._calls[scope, path]), path))
            self._calls[scope, path] += 1

    def leave_module(self, module: Any, *_: Any) -> None:
        if self._follows(module):
            self._stack.pop()

    def _follows(self, module: Any) -> bool:
        """The hooks are global, which leaves the modules untouched."""
        return id(module) in self._paths and threading.get_ident() == self._thread

    def __torch_function__(
        self, function: Any, types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        op = getattr(function, "__name__", type(function).__name__)
        if op == "__get__":  # A property, such as `.T`.
            op = function.__self__.__name__
        results = [args[0]] if op == "__setitem__" else _tensors_in(result)
        if results:
            self._add_op(op.strip("_") if op.startswith("__") else op, args, kwargs or {}, results)
        return result

    def _add_op(self, op: str, args: tuple[Any, ...], kwargs: dict[str, Any], results: list[Any]) -> None:
        operands, attrs = [], {}
        for key, argument in (*((f"arg{index}", item) for index, item in enumerate(args)), *kwargs.items()):
            tensors = _tensors_in(argument)
            operands += [self._value(tensor) for tensor in tensors]
            if not tensors and argument is not None:
                attrs[key] = attribute_text(argument)
        name = f"{op}_{self._counts[op]}" if self._counts[op] else op
        self._counts[op] += 1
        type_ = type_of(results[0] if len(results) == 1 else results)
        added = self._writer.add_op(self._body, op, name, type_, "op", operands, attrs, self._stack[-1][0])
        for index, tensor in enumerate(results):
            # `weight.to(dtype)` may return the weight itself, whose later users do not depend on this op.
            if id(tensor) not in self._weights or op.endswith("_") or op == "setitem":
                self._values[tensor] = added | index << _engine.RESULT_SHIFT

    def _value(self, tensor: Any) -> int:
        if tensor not in self._values:
            name = self._weights.get(id(tensor))
            kind = "parameter" if name or isinstance(tensor, torch.nn.Parameter) else "constant"
            self._values[tensor] = self._writer.add_op(
                self._body,
                kind,
                name or kind,
                type_of(tensor),
                kind,
                [],
                BUFFER if name in self._buffers else None,
                -1,
            )
        return int(self._values[tensor])

    def finish(self, output: Any) -> _engine.Content:
        for tensor in _tensors_in(output):
            self._writer.add_result(self._body, self._value(tensor), "", type_of(tensor))
        return self._writer.finish(self._body)
