#!/usr/bin/env python3
"""Checks opweave's speed and memory targets on the corpus in ../shared, and exits 1 if one is missed.

A "parse time" is what Graphviz's `gc -n` takes to read a graph's DOT twin, in the same run.
"""

import argparse
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Command = list[str | Path]


@dataclass
class Target:
    name: str
    measured: float
    limit: float
    unit: str
    at_least: bool = False

    def is_met(self) -> bool:
        return self.measured >= self.limit if self.at_least else self.measured <= self.limit

    def __str__(self) -> str:
        bound = f"{'at least' if self.at_least else 'at most'} {self.limit:g}"
        verdict = "met   " if self.is_met() else "MISSED"
        return f"{verdict} {self.name:<44} {self.measured:8.4g} {self.unit} ({bound})"


def report(targets: Iterable[Target]) -> int:
    """Prints each target as soon as it is measured. Returns the exit status: 1 if any was missed."""
    missed = False
    for target in targets:
        print(target, flush=True)
        missed |= not target.is_met()
    return int(missed)


def output_of(command: Command) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def edit_twin(text: str, edits: int) -> str:
    """Renames every node of a DOT twin, and changes ops, inserts nodes and moves edges."""
    chance = random.Random(0)
    labels = dict(re.findall(r'^(n\d+) \[label="(.*)"\];$', text, re.MULTILINE))
    edges = re.findall(r"^(n\d+) -> (n\d+);$", text, re.MULTILINE)
    names = list(labels)
    for count, index in enumerate(chance.sample(range(len(edges)), edits)):
        tail, head = edges[index]
        if count % 3 == 0:
            labels[head] = "changed"
        elif count % 3 == 1:
            labels[f"new{count}"] = "inserted"
            edges[index] = (f"new{count}", head)
            edges.append((tail, f"new{count}"))
        else:
            edges[index] = (chance.choice(names[: int(head[1:])]), head)
    number = dict(zip(labels, chance.sample(range(len(labels)), len(labels)), strict=True))
    lines = [*text.splitlines()[:2], *(f'm{number[name]} [label="{op}"];' for name, op in labels.items())]
    return "\n".join([*lines, *(f"m{number[tail]} -> m{number[head]};" for tail, head in edges), "}"])


@dataclass
class Bench:
    program: Path
    shared: Path
    scratch: Path
    runs: int

    def seconds(self, command: Command, runs: int | None = None) -> float:
        samples = []
        for _ in range(runs or self.runs):
            start = time.perf_counter()
            output_of(command)
            samples.append(time.perf_counter() - start)
        return statistics.median(samples)

    def stats(self, *arguments: str | Path) -> dict[str, float]:
        """The median of each time in --stats, of the peak memory, and of the whole command as `wall`."""
        path = self.scratch / "stats.json"
        samples = []
        for _ in range(self.runs):
            wall = self.seconds([self.program, *arguments, "--stats", path], runs=1)
            stats = json.loads(path.read_text())
            others = {
                "wall": wall,
                "bytes": stats["peak_rss_bytes"],
                "serial": stats["layout_serial_seconds"],
            }
            samples.append(stats["seconds"] | others)
        return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}

    def layout_stats(self, graph: Path, *flags: str) -> dict[str, float]:
        return self.stats(graph, "-Tplain", "-o", os.devnull, "--backend", "cpu", *flags)

    def info(self, *arguments: str | Path) -> Any:  # noqa: ANN401
        return json.loads(output_of([self.program, *arguments, "--info"]))

    def unpacked(self, name: str) -> Path:
        path = self.scratch / Path(name).stem
        path.write_bytes(output_of(["zstd", "-dc", self.shared / "corpus" / name]))
        return path

    @cached_property
    def twin(self) -> Path:
        return self.unpacked("topology/lstm3000_grad_jaxpr.dot.zst")

    @cached_property
    def parse_time(self) -> float:
        return self.seconds(["gc", "-n", self.twin])


