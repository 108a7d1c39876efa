"""Writes a jaxpr as a program."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from opweave import _engine
from opweave._walk import attribute_text, collector_paused, tuple_type

# The bodies of these use the caller's operands directly. A loop's arguments are nodes.
CALLS = frozenset(
    "jit pjit closed_call core_call named_call remat remat2 checkpoint custom_jvp_call custom_vjp_call"
    " custom_vjp_call_jaxpr cond".split()
)
_MOST_ELEMENTS_SHOWN = 16

Place = tuple[tuple[int, str], ...]
"""One use of a jaxpr: for each level, the number of the equation that holds it, and its role there."""


def jaxpr_of(value: Any) -> Any:
    """The open jaxpr, or None. Before JAX 0.11 a ClosedJaxpr wraps one."""
    if not hasattr(type(value), "eqns"):
        return None
    return value.jaxpr if type(value).__name__ == "ClosedJaxpr" else value


class Exporter:
    """Writes each distinct jaxpr once, as a body. The engine copies it for every use.

    With `names`, each use is written apart, so that no two ops share a name. It is filled with the name of
    each equation, and of each argument by its number counted down from -1.
    """

    def __init__(self, title: str, names: dict[tuple[Place, int], str] | None = None) -> None:
        self._writer = _engine.ProgramWriter("jaxpr", title)
        self._names = names
        self._body_of: dict[int | Place, int] = {}
        self._waiting: deque[tuple[Any, int, Place]] = deque()
        self._types: dict[Any, str] = {}
        self._scopes: dict[Any, tuple[int, str]] = {}
        self._sources = _Sources()
        self._count = 0

    @collector_paused()
    def export(self, jaxpr: Any) -> _engine.Content:
        main = self._body(jaxpr, ())
        while self._waiting:
            self._write_body(*self._waiting.popleft())
        return self._writer.finish(main)

    def _body(self, jaxpr: Any, place: Place) -> int:
        key: int | Place = id(jaxpr) if self._names is None else place
        if key not in self._body_of:
            self._body_of[key] = self._writer.add_body("")
            self._waiting.append((jaxpr, self._body_of[key], place))
        return self._body_of[key]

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

    def _write_body(self, jaxpr: Any, body: int, place: Place) -> None:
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
        names = _names(jaxpr, "arg_names", "arg", len(jaxpr.invars))
        if self._names is not None:
            names = [f"{name}@{body}" if place else name for name in names]
            self._names.update({(place, -1 - at): name for at, name in enumerate(names)})
        for var, name in zip(jaxpr.invars, names, strict=True):
            values[id(var)] = writer.add_argument(body, "input", name, self._type(var), "input")
        for at, equation in enumerate(jaxpr.eqns):
            self._write_equation(
                equation, body, [operand(atom) for atom in equation.invars], values, place, at
            )
        names = _names(jaxpr, "result_paths", "out", len(jaxpr.outvars))
        for atom, name in zip(jaxpr.outvars, names, strict=True):
            writer.add_result(body, operand(atom), name, self._type(atom))

    def _write_equation(
        self, equation: Any, body: int, operands: list[int], values: dict[int, int], place: Place, at: int
    ) -> None:
        writer, primitive, results = self._writer, equation.primitive, equation.outvars
        attrs, bodies = split_parameters(equation.params)
        scope, scope_text = self._scope(equation.source_info.name_stack)
        if source := self._sources.of(equation.source_info.traceback):
            attrs["source"] = source
        if scope_text:
            attrs["scope"] = scope_text
        self._count += 1
        name = f"{primitive.name}_{self._count}"
        if self._names is not None:
            self._names[place, at] = name
        type_ = (
            self._type(results[0]) if len(results) == 1 else tuple_type([self._type(var) for var in results])
        )
        op = writer.add_op(body, primitive.name, name, type_, "op", operands, attrs, scope)
        if bodies:
            uses = [
                (
                    self._body(jaxpr, (*place, (at, role))),
                    role,
                    primitive.name in CALLS,
                    positions(equation, role),
                )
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


def split_parameters(parameters: Mapping[str, Any]) -> tuple[dict[str, str], list[tuple[str, Any]]]:
    """The attributes, and the jaxprs with their roles."""
    attrs, bodies = {}, []
    for key, value in parameters.items():
        if value is None:
            continue
        if (jaxpr := jaxpr_of(value)) is not None:
            bodies.append((key, jaxpr))
        elif isinstance(value, tuple | list) and any(hasattr(type(item), "eqns") for item in value):
            roles = getattr(value, "_fields", None) or [f"{key}[{index}]" for index in range(len(value))]
            found = zip(roles, map(jaxpr_of, value), strict=True)
            bodies += [(role, jaxpr) for role, jaxpr in found if jaxpr is not None]
        else:
            attrs[key] = attribute_text(value)
    return attrs, bodies


def positions(equation: Any, role: str) -> Sequence[int]:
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
