"""JAX: functions, jaxprs and lowered functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from opweave import _engine, _tasks
from opweave._drawing import Drawing, Source
from opweave._jax.calls import Call, static_positions
from opweave._jax.exporter import Exporter, jaxpr_of
from opweave._options import Options, recipe_for
from opweave._walk import is_a

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["grad_graph", "graph"]


def graph(
    fun: Any,
    *args: Any,
    kwargs: Mapping[str, Any] | None = None,
    static_argnums: int | Sequence[int] = (),
    **options: Unpack[Options],
) -> Drawing:
    """The graph of `fun(*args, **kwargs)`, which is traced and not run. Name stacks become groups.

    Of `kwargs`, only those that hold arrays become inputs. Others, such as `train=True`, are static.

    `fun` may also be a jaxpr, or a traced, lowered, compiled or exported function, without arguments.
    """
    recipe = recipe_for(options)
    text = _module_text(fun)
    is_jaxpr = jaxpr_of(fun) is not None or is_a(fun, "jax", "Traced")
    if (args or kwargs) and (is_jaxpr or text is not None):
        raise TypeError(f"a {type(fun).__name__} has been traced already, and takes no arguments here")
    if text is not None:
        return Drawing(Source(_tasks.run(_engine.read_bytes, recipe, text.encode(), "<jax>"), "jax"), options)
    if is_jaxpr:
        return Drawing(_export(jaxpr_of(fun) or jaxpr_of(fun.jaxpr), ""), options)
    if not callable(fun):
        raise TypeError(f"expected a function, a jaxpr or a lowered function, not {type(fun).__name__}")
    call = Call(fun, args, kwargs, static_argnums)
    return Drawing(_export(jaxpr_of(call.traced()), call.title), options)


def grad_graph(
    fun: Callable[..., Any],
    *args: Any,
    kwargs: Mapping[str, Any] | None = None,
    static_argnums: int | Sequence[int] = (),
    **options: Unpack[Options],
) -> Drawing:
    """The backward graph of `jax.vjp(fun, *args)`. Nothing is run.

    Its inputs are the cotangents of the results, its constants are what the forward pass saved, and its
    outputs are the gradients of the `args` that are not static. For both passes, give `graph` the function
    `jax.value_and_grad(fun)`.
    """
    import jax
    import numpy as np

    recipe_for(options)
    if not callable(fun):
        raise TypeError(f"expected a function, not {type(fun).__name__}")
    static = static_positions(fun, args, static_argnums)
    traced = []

    def forward(*primals: Any) -> Any:
        rest = iter(primals)
        return fun(*(arg if at in static else next(rest) for at, arg in enumerate(args)), **(kwargs or {}))

    def cotangent(result: Any) -> Any:
        is_inexact = jax.dtypes.issubdtype(jax.numpy.result_type(result), np.inexact)
        return result if is_inexact else jax.ShapeDtypeStruct(np.shape(result), jax.dtypes.float0)

    def trace_backward(*primals: Any) -> None:
        results, backward = jax.vjp(forward, *primals)
        traced.append(jax.make_jaxpr(backward)(jax.tree_util.tree_map(cotangent, results)))

    jax.eval_shape(trace_backward, *(arg for at, arg in enumerate(args) if at not in static))
    return Drawing(_export(jaxpr_of(traced[0]), f"vjp of {getattr(fun, '__name__', 'a function')}"), options)


def _module_text(stage: Any) -> str | None:
    """StableHLO or HLO, which the engine reads itself."""
    if is_a(stage, "jax", "Lowered"):
        return str(stage.as_text(debug_info=True))
    if is_a(stage, "jax", "Compiled"):
        return str(stage.as_text())
    return str(stage.mlir_module()) if is_a(stage, "jax", "Exported") else None


def _export(jaxpr: Any, title: str) -> Source:
    return Source(Exporter(title).export(jaxpr), "jax")
