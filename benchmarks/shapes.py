#!/usr/bin/env python3
"""Checks the layered layout on generated graphs of every shape, and exits 1 if a target is missed.

The graphs come from ../shared/shapes.py. A "parse time" is what Graphviz's `gc -n` takes on the same file.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from targets import ROOT, Bench, Target, output_of, report

SMALL, LARGE = 10_000, 100_000
WITHOUT_CROSSINGS = ("tree", "randtree", "grid")
# Graphviz reads deeply nested groups so slowly that its time would be no measure.
PARSED_INSTEAD = {"nest": "short"}
# In parse times, for the kinds that are most like networks.
TIGHTER_LIMITS = {"nas": 0.35, "short": 0.35}


def generate(bench: Bench, kind: str, nodes: int, seed: int = 1) -> Path:
    path = bench.scratch / f"{kind}_{nodes}_{seed}.dot"
    if not path.exists():
        path.write_bytes(output_of([sys.executable, bench.shared / "shapes.py", kind, str(nodes), str(seed)]))
    return path


def score(bench: Bench, graph: Path, *flags: str) -> dict[str, float]:
    drawing = bench.scratch / "drawing.plain"
    subprocess.run(
        [bench.program, graph, "-q", "-Tplain", "-o", drawing, "--backend", "cpu", *flags], check=True
    )
    figures: dict[str, float] = json.loads(output_of([bench.shared / "score/run", "--of", graph, drawing]))
    return figures


def speed(bench: Bench, kind: str) -> Iterator[Target]:
    small, large = (bench.layout_stats(generate(bench, kind, n), "-q")["layout"] for n in (SMALL, LARGE))
    parse_time = bench.seconds(["gc", "-n", generate(bench, PARSED_INSTEAD.get(kind, kind), LARGE)])
    yield Target(f"{kind}, {large:.2f} s", large / parse_time, TIGHTER_LIMITS.get(kind, 1.5), "parse times")
    if large > 0.2:
        yield Target(f"{kind}, ten times the nodes", large / small, 13, "times the time")


def drawing(bench: Bench, kind: str) -> Iterator[Target]:
    figures = score(bench, generate(bench, kind, LARGE))
    faults = sum(figures[key] for key in ("missing", "detached", "overlapping"))
    yield Target(f"{kind}, missing, detached or overlapping", faults, 0, "")
    if kind not in WITHOUT_CROSSINGS:
        return
    crossings = figures["crossings"] + sum(
        score(bench, generate(bench, kind, nodes, seed), "--wrap", wrap)["crossings"]
        for seed, nodes in enumerate((30, 300, 500, 1000, 3000, SMALL, 30_000))
        for wrap in ("auto", "off")
    )
    yield Target(f"{kind}, at eight sizes", crossings, 0, "crossings")


GROUPS = {"speed": speed, "drawing": drawing}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", help="default: all")
    parser.add_argument("--only", action="append", choices=GROUPS)
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/opweave")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of this many")
    options = parser.parse_args()
    for path in (options.program, options.shared / "shapes.py"):
        if not path.exists():
            parser.error(f"{path} is absent")
    listed = output_of([sys.executable, options.shared / "shapes.py", "list"]).decode()
    known = [line.split()[0] for line in listed.splitlines()]
    if unknown := set(options.kinds) - set(known):
        parser.error(f"there is no kind {min(unknown)}; the kinds are {', '.join(known)}")

    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    status = 0
    for kind in options.kinds or known:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(options.program, options.shared, Path(scratch), options.runs)
            for group in options.only or GROUPS:
                status |= report(GROUPS[group](bench, kind))
    return status


if __name__ == "__main__":
    sys.exit(main())
