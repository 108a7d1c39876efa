"""The `opweave` command: hands the process over to the program that comes with the package."""

import os
import signal
import sys

from opweave._program import PROGRAM


def main() -> None:
    # Python ignores these, which the program would inherit.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])


if __name__ == "__main__":
    main()
