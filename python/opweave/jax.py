"""JAX: functions, jaxprs and lowered functions."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from opweave import _engine, _tasks
from opweave._drawing import Drawing, Source
from opweave._errors import UsageError
from opweave._options import Options, recipe_for
from opweave._walk import attribute_text, collector_paused, is_a, tuple_type

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["grad_graph", "graph"]

# The bodies of these use the caller's operands directly. A loop's arguments are nodes.
_CALLS = frozenset(
    "jit pjit closed_call core_call named_call remat remat2 checkpoint custom_jvp_call custom_vjp_call"
    " custom_vjp_call_jaxpr cond".split()
)
_MOST_ELEMENTS_SHOWN = 16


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
    is_jaxpr = _jaxpr_of(fun) is not None or is_a(fun, "jax", "Traced")
    if (args or kwargs) and (is_jaxpr or text is not None):
        raise TypeError(f"a {type(fun).__name__} has been traced already, and takes no arguments here")
    if text is not None:
        return Drawing(Source(_tasks.run(_engine.read_bytes, recipe, text.encode(), "<jax>"), "jax"), options)
    if is_jaxpr:
        return Drawing(_export(_jaxpr_of(fun) or _jaxpr_of(fun.jaxpr), ""), options)
    if not callable(fun):
        raise TypeError(f"expected a function, a jaxpr or a lowered function, not {type(fun).__name__}")
    import jax

    arrays = {name: value for name, value in (kwargs or {}).items() if _holds_arrays(value)}
    static = {name: value for name, value in (kwargs or {}).items() if name not in arrays}
    trace = jax.make_jaxpr(
        partial(fun, **static) if static else fun, static_argnums=_static_positions(fun, args, static_argnums)
    )
    traced = trace(*args, **arrays)
    return Drawing(_export(_jaxpr_of(traced), getattr(fun, "__name__", "")), options)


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
    static = _static_positions(fun, args, static_argnums)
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
    return Drawing(_export(_jaxpr_of(traced[0]), f"vjp of {getattr(fun, '__name__', 'a function')}"), options)


def _holds_arrays(value: Any) -> bool:
    import jax

    found = jax.tree_util.tree_leaves(value)
    return any(hasattr(leaf, "shape") and not isinstance(leaf, type) for leaf in found)


def _static_positions(fun: Any, args: Sequence[Any], given: int | Sequence[int]) -> tuple[int, ...]:
    """Those given, and those that a jitted function declares."""
    given = [given] if isinstance(given, int) else given
    if wrong := [at for at in given if not -len(args) <= at < len(args)]:
        raise UsageError(f"static_argnums has {wrong[0]}, but there are {len(args)} arguments")
    declared = getattr(getattr(fun, "_jit_info", None), "static_argnums", ())
    return tuple(sorted({at % len(args) for at in (*given, *declared) if -len(args) <= at < len(args)}))


def _module_text(stage: Any) -> str | None:
    """StableHLO or HLO, which the engine reads itself."""
    if is_a(stage, "jax", "Lowered"):
        return str(stage.as_text(debug_info=True))
    if is_a(stage, "jax", "Compiled"):
        return str(stage.as_text())
    return str(stage.mlir_module()) if is_a(stage, "jax", "Exported") else None


def _jaxpr_of(value: Any) -> Any:
    """The open jaxpr, or None. Before JAX 0.11 a ClosedJaxpr wraps one."""
    if not hasattr(type(value), "eqns"):
        return None
    return value.jaxpr if type(value).__name__ == "ClosedJaxpr" else value


@collector_paused()
def _export(jaxpr: Any, title: str) -> Source:
    return Source(_Exporter(title).export(jaxpr), "jax")


class _Exporter:
    """Writes each distinct jaxpr once, as a body. The engine copies it for every use."""

    def __init__(self, title: str) -> None:
        self._writer = _engine.ProgramWriter("jaxpr", title)
        self._body_of: dict[int, int] = {}
        self._waiting: deque[tuple[Any, int]] = deque()
        self._types: dict[Any, str] = {}
        self._scopes: dict[Any, tuple[int, str]] = {}
        self._sources = _Sources()
        self._count = 0

    def export(self, jaxpr: Any) -> _engine.Content:
        main = self._body(jaxpr)
        while self._waiting:
            self._write_body(*self._waiting.popleft())
        return self._writer.finish(main)

    def _body(self, jaxpr: Any) -> int:
        if id(jaxpr) not in self._body_of:
            self._body_of[id(jaxpr)] = self._writer.add_body("")
            self._waiting.append((jaxpr, self._body_of[id(jaxpr)]))
        return self._body_of[id(jaxpr)]

    def _type(self, atom: Any) -> str:
        aval = atom.aval
        text = self._types.get(aval)
        if text is None:
            text = self._types[aval] = aval.str_short(short_dtypes=True)
        return text

    def _scope(self, name_stack: Any) -> tuple[int, str]:
        """The group, and the stack as JAX prints it."""
        scope = self._scopes.get(name_stack.stack)
        if scope is None:
            text, group = str(name_stack), 0
            for part in _split_outside_brackets(text):
                group = self._writer.scope(group, part)
            scope = self._scopes[name_stack.stack] = group, text
        return scope

    def _write_body(self, jaxpr: Any, body: int) -> None:
        writer = self._writer
        values: dict[int, int] = {}

        def operand(atom: Any) -> int:
            value = values.get(id(atom))
            if value is None:
                text = _literal_text(atom.val)
                value = writer.add_op(
                    body, "literal", text, self._type(atom), "constant", [], {"value": text}, -1
                )
            return value

        for index, var in enumerate(jaxpr.constvars):
            values[id(var)] = writer.add_op(
                body, "constvar", f"const_{index}", self._type(var), "constant", [], None, -1
            )
        for var, name in zip(jaxpr.invars, _names(jaxpr, "arg_names", "arg", len(jaxpr.invars)), strict=True):
            values[id(var)] = writer.add_argument(body, "input", name, self._type(var), "input")
        for equation in jaxpr.eqns:
            self._write_equation(equation, body, [operand(atom) for atom in equation.invars], values)
        names = _names(jaxpr, "result_paths", "out", len(jaxpr.outvars))
        for atom, name in zip(jaxpr.outvars, names, strict=True):
            writer.add_result(body, operand(atom), name, self._type(atom))

    def _write_equation(self, equation: Any, body: int, operands: list[int], values: dict[int, int]) -> None:
        writer, primitive, results = self._writer, equation.primitive, equation.outvars
        attrs, bodies = _split_parameters(equation.params)
        scope, scope_text = self._scope(equation.source_info.name_stack)
        if source := self._sources.of(equation.source_info.traceback):
            attrs["source"] = source
        if scope_text:
            attrs["scope"] = scope_text
        self._count += 1
        name = f"{primitive.name}_{self._count}"
        type_ = (
            self._type(results[0]) if len(results) == 1 else tuple_type([self._type(var) for var in results])
        )
        op = writer.add_op(body, primitive.name, name, type_, "op", operands, attrs, scope)
        if bodies:
            uses = [
                (self._body(jaxpr), role, primitive.name in _CALLS, _positions(equation, role))
                for role, jaxpr in bodies
            ]
            writer.set_bodies(op, uses, attrs.get("name", ""))
        if not primitive.multiple_results:
            values[id(results[0])] = op
            return
        for index, var in enumerate(results):
            result = [op | index << _engine.RESULT_SHIFT]
            values[id(var)] = writer.add_op(
                body, "result", f"{name}.{index}", self._type(var), "value", result, None, scope
            )


class _Sources:
    """Finds the user's line in an equation's traceback. JAX's own summary costs as much as tracing."""

    def __init__(self) -> None:
        import jax

        self._library = jax.__file__.removesuffix("__init__.py")
        self._lines: dict[tuple[int, int], str] = {}

    def of(self, traceback: Any) -> str:
        if traceback is None:
            return ""
        codes, offsets = traceback.raw_frames()
        for code, offset in zip(codes, offsets, strict=True):
            line = self._lines.get((id(code), offset))
            if line is None:
                line = self._lines[id(code), offset] = self._describe(code, offset)
            if line:
                return line
        return ""

    def _describe(self, code: Any, offset: int) -> str:
        if code.co_filename.startswith(self._library) or code.co_filename.endswith("/contextlib.py"):
            return ""
        number = next((line for start, end, line in code.co_lines() if start <= offset < end), 0)
        return f"{code.co_filename}:{number} ({code.co_name})"