def drawing(bench: Bench) -> Iterator[Target]:
    model = bench.shared / "corpus/large/lstm3000_grad.jaxpr.zst"
    stats = bench.stats(
        model, "--render", bench.scratch / "out.png", "--size", "3840x2160", "--backend", "cpu"
    )
    yield Target("lstm3000_grad to a 4K PNG", stats["wall"] / bench.parse_time, 0.5, "parse times")
    memory = stats["bytes"] / bench.info(model)["nodes"]
    yield Target("lstm3000_grad to a 4K PNG, memory", memory, 900, "bytes a node")
    small = bench.scratch / "small.dot"
    small.write_text("digraph { a -> {b c} -> d -> {e f g} -> h -> i -> j; a -> j }")
    ours, theirs = (
        bench.seconds([program, "-Tsvg", small], runs=21) for program in (str(bench.program), "dot")
    )
    yield Target("10 nodes to SVG", ours / theirs, 1, "times dot's time")


def importing(bench: Bench) -> Iterator[Target]:
    seconds = bench.stats(bench.twin, "--info")["import"]
    yield Target("import DOT", bench.parse_time / seconds, 8, "times gc's speed", at_least=True)
    dot_rate = bench.twin.stat().st_size / seconds
    for name in ("lstm3000_grad.jaxpr", "transformer96_train.mlir", "sampler50.hlo"):
        path = bench.unpacked(f"large/{name}.zst")
        rate = path.stat().st_size / bench.stats(path, "--info")["import"]
        yield Target(f"import {name}", rate / dot_rate, 0.5, "of DOT's bytes a second", at_least=True)


def structure(bench: Bench) -> Iterator[Target]:
    for path in sorted((bench.shared / "corpus/large").iterdir()):
        name = path.name.split(".")[0]
        share = 100 * bench.info(path, "--collapse", "repeats")["nodes"] / bench.info(path)["nodes"]
        yield Target(f"{name} rolled up", share, 1 if name == "lstm3000_grad" else 10, "% of its nodes")
    edited = bench.scratch / "edited.dot"
    for edits in (10, 1000):
        edited.write_text(edit_twin(bench.twin.read_text(), edits))
        info = bench.info("diff", bench.twin, edited)
        changes = info["added"] + info["removed"] + info["changed"]
        yield Target(f"diff, {edits} edits", changes, edits, "changes", at_least=True)
        yield Target(f"diff, {edits} edits", changes, 2 * edits, "changes")
        stats = bench.stats("diff", bench.twin, edited, "--info")
        yield Target(f"diff, {edits} edits", stats["diff"] / stats["import"], 2, "times both imports")


def overview(bench: Bench) -> Iterator[Target]:
    folders = ("models", "public/hlo", "corpus/medium", "corpus/large")
    graphs = {".pt2", ".onnx", ".hlo", ".mlir", ".jaxpr"}
    for path in sorted(path for folder in folders for path in (bench.shared / folder).iterdir()):
        if graphs.isdisjoint(path.suffixes):
            continue
        name = path.name.removesuffix(".zst")
        drawing = json.loads(output_of([bench.program, path, "--overview", "-Tjson"]))
        nodes = bench.info(path, "--overview")["nodes"]
        yield Target(f"{name}, overview", nodes, 8, "nodes", at_least=True)
        yield Target(f"{name}, overview", nodes, 60, "nodes")
        _, _, width, height = map(float, drawing["bb"].split(","))
        sizes = [op["size"] for item in drawing["objects"] for op in item.get("_ldraw_", []) if "size" in op]
        pixels = statistics.median(sizes) * min(1920 / width, 1080 / height)
        yield Target(f"{name}, median text", pixels, 11, "px", at_least=True)
        stats = bench.stats(path, "--overview", "--info")
        analyses = stats["architecture"] + stats["repeats"]
        yield Target(f"{name}, all analyses", analyses / stats["import"], 2, "times its import")


def viewer(bench: Bench) -> Iterator[Target]:
    model = bench.shared / "corpus/large/lstm3000_grad.jaxpr.zst"
    large, small = (
        json.loads(output_of([bench.program, "bench", "--frames", path, "--json"]))
        for path in (model, bench.shared / "corpus/medium/lstm32_grad.jaxpr")
    )
    frames = large["frames"]
    yield Target("lstm3000_grad, p95 frame", frames["p95_ms"], 100, "ms")
    ratio = frames["p95_ms"] / small["frames"]["p95_ms"]
    yield Target("lstm3000_grad, p95 frame", ratio, 2, "times lstm32_grad's")
    yield Target("lstm3000_grad, a frame", frames["max_primitives"], frames["primitive_cap"], "primitives")
    yield Target("lstm3000_grad, slowest pick", large["picks"]["max_ms"], 1000 / 60, "ms")
    yield Target("lstm3000_grad, p95 search keystroke", large["keystrokes"]["p95_ms"], 1000 / 60, "ms")
    saved = bench.scratch / "saved.opw"
    made, opened = (
        sum(stats[step] for step in ("import", "style", "layout"))
        for stats in (bench.stats(model, "--save", saved), bench.stats(saved, "-Tplain", "-o", os.devnull))
    )
    yield Target("lstm3000_grad, opening its .opw", opened / made, 0.2, "of importing and laying it out")


