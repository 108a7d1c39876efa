"""Walks TVM's Relax. Its classes move between releases, so they are told apart by name.

TVM makes a new Python object at each access, whose hash is the address of the one in C++.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from opweave import _engine
from opweave._errors import InputError
from opweave._walk import attribute_text, collector_paused, element_type, postorder, tuple_type

_VARS = ("Var", "DataflowVar")
_CONSTANTS = ("Constant", "GenericConst")
_OPS = ("Call", "Tuple", "TupleGetItem", "If", "Function", "SeqExpr")
_VALUES = frozenset((*_VARS, *_CONSTANTS, *_OPS))
# Their first argument is the kernel, and their second a tuple of its operands.
_KERNEL_CALLS = ("call_tir", "call_tir_inplace", "call_tir_with_grad", "call_dps_packed")
_MOST_ELEMENTS_SHOWN = 16


@collector_paused()
def export_relax(functions: Mapping[str, Any]) -> _engine.Content:
    """Kernels are ops where they are called, and are not opened."""
    relax = {name: f for name, f in functions.items() if type(f).__name__ in _VALUES}
    if not relax:
        found = ", ".join(sorted({type(f).__name__ for f in functions.values()})) or "nothing"
        raise InputError(f"expected functions or expressions of Relax or Relay, but found {found}")
    return _Exporter(relax).export()


class _Exporter:
    def __init__(self, functions: Mapping[str, Any]) -> None:
        self._structure = _structural_hash()
        self._functions = functions
        self._writer = _engine.ProgramWriter("relax", "")
        self._bodies = {name: self._writer.add_body(name) for name in functions}
        self._called: set[str] = set()
        self._types: dict[int, str] = {}
        self._attrs: dict[int, dict[str, str]] = {}
        self._waiting: list[tuple[int, Any]] = []
        self._root = self._body = 0
        self._vars: dict[int, int] = {}
        self._made: dict[int, int] = {}  # The current body's other expressions.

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
            attrs = _dict_attrs(function.attrs) if is_function else None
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

    def _write_body(self, body: int, expr: Any) -> int:
        self._body, self._made = body, {}
        if type(expr).__name__ == "Function":
            for var in expr.params:
                self._add_argument(body, var)
            expr = expr.body
        while type(expr).__name__ == "SeqExpr":
            for block in expr.blocks:
                for binding in _items(block.bindings):
                    self._bind(binding)
            expr = expr.body
        return self._value(expr)

    def _add_argument(self, body: int, var: Any) -> int:
        op = self._vars[hash(var)] = self._writer.add_argument(
            body, "var", _name(var), self._type(var), "input"
        )
        return op

    def _bind(self, binding: Any) -> None:
        var, value = binding.var, binding.value
        name, type_ = _name(var), self._type(var)
        if type(binding).__name__ == "MatchCast":
            op = self._add("match_cast", name, type_, [self._value(value)], None)
        elif type(value).__name__ in _VARS:
            op = self._value(value)
        else:
            op = self._add_expression(value, name, type_)
        self._vars[hash(var)] = op

    def _value(self, expr: Any) -> int:
        key = hash(expr)
        if (op := self._vars.get(key)) is not None:
            return op
        if type(expr).__name__ in _VARS:  # Nothing binds it.
            return self._add_argument(self._root, expr)
        if key not in self._made:
            # Before it is normalised, an expression may nest to any depth.
            for inner, _ in postorder([expr], self._unmade_parts, hash):
                self._made[hash(inner)] = self._add_expression(inner, "", self._type(inner))
        return self._made[key]

    def _unmade_parts(self, expr: Any) -> list[Any]:
        values = [part for part in _parts(expr) if _is_value(part) and type(part).__name__ not in _VARS]
        return [part for part in values if hash(part) not in self._made]

    def _add(self, op: str, name: str, type_: str, operands: list[int], attrs: dict[str, str] | None) -> int:
        return self._writer.add_op(self._body, op, name, type_, "op", operands, attrs, 0)

    def _add_expression(self, expr: Any, name: str, type_: str) -> int:
        kind = type(expr).__name__
        if kind not in _OPS:
            return self._add_constant(expr, name, type_)
        callee = expr.op if kind == "Call" else None
        callee_name = _callee_name(callee)
        parts = _parts(expr) if callee is None else _call_parts(expr, callee, callee_name)
        operands, attrs = [], {}
        for position, part in enumerate(parts):
            if (known := self._vars.get(hash(part))) is not None:
                operands.append(known)
            elif _is_value(part):
                operands.append(self._value(part))
            else:
                attrs[f"arg{position}"] = _text(part)
        if kind == "Call":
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
        if op in _KERNEL_CALLS:
            attrs["called_by"], op = op, _callee_name(call.args[0])
        if (own := call.attrs) is not None:
            key = self._structure(own)
            if key not in self._attrs:
                self._attrs[key] = _dict_attrs(own)
            attrs.update(self._attrs[key])
        node = self._add(op, name, type_, operands, attrs)
        if type(callee).__name__ == "GlobalVar" and op in self._bodies:
            self._called.add(op)
            self._writer.set_bodies(node, [(self._bodies[op], op, True, range(len(operands)))], op)
        return node

    def _add_constant(self, expr: Any, name: str, type_: str) -> int:
        data: Any = None
        if type(expr).__name__ in _CONSTANTS:
            data = expr.value if hasattr(expr, "value") else expr.data
        if not hasattr(data, "shape"):
            text = _text(expr if data is None else data)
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
        try:
            type_ = expr.ty
        except AttributeError:  # Before TVM 0.26.
            type_ = expr.struct_info_
        if type_ is None:
            return ""
        key = self._structure(type_)
        if key not in self._types:
            self._types[key] = _type_text(type_)
        return self._types[key]


def _structural_hash() -> Any:
    """Equal types and attributes are spelled once, by this key."""
    try:
        from tvm_ffi import structural_hash
    except ImportError:
        from tvm.ir import structural_hash
    return structural_hash


def _name(var: Any) -> str:
    name = getattr(var, "name", None)
    return str(var.name_hint if name is None else name)


def _is_value(expr: Any) -> bool:
    """Shapes, axes and strings are attributes of the op that takes them."""
    kind = type(expr).__name__
    if kind == "Tuple":
        return any(type(field).__name__ in _VALUES for field in expr.fields)
    return kind in _VALUES


def _parts(expr: Any) -> Sequence[Any]:
    kind = type(expr).__name__
    if kind == "Call":
        return _call_parts(expr, expr.op, _callee_name(expr.op))
    if kind == "Tuple":
        return _items(expr.fields)
    if kind == "TupleGetItem":
        return [expr.tuple_value]
    return [expr.cond] if kind == "If" else []


def _call_parts(call: Any, callee: Any, callee_name: str) -> Sequence[Any]:
    arguments = _items(call.args)
    if type(callee).__name__ in _VALUES:
        return [callee, *arguments]
    if callee_name not in _KERNEL_CALLS:
        return arguments
    packed = arguments[1]
    return [*(packed.fields if type(packed).__name__ == "Tuple" else [packed]), *arguments[2:]]


def _items(array: Any) -> list[Any]:
    """Iterating over one of TVM's arrays is several times slower."""
    return list(array[:])


