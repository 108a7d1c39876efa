"""The exceptions, which match the command line's exit codes, and the warning."""

import inspect
import warnings

# The last two lie between ours where a function is decorated.
_OUR_FRAMES = ("opweave", "contextlib", "functools")


class Error(Exception):
    """The base of opweave's exceptions."""

    __module__ = "opweave"


class InputError(Error, ValueError):
    """A file, graph, style or data table cannot be read. The message names the place."""

    __module__ = "opweave"


class UsageError(Error, ValueError):
    """An option, a combination of options or an output path is wrong."""

    __module__ = "opweave"


class MachineError(Error, RuntimeError):
    """The machine lacks something: a display, OpenGL, CUDA or disk space."""

    __module__ = "opweave"


class OpweaveWarning(UserWarning):
    """The work was done, but perhaps not as it was meant."""

    __module__ = "opweave"


def warn(message: str) -> None:
    """Blames the line that called into the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and str(frame.f_globals.get("__name__")).partition(".")[0] in _OUR_FRAMES:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, OpweaveWarning, stacklevel=level)
