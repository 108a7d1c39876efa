"""Keyword options. They become flags, as the engine's table of options says."""

from __future__ import annotations

import difflib
import json
import os
import re
from collections.abc import Mapping
from typing import Any

from opweave import _engine
from opweave._errors import UsageError
from opweave._option_types import LayoutOptions as LayoutOptions
from opweave._option_types import Options as Options
from opweave._option_types import Size as Size
from opweave._option_types import StrPath as StrPath

Flag = tuple[str, str]
"""A flag and its value."""

_OPTIONS = {option.keyword: option for option in _engine.OPTIONS}
PICTURE_OPTIONS = tuple(name for name, option in _OPTIONS.items() if option.is_of_picture)
"""These say how a finished layout is shown."""
ARRANGING_OPTIONS = tuple(name for name, option in _OPTIONS.items() if option.arranges)
"""These choose a layout."""
READING_OPTIONS = tuple(name for name, option in _OPTIONS.items() if option.is_of_reading)
"""These apply only while DOT is read."""

_METHODS = {"render": "render()", "save": "save()", "info": "info"}
_COMMAND_ONLY = {"stats", "help", "version", "no_legend"}


def flags_for(options: Mapping[str, Any]) -> list[Flag]:
    """The flags for all options but `look`, and `data` where it is a table."""
    flags = []
    for name, value in options.items():
        if name in _METHODS:
            raise UsageError(f"{name} is no option; use the drawing's {_METHODS[name]}")
        if name in _COMMAND_ONLY:
            raise UsageError(f"{name} is an option of the command line only")
        if name not in Options.__optional_keys__:
            close = difflib.get_close_matches(name, Options.__optional_keys__, 1, 0.7)
            advice = "help(opweave.Options) lists them, and a model's own keywords go in kwargs={...}"
            raise UsageError(f"unknown option {name}; {f'did you mean {close[0]}?' if close else advice}")
        if value is None:
            continue
        if (name == "look" or _OPTIONS[name].is_switch) and value not in (True, False):
            raise UsageError(f"{name} {value!r}: expected True or False")
        if name != "look":
            flags += [(_OPTIONS[name].flag, text) for text in _values(_OPTIONS[name], value)]
    return flags


def _values(option: _engine.Option, value: object) -> list[str]:
    """One for each time that the flag is given."""
    name = option.keyword
    if option.is_switch:
        return [""] if bool(value) != option.is_negated else []
    if option.is_level:
        return [str(int(value) if isinstance(value, bool) else value)]
    if option.is_mapping:
        if not isinstance(value, Mapping):
            raise UsageError(f"{name} must map names to their values")
        return [f"{key}={setting}" for key, setting in value.items()]
    if isinstance(value, bool):
        if not option.is_on_off:
            raise UsageError(f"{name} needs a value, not {value}")
        return ["on" if value else "off"]
    if option.is_size and isinstance(value, tuple | list):
        return ["x".join(map(str, value))]
    if option.is_data and not isinstance(value, str | os.PathLike):
        if isinstance(value, Mapping):
            return []
        raise UsageError(
            f"{name} must be a path, or map nodes' names to their values; not {type(value).__name__}"
        )
    values = value if isinstance(value, tuple | list) else [value]
    return [os.fsdecode(item) if isinstance(item, os.PathLike) else str(item) for item in values]


def arguments_for(options: Mapping[str, Any]) -> list[str]:
    """The options as the program takes them."""
    return [
        flag + ("=" if value and flag.startswith("--") else "") + value for flag, value in flags_for(options)
    ]


def recipe_for(options: Mapping[str, Any]) -> _engine.Recipe:
    """Raises UsageError, so a call before slow work reports a slip early."""
    words = [encode(word) for flag in flags_for(options) for word in flag]
    try:
        return _engine.Recipe.of(words)
    except UsageError as error:
        raise UsageError(with_keywords(str(error))) from None


def encode(text: StrPath) -> bytes:
    """A path or an argument, as the engine takes it."""
    try:
        encoded = os.fsencode(text)
    except UnicodeEncodeError as error:
        raise UsageError(f"{text!r} cannot be a path or an option: {error.reason}") from None
    if b"\0" in encoded:
        raise UsageError(f"{text!r} cannot be a path or an option: it holds a NUL character")
    return encoded


def with_keywords(message: str) -> str:
    """Spells the flags in a message as keywords, and leaves quoted values alone."""
    keywords = {option.flag: name for name, option in _OPTIONS.items()}

    def respell(match: re.Match[str]) -> str:
        flag = match[1]
        return match[0] if flag is None else keywords.get(flag, flag)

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
