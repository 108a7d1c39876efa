import signal
import subprocess
import sys

import pytest

# The other thread reports only if it runs during the call, so while the GIL is released. Left alone, the
# layout would take many minutes, and the interpreter waits for the engine before it exits.
SCRIPT = """
import os, signal, threading, time
import numpy as np
import opweave

signal.signal(signal.SIGINT, signal.default_int_handler)
edges = np.random.default_rng(0).integers(300_000, size=(600_000, 2))

def report():
    while not any(thread.name == "opweave" for thread in threading.enumerate()):
        time.sleep(0.01)
    time.sleep(0.3)
    print("working", flush=True)

threading.Thread(target=report, daemon=True).start()
try:
    opweave.layout(edges, layout="force", effort="best", bundle=True, threads=1, backend="cpu")
except KeyboardInterrupt:
    print("interrupted", len(opweave.layout([(0, 1)])))
"""


@pytest.mark.timeout(60)
def test_a_long_call_leaves_python_running_and_gives_way_to_ctrl_c():
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "working\n"
            process.send_signal(signal.SIGINT)
            assert process.stdout.read() == "interrupted 2\n"
            assert process.wait() == 0
        finally:
            process.kill()
