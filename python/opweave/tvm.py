"""TVM: Relax and Relay modules, and the passes that transform them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, Protocol, cast

from opweave import _engine, _tasks
from opweave._drawing import Drawing, Source
from opweave._options import Options, command_for
from opweave._relax import export_relax
from opweave._timeline import Timeline
from opweave._viewer import Viewer
from opweave._walk import is_a

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["PassRecorder", "graph", "record_passes"]

# Relax's functions by name, or Relay's text.
_Snapshot = dict[str, Any] | str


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
            self.steps: list[tuple[str, _Snapshot]] = []

        def run_before_pass(self, module: Any, info: Any) -> None:
            if not self.steps:
                self.steps.append(("input", _snapshot(module)))

        def run_after_pass(self, module: Any, info: Any) -> None:
            self.steps.append((str(info.name), _snapshot(module)))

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


def _snapshot(module: Any) -> _Snapshot:
    """A pass may change a module in place, but never a function that is held elsewhere."""
    if not is_a(module, "tvm", "IRModule"):
        if not _is_relay(module):
            return {"main": module}
        from tvm import IRModule

        module = IRModule.from_expr(module)
    functions = {str(var.name_hint): function for var, function in module.functions.items()}
    if any(map(_is_relay, functions.values())):
        # Relay left TVM in 0.20 and its text no longer changes, so the engine's reader for that text serves.
        return str(module.astext(show_meta_data=False))
    return dict(sorted(functions.items()))


def _is_relay(expr: Any) -> bool:
    return type(expr).__module__.startswith("tvm.relay")


def _export(snapshot: _Snapshot) -> Source:
    if isinstance(snapshot, str):
        return Source(_tasks.run(_engine.read_bytes, command_for({}), snapshot.encode(), "<relay>"), "tvm")
    return Source(export_relax(snapshot), "tvm")
