"""Names, attributes and types as text."""

from __future__ import annotations

import re
from typing import Any

from opweave._walk import attribute_text, element_type, tuple_type

VARS = ("Var", "DataflowVar")
_DEEPEST_TUPLE_SPELLED = 4
_TYPED_INTEGER = re.compile(r"T\.int(?:32|64)\((-?\d+)\)")


def name_of(var: Any) -> str:
    name = getattr(var, "name", None)
    return str(var.name_hint if name is None else name)


def items_of(array: Any) -> list[Any]:
    """Iterating over one of TVM's arrays is several times slower."""
    return list(array[:])


def callee_name_of(callee: Any) -> str:
    kind = type(callee).__name__
    if kind == "Op":
        return str(callee.name).removeprefix("relax.")
    if kind in ("GlobalVar", "Constructor"):
        return str(callee.name_hint)
    return str(callee.global_symbol) if kind == "ExternFunc" else "call"


def text_of(value: Any) -> str:
    kind = type(value).__name__
    if kind in ("IntImm", "FloatImm", "StringImm", "PrimValue"):
        return text_of(value.value)
    if kind in ("ShapeExpr", "Tuple", "Array"):
        items = value.values if kind == "ShapeExpr" else value.fields if kind == "Tuple" else value
        return attribute_text(f"[{', '.join(map(text_of, items))}]")
    if kind in ("GlobalVar", "Constructor"):
        return str(value.name_hint)
    if kind == "Any":
        return "?"
    return name_of(value) if kind in VARS else attribute_text(value)


def attrs_of(attrs: Any) -> dict[str, str]:
    if attrs is None:
        return {}
    if type(attrs).__name__ == "DictAttrs":
        fields = dict(sorted(attrs.items(), key=lambda item: str(item[0])))
    elif (info := getattr(type(attrs), "__tvm_ffi_type_info__", None)) is not None:
        fields = {field.name: getattr(attrs, field.name) for field in info.fields}
    else:  # Older releases list an object's fields, even if it has no class in Python.
        fields = {key: getattr(attrs, key) for key in dir(attrs) if not hasattr(type(attrs), key)}
    return {str(key): text_of(value) for key, value in fields.items() if value is not None}


def type_text(type_: Any, depth: int = 0) -> str:
    kind = type(type_).__name__
    if kind in ("TupleType", "TupleStructInfo"):
        if depth == _DEEPEST_TUPLE_SPELLED:
            return "(…)"
        return tuple_type([type_text(field, depth + 1) for field in type_.fields]) or "()"
    if kind in ("FuncType", "FuncStructInfo"):
        return "function"
    if kind not in ("TensorType", "TensorStructInfo"):
        return "" if kind == "Type" else attribute_text(" ".join(str(type_).split()))
    shape = type_.shape
    if type(shape).__name__ in ("ShapeExpr", "Array"):
        sizes = [
            _TYPED_INTEGER.sub(r"\1", text_of(size)).replace(" ", "")
            for size in getattr(shape, "values", shape)
        ]
    else:
        sizes = ["?"] * type_.ndim if type_.ndim >= 0 else ["..."]
    dtype = "" if type_.dtype is None else str(type_.dtype)
    return f"{element_type(dtype or '?')}[{','.join(sizes)}]"
