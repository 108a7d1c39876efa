"""Keyword options. They become a command line, which the program's own parser reads."""

from __future__ import annotations

import difflib
import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from opweave import _engine
from opweave._errors import UsageError

StrPath = str | os.PathLike[str]
Size = tuple[int, int] | str


class LayoutOptions(TypedDict, total=False):
    """The options of a layout. Each is the command line's flag of that name; None leaves it out."""

    layout: Literal["layered", "force", "hybrid"] | None
    fold: Literal["auto", "on", "off"] | bool | None
    wrap: Literal["auto", "on", "off"] | bool | None
    bundle: bool | None
    bundle_strength: float | None
    pull: float | None
    effort: Literal["normal", "fast", "best"] | None
    backend: Literal["auto", "cpu", "cuda"] | None
    threads: int | None
    seed: int | None
    size: Size | None
    graph_attr: Mapping[str, object] | None


class Options(LayoutOptions, total=False):
    """The options of a drawing. Views apply in the order of their keywords."""

    collapse: str | Sequence[str] | None
    hide: str | Sequence[str] | None
    focus: str | Sequence[str] | None
    radius: int | None
    per_user: str | Sequence[str] | None
    nodes: Literal["ops", "both", "values"] | None
    style: StrPath | Sequence[StrPath] | None
    look: bool | None
    data: StrPath | Mapping[str, Any] | None
    legend: bool | None
    node_attr: Mapping[str, object] | None
    edge_attr: Mapping[str, object] | None
    keep_positions: Literal[0, 1, 2] | bool | None


_SHORT_FLAGS = {"graph_attr": "-G", "node_attr": "-N", "edge_attr": "-E", "keep_positions": "-n"}
_SWITCHES = ("bundle", "legend", "look")
_METHODS = {"render": "render()", "save": "save()", "info": "info"}
_COMMAND_ONLY = {"stats", "help", "version", "no_legend"}


def arguments_for(options: Mapping[str, Any]) -> list[str]:
    """The flags for all options but `look`, and `data` where it is a table."""
    arguments = []
    for name, value in options.items():
        if name in _METHODS:
            raise UsageError(f"{name} is no option; use the drawing's {_METHODS[name]}")
        if name in _COMMAND_ONLY:
            raise UsageError(f"{name} is an option of the command line only")
        if name not in Options.__optional_keys__:
            close = difflib.get_close_matches(name, Options.__optional_keys__, 1, 0.7)
            advice = "help(opweave.Options) lists them, and a model's own keywords go in kwargs={...}"
            raise UsageError(f"unknown option {name}; {f'did you mean {close[0]}?' if close else advice}")
        if value is not None:
            arguments += _flags(name, value)
    return arguments


def _flags(name: str, value: object) -> list[str]:
    flag = _SHORT_FLAGS.get(name, "--" + name.replace("_", "-"))
    if name in _SWITCHES and value not in (True, False):
        raise UsageError(f"{name} {value!r}: expected True or False")
    if name == "look" or (name == "data" and isinstance(value, Mapping)):
        return []
    if name == "legend":
        return [] if value else ["--no-legend"]
    if name == "bundle":
        return [flag] if value else []
    if name == "keep_positions":
        return [f"{flag}{int(value) if isinstance(value, bool) else value}"]
    if name in _SHORT_FLAGS:
        if not isinstance(value, Mapping):
            raise UsageError(f"{name} must map attributes' names to their values")
        return [f"{flag}{key}={setting}" for key, setting in value.items()]
    if isinstance(value, bool):
        if name not in ("fold", "wrap"):
            raise UsageError(f"{name} needs a value, not {value}")
        return [f"{flag}={'on' if value else 'off'}"]
    if name == "size" and isinstance(value, tuple | list):
        return [f"{flag}={'x'.join(map(str, value))}"]
    if name == "data" and not isinstance(value, str | os.PathLike):
        raise UsageError(
            f"data must be a path, or map nodes' names to their values; not {type(value).__name__}"
        )
    values = value if isinstance(value, tuple | list) else [value]
    return [f"{flag}={os.fsdecode(item) if isinstance(item, os.PathLike) else item}" for item in values]


def parse(arguments: Sequence[str]) -> _engine.Command:
    try:
        return _engine.Command.parse([encode(argument) for argument in arguments])
    except UsageError as error:
        raise UsageError(_with_keywords(str(error))) from None


def command_for(options: Mapping[str, Any]) -> _engine.Command:
    """Raises UsageError, so a call before slow work reports a slip early."""
    return parse(arguments_for(options))


def encode(text: StrPath) -> bytes:
    """A path or an argument, as the engine takes it."""
    try:
        encoded = os.fsencode(text)
    except UnicodeEncodeError as error:
        raise UsageError(f"{text!r} cannot be a path or an option: {error.reason}") from None
    if b"\0" in encoded:
        raise UsageError(f"{text!r} cannot be a path or an option: it holds a NUL character")
    return encoded


def _with_keywords(message: str) -> str:
    """Spells the flags in a message as keywords, and leaves quoted values alone."""
    keywords = {flag: name for name, flag in _SHORT_FLAGS.items()} | {"--no-legend": "legend"}

    def respell(match: re.Match[str]) -> str:
        flag = match[1]
        return match[0] if flag is None else keywords.get(flag, flag[2:].replace("-", "_"))

    return re.sub(r"'[^']*'|(?<!\S)(--[a-z][\w-]*|-[GNEn]\b)", respell, message)


def data_json(options: Mapping[str, Any]) -> bytes:
    """The option `data` as JSON if it is a table, else nothing."""
    data = options.get("data")
    if not isinstance(data, Mapping):
        return b""
    return json.dumps(_plain(data)).encode()


def _plain(value: Any) -> object:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if getattr(value, "ndim", None) == 0:  # A scalar of NumPy, PyTorch or JAX.
        value = value.item()
    if isinstance(value, float) and value - value != 0:  # JSON has no NaN and no infinity.
        return None
    return value if value is None or isinstance(value, int | float) else str(value)
