"""PyTorch: modules, exported programs, fx graphs and autograd graphs."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from opweave import _engine
from opweave._drawing import Drawing, Source
from opweave._errors import UsageError, warn
from opweave._options import Options, command_for
from opweave._walk import is_a

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["autograd_graph", "graph"]


def graph(
    source: Any,
    /,
    *args: Any,
    kwargs: Mapping[str, Any] | None = None,
    capture: Literal["auto", "export", "run"] = "auto",
    **options: Unpack[Options],
) -> Drawing:
    """The graph of a module or function on example inputs, with its modules as groups.

    `capture="export"` uses `torch.export`. `"run"` records the ops of one call, on copies of the inputs and
    buffers. `"auto"` runs, with a warning, what cannot be exported.

    Without inputs, `source` may be an `ExportedProgram`, an fx `GraphModule` or `Graph`, or anything that
    `autograd_graph` takes.
    """
    command_for(options)
    if capture not in ("auto", "export", "run"):
        raise UsageError(f"capture {capture!r}: expected one of auto, export, run")
    has_inputs = bool(args or kwargs)
    if is_a(source, "torch", "ExportedProgram") or is_a(source, "torch", "Graph"):
        if has_inputs:
            raise TypeError(f"{type(source).__name__} has been traced already, and takes no inputs here")
    elif not callable(source) or hasattr(source, "next_functions"):
        if has_inputs:
            raise TypeError(f"example inputs are for a module or a function, not for {type(source).__name__}")
        return autograd_graph(source, **options)
    elif has_inputs or not is_a(source, "torch", "GraphModule"):
        return Drawing(Source(_capture(source, args, dict(kwargs or {}), capture), "torch"), options)
    from opweave._torch.fx import export_fx

    return Drawing(Source(export_fx(source, ""), "torch"), options)


def autograd_graph(tensors: Any, /, params: Any = None, **options: Unpack[Options]) -> Drawing:
    """The backward functions that autograd has recorded for a tensor, a `grad_fn` or a list of them.

    `params` is a module, or a mapping from names to tensors. It names the leaves and gives the groups.
    """
    from opweave._torch.autograd import export_autograd

    return Drawing(Source(export_autograd(tensors, params), "torch"), options)


def _capture(source: Any, args: tuple[Any, ...], kwargs: dict[str, Any], capture: str) -> _engine.Content:
    import torch

    from opweave._torch.fx import export_fx
    from opweave._torch.run import record_run
    from opweave._torch.state import initialised, state_put_back

    if isinstance(source, torch.jit.ScriptModule | torch.jit.ScriptFunction):
        raise TypeError("TorchScript hides its ops; pass the module or function that it was made from")
    source = getattr(source, "_orig_mod", source)  # What torch.compile wraps.
    title = getattr(source, "__name__", type(source).__name__)
    module = source if isinstance(source, torch.nn.Module) else _as_module(source)
    if not (args or kwargs):
        _check_needs_no_inputs(module.forward, title)
    module = initialised(module, args, kwargs)
    if capture == "run":
        return record_run(module, args, kwargs, title)
    try:
        with state_put_back(module):  # A failed export leaves its fake tensors behind.
            program = torch.export.export(module, args, kwargs, strict=False)
    except Exception as error:
        if capture == "export":
            raise
        reason = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:200]}"
    else:
        return export_fx(program, title)
    content = record_run(module, args, kwargs, title)
    warn(f"torch.export failed ({reason}); this is the graph of one run, as with capture='run'")
    return content


def _check_needs_no_inputs(forward: Any, title: str) -> None:
    try:
        inspect.signature(forward).bind()
    except TypeError as error:
        raise TypeError(f"{title} needs example inputs, as in draw(model, x): {error}") from None
    except ValueError:
        pass  # A built-in function may have no signature.


def _as_module(function: Any) -> Any:
    import torch

    module = type("Function", (torch.nn.Module,), {})()
    module.forward = lambda *args, **kwargs: function(*args, **kwargs)
    with contextlib.suppress(ValueError):  # It names the inputs, but a built-in function may have none.
        vars(module.forward)["__signature__"] = inspect.signature(function)
    return module
