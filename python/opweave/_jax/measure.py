"""Runs a function: compiled for times, and equation by equation for values."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from opweave import _engine
from opweave._jax.calls import Call
from opweave._jax.exporter import CALLS, Exporter, Place, jaxpr_of, positions, split_parameters
from opweave._values import Values

Run = Generator["Run", list[Any], list[Any]]
"""It yields each run within it, and is sent the results of that."""


def write_trace(call: Call, runs: int, folder: Path) -> tuple[Any, Path]:
    """Returns the compiled function, and where its trace is."""
    compiled = call.compiled()
    args, kwargs = jax.block_until_ready(jax.device_put((call.args, call.kwargs)))
    jax.block_until_ready(compiled(*args, **kwargs))
    with jax.profiler.trace(str(folder)):
        for _ in range(runs):
            jax.block_until_ready(compiled(*args, **kwargs))
    return compiled, next(folder.rglob("*.xplane.pb"))


def note_values(call: Call, values: Values) -> _engine.Content:
    traced = call.traced()
    names: dict[tuple[Place, int], str] = {}
    content = Exporter(call.title, names).export(jaxpr_of(traced))
    inputs = jax.tree_util.tree_leaves((call.args, call.kwargs))
    waiting = [_Interpreter(names, values).run(traced, inputs, ())]
    results: Any = None
    while waiting:
        try:
            waiting.append(waiting[-1].send(results))
            results = None
        except StopIteration as end:
            waiting.pop()
            results = end.value
    return content


class _Interpreter:
    """A loop is noted up to the trip that makes a NaN. Later trips would spread it to all of the body."""

    def __init__(self, names: dict[tuple[Place, int], str], values: Values) -> None:
        self._names = names
        self._values = values

    def run(self, closed: Any, inputs: Sequence[Any], place: Place | None) -> Run:
        """Without a place, nothing is noted."""
        jaxpr = jaxpr_of(closed)
        held = dict(zip(map(id, jaxpr.constvars), getattr(closed, "consts", ()), strict=True))
        for at, (var, value) in enumerate(zip(jaxpr.invars, inputs, strict=True)):
            held[id(var)] = value
            self._note(place, -1 - at, [value])
        last_use = {id(atom): at for at, equation in enumerate(jaxpr.eqns) for atom in equation.invars}
        last_use.update({id(atom): -1 for atom in jaxpr.outvars})

        def read(atoms: Sequence[Any]) -> list[Any]:
            return [atom.val if hasattr(atom, "val") else held[id(atom)] for atom in atoms]

        for at, equation in enumerate(jaxpr.eqns):
            results = yield self._run_equation(equation, read(equation.invars), place, at)
            held.update(zip(map(id, equation.outvars), results, strict=True))
            for atom in equation.invars:
                if last_use[id(atom)] == at:
                    held.pop(id(atom), None)
        return read(jaxpr.outvars)

    def _note(self, place: Place | None, at: int, results: Sequence[Any]) -> None:
        for result in results if place is not None else ():
            dtype = getattr(result, "dtype", float)
            is_token = not hasattr(result, "dtype") and not np.isscalar(result)
            if not (
                is_token or dtype == jax.dtypes.float0 or jax.dtypes.issubdtype(dtype, jax.dtypes.extended)
            ):
                self._values.note(self._names[place or (), at], np.asarray(result))

    def _run_equation(self, equation: Any, operands: list[Any], place: Place | None, at: int) -> Run:
        name, parameters = equation.primitive.name, equation.params
        roles = [role for role, _ in split_parameters(parameters)[1]]
        nans_before, trips = self._values.nan_count, 0

        def body(role: str, inputs: Sequence[Any]) -> Run:
            key, _, index = role.rstrip("]").partition("[")
            closed = parameters[key][int(index)] if index else parameters[key]
            is_noted = place is not None and self._values.nan_count == nans_before
            return self.run(closed, inputs, (*(place or ()), (at, role)) if is_noted else None)

        def count_trip() -> None:
            nonlocal trips
            if place is not None and self._values.nan_count > nans_before:
                self._values.rows.setdefault(self._names[place, at], {}).setdefault("nan_trip", trips)
            trips += 1

        if name == "cond":
            return (yield body(roles[min(max(int(operands[0]), 0), len(roles) - 1)], operands[1:]))
        if name in CALLS and len(roles) == 1:
            return (yield body(roles[0], operands))
        if name == "while":
            while (yield body("cond_jaxpr", [operands[i] for i in positions(equation, "cond_jaxpr")]))[0]:
                carried = yield body("body_jaxpr", [operands[i] for i in positions(equation, "body_jaxpr")])
                operands[len(operands) - len(carried) :] = carried
                count_trip()
            return operands[len(operands) - len(equation.outvars) :]
        if name == "scan" and parameters["length"] > 0:
            # What is sliced or stacked has one more dimension outside the body than within it.
            inner = jaxpr_of(parameters["jaxpr"])
            whole = _count_same_rank(equation.invars, inner.invars)
            carry_count = _count_same_rank(equation.outvars, inner.outvars)
            order, stacks = slice(None, None, -1 if parameters["reverse"] else 1), []
            for trip in range(parameters["length"])[order]:
                results = yield body("jaxpr", [*operands[:whole], *(x[trip] for x in operands[whole:])])
                operands[whole - carry_count : whole] = results[:carry_count]
                stacks.append(results[carry_count:])
                count_trip()
            stacked = [jax.numpy.stack(slices) for slices in zip(*stacks[order], strict=True)]
            return [*operands[whole - carry_count : whole], *stacked]
        result = equation.primitive.bind(*operands, **parameters)
        results = list(result) if equation.primitive.multiple_results else [result]
        self._note(place, at, results)
        return results


def _count_same_rank(outer: Sequence[Any], inner: Sequence[Any]) -> int:
    return sum(a.aval.ndim == b.aval.ndim for a, b in zip(outer, inner, strict=True))
