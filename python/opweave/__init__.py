"""Lays out and draws whole neural-network computation graphs.

    opweave.draw("model.onnx").render("model.png")
    opweave.draw(torch_module, example_input).view()

The adapters `opweave.jax`, `opweave.torch` and so on import their framework only when they are called.
"""

from opweave._errors import Error, InputError, MachineError, OpweaveWarning, UsageError

try:
    from opweave import _engine
except ImportError as _error:
    raise ImportError(
        f"opweave's engine did not load: {_error}. A package that pip compiled uses the shared libraries of"
        " the system that it was built on; install the one named here, or use the portable wheel."
    ) from _error

from opweave import jax as jax
from opweave import nnabla as nnabla
from opweave import onnx as onnx
from opweave import textgrad as textgrad
from opweave import torch as torch
from opweave import trace as trace
from opweave import tvm as tvm
from opweave._builder import GraphBuilder
from opweave._dispatch import diff, draw
from opweave._drawing import Drawing
from opweave._layout import Layout, layout
from opweave._measure import profile, record_values
from opweave._nodes import Node
from opweave._options import LayoutOptions, Options
from opweave._timeline import Timeline
from opweave._viewer import Viewer

__version__: str = _engine.VERSION

# Without the adapters, which `import *` would put in place of the frameworks.
__all__ = [
    "Drawing",
    "Error",
    "GraphBuilder",
    "InputError",
    "Layout",
    "LayoutOptions",
    "MachineError",
    "Node",
    "Options",
    "OpweaveWarning",
    "Timeline",
    "UsageError",
    "Viewer",
    "diff",
    "draw",
    "layout",
    "profile",
    "record_values",
]
