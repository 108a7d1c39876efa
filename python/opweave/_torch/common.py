"""Types and groups."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch

from opweave import _engine
from opweave._walk import tensor_type, tuple_type

BUFFER = {"buffer": "true"}
"""The attributes of a buffer, which is drawn as a weight but counts as no parameters."""


def type_of(value: Any) -> str:
    """Of a tensor, of fx's record of one, or of a flat tuple of those. Empty for anything else."""
    if isinstance(value, tuple | list) and not hasattr(value, "dtype"):
        return tuple_type([_tensor_type(item) for item in value])
    return _tensor_type(value)


def _tensor_type(value: Any) -> str:
    dtype = getattr(value, "dtype", None)
    if not isinstance(dtype, torch.dtype):
        return ""
    sizes = ["..."] if getattr(value, "is_nested", False) else value.shape
    return tensor_type(str(dtype).removeprefix("torch."), sizes).replace(" ", "")


class ModuleScopes:
    """Turns stacks of modules into scopes. Each module has its full name: `encoder`, `encoder.layers.0`."""

    def __init__(self, writer: _engine.ProgramWriter) -> None:
        self._writer = writer
        self._of_path: dict[str, int] = {}

    def enter(self, scope: int, outer: str, path: str, call: int) -> int:
        """Each later call of a shared module has a group of its own, such as `block@1`."""
        name = path.removeprefix(outer + ".")
        scope = self._writer.scope(scope, f"{name}@{call}" if call and name else name)
        self._of_path.setdefault(path, scope)
        return scope

    def of_stack(self, stack: Iterable[tuple[str, int]]) -> int:
        scope, outer = 0, ""
        for path, call in stack:
            scope, outer = self.enter(scope, outer, path, call), path
        return scope

    def around(self, weight: str) -> int:
        """The innermost of the modules seen so far that holds the weight of this name."""
        while weight:
            weight = weight.rpartition(".")[0]
            if weight in self._of_path:
                return self._of_path[weight]
        return 0
