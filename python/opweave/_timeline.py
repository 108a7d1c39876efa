"""The stages of one program, such as its IR after each pass of a compiler."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, overload

from opweave._drawing import Drawing
from opweave._errors import UsageError
from opweave._options import StrPath
from opweave._viewer import Viewer, file_name


class Timeline(Sequence[Drawing]):
    """Named drawings in order. The viewer steps through them and marks what each one changed."""

    __module__ = "opweave"

    def __init__(self, steps: Iterable[tuple[str, Drawing]]) -> None:
        self._steps = tuple(steps)
        for step in self._steps:
            if not (isinstance(step, tuple) and len(step) == 2 and isinstance(step[1], Drawing)):
                raise TypeError(f"a timeline takes pairs of a name and a drawing, not {step!r}")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self._steps)

    def save(self, folder: StrPath) -> list[Path]:
        """Writes each step's whole graph as graph JSON, into a new or empty folder for `opweave` to open."""
        target = Path(folder)
        try:
            target.mkdir(parents=True, exist_ok=True)
            if any(target.iterdir()):
                raise UsageError(
                    f"{target}: its files would become steps of the timeline; name an empty folder"
                )
        except OSError as error:
            raise UsageError(f"{target}: cannot write here: {error.strerror}") from None
        paths = []
        for number, (name, drawing) in enumerate(self._steps):
            paths.append(target / f"{number:03}_{file_name(str(name))}.json")
            drawing._write_source(paths[-1].absolute())
        return paths

    def view(self) -> Viewer:
        """Opens the viewer with the first drawing's options, and returns at once."""
        if not self._steps:
            raise UsageError("the timeline has no steps")
        return Viewer(lambda folder: [*map(str, self.save(folder)), *self[0]._viewer_arguments(folder)])

    @overload
    def __getitem__(self, index: int) -> Drawing: ...
    @overload
    def __getitem__(self, index: slice) -> Timeline: ...
    def __getitem__(self, index: Any) -> Drawing | Timeline:
        return Timeline(self._steps[index]) if isinstance(index, slice) else self._steps[index][1]

    def __len__(self) -> int:
        return len(self._steps)

    def __repr__(self) -> str:
        return f"<opweave.Timeline: {len(self):,} steps>"
