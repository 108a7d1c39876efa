"""Long calls into the engine, which leave the interpreter free and give way to Ctrl-C."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from opweave import _engine
from opweave._errors import warn
from opweave._options import with_keywords

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# A signal that another thread receives, or `_thread.interrupt_main`, does not end a wait by itself.
_LOOK_FOR_SIGNALS_SECONDS = 0.05


def run(
    work: Callable[Concatenate[_engine.Task, Arguments], Result],
    /,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Calls `work` with a new task, and passes on its warnings.

    Only the main thread handles signals, so it waits while another thread works. Once interrupted it
    raises at once, and the worker gives up at its next report of progress.
    """
    task = _engine.Task()
    results: list[Result] = []
    errors: list[BaseException] = []
    done = threading.Event()

    def attempt() -> None:
        try:
            results.append(work(task, *args, **kwargs))
        except BaseException as error:
            errors.append(error)
        finally:
            done.set()

    try:
        if threading.current_thread() is not threading.main_thread() or not _start_thread(attempt):
            attempt()
        while not done.wait(_LOOK_FOR_SIGNALS_SECONDS):
            pass
    except BaseException:
        task.cancel()
        raise
    if errors:
        raise errors.pop()
    for message in task.warnings:
        warn(with_keywords(message))
    return results.pop()


def _start_thread(target: Callable[[], None]) -> bool:
    """False while the interpreter shuts down. It is no daemon, so the engine is idle at exit."""
    try:
        threading.Thread(target=target, name="opweave").start()
    except RuntimeError:
        return False
    return True
