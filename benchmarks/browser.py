#!/usr/bin/env python3
"""Checks the browser viewer's targets in Chromium, beside Netron, and exits 1 if one is missed.

It needs Debian's chromium, the Python packages playwright and netron, and the corpus in ../shared.
"""

import argparse
import contextlib
import hashlib
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import netron
from playwright.sync_api import Page, Playwright, sync_playwright
from targets import ROOT, Target, output_of, report

FLAGS = [
    "--no-sandbox",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
RESNET, BERT = "medium/resnet50_torchscript.onnx", "medium/bert_torchscript.onnx"
SMALL_LSTM, LSTM = "medium/lstm32_grad.jaxpr", "large/lstm3000_grad.jaxpr.zst"

REST = """async (file) => {
  await opweave.ready;
  for (let calm = 0; calm < 3; await new Promise(requestAnimationFrame)) {
    const state = opweave.state(), isOpen = !file || state.file?.startsWith(file);
    if (state.atRest && !isOpen && state.notices.length) throw new Error(state.notices[0]);
    calm = state.atRest && isOpen ? calm + 1 : 0;
  }
  return opweave.state();
}"""

# Zooms from the whole map in to 300% and out again, at three places. Reading a pixel waits for the frame.
FLY = """async () => {
  const canvas = document.querySelector("canvas"), gl = canvas.getContext("webgl2"), times = [], steps = 25;
  const step = Math.log(3 / opweave.state().zoom) / steps;
  for (const [clientX, clientY] of [[300, 400], [700, 550], [1100, 700]])
    for (let i = 0; i < 2 * steps; i++) {
      const start = performance.now(), deltaY = (i < steps ? -100 : 100) * step / 2;
      const turn = { clientX, clientY, deltaY, ctrlKey: true };
      for (const _ of [0, 1]) canvas.dispatchEvent(new WheelEvent("wheel", turn));
      await new Promise(requestAnimationFrame);
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      times.push(performance.now() - start);
    }
  return times;
}"""

HASH = """async () => {
  const hash = await crypto.subtle.digest("SHA-256", await opweave.write("plain"));
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}"""


@dataclass
class Bench:
    playwright: Playwright
    program: Path
    shared: Path
    scratch: Path
    runs: int

    @contextlib.contextmanager
    def tab(self) -> Iterator[Page]:
        """In a new browser, which has compiled and cached nothing."""
        browser = self.playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_context(viewport={"width": 1920, "height": 1080}).new_page()
        page.set_default_timeout(60_000)
        page.wait_for_timeout(1500)  # Its own start keeps both cores busy for a while.
        yield page
        browser.close()

    def html(self, name: str, *flags: str) -> Path:
        output_of(
            [self.program, self.shared / "corpus" / name, "--render", self.scratch / "page.html", *flags]
        )
        return self.scratch / "page.html"

    def our_seconds(self, name: str, *flags: str) -> float:
        """From nothing but the model's file: writing the page counts too."""
        with self.tab() as page:
            start = time.perf_counter()
            page.goto(self.html(name, *flags).as_uri())
            page.evaluate("opweave.ready")
            page.screenshot()
            return time.perf_counter() - start

    def netron_seconds(self, name: str) -> float:
        host, port = netron.start(str(self.shared / "corpus" / name), ("127.0.0.1", 0), browse=False)
        with self.tab() as page:
            # With this, it asks no other host whether it must show a notice first.
            page.context.add_cookies([{"name": "consent", "value": "1", "url": f"http://{host}:{port}"}])
            start = time.perf_counter()
            page.goto(f"http://{host}:{port}")
            page.wait_for_selector("body.default .graph-node", state="attached")
            page.screenshot()
            seconds = time.perf_counter() - start
        netron.stop()
        return seconds

    def first_pictures(self) -> Iterator[Target]:
        peer = {
            name: statistics.median(self.netron_seconds(name) for _ in range(self.runs))
            for name in (RESNET, BERT)
        }
        for name, flags, against, limit in [
            (RESNET, [], RESNET, 1),
            (BERT, [], BERT, 0.5),
            (LSTM, [], BERT, 1),
            (LSTM, ["--layout=layered"], BERT, 1),
        ]:
            ours = statistics.median(self.our_seconds(name, *flags) for _ in range(self.runs))
            label = f"{Path(name).name.partition('.')[0]}{', whole map' if flags else ''}"
            yield Target(
                f"first picture, {label}",
                ours / peer[against],
                limit,
                f"of Netron's ({ours:.2f} s, {peer[against]:.2f} s)",
            )

    def sizes(self) -> Iterator[Target]:
        for name, limit in [("medium/densenet121_torchscript.onnx", 4), (SMALL_LSTM, 4), (LSTM, 12)]:
            for flags in ([], ["--layout=layered"]):
                label = f"{Path(name).name.partition('.')[0]}{', whole map' if flags else ''}"
                yield Target(f"size, {label}", self.html(name, *flags).stat().st_size / 1e6, limit, "MB")

    def frames(self) -> Iterator[Target]:
        times = []
        for name in (SMALL_LSTM, LSTM):
            with self.tab() as page:
                page.goto(self.html(name, "--layout=layered").as_uri())
                page.evaluate(REST)
                page.wait_for_timeout(2000)
                times.append(statistics.quantiles(page.evaluate(FLY), n=20))
        for label, index in [("median", 9), ("p95", 18)]:
            small, large = times[0][index], times[1][index]
            yield Target(
                f"frames of lstm3000_grad, {label}",
                large / small,
                2,
                f"of lstm32_grad's ({large:.0f} ms, {small:.0f} ms)",
            )

    def layouts(self) -> Iterator[Target]:
        """Each file is dropped on the empty page, which reads it and lays out its overview and its map."""
        output_of([self.program, "--render", self.scratch / "index.html"])
        files = [
            file
            for size in ("small", "medium", "large")
            for file in sorted((self.shared / "corpus" / size).iterdir())
        ]
        files += [
            file for file in sorted((self.shared / "models").glob("*.zst")) if ".json" not in file.suffixes
        ]
        different = 0
        with self.tab() as page:
            # Playwright would miss a dialog that opens just as it begins to listen.
            page.on("filechooser", lambda _: None)
            for file in files:
                page.goto("about:blank")
                page.goto((self.scratch / "index.html").as_uri())
                page.evaluate(REST)
                with page.expect_file_chooser() as chooser:
                    page.keyboard.press("Control+o")
                chooser.value.set_files(file)
                for flags in (["--overview"], []) if page.evaluate(REST, file.name)["overview"] else ([],):
                    native = output_of([self.program, "-q", file, "-Tplain", *flags])
                    if page.evaluate(HASH) != hashlib.sha256(native).hexdigest():
                        print("differs:", file.name, *flags, flush=True)
                        different += 1
                    if flags:
                        page.keyboard.press("0")
                        page.evaluate(REST)
        yield Target(f"layouts that are not native, in {len(files)} files", different, 0, "")


def main() -> int:
    parts = ("first_pictures", "sizes", "frames", "layouts")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/opweave")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", action="append", choices=parts)
    options = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        bench = Bench(playwright, options.program, options.shared.resolve(), Path(scratch), options.runs)
        return report(target for part in options.only or parts for target in getattr(bench, part)())


if __name__ == "__main__":
    sys.exit(main())
