"""PyTorch: modules, exported programs, fx graphs, autograd graphs and what `torch.compile` captures."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from opweave._drawing import Drawing, Source
from opweave._errors import UsageError
from opweave._options import Options, recipe_for
from opweave._timeline import Timeline
from opweave._viewer import Viewer

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["CompileRecorder", "autograd_graph", "graph", "recorder"]


def graph(
    source: Any,
    /,
    *args: Any,
    kwargs: Mapping[str, Any] | None = None,
    capture: Literal["auto", "export", "run"] = "auto",
    params: Any = None,
    **options: Unpack[Options],
) -> Drawing:
    """The graph of a module or function on example inputs, with its modules as groups.

    `capture="export"` uses `torch.export`. `"run"` records the ops of one call, on copies of the inputs and
    buffers. `"auto"` runs, with a warning, what cannot be exported.

    A lone tuple is the inputs, as for `torch.export`, if the module takes that many.

    Without inputs, `source` may be an `ExportedProgram`, an fx `GraphModule` or `Graph`, or anything that
    `autograd_graph` takes, with its `params`.
    """
    recipe_for(options)
    if capture not in ("auto", "export", "run"):
        raise UsageError(f"capture {capture!r}: expected one of auto, export, run")
    has_inputs = bool(args or kwargs)
    import torch

    from opweave._torch.capture import Call
    from opweave._torch.fx import export_fx

    if isinstance(source, torch.jit.ScriptModule | torch.jit.ScriptFunction | torch.Graph):
        raise TypeError("TorchScript hides its ops; pass the module or function that it was made from")
    is_fx = isinstance(getattr(source, "graph", source), torch.fx.Graph)
    can_run = callable(source) and not hasattr(source, "next_functions")
    if has_inputs and not can_run:
        raise TypeError(f"example inputs are for a module or a function, not for {type(source).__name__}")
    if not (is_fx or can_run):
        return autograd_graph(source, params, **options)
    if params is not None:
        raise UsageError("params names the leaves of an autograd graph; other graphs have their own names")
    if is_fx and not has_inputs:
        return Drawing(Source(export_fx(source, ""), "torch"), options)
    content, _ = Call(source, args, dict(kwargs or {})).capture(capture)
    return Drawing(Source(content, "torch"), options)


def autograd_graph(tensors: Any, /, params: Any = None, **options: Unpack[Options]) -> Drawing:
    """The backward functions behind a tensor, a `grad_fn`, or all in a model's output.

    `params` is a module, or a mapping from names to tensors. It names the leaves and gives the groups.
    """
    from opweave._torch.autograd import export_autograd

    return Drawing(Source(export_autograd(tensors, params), "torch"), options)


class CompileRecorder:
    """A back end for `torch.compile` that keeps each forward and backward graph, and runs them unchanged."""

    def __init__(self) -> None:
        self._steps: list[tuple[str, Source]] = []
        self._graphs = 0

    def __call__(self, captured: Any, inputs: Sequence[Any]) -> Callable[..., Any]:
        from opweave._torch.backend import trace_passes

        def record(name: str, content: Any) -> None:
            self._graphs += name == "forward"
            self._steps.append((f"{name} {self._graphs - 1}", Source(content, "torch")))

        return trace_passes(captured, inputs, record)

    def timeline(self, **options: Unpack[Options]) -> Timeline:
        """`forward 0`, `backward 0`, `forward 1` and so on: a graph break or a recompilation adds graphs."""
        return Timeline((name, Drawing(source, options)) for name, source in self._steps)

    def view(self, **options: Unpack[Options]) -> Viewer:
        """Opens that timeline in the viewer."""
        return self.timeline(**options).view()

    def clear(self) -> None:
        """Forgets the graphs so far. PyTorch still has them compiled, until `torch.compiler.reset()`."""
        self._steps.clear()
        self._graphs = 0


recorder = CompileRecorder()
"""The one that `torch.compile(model, backend="opweave")` uses."""
