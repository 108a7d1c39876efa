"""TVM: Relax and Relay modules, and the passes that transform them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol, cast

from opweave._drawing import Drawing, Source
from opweave._errors import InputError
from opweave._options import Options
from opweave._timeline import Timeline
from opweave._tvm.relax import RelaxExporter, is_relax
from opweave._tvm.relay import RelayExporter, is_relay
from opweave._viewer import Viewer
from opweave._walk import is_a

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["PassRecorder", "graph", "record_passes"]


def graph(module: Any, /, **options: Unpack[Options]) -> Drawing:
    """The graph of an `IRModule`, a function or an expression. Types show where they have been inferred."""
    if not is_a(module, "tvm"):
        raise TypeError(
            f"expected an IRModule, a function or an expression of TVM, not {type(module).__name__}"
        )
    return Drawing(_export(_snapshot(module)), options)


class PassRecorder(Protocol):
    """A `PassInstrument` that keeps the IR before the first pass and after each one."""

    def timeline(self, *, changed_only: bool = False, **options: Unpack[Options]) -> Timeline:
        """A drawing for each step. `changed_only` leaves out the passes that left the graph as it was."""

    def view(self, *, changed_only: bool = False, **options: Unpack[Options]) -> Viewer:
        """Opens that timeline in the viewer."""


def record_passes() -> PassRecorder:
    """A new instrument, for `tvm.transform.PassContext(instruments=[...])`."""
    return cast(PassRecorder, _recorder_class()())


@cache
def _recorder_class() -> Any:
    from tvm.ir.instrument import pass_instrument

    class Recorder:
        def __init__(self) -> None:
            self.steps: list[tuple[str, dict[str, Any]]] = []
            self._running: list[str] = []

        def enter_pass_ctx(self) -> None:
            self._running.clear()  # A pass that raised has never ended.

        def run_before_pass(self, module: Any, info: Any) -> None:
            # A pass may change the IR and then run another, which is not to be credited with that change.
            if not self.steps or _identities(self.steps[-1][1]) != _identities(_snapshot(module)):
                self._record(self._running[-1] if self._running else "input", module)
            self._running.append(str(info.name))

        def run_after_pass(self, module: Any, info: Any) -> None:
            del self._running[-1:]
            self._record(str(info.name), module)

        def _record(self, name: str, module: Any) -> None:
            snapshot = _snapshot(module)
            # A build also runs passes on modules of kernels alone, which have no graph.
            if any(is_relay(function) or is_relax(function) for function in snapshot.values()):
                self.steps.append((name, snapshot))

        def timeline(self, *, changed_only: bool = False, **options: Unpack[Options]) -> Timeline:
            steps: list[tuple[str, Drawing]] = []
            last: object = None
            for name, snapshot in self.steps:
                drawing = Drawing(_export(snapshot), options)
                text = Drawing(drawing._source, {}).to_bytes("graph-json") if changed_only else None
                if text is None or text != last:
                    steps.append((name, drawing))
                last = text
            return Timeline(steps)

        def view(self, *, changed_only: bool = False, **options: Unpack[Options]) -> Viewer:
            return self.timeline(changed_only=changed_only, **options).view()

    return pass_instrument(Recorder)


def _snapshot(module: Any) -> dict[str, Any]:
    """The functions by name. A pass may change a module in place, but never a function held elsewhere."""
    if not is_a(module, "tvm", "IRModule"):
        return {"main": module.astuple() if is_a(module, "tvm", "TupleWrapper") else module}
    return dict(sorted({str(var.name_hint): function for var, function in module.functions.items()}.items()))


def _identities(functions: Mapping[str, Any]) -> dict[str, int]:
    return {name: hash(function) for name, function in functions.items()}


def _export(functions: Mapping[str, Any]) -> Source:
    if relay := {name: function for name, function in functions.items() if is_relay(function)}:
        return Source(RelayExporter("relay", relay).export(), "tvm")
    if relax := {name: function for name, function in functions.items() if is_relax(function)}:
        return Source(RelaxExporter("relax", relax).export(), "tvm")
    found = ", ".join(sorted({type(function).__name__ for function in functions.values()})) or "nothing"
    raise InputError(f"expected functions or expressions of Relax or Relay, but found {found}")
