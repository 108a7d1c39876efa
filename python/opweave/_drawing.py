"""A graph with its options, from which pictures, files and arrays are made."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opweave import _engine, _tasks
from opweave._errors import MachineError, UsageError, warn
from opweave._layout import Layout
from opweave._nodes import Node, read_nodes
from opweave._options import (
    ARRANGING_OPTIONS,
    PICTURE_OPTIONS,
    READING_OPTIONS,
    Size,
    StrPath,
    arguments_for,
    data_json,
    encode,
    recipe_for,
)
from opweave._program import run_program
from opweave._viewer import Viewer, file_name

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from opweave._widget import Widget

# A browser slows down on an SVG with more nodes and edges than this.
_MOST_ITEMS_IN_SVG = 3000
_NOTEBOOK_PIXELS = 2400 * 1350
_WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"


@dataclass(frozen=True)
class Source:
    """A graph as it was read or exported."""

    content: _engine.Content
    look: str = ""
    """Its adapter's built-in style."""
    collapse: str = ""
    """The groups that start collapsed, unless the options choose others."""
    path: Path | None = None


class OwnTrace:
    """The path of a trace that is removed with the last drawing that uses it."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="opweave-"))
        self.path = self.folder / "trace.json"
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def __fspath__(self) -> str:
        return str(self.path)


class Drawing:
    """A graph that is ready to be drawn. The drawing never changes, and is laid out when first needed."""

    __module__ = "opweave"

    def __init__(self, source: Source, options: Mapping[str, Any]) -> None:
        """Not public: see `opweave.draw`."""
        self._source = source
        self._options = dict(options)
        self._look = source.look if options.get("look") in (None, True) else ""
        recipe = recipe_for(self._all_options())
        recipe.check_backend()
        self._data = data_json(options)
        self._document = _tasks.run(_engine.prepare, recipe, source.content, self._look, self._data)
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
        name, needs_layout, needs_opengl = _find_format(
            format or target.suffix[1:], f"{target}: " if not format else ""
        )
        shown = self._picture_options(size, legend)
        recipe = self._picture_recipe(shown)
        whole_path = target.absolute()
        _engine.check_output(encode(whole_path), [encode(self._source.path)] if self._source.path else [])
        if needs_opengl:
            self._paint(name, shown, ["-o", str(whole_path)])
        else:
            content = self._content(name, needs_layout)
            _tasks.run(_engine.write_file, recipe, content, name, encode(whole_path))
        return target

    def save(self, path: StrPath) -> Path:
        """Stores the graph with its layout, styles and data as an .opw file.

        The file also holds what is collapsed or rolled up, unless the drawing has the option `drawn_only`.
        """
        return self.render(path, format="opw")

    def to_bytes(self, format: str, *, size: Size | None = None, legend: bool | None = None) -> bytes:
        """What `render` would write."""
        name, needs_layout, needs_opengl = _find_format(format, "")
        shown = self._picture_options(size, legend)
        recipe = self._picture_recipe(shown)
        if needs_opengl:
            return self._paint(name, shown, [])
        return _tasks.run(_engine.write_bytes, recipe, self._content(name, needs_layout), name)

    def to_svg(self) -> str:
        return self.to_bytes("svg").decode(errors="replace")

    def to_dot(self) -> str:
        """DOT with the labels, colours and positions of this drawing."""
        return self.to_bytes("dot").decode(errors="replace")

    def view(self) -> Viewer:
        """Opens the viewer and returns at once. A layout that is still to be made is made there.

        Without a display, it serves the viewer to a browser and prints the URL.
        """
        return Viewer(self._write_for_viewer)

    @cached_property
    def widget(self) -> Widget:
        """The live viewer that a notebook shows for this drawing."""
        from opweave._widget import Widget

        shown = self._picture_options()
        document = self._content("html", True)
        graph = _tasks.run(_engine.page_graph, self._picture_recipe(shown), document)
        legend = shown["legend"] is not False
        return Widget(graph, file_name(self._title()), legend, lambda name: document.has_node(encode(name)))

    @property
    def selection(self) -> str | None:
        """The name of the node that is selected in the widget, or None. Setting it shows that node."""
        name: str | None = self.widget.selection
        return name

    @selection.setter
    def selection(self, name: str | None) -> None:
        self.widget.selection = name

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
        text = _tasks.run(_engine.describe, self._document)
        info: dict[str, Any] = json.loads(text)
        return info

    def __repr__(self) -> str:
        graph, kind = self._document, self._source.content.format
        return f"<opweave.Drawing: {kind}, {graph.node_count:,} nodes, {graph.edge_count:,} edges>"

    def _repr_mimebundle_(
        self, include: Container[str] | None = None, exclude: Container[str] | None = None
    ) -> dict[str, Any]:
        """The widget, and a still picture for wherever no kernel runs."""
        bundle: dict[str, Any] = (self._overview or self)._still_picture(include, exclude)
        if "ipykernel" in sys.modules and _is_wanted(_WIDGET_TYPE, include, exclude):
            # An installation without the browser viewer, or without anywidget, has only the picture.
            with contextlib.suppress(MachineError, ImportError):
                bundle[_WIDGET_TYPE] = {
                    "version_major": 2,
                    "version_minor": 1,
                    "model_id": self.widget.model_id,
                }
        return bundle

    @cached_property
    def _overview(self) -> Drawing | None:
        """What a notebook or a page shows in place of a large network."""
        if (
            self._options.get("overview") is None
            and not self._chooses_layout()
            and self._document.wants_overview()
        ):
            return Drawing(self._source, {**self._options, "overview": True})
        return None

    def _content(self, format: str, needs_layout: bool) -> _engine.Document:
        if format == "html" and not self._options.get("drawn_only") and self._overview:
            return self._overview._drawn()
        return self._drawn() if needs_layout else self._document

    def _title(self) -> str:
        source = self._source
        return source.path.name if source.path else source.content.title or source.content.format

    def _still_picture(
        self, include: Container[str] | None, exclude: Container[str] | None
    ) -> dict[str, str]:
        """SVG when it is small, and PNG when it is large."""
        kinds = ["image/svg+xml", "image/png"]
        if self._document.node_count + self._document.edge_count > _MOST_ITEMS_IN_SVG:
            kinds.reverse()
        for kind in kinds:
            if not _is_wanted(kind, include, exclude):
                continue
            if kind == "image/svg+xml":
                return {kind: self.to_svg()}
            png = self.to_bytes("png", size=self._options.get("size") or self._notebook_size())
            return {kind: base64.b64encode(png).decode()}
        return {}

    def _chooses_layout(self) -> bool:
        """Whoever chooses a layout wants to see the map."""
        return any(self._options.get(name) is not None for name in ARRANGING_OPTIONS)

    def _notebook_size(self) -> tuple[int, int]:
        width, height = self.layout.extent
        aspect = min(max((width + 1) / (height + 1), 0.25), 4)
        return round((_NOTEBOOK_PIXELS * aspect) ** 0.5), round((_NOTEBOOK_PIXELS / aspect) ** 0.5)

    def _all_options(self) -> dict[str, Any]:
        if not self._source.collapse or self._options.get("collapse") is not None:
            return self._options
        others = {name: value for name, value in self._options.items() if name != "collapse"}
        return {**others, "collapse": self._source.collapse}

    def _drawn(self) -> _engine.Document:
        def draw(task: _engine.Task) -> _engine.Document:
            document = _engine.draw(task, self._document)
            self._said = task.warnings
            return document

        if not self._document.is_drawn:
            self._document = _tasks.run(draw)
        return self._document

    def _picture_recipe(self, shown: Mapping[str, Any]) -> _engine.Recipe:
        return recipe_for({**shown, "drawn_only": self._options.get("drawn_only")})

    def _for_the_program(self) -> bytes:
        """An .opw file that stays on this machine, so that nobody need be told what it holds."""
        document, recipe = self._drawn(), recipe_for({"threads": self._options.get("threads")})

        def write(task: _engine.Task) -> bytes:
            content = _engine.write_bytes(task, recipe, document, "opw")
            task.forget_warnings()
            return content

        return _tasks.run(write)

    def _picture_options(self, size: Size | None = None, legend: bool | None = None) -> dict[str, Any]:
        given = {"size": size, "legend": legend}
        return {
            name: self._options.get(name) if given.get(name) is None else given[name]
            for name in PICTURE_OPTIONS
        }

    def _paint(self, format: str, shown: Mapping[str, Any], output: list[str]) -> bytes:
        picture, warnings = run_program(
            ["-", f"-T{format}", *output, *arguments_for(shown)], self._for_the_program()
        )
        for message in warnings:
            if message not in self._said:
                warn(message)
        return picture

    def _write_for_viewer(self, folder: Path) -> list[str]:
        source = self._source
        path = folder / file_name(self._title())
        # An .opw file lacks what was hidden. That view is left to the viewer, where it can be undone.
        if self._document.is_drawn and not self._document.removes_nodes:
            path.write_bytes(self._for_the_program())
            return [str(path), *arguments_for(self._picture_options())]
        if source.content.is_stored:
            path.write_bytes(Drawing(source, {})._for_the_program())
        else:
            self._write_source(path)
        return [str(path), *self._viewer_arguments(folder)]

    def _write_source(self, path: Path) -> None:
        options = {"graph_attr": self._options.get("graph_attr"), "expand": True}
        whole = _tasks.run(_engine.prepare, recipe_for(options), self._source.content, "", b"")
        _tasks.run(_engine.write_file, recipe_for({}), whole, "graph-json", encode(path))

    def _viewer_arguments(self, folder: Path) -> list[str]:
        # The graph already holds the defaults of its nodes and edges, and the viewer saves as it is told to.
        left_out = (*READING_OPTIONS, "drawn_only")
        styles = [self._look, "diff" if self._source.content.is_diff else ""]
        arguments = arguments_for({"style": [style for style in styles if style]})
        options = {name: value for name, value in self._all_options().items() if name not in left_out}
        if isinstance(trace := options.get("profile"), OwnTrace):
            options["profile"] = shutil.copy(trace, folder / ".trace")
        arguments += arguments_for(options)
        if self._data:
            data = folder / ".data.json"
            data.write_bytes(self._data)
            arguments.append(f"--data={os.fspath(data)}")
        return arguments


def _is_wanted(kind: str, include: Container[str] | None, exclude: Container[str] | None) -> bool:
    return not ((include and kind not in include) or (exclude and kind in exclude))


def _find_format(name: str, place: str) -> tuple[str, bool, bool]:
    try:
        return _engine.find_format(name)
    except UsageError as error:
        raise UsageError(f"{place}the format {name!r} is unknown; {error}") from None
