"""What the walks of Relax and Relay share: a module's functions, and their vars, calls and constants."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from opweave import _engine
from opweave._tvm.spelling import attrs_of, name_of, text_of, type_text
from opweave._walk import collector_paused

CONSTANTS = ("Constant", "GenericConst")
_MOST_ELEMENTS_SHOWN = 16


class Exporter(ABC):
    """Writes each function as a body, and after it the bodies that wait within it."""

    def __init__(self, format: str, functions: Mapping[str, Any]) -> None:
        self._structure = _structural_hash()
        self._functions = functions
        self._writer = _engine.ProgramWriter(format, "")
        self._bodies = {name: self._writer.add_body(name) for name in functions}
        self._called: set[str] = set()
        self._types: dict[int, str] = {}
        self._attrs: dict[int, dict[str, str]] = {}
        self._waiting: list[tuple[int, Any]] = []
        self._root = self._body = 0
        self._vars: dict[int, int] = {}

    @collector_paused()
    def export(self) -> _engine.Content:
        results = {name: self._write_function(name) for name in self._functions}
        main = (
            "main" if "main" in results else next((n for n in results if n not in self._called), min(results))
        )
        for name, result in results.items():
            function, body = self._functions[name], self._bodies[name]
            if name != main and name in self._called:
                self._writer.add_result(body, result, "", "")
                continue
            # A function that is called is the node of each call.
            is_function = type(function).__name__ == "Function"
            type_ = self._type(function.body if is_function else function)
            attrs = attrs_of(function.attrs) if is_function else None
            self._writer.add_op(body, "function", name, type_, "output", [result], attrs, 0)
        return self._writer.finish(self._bodies[main])

    def _write_function(self, name: str) -> int:
        self._vars.clear()
        self._root = self._bodies[name]
        result = self._write_body(self._root, self._functions[name])
        while self._waiting:
            body, expr = self._waiting.pop()
            self._writer.add_result(body, self._write_body(body, expr), "", "")
        return result

    @abstractmethod
    def _write_body(self, body: int, expr: Any) -> int:
        """Writes a function or an expression, and returns its result."""

    @abstractmethod
    def _inferred_type(self, expr: Any) -> Any:
        """None until it has been inferred."""

    def _add_argument(self, body: int, var: Any) -> int:
        op = self._vars[hash(var)] = self._writer.add_argument(
            body, "var", name_of(var), self._type(var), "input"
        )
        return op

    def _add(self, op: str, name: str, type_: str, operands: list[int], attrs: dict[str, str] | None) -> int:
        return self._writer.add_op(self._body, op, name, type_, "op", operands, attrs, 0)

    def _add_call(
        self,
        call: Any,
        callee: Any,
        op: str,
        name: str,
        type_: str,
        operands: list[int],
        attrs: dict[str, str],
    ) -> int:
        if (own := call.attrs) is not None:
            key = self._structure(own)
            if key not in self._attrs:
                self._attrs[key] = attrs_of(own)
            attrs.update(self._attrs[key])
        node = self._add(op, name, type_, operands, attrs)
        if type(callee).__name__ == "GlobalVar" and op in self._bodies:
            self._called.add(op)
            self._writer.set_bodies(node, [(self._bodies[op], op, True, range(len(operands)))], op)
        return node

    def _add_constant(self, expr: Any, name: str, type_: str) -> int:
        data: Any = None
        if type(expr).__name__ in CONSTANTS:
            data = expr.value if hasattr(expr, "value") else expr.data
        if not hasattr(data, "shape"):
            text = text_of(expr if data is None else data)
        elif math.prod(data.shape) > _MOST_ELEMENTS_SHOWN:
            return self._writer.add_op(
                self._body, "constant", name or "constant", type_, "parameter", [], None, -1
            )
        else:
            text = " ".join(str(data.numpy()).split())
        return self._writer.add_op(
            self._body, "constant", name or text, type_, "constant", [], {"value": text}, -1
        )

    def _type(self, expr: Any) -> str:
        type_ = self._inferred_type(expr)
        if type_ is None:
            return ""
        key = self._structure(type_)
        if key not in self._types:
            self._types[key] = type_text(type_)
        return self._types[key]


def _structural_hash() -> Any:
    """Equal types and attributes are spelled once, by this key."""
    try:
        from tvm_ffi import structural_hash
    except ImportError:
        from tvm.ir import structural_hash
    return structural_hash
