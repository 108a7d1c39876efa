"""A function with its inputs, of which some are static."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from opweave._errors import UsageError


class Call:
    def __init__(
        self,
        fun: Any,
        args: Sequence[Any],
        kwargs: Mapping[str, Any] | None,
        static_argnums: int | Sequence[int],
    ) -> None:
        self.title: str = getattr(fun, "__name__", "")
        self._args = args
        self._static = static_positions(fun, args, static_argnums)
        self.args = [arg for at, arg in enumerate(args) if at not in self._static]
        self.kwargs = {name: value for name, value in (kwargs or {}).items() if _holds_arrays(value)}
        static = {name: value for name, value in (kwargs or {}).items() if name not in self.kwargs}
        self._fun = partial(fun, **static) if static else fun

    def traced(self) -> Any:
        import jax

        return jax.make_jaxpr(self._fun, static_argnums=self._static)(*self._args, **self.kwargs)

    def compiled(self) -> Any:
        """It takes `args` and `kwargs`."""
        import jax

        return jax.jit(self._fun, static_argnums=self._static).lower(*self._args, **self.kwargs).compile()


def _holds_arrays(value: Any) -> bool:
    import jax

    found = jax.tree_util.tree_leaves(value)
    return any(hasattr(leaf, "shape") and not isinstance(leaf, type) for leaf in found)


def static_positions(fun: Any, args: Sequence[Any], given: int | Sequence[int]) -> tuple[int, ...]:
    """Those given, and those that a jitted function declares."""
    given = [given] if isinstance(given, int) else given
    if wrong := [at for at in given if not -len(args) <= at < len(args)]:
        raise UsageError(f"static_argnums has {wrong[0]}, but there are {len(args)} arguments")
    declared = getattr(getattr(fun, "_jit_info", None), "static_argnums", ())
    return tuple(sorted({at % len(args) for at in (*given, *declared) if -len(args) <= at < len(args)}))
