"""Keeps a capture from changing the user's module and inputs."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.utils._pytree import tree_map_only


def initialised(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The module itself; or, if it has lazy weights, a copy that has been called once."""
    if not any(map(torch.nn.parameter.is_lazy, (*module.parameters(), *module.buffers()))):
        return module
    # A lazy buffer cannot copy itself.
    buffers = filter(torch.nn.parameter.is_lazy, module.buffers())
    twin = copy.deepcopy(module, {id(b): type(b)(device=b.device, dtype=b.dtype) for b in buffers})
    args, kwargs = copies(args, kwargs)
    with state_put_back(module), torch.no_grad():
        twin(*args, **kwargs)
    return twin


def copies(*inputs: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda tensor: tensor.detach().clone(), inputs)


@contextmanager
def state_put_back(module: Any) -> Iterator[None]:
    saved = [(vars(inner), dict(vars(inner))) for inner in module.modules()]
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []):
            yield
    finally:
        for attributes, before in saved:
            attributes.clear()
            attributes.update(before)
