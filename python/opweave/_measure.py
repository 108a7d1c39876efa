"""Runs a model, and puts what was measured on its graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from opweave import jax, torch
from opweave._dispatch import adapter_for
from opweave._drawing import Drawing, OwnTrace, Source
from opweave._errors import UsageError
from opweave._jax.calls import Call
from opweave._options import Options, recipe_for

if TYPE_CHECKING:
    from typing_extensions import Unpack


def profile(
    model: Any,
    /,
    *args: Any,
    kwargs: Mapping[str, Any] | None = None,
    runs: int = 3,
    backward: bool = False,
    static_argnums: int | Sequence[int] = (),
    **options: Unpack[Options],
) -> Drawing:
    """The graph of a PyTorch module or a JAX function, coloured by each op's mean time over `runs` calls.

    One more call comes first, to warm up. A JAX function is compiled, and the graph is the compiled one. For
    PyTorch, `backward=True` adds to each op the time of its gradient.
    """
    is_torch = _is_torch(model, args, kwargs, options, "profile")
    if runs < 1:
        raise UsageError(f"runs {runs!r}: expected 1 or more")
    trace = OwnTrace()
    if is_torch:
        from opweave._torch import capture, measure

        call = capture.Call(model, args, dict(kwargs or {}))
        source = Source(measure.write_trace(call, runs, backward, trace.path), "torch")
    elif backward:
        raise UsageError("backward is for PyTorch; in JAX, profile jax.value_and_grad(function)")
    else:
        from opweave._jax.measure import write_trace

        compiled, trace.path = write_trace(Call(model, args, kwargs, static_argnums), runs, trace.folder)
        source = jax.graph(compiled)._source
    return Drawing(source, {"color_by": "time", **options, "profile": trace})


def record_values(
    model: Any,
    /,
    *args: Any,
    kwargs: Mapping[str, Any] | None = None,
    static_argnums: int | Sequence[int] = (),
    **options: Unpack[Options],
) -> Drawing:
    """Runs a PyTorch module or a JAX function once, op by op, and gives its graph with four more fields.

    `value_min` and `value_max` are the extremes of an op's finite results; `nan_count` and `inf_count` count
    the others. The query `first(nan_count > 0)` finds the op where a NaN began.
    """
    from opweave._values import Values

    values = Values()
    if _is_torch(model, args, kwargs, options, "data"):
        from opweave._torch import capture, measure

        source = Source(measure.note_values(capture.Call(model, args, dict(kwargs or {})), values), "torch")
    else:
        from opweave._jax.measure import note_values

        source = Source(note_values(Call(model, args, kwargs, static_argnums), values), "jax")
    # The arguments of a call are no nodes.
    names = {node.name for node in Drawing(source, {}).nodes}
    data = {name: row for name, row in values.rows.items() if name in names}
    return Drawing(source, {"color_by": "nan_count" if values.nan_count else None, **options, "data": data})


def _is_torch(model: Any, args: tuple[Any, ...], kwargs: object, options: Options, made: str) -> bool:
    """Else it is JAX. `made` is the option that the measurement fills."""
    recipe_for(options)
    if options.get(made) is not None:
        raise UsageError(f"{made} is what this call measures; give your own to opweave.draw")
    adapter = adapter_for(model, args, kwargs)
    if not callable(model) or adapter not in (torch.graph, jax.graph):
        raise TypeError(f"expected a PyTorch module or a JAX function, not {type(model).__name__}")
    return adapter is torch.graph
