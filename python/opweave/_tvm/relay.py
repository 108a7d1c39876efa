"""Relay: expressions that share their operands, with or without `let`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from opweave import _engine
from opweave._tvm.exporter import Exporter
from opweave._tvm.spelling import attrs_of, callee_name_of, items_of, name_of
from opweave._walk import postorder

# Each class's op, and the fields that hold its operands.
_PLAIN_OPS = {
    "If": ("if", ("cond", "true_branch", "false_branch")),
    "RefCreate": ("ref", ("value",)),
    "RefRead": ("ref_read", ("ref",)),
    "RefWrite": ("ref_write", ("ref", "value")),
    "TupleGetItem": ("projection", ("tuple_value",)),
}
_NAMED_CALLEES = ("Op", "GlobalVar", "Constructor")


def is_relay(expr: Any) -> bool:
    return type(expr).__module__.startswith("tvm.relay")


class RelayExporter(Exporter):
    """Branches may share expressions, so they are operands and not groups. A `let` only names its value."""

    def __init__(self, format: str, functions: Mapping[str, Any]) -> None:
        super().__init__(format, functions)
        self._bound_to: dict[int, Any] = {}
        self._names: dict[int, str] = {}

    def _inferred_type(self, expr: Any) -> Any:
        type_ = expr._checked_type_
        return expr.type_annotation if type_ is None and type(expr).__name__ == "Var" else type_

    def _write_body(self, body: int, expr: Any) -> int:
        self._body = body
        made: dict[int, int] = {}
        if type(expr).__name__ == "Function":
            for var in expr.params:
                self._add_argument(body, var)
            expr = expr.body
        for inner, parts in postorder([expr], self._parts, hash):
            made[hash(inner)] = self._add_expression(inner, [made[hash(part)] for part in parts])
        return made[hash(expr)]

    def _parts(self, expr: Any) -> list[Any]:
        kind = type(expr).__name__
        if kind == "Call":
            is_drawn_apart = type(expr.op).__name__ not in (*_NAMED_CALLEES, "Function")
            return [expr.op, *expr.args] if is_drawn_apart else items_of(expr.args)
        if kind == "Var":
            key = hash(expr)
            return [self._bound_to[key]] if key in self._bound_to and key not in self._vars else []
        if kind == "Let":
            self._bind(expr.var, expr.value)
            self._names.setdefault(hash(expr.value), name_of(expr.var))
            return [expr.var, expr.body]
        if kind == "Match":
            return self._match_parts(expr)
        if kind == "Tuple":
            return items_of(expr.fields)
        return [getattr(expr, field) for field in _PLAIN_OPS[kind][1]] if kind in _PLAIN_OPS else []

    def _bind(self, var: Any, value: Any) -> None:
        self._bound_to[hash(var)] = value
        self._vars.pop(hash(var), None)

    def _match_parts(self, match: Any) -> list[Any]:
        """A pattern's vars stand for the value that is matched."""
        patterns = [clause.lhs for clause in match.clauses]
        for pattern, _ in postorder(patterns, lambda outer: list(getattr(outer, "patterns", ())), hash):
            if type(pattern).__name__ == "PatternVar":
                self._bind(pattern.var, match.data)
        return [match.data, *(clause.rhs for clause in match.clauses)]

    def _add_expression(self, expr: Any, operands: list[int]) -> int:
        kind, key = type(expr).__name__, hash(expr)
        if kind == "Let":
            return operands[1]
        if kind == "Var":
            if operands:
                self._vars[key] = operands[0]
            return self._vars[key] if key in self._vars else self._add_argument(self._root, expr)
        name, type_ = self._names.get(key, ""), self._type(expr)
        if kind == "Call":
            return self._add_any_call(expr, name, type_, operands)
        if kind == "Function":
            node = self._add("function", name, type_, [], attrs_of(expr.attrs))
            self._writer.set_bodies(node, [(self._body_for(expr), "body", False, ())], name)
            return node
        if kind == "TupleGetItem":
            operand = operands[0] | expr.index << _engine.RESULT_SHIFT
            return self._add("projection", name, type_, [operand], {"index": str(expr.index)})
        if kind in ("Tuple", "Match", *_PLAIN_OPS):
            op = _PLAIN_OPS[kind][0] if kind in _PLAIN_OPS else kind.lower()
            return self._add(op, name, type_, operands, None)
        return self._add_constant(expr, name, type_)

    def _add_any_call(self, call: Any, name: str, type_: str, operands: list[int]) -> int:
        callee = call.op
        is_inline = type(callee).__name__ == "Function"
        attrs = attrs_of(callee.attrs) if is_inline else {}
        if (origin := getattr(call.span, "source_name", None)) is not None:
            attrs["source"] = str(origin.name)
        node = self._add_call(call, callee, callee_name_of(callee), name, type_, operands, attrs)
        if is_inline:
            title = attrs.get("Composite") or ("fused" if "Primitive" in attrs else "function")
            self._writer.set_bodies(
                node, [(self._body_for(callee), "body", True, range(len(operands)))], title
            )
        return node

    def _body_for(self, function: Any) -> int:
        body = self._writer.add_body("")
        self._waiting.append((body, function))
        return body