def _callee_name(callee: Any) -> str:
    kind = type(callee).__name__
    if kind == "Op":
        return str(callee.name).removeprefix("relax.")
    if kind == "GlobalVar":
        return str(callee.name_hint)
    return str(callee.global_symbol) if kind == "ExternFunc" else "call"


def _text(value: Any) -> str:
    kind = type(value).__name__
    if kind in ("IntImm", "FloatImm", "StringImm", "PrimValue"):
        return _text(value.value)
    if kind in ("ShapeExpr", "Tuple", "Array"):
        items = value.values if kind == "ShapeExpr" else value.fields if kind == "Tuple" else value
        return attribute_text(f"[{', '.join(map(_text, items))}]")
    if kind == "GlobalVar":
        return str(value.name_hint)
    return _name(value) if kind in _VARS else attribute_text(value)


def _dict_attrs(attrs: Any) -> dict[str, str]:
    if attrs is None:
        return {}
    if type(attrs).__name__ == "DictAttrs":
        fields = dict(sorted(attrs.items(), key=lambda item: str(item[0])))
    elif (info := getattr(type(attrs), "__tvm_ffi_type_info__", None)) is not None:
        fields = {field.name: getattr(attrs, field.name) for field in info.fields}
    else:
        fields = {key: getattr(attrs, key) for key in attrs.keys()}  # noqa: SIM118
    return {str(key): _text(value) for key, value in fields.items() if value is not None}


def _type_text(type_: Any) -> str:
    kind = type(type_).__name__
    if kind in ("TupleType", "TupleStructInfo"):
        return tuple_type([_type_text(field) for field in type_.fields]) or "()"
    if kind not in ("TensorType", "TensorStructInfo"):
        return "" if kind == "Type" else attribute_text(" ".join(str(type_).split()))
    if type(type_.shape).__name__ == "ShapeExpr":
        sizes = [_text(size).replace(" ", "") for size in type_.shape.values]
    else:
        sizes = ["?"] * type_.ndim if type_.ndim >= 0 else ["..."]
    dtype = "" if type_.dtype is None else str(type_.dtype)
    return f"{element_type(dtype or '?')}[{','.join(sizes)}]"
