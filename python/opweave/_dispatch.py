"""From any object to its adapter."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opweave import _engine, _tasks, jax, nnabla, onnx, textgrad, torch, trace, tvm
from opweave._builder import GraphBuilder
from opweave._drawing import Drawing, Source
from opweave._errors import InputError, UsageError
from opweave._networkx import export_networkx, is_networkx
from opweave._options import READING_OPTIONS, Options, encode, recipe_for
from opweave._walk import is_a, leaves

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The package that defines an object's class, or one of its bases.
_ADAPTERS: dict[str, Callable[..., Drawing]] = {
    "torch": torch.graph,
    "onnx": onnx.graph,
    "nnabla": nnabla.draw_graph,
    "opto": trace.visualize,
    "textgrad": textgrad.generate_graph,
    "tvm": tvm.graph,
    "jax": jax.graph,
    "jaxlib": jax.graph,
}


def draw(obj_or_path: Any, *args: Any, **options: Unpack[Options]) -> Drawing:
    """The drawing of a file, or of a live object.

    It takes a path; the bytes of a file; a `GraphBuilder`; a graph of NetworkX, graphviz or pydot; anything
    that an adapter takes; or a drawing, which is drawn again with these options added to its own. `args` are
    the example inputs of a module or function, and an adapter's own keywords are passed on to it.
    """
    source = obj_or_path
    if (adapter := adapter_for(source, args, options.get("kwargs"))) is not None:
        return adapter(source, *args, **options)
    if args:
        raise TypeError(f"example inputs are for a module or a function, not for {type(source).__name__}")
    if isinstance(source, Drawing):
        _refuse_reading_options(options)
        return Drawing(source._source, {**source._options, **options})
    return Drawing(_read(source, options), options)


def diff(old: Any, new: Any, **options: Unpack[Options]) -> Drawing:
    """The new graph with what was added, removed and changed marked. `info` has the counts.

    Each side is anything that `draw` takes alone. A drawing is compared whole, without its views.
    """
    recipe = recipe_for(options)
    reading: Any = {name: value for name, value in options.items() if name in READING_OPTIONS}
    before, after = (
        (side if isinstance(side, Drawing) else draw(side, **reading))._source for side in (old, new)
    )
    merged = _tasks.run(_engine.compare, recipe, before.content, after.content)
    return Drawing(replace(after, content=merged, collapse=""), options)


def adapter_for(source: Any, args: tuple[Any, ...], kwargs: object) -> Callable[..., Drawing] | None:
    sample = source
    if isinstance(source, list | tuple | dict):
        sample = next((item for item in leaves(source) if item is not None), None)
    for package, adapter in _ADAPTERS.items():
        if is_a(sample, package):
            return adapter
    if hasattr(sample, "next_functions"):
        return torch.graph  # An autograd node, whose class names no module.
    if not callable(source):
        return None
    inputs = leaves([args, kwargs])
    if any(is_a(item, "torch") for item in inputs) or ("torch" in sys.modules and "jax" not in sys.modules):
        return torch.graph
    return jax.graph


def _refuse_reading_options(options: Options) -> None:
    for name in READING_OPTIONS:
        if options.get(name):
            raise UsageError(f"{name} applies only while DOT is read; use style")


def _read(source: Any, options: Options) -> Source:
    recipe = recipe_for(options)
    if isinstance(source, str | os.PathLike):
        if isinstance(source, str) and ("\n" in source or "{" in source) and not os.path.exists(source):
            raise InputError("a str names a file; to draw this text itself, pass text.encode()")
        return Source(_tasks.run(_engine.read_file, recipe, encode(source)), path=Path(source).absolute())
    if is_a(source, "graphviz"):
        source = source.source.encode(errors="backslashreplace")
    elif is_a(source, "pydot"):
        source = source.to_string().encode(errors="backslashreplace")
    if isinstance(source, bytes | bytearray | memoryview):
        return Source(_tasks.run(_engine.read_bytes, recipe, bytes(source), "<bytes>"))
    _refuse_reading_options(options)
    if isinstance(source, GraphBuilder):
        return Source(source._writer.snapshot())
    if is_networkx(source):
        return Source(export_networkx(source))
    raise TypeError(
        f"opweave cannot draw {type(source).__name__} objects. It takes paths, bytes, a GraphBuilder and the"
        " graphs of JAX, PyTorch, ONNX, nnabla, Trace, TextGrad, TVM, NetworkX, graphviz and pydot;"
        " opweave.layout takes arrays of edges"
    )
