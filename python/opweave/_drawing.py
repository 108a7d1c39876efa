"""A graph with its options, from which pictures, files and arrays are made."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opweave import _engine, _tasks
from opweave._errors import UsageError, warn
from opweave._layout import Layout
from opweave._nodes import Node, read_nodes
from opweave._options import Size, StrPath, arguments_for, command_for, data_json, encode, parse
from opweave._program import run_program
from opweave._viewer import Viewer, file_name

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# A browser slows down on an SVG with more nodes and edges than this.
_MOST_ITEMS_IN_SVG = 3000
_NOTEBOOK_PIXELS = 2400 * 1350
# These say how a finished layout is shown.
_PICTURE_OPTIONS = ("size", "legend", "threads")


@dataclass(frozen=True)
class Source:
    """A graph as it was read or exported."""

    content: _engine.Content
    look: str = ""
    """Its adapter's built-in style."""
    is_diff: bool = False
    collapse: str = ""
    """The groups that start collapsed, unless the options choose others."""
    path: Path | None = None


class Drawing:
    """A graph that is ready to be drawn. It never changes, and is laid out when first needed."""

    __module__ = "opweave"

    def __init__(self, source: Source, options: Mapping[str, Any]) -> None:
        """Not public: see `opweave.draw`."""
        self._source = source
        self._options = dict(options)
        self._arguments = _style_arguments(source, options) + arguments_for(options)
        if source.collapse and options.get("collapse") is None:
            self._arguments.append(f"--collapse={source.collapse}")
        self._command = parse(self._arguments)
        self._command.check_backend()
        self._data = data_json(options)
        self._content = _tasks.run(_engine.prepare, self._command, source.content, self._data)
        self._is_drawn = False
        self._said: list[str] = []

    def render(
        self,
        path: StrPath,
        *,
        format: str | None = None,
        size: Size | None = None,
        legend: bool | None = None,
    ) -> Path:
        """Writes a file in the format of its extension, or in `format`: any that `-T` takes.

        `size` and `legend` change the picture and leave the layout as it is.
        """
        target = Path(path)
        name, needs_layout = _find_format(format or target.suffix[1:], f"{target}: " if not format else "")
        shown = self._picture_options(size, legend)
        command = command_for(shown)
        whole_path = target.absolute()
        _engine.check_output(encode(whole_path), [encode(self._source.path)] if self._source.path else [])
        if name == "png":
            self._paint(shown, ["-o", str(whole_path)])
        else:
            content = self._drawn() if needs_layout else self._content
            _tasks.run(_engine.write_file, command, content, name, encode(whole_path))
        return target

    def save(self, path: StrPath) -> Path:
        """Stores the graph with its layout, styles and data as an .opw file."""
        return self.render(path, format="opw")

    def to_bytes(self, format: str, *, size: Size | None = None, legend: bool | None = None) -> bytes:
        """What `render` would write."""
        name, needs_layout = _find_format(format, "")
        shown = self._picture_options(size, legend)
        command = command_for(shown)
        if name == "png":
            return self._paint(shown, [])
        return _tasks.run(
            _engine.write_bytes, command, self._drawn() if needs_layout else self._content, name
        )

    def to_svg(self) -> str:
        return self.to_bytes("svg").decode(errors="replace")

    def to_dot(self) -> str:
        """DOT with the labels, colours and positions of this drawing."""
        return self.to_bytes("dot").decode(errors="replace")

    def view(self) -> Viewer:
        """Opens the viewer and returns at once. A layout that is still to be made is made there."""
        return Viewer(self._write_for_viewer)

    @cached_property
    def layout(self) -> Layout:
        """The positions and sizes of the nodes, and the paths of the edges."""
        return Layout(self._drawn().placement())

    @property
    def positions(self) -> NDArray[np.float64]:
        """The centre of each of `nodes` in inches, with y up. Its shape is (nodes, 2)."""
        return self.layout.positions

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """The nodes that are drawn, after any view. This needs no layout."""
        return read_nodes(self.to_bytes("graph-json"))

    @cached_property
    def info(self) -> dict[str, Any]:
        """What `--info` prints: counts, repeats and, for a diff, the changes. This needs no layout."""
        text = _tasks.run(_engine.describe, self._command, self._source.content, self._content)
        info: dict[str, Any] = json.loads(text)
        return info

    def __repr__(self) -> str:
        graph = self._content
        return f"<opweave.Drawing: {graph.format}, {graph.node_count:,} nodes, {graph.edge_count:,} edges>"

    def _repr_mimebundle_(
        self, include: Container[str] | None = None, exclude: Container[str] | None = None
    ) -> dict[str, str]:
        """What a notebook shows: SVG when small, PNG when large."""
        kinds = ["image/svg+xml", "image/png"]
        if self._content.node_count + self._content.edge_count > _MOST_ITEMS_IN_SVG:
            kinds.reverse()
        for kind in kinds:
            if (include and kind not in include) or (exclude and kind in exclude):
                continue
            if kind == "image/svg+xml":
                return {kind: self.to_svg()}
            png = self.to_bytes("png", size=self._options.get("size") or self._notebook_size())
            return {kind: base64.b64encode(png).decode()}
        return {}

    def _notebook_size(self) -> tuple[int, int]:
        width, height = self.layout.extent
        aspect = min(max((width + 1) / (height + 1), 0.25), 4)
        return round((_NOTEBOOK_PIXELS * aspect) ** 0.5), round((_NOTEBOOK_PIXELS / aspect) ** 0.5)

    def _drawn(self) -> _engine.Content:
        def draw(task: _engine.Task) -> _engine.Content:
            content = _engine.draw(task, self._command, self._content)
            self._said = task.warnings
            return content

        if not self._is_drawn:
            self._content = _tasks.run(draw)
            self._is_drawn = True
        return self._content

    def _picture_options(self, size: Size | None = None, legend: bool | None = None) -> dict[str, Any]:
        given = {"size": size, "legend": legend}
        return {
            name: self._options.get(name) if given.get(name) is None else given[name]
            for name in _PICTURE_OPTIONS
        }

    def _paint(self, shown: Mapping[str, Any], output: list[str]) -> bytes:
        png, warnings = run_program(["-", "-Tpng", *output, *arguments_for(shown)], self.to_bytes("opw"))
        for message in warnings:
            if message not in self._said:
                warn(message)
        return png

    def _write_for_viewer(self, folder: Path) -> list[str]:
        source = self._source
        title = source.path.name if source.path else source.content.title or source.content.format
        path = folder / file_name(title)
        # A view is left to the viewer, where it can be undone.
        if self._content.has_saved_layout or (self._is_drawn and not self._command.has_view):
            return [str(self.save(path)), *arguments_for(self._picture_options())]
        if source.path and source.content.has_saved_layout and source.path.is_file():
            path = source.path
        else:
            self._write_source(path)
        return [str(path), *self._viewer_arguments(folder)]

    def _write_source(self, path: Path) -> None:
        _tasks.run(_engine.write_file, self._command, self._source.content, "graph-json", encode(path))

    def _viewer_arguments(self, folder: Path) -> list[str]:
        # The graph has taken in the defaults of its nodes and edges already.
        arguments = [argument for argument in self._arguments if not argument.startswith(("-N", "-E"))]
        if self._data:
            data = folder / ".data.json"
            data.write_bytes(self._data)
            arguments.append(f"--data={os.fspath(data)}")
        return arguments


def _style_arguments(source: Source, options: Mapping[str, Any]) -> list[str]:
    styles = [source.look if options.get("look") in (None, True) else "", "diff" if source.is_diff else ""]
    return [f"--style={style}" for style in styles if style]


def _find_format(name: str, place: str) -> tuple[str, bool]:
    try:
        return _engine.find_format(name)
    except UsageError as error:
        raise UsageError(f"{place}the format {name!r} is unknown; {error}") from None
