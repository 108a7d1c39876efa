"""The `opweave` program that comes with the package.

All that needs OpenGL runs there. A driver brings its own LLVM and threads, which neither mix with those of
the frameworks nor survive a fork.
"""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from pathlib import Path

from opweave import _engine
from opweave._errors import Error, InputError, MachineError, UsageError

PROGRAM = Path(_engine.__file__).resolve().with_name("bin") / "opweave"

_WARNING = "opweave: warning: "


def run_program(arguments: Sequence[str], stdin: bytes) -> tuple[bytes, list[str]]:
    """Returns its standard output and its warnings."""
    pipe = subprocess.PIPE
    with subprocess.Popen([PROGRAM, *arguments], stdin=pipe, stdout=pipe, stderr=pipe) as process:
        try:
            output, errors = process.communicate(stdin)
        except BaseException:
            process.terminate()
            raise
    lines = errors.decode(errors="backslashreplace").splitlines()
    if process.returncode != 0:
        raise failure(process.returncode, lines)
    return output, [line.removeprefix(_WARNING) for line in lines if line.startswith(_WARNING)]


def failure(exit_code: int, stderr: Sequence[str]) -> Error:
    said = [line.removeprefix("opweave: ") for line in stderr if not line.startswith(_WARNING)]
    kind = {1: InputError, 2: UsageError}.get(exit_code, MachineError)
    return kind("\n".join(said) or f"the opweave program ended with code {exit_code}")
