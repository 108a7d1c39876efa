"""ONNX models in memory."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from opweave import _engine, _tasks
from opweave._drawing import Drawing, Source
from opweave._options import Options, recipe_for
from opweave._walk import is_a

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["graph"]

_MOST_ELEMENTS_KEPT = 1024


def graph(model: Any, /, **options: Unpack[Options]) -> Drawing:
    """The graph of a `ModelProto`, as its file would be drawn. Its weights are not copied."""
    if not is_a(model, "onnx", "ModelProto"):
        raise TypeError(f"expected an onnx.ModelProto, not {type(model).__name__}")
    recipe = recipe_for(options)
    content = _tasks.run(_engine.read_bytes, recipe, _without_weights(model).SerializeToString(), "<onnx>")
    return Drawing(Source(content), options)


def _without_weights(model: Any) -> Any:
    """A message cannot be serialised past 2 GB, and the engine skips weights anyway."""
    weights = model.graph.initializer
    if all(math.prod(tensor.dims) <= _MOST_ELEMENTS_KEPT for tensor in weights):
        return model
    lean = type(model)()
    _copy_fields(model, lean, "graph")
    _copy_fields(model.graph, lean.graph, "initializer")
    for tensor in weights:
        if math.prod(tensor.dims) <= _MOST_ELEMENTS_KEPT:
            lean.graph.initializer.append(tensor)
        else:
            lean.graph.initializer.add(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims)
    return lean


def _copy_fields(source: Any, target: Any, but: str) -> None:
    for field, value in source.ListFields():
        if field.name == but:
            continue
        if hasattr(value, "extend"):
            getattr(target, field.name).extend(value)
        elif hasattr(value, "CopyFrom"):
            getattr(target, field.name).CopyFrom(value)
        else:
            setattr(target, field.name, value)
