"""Keeps a capture from changing the user's module and inputs."""

from __future__ import annotations

import copy
from collections import OrderedDict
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
    """Restores the random state, each module's attributes, and the lists, dicts and sets among those."""
    saved: list[tuple[Any, Any]] = []
    for inner in module.modules():
        held = [value for value in vars(inner).values() if type(value) in (list, dict, OrderedDict, set)]
        saved += [(container, container.copy()) for container in (vars(inner), *held)]
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []):
            yield
    finally:
        for container, before in saved:
            container.clear()
            (container.extend if type(container) is list else container.update)(before)