def _split_parameters(parameters: Mapping[str, Any]) -> tuple[dict[str, str], list[tuple[str, Any]]]:
    """The attributes, and the jaxprs with their roles."""
    attrs, bodies = {}, []
    for key, value in parameters.items():
        if value is None:
            continue
        if (jaxpr := _jaxpr_of(value)) is not None:
            bodies.append((key, jaxpr))
        elif isinstance(value, tuple | list) and any(hasattr(type(item), "eqns") for item in value):
            roles = getattr(value, "_fields", None) or [f"{key}[{index}]" for index in range(len(value))]
            found = zip(roles, map(_jaxpr_of, value), strict=True)
            bodies += [(role, jaxpr) for role, jaxpr in found if jaxpr is not None]
        else:
            attrs[key] = attribute_text(value)
    return attrs, bodies


def _positions(equation: Any, role: str) -> Sequence[int]:
    """Which operands the arguments of one of an equation's bodies take."""
    count, primitive = len(equation.invars), equation.primitive.name
    if primitive != "while":
        return range(1 if primitive == "cond" else 0, count)
    # The condition's constants, then the body's, then the carried values.
    first = equation.params["cond_nconsts"]
    if role == "cond_jaxpr":
        return [*range(first), *range(first + equation.params["body_nconsts"], count)]
    return range(first, count)


def _names(jaxpr: Any, field: str, fallback: str, count: int) -> list[str]:
    names = getattr(jaxpr.debug_info, field, None)
    if not isinstance(names, tuple | list) or len(names) != count:
        names = [""] * count
    return [name or f"{fallback}_{index}" for index, name in enumerate(names)]


def _literal_text(value: Any) -> str:
    if getattr(value, "size", 1) > _MOST_ELEMENTS_SHOWN:
        return "[…]"
    if getattr(value, "ndim", 0) > 0:
        return str(value.tolist())
    number = value.item() if hasattr(value, "item") else value
    return str(float(f"{number:.7g}") if isinstance(number, float) else number)


def _split_outside_brackets(path: str) -> list[str]:
    """`jvp(a/b)/c` has two parts."""
    parts, depth, start = [], 0, 0
    for at, character in enumerate(path):
        depth += (character in "([") - (character in ")]")
        if character == "/" and depth <= 0:
            parts.append(path[start:at])
            start = at + 1
    return [*parts, path[start:]]
