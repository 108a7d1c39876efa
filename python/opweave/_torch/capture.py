"""The graph of a call: by `torch.export`, or else by running it."""

from __future__ import annotations

import contextlib
import inspect
import io
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import torch

from opweave import _engine
from opweave._errors import warn
from opweave._torch.fx import export_fx
from opweave._torch.run import record_run
from opweave._torch.state import initialised, state_put_back


class Call:
    """A module or a function, as a module that is ready for its inputs."""

    def __init__(self, source: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        source = getattr(source, "_orig_mod", source)  # What torch.compile wraps.
        self.title: str = getattr(source, "__name__", type(source).__name__)
        module = source if isinstance(source, torch.nn.Module) else _as_module(source)
        if not (args or kwargs) and (problem := _mismatch(module, (), {})):
            raise TypeError(f"{self.title} needs example inputs, as in draw(model, x): {problem}")
        if len(args) == 1 and type(args[0]) is tuple and not _mismatch(module, args[0], kwargs):
            args = args[0]
        self.module, self.args, self.kwargs = initialised(module, args, kwargs), args, kwargs

    def capture(self, how: str, amend: Callable[[Any], None] | None = None) -> tuple[_engine.Content, Any]:
        """The graph, and the exported program unless it is the graph of a run.

        `amend` may change the program before its graph is taken.
        """
        if how == "run":
            return record_run(self.module, self.args, self.kwargs, self.title), None
        try:
            with _silent_if_it_fails() if how == "auto" else contextlib.nullcontext():
                program = self.export()
        except Exception as error:
            if how == "export":
                raise
            reason = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:200]}"
        else:
            if amend is not None:
                amend(program)
            return export_fx(program, self.title), program
        content = record_run(self.module, self.args, self.kwargs, self.title)
        warn(f"torch.export failed ({reason}); this is the graph of one run, as with capture='run'")
        return content, None

    def export(self) -> Any:
        # An export leaves fake tensors in the module's attributes, and warns of it.
        with state_put_back(self.module), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The tensor attribute.* assigned during export")
            return torch.export.export(self.module, self.args, self.kwargs, strict=False)


@contextlib.contextmanager
def _silent_if_it_fails() -> Iterator[None]:
    """An export that fails prints the graph that it had so far, which may be thousands of lines."""
    stderr = _Held(sys.stderr)
    try:
        with contextlib.redirect_stderr(stderr):
            yield
        stderr.stream.write(stderr.getvalue())
    finally:
        stderr.is_holding = False


class _Held(io.StringIO):
    """A logger made during the export keeps this stream, so afterwards it passes its text on."""

    def __init__(self, stream: Any) -> None:
        super().__init__()
        self.stream = stream
        self.is_holding = True

    def write(self, text: str) -> int:
        return super().write(text) if self.is_holding else int(self.stream.write(text))


def _mismatch(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    """Why the module cannot take these inputs; empty if it can."""
    try:
        inspect.signature(module.forward).bind(*args, **kwargs)
    except TypeError as error:
        return str(error)
    except ValueError:
        pass  # A built-in function may have no signature.
    return ""


def _as_module(function: Any) -> Any:
    module = type("Function", (torch.nn.Module,), {})()
    module.forward = lambda *args, **kwargs: function(*args, **kwargs)
    with contextlib.suppress(ValueError):  # It names the inputs, but a built-in function may have none.
        vars(module.forward)["__signature__"] = inspect.signature(function)
    return module
