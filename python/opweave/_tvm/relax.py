"""Relax: blocks of bindings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from opweave import _engine
from opweave._tvm.exporter import CONSTANTS, Exporter
from opweave._tvm.spelling import VARS, callee_name_of, items_of, name_of, text_of
from opweave._walk import postorder

_OPS = ("Call", "Tuple", "TupleGetItem", "If", "Function", "SeqExpr")
_VALUES = frozenset((*VARS, *CONSTANTS, *_OPS))
# Their first argument is the kernel, and their second a tuple of its operands.
_KERNEL_CALLS = ("call_tir", "call_tir_inplace", "call_tir_with_grad", "call_dps_packed")


def is_relax(expr: Any) -> bool:
    return type(expr).__name__ in _VALUES


class RelaxExporter(Exporter):
    """Kernels are ops where they are called, and are not opened."""

    _made: dict[int, int]  # The current body's expressions that no var is bound to.

    def _inferred_type(self, expr: Any) -> Any:
        try:
            return expr.ty
        except AttributeError:  # Before TVM 0.26.
            return expr.struct_info_

    def _write_body(self, body: int, expr: Any) -> int:
        self._body, self._made = body, {}
        if type(expr).__name__ == "Function":
            for var in expr.params:
                self._add_argument(body, var)
            expr = expr.body
        while type(expr).__name__ == "SeqExpr":
            for block in expr.blocks:
                for binding in items_of(block.bindings):
                    self._bind(binding)
            expr = expr.body
        return self._value(expr)

    def _bind(self, binding: Any) -> None:
        var, value = binding.var, binding.value
        name, type_ = name_of(var), self._type(var)
        if type(binding).__name__ == "MatchCast":
            op = self._add("match_cast", name, type_, [self._value(value)], None)
        elif type(value).__name__ in VARS:
            op = self._value(value)
        else:
            op = self._add_expression(value, name, type_)
        self._vars[hash(var)] = op

    def _value(self, expr: Any) -> int:
        key = hash(expr)
        if (op := self._vars.get(key)) is not None:
            return op
        if type(expr).__name__ in VARS:  # Nothing binds it.
            return self._add_argument(self._root, expr)
        if key not in self._made:
            # Before it is normalised, an expression may nest to any depth.
            for inner, _ in postorder([expr], self._unmade_parts, hash):
                self._made[hash(inner)] = self._add_expression(inner, "", self._type(inner))
        return self._made[key]

    def _unmade_parts(self, expr: Any) -> list[Any]:
        values = [part for part in _parts(expr) if _is_value(part) and type(part).__name__ not in VARS]
        return [part for part in values if hash(part) not in self._made]

    def _add_expression(self, expr: Any, name: str, type_: str) -> int:
        kind = type(expr).__name__
        if kind not in _OPS:
            return self._add_constant(expr, name, type_)
        callee = expr.op if kind == "Call" else None
        callee_name = callee_name_of(callee)
        parts = _parts(expr) if callee is None else _call_parts(expr, callee, callee_name)
        operands, attrs = [], {}
        for position, part in enumerate(parts):
            if (known := self._vars.get(hash(part))) is not None:
                operands.append(known)
            elif _is_value(part):
                operands.append(self._value(part))
            else:
                attrs[f"arg{position}"] = text_of(part)
        if kind == "Call":
            if callee_name in _KERNEL_CALLS:
                attrs["called_by"], callee_name = callee_name, callee_name_of(expr.args[0])
            return self._add_call(expr, callee, callee_name, name, type_, operands, attrs)
        if kind == "Tuple":
            return self._add("tuple", name, type_, operands, attrs)
        if kind == "TupleGetItem":
            operands = [operand | expr.index << _engine.RESULT_SHIFT for operand in operands]
            return self._add("projection", name, type_, operands, {"index": str(expr.index)})
        if kind == "If":
            op, inner = "if", {"then": expr.true_branch, "else": expr.false_branch}
        else:
            op, inner = "function" if kind == "Function" else "block", {"body": expr}
        node = self._add(op, name, type_, operands, attrs)
        bodies = {role: self._writer.add_body("") for role in inner}
        self._waiting += [(body, inner[role]) for role, body in bodies.items()]
        self._writer.set_bodies(node, [(body, role, False, ()) for role, body in bodies.items()], "")
        return node


def _is_value(expr: Any) -> bool:
    """Shapes, axes and strings are attributes of the op that takes them."""
    kind = type(expr).__name__
    if kind == "Tuple":
        return any(type(field).__name__ in _VALUES for field in expr.fields)
    return kind in _VALUES


def _parts(expr: Any) -> Sequence[Any]:
    kind = type(expr).__name__
    if kind == "Call":
        return _call_parts(expr, expr.op, callee_name_of(expr.op))
    if kind == "Tuple":
        return items_of(expr.fields)
    if kind == "TupleGetItem":
        return [expr.tuple_value]
    return [expr.cond] if kind == "If" else []


def _call_parts(call: Any, callee: Any, callee_name: str) -> Sequence[Any]:
    arguments = items_of(call.args)
    if type(callee).__name__ in _VALUES:
        return [callee, *arguments]
    if callee_name not in _KERNEL_CALLS:
        return arguments
    packed = arguments[1]
    return [*(packed.fields if type(packed).__name__ == "Tuple" else [packed]), *arguments[2:]]