def layered(bench: Bench) -> Iterator[Target]:
    def rate(graph: Path) -> float:
        return float(bench.info(graph)["ops_total"] / bench.layout_stats(graph)["layout"])

    model = bench.shared / "corpus/large/lstm3000_grad.jaxpr.zst"
    for name, graph in (("lstm3000_grad", model), ("its twin", bench.twin)):
        seconds = bench.layout_stats(graph)["layout"]
        yield Target(f"layered layout of {name}", seconds / bench.parse_time, 0.15, "parse times")
    one, two = (bench.layout_stats(model, "--threads", count) for count in ("1", "2"))
    yield Target("two threads", one["layout"] / two["layout"], 1.6, "times as fast as one", at_least=True)
    yield Target("the serial share", one["serial"] / one["layout"], 0.02, "of the one-thread time")
    best = rate(model)
    for path in sorted(set((bench.shared / "corpus/large").iterdir()) - {model}):
        share = rate(path) / best
        yield Target(path.name.split(".")[0], share, 0.5, "of lstm3000_grad's ops a second", at_least=True)


def scaling(bench: Bench) -> Iterator[Target]:
    command: Command = [
        bench.program,
        "bench",
        "--sizes",
        "5k,50k,500k,5M",
        "--backend",
        "cpu",
        "--json",
        "-",
    ]
    results = json.loads(output_of([*command, "--runs", str(bench.runs)]))["results"]
    for small, large in itertools.pairwise(results):
        if small["graph"] == large["graph"]:
            ratio = large["seconds"]["median"] / small["seconds"]["median"]
            yield Target(
                f"{large['graph']}, from {small['ops']:,} to {large['ops']:,} ops", ratio, 12, "times"
            )


def force(bench: Bench) -> Iterator[Target]:
    smaller = bench.unpacked("topology/lstm256_grad_jaxpr.dot.zst")
    flags = ("--layout", "force", "-Goverlap=true")
    more, less = bench.layout_stats(bench.twin, *flags), bench.layout_stats(smaller, *flags)
    ratio = bench.info(bench.twin)["nodes"] / bench.info(smaller)["nodes"]
    yield Target(
        "force layout, 10 times the nodes", more["layout"] / less["layout"] * 10 / ratio, 13, "times"
    )
    extra_nodes = bench.info(bench.twin)["nodes"] * (1 - 1 / ratio)
    yield Target("force layout, memory", (more["bytes"] - less["bytes"]) / extra_nodes, 1000, "bytes a node")
    bundled = bench.layout_stats(bench.twin, *flags, "--bundle")
    yield Target("bundling lstm3000_grad", bundled["bundle"] / more["layout"], 1, "force layouts")
    theirs = bench.seconds(["sfdp", "-q", "-Goverlap=true", "-Tplain", smaller], runs=1)
    yield Target(
        "force layout of lstm256_grad", theirs / less["wall"], 120, "times sfdp's speed", at_least=True
    )


GROUPS: dict[str, Callable[[Bench], Iterator[Target]]] = {
    "drawing": drawing,
    "layered": layered,
    "scaling": scaling,
    "force": force,
    "import": importing,
    "structure": structure,
    "overview": overview,
    "viewer": viewer,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", action="append", choices=GROUPS, help="default: all")
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/opweave")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of this many")
    options = parser.parse_args()
    for path in (options.program, options.shared / "corpus"):
        if not path.exists():
            parser.error(f"{path} is absent")

    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.program, options.shared, Path(scratch), options.runs)
        return report(target for group in options.only or GROUPS for target in GROUPS[group](bench))


if __name__ == "__main__":
    sys.exit(main())
