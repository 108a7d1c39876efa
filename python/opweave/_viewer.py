"""The viewer, as a process of its own."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

from opweave._program import PROGRAM, failure

# The window may outlive the interpreter, so a shell removes its files. A trap waits for the running command.
_RUN_THEN_REMOVE = 'trap : TERM HUP INT; "$@"; code=$?; rm -rf "$0"; exit $code'
# A viewer that cannot reach its display ends well within this time.
_EARLY_FAILURE_SECONDS = 0.25
# A server has no window to close, so it ends once no page has been open for this long.
_SERVE = ("serve", "--quit-after=1800")


class Viewer:
    """A window that `view()` opened, or a server for a browser. It stays open when the interpreter exits."""

    __module__ = "opweave"

    url: str | None = None
    """Where a browser finds it, if there is no display."""

    def __init__(self, write_files: Callable[[Path], list[str]]) -> None:
        """Not public. `write_files` fills a folder and returns the program's arguments."""
        command = () if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY") else _SERVE
        folder = tempfile.mkdtemp(prefix="opweave-")
        log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _RUN_THEN_REMOVE, folder, PROGRAM, *command, *write_files(Path(folder))],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE if command else subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,  # Ctrl-C at the prompt is not meant for the window.
            )
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            log.close()
            raise
        self._ended = threading.Event()
        self._closing = False
        self._stderr: list[str] = []

        def watch() -> None:
            with log:
                self._process.wait()
                log.seek(0)
                self._stderr = log.read().decode(errors="backslashreplace").splitlines()
            self._ended.set()

        threading.Thread(target=watch, name="opweave viewer", daemon=True).start()
        if self._process.stdout is None:
            self.wait(_EARLY_FAILURE_SECONDS)
            return
        with self._process.stdout as output:
            # The URL, and two lines on how to reach it from another machine.
            lines = [output.readline().decode().rstrip() for _ in range(3)]
        if not lines[0]:
            self.wait()
        self.url = lines[0]
        print(*lines, sep="\n", flush=True)
        # An editor that is connected over SSH sets this. Any other browser here would take over the terminal.
        if os.environ.get("BROWSER"):
            webbrowser.open(self.url)

    @property
    def is_open(self) -> bool:
        return not self._ended.is_set()

    def wait(self, timeout: float | None = None) -> bool:
        """Waits until the window closes, for at most `timeout` seconds, and says whether it has.

        Raises the error that ended the viewer, if one did.
        """
        if not self._ended.wait(timeout):
            return False
        if self._process.returncode != 0 and not self._closing:
            raise failure(self._process.returncode, self._stderr)
        return True

    def close(self) -> None:
        self._closing = True
        if self.is_open:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGTERM)
        self._ended.wait()

    def __repr__(self) -> str:
        return f"<opweave.Viewer: {'open' if self.is_open else 'closed'}>"


def file_name(title: str) -> str:
    """A name for the file that a window shows, since the window takes it as its title."""
    return re.sub(r"[^\w.-]+", "_", title, flags=re.ASCII).strip("._-")[:100] or "graph"
