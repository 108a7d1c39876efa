"""Runs the program, and drives a page as a user would."""

import contextlib
import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[3]
SHARED = ROOT.parent / "shared"
CHROMIUM_FLAGS = [
    "--no-sandbox",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


def program():
    if "OPWEAVE_PROGRAM" in os.environ:
        return os.environ["OPWEAVE_PROGRAM"]
    from opweave._program import PROGRAM

    return PROGRAM


def run(*arguments):
    return subprocess.run([program(), *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout


@contextlib.contextmanager
def serving(*arguments, **how):
    """Gives the server's URL, and checks that it was still running at the end."""
    command = [program(), "serve", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **how) as server:
        try:
            yield server.stdout.readline().strip()
            assert server.poll() is None
        finally:
            server.kill()


def write_graph(path, nodes):
    Path(path).write_text(json.dumps({"format": "opweave-graph", "version": 1, "nodes": nodes}))
    return Path(path)


def write_chain(path, ops):
    nodes = [
        {"id": f"n{i}", "name": f"n{i}", "op": op, "operands": [f"n{i - 1}"] * (i > 0)}
        for i, op in enumerate(ops)
    ]
    return write_graph(path, nodes)


def write_mlp(path, blocks):
    """A residual network of seven nodes for each block."""
    nodes = [{"id": "out-1", "name": "x", "op": "input", "kind": "input", "type": "f32[8,64]"}]
    for i in range(blocks):
        for name in ("u", "v"):
            nodes.append({"id": f"{name}{i}", "op": "parameter", "kind": "parameter", "type": "f32[64,64]"})
        for name, op, operands in [
            ("norm", "layer_norm", [f"out{i - 1}"]),
            ("up", "matmul", [f"norm{i}", f"u{i}"]),
            ("act", "gelu", [f"up{i}"]),
            ("down", "matmul", [f"act{i}", f"v{i}"]),
            ("out", "add", [f"out{i - 1}", f"down{i}"]),
        ]:
            nodes.append({"id": f"{name}{i}", "op": op, "type": "f32[8,64]", "operands": operands})
    nodes.append(
        {"id": "y", "op": "output", "kind": "output", "type": "f32[8,64]", "operands": [f"out{blocks - 1}"]}
    )
    return write_graph(path, [{"name": node["id"], **node} for node in nodes])


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def changed(before, after):
    """The number of pixels that differ clearly."""
    return int((abs(before - after).max(axis=2) > 24).sum())


class Tab:
    def __init__(self, page):
        self.page = page
        self.requests, self.errors = [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))

    def open(self, place):
        self.page.goto(place.absolute().as_uri() if isinstance(place, Path) else place)
        self.page.evaluate("opweave.ready")
        return self.rest()

    def until(self, condition):
        """Waits for a condition on `state`. The page's policy forbids what wait_for_function does."""
        return self.page.evaluate(
            f"""async () => {{
              const end = Date.now() + 90000;
              for (; Date.now() < end; await new Promise(requestAnimationFrame)) {{
                const state = opweave.state();
                if ({condition}) return state;
              }}
              throw new Error(JSON.stringify(opweave.state()));
            }}"""
        )

    def rest(self, condition="true"):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return self.until(f"state.atRest && ({condition})")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.rest()

    def place_of(self, query):
        return self.page.evaluate("(query) => opweave.locate(query)", query)[0]

    def centre_of(self, query):
        place = self.place_of(query)
        return place["x"] + place["width"] / 2, place["y"] + place["height"] / 2

    def picture(self, clip=None):
        return pixels(self.page.screenshot(clip=clip))

    def written(self, format):
        return self.page.evaluate(
            "async (name) => new TextDecoder().decode(await opweave.write(name))", format
        )

    def drop(self, *paths):
        """As the browser's own interface does it."""
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": [str(Path(path).absolute()) for path in paths], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})
