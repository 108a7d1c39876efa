"""The viewer in a notebook. viewer/web/widget.ts is the other end."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from typing import Any

import anywidget
import ipywidgets
import traitlets

from opweave import _engine
from opweave._errors import UsageError


class _Page(ipywidgets.Widget):  # type: ignore[misc]
    """Carries the viewer to the notebook once, for all widgets."""

    _model_name = traitlets.Unicode("DOMWidgetModel").tag(sync=True)
    _html = traitlets.Bytes().tag(sync=True)


_PAGE = _engine.empty_page()
_LOADER = _PAGE.partition(b'id="opweave-widget">')[2].partition(b"</script>")[0].decode()


@functools.cache
def _shared_page() -> tuple[_Page, str]:
    page = _Page(_html=_PAGE)
    return page, f"{hashlib.sha256(_PAGE).hexdigest()} {page.model_id}"


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    """The live viewer of a Drawing. Like any widget, it can be observed and put into a layout."""

    _esm = _LOADER
    _page = traitlets.Unicode().tag(sync=True)
    _graph = traitlets.Bytes().tag(sync=True)
    _name = traitlets.Unicode().tag(sync=True)
    _options = traitlets.List().tag(sync=True)

    selection = traitlets.Unicode(None, allow_none=True).tag(sync=True)
    """The name of the selected node, or None."""
    height = traitlets.Int(700, min=100).tag(sync=True)
    """In pixels."""

    def __init__(self, graph: bytes, name: str, legend: bool, has_node: Callable[[str], bool]) -> None:
        """Not public: see `Drawing.widget`."""
        self._has_node = has_node
        if _shared_page()[0].comm is None:  # Widget.close_all() has closed it.
            _shared_page.cache_clear()
        options = [] if legend else [["--no-legend", ""]]
        super().__init__(_page=_shared_page()[1], _graph=graph, _name=name, _options=options)

    @traitlets.validate("selection")  # type: ignore[misc]
    def _check_selection(self, proposal: dict[str, Any]) -> str | None:
        name: str | None = proposal["value"]
        # The page may show a file that was dropped on it, so its word is taken.
        if name is not None and "selection" not in self._property_lock and not self._has_node(name):
            raise UsageError(f"the graph has no node named {name!r}")
        return name

    def __repr__(self) -> str:
        return f"<opweave widget: {self._name}>"
