"""What the adapters share: walking a graph, telling its objects apart, and spelling its types."""

from __future__ import annotations

import gc
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

Item = TypeVar("Item")

# Attributes are for reading: a table of weights in one is cut short.
_LONGEST_ATTRIBUTE = 1000
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def postorder(
    roots: Iterable[Item], operands_of: Callable[[Item], Sequence[Item]], key: Callable[[Item], Hashable] = id
) -> Iterator[tuple[Item, Sequence[Item]]]:
    """Each item that the roots reach with its operands, once, after those operands. It does not recurse.

    Items are told apart by `key` alone, and kept alive until the walk ends so that no key comes twice.
    """
    seen: dict[Hashable, Item] = {}
    stack: list[tuple[Item, Sequence[Item], Iterator[Item]]] = []
    pending = outermost = iter(roots)
    while True:
        for item in pending:
            if (identity := key(item)) not in seen:
                seen[identity] = item
                operands = operands_of(item)
                stack.append((item, operands, pending := iter(operands)))
                break
        else:
            if not stack:
                return
            item, operands, _ = stack.pop()
            yield item, operands
            pending = stack[-1][2] if stack else outermost


def leaves(value: object) -> list[object]:
    """What lies within any nesting of lists, tuples and mappings."""

    def members(item: object) -> list[object]:
        if isinstance(item, Mapping):
            return list(item.values())
        return list(item) if isinstance(item, list | tuple) else []

    return [item for item, _ in postorder([value], members) if not isinstance(item, Mapping | list | tuple)]


@contextmanager
def collector_paused() -> Iterator[None]:
    """An export makes no cycles, and each full collection would visit the user's whole graph again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def is_a(value: object, package: str, class_name: str | None = None) -> bool:
    """Like isinstance, for a class of a package that need not be installed; or for any of its classes."""
    return any(
        str(base.__module__).partition(".")[0] == package and class_name in (None, base.__name__)
        for base in type(value).__mro__
    )


def without_addresses(value: object) -> str:
    """Its `str()`, less the addresses that would make every run's graph differ. A text stays as it is."""
    text = str(value)
    return _ADDRESS.sub("", text) if " at 0x" in text and not isinstance(value, str) else text


def attribute_text(value: object) -> str:
    text = without_addresses(value)
    return text if len(text) <= _LONGEST_ATTRIBUTE else text[: _LONGEST_ATTRIBUTE - 1] + "…"


@lru_cache(maxsize=256)
def element_type(dtype: str) -> str:
    """`f32` for `float32`, as the importers spell it."""
    for word, letters in (("float", "f"), ("bfloat", "bf"), ("int", "i"), ("uint", "u"), ("complex", "c")):
        if dtype.startswith(word):
            return letters + dtype.removeprefix(word).replace("_", "")
    return dtype


def tensor_type(dtype: str, shape: Iterable[object]) -> str:
    return f"{element_type(dtype)}[{','.join(map(str, shape))}]"


def tuple_type(types: Sequence[str]) -> str:
    return f"({', '.join(part or '?' for part in types)})" if any(types) else ""
