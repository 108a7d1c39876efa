#!/usr/bin/env python3
"""Scores opweave's drawings of the corpus in ../shared beside Graphviz's, and exits 1 if a target is missed.

Graphviz runs here too, within a time limit. Where it does not finish, and for the peers that are not
installed, the figures are the corpus's own.
"""

import argparse
import csv
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from targets import ROOT, Command, Target, output_of, report

Figures = dict[str, float]
COMPARED = {"crossings": 0.45, "ink": 0.45, "area": 0.5}


@dataclass
class Judge:
    program: Path
    shared: Path
    scratch: Path
    most_nodes: int
    peer_seconds: float

    def score(self, command: Command, *options: str | Path, seconds: float | None = None) -> Figures:
        """Scores what the command prints. Empty if it takes longer than `seconds`."""
        drawing = self.scratch / "drawing.plain"
        start = time.perf_counter()
        try:
            with drawing.open("wb") as file:
                subprocess.run(command, check=True, stdout=file, timeout=seconds)
        except subprocess.TimeoutExpired:
            return {}
        elapsed = time.perf_counter() - start
        return {**json.loads(output_of([self.shared / "score/run", *options, drawing])), "seconds": elapsed}

    def ours(self, graph: Path, *flags: str) -> Command:
        return [self.program, graph, "-Tplain", "--backend", "cpu", *flags]

    def twins(self) -> Iterator[Path]:
        texts = {
            path.stem: output_of(["zstd", "-dc", path]) for path in self.shared.glob("corpus/topology/*.zst")
        }
        for name, text in sorted(texts.items(), key=lambda item: len(item[1])):
            if text.count(b"label=") <= self.most_nodes:
                (self.scratch / name).write_bytes(text)
                yield self.scratch / name

    def matrices(self) -> Iterator[Path]:
        for matrix in sorted(self.shared.glob("public/matrix-market/*.mtx")):
            rows = [line.split() for line in matrix.read_text().splitlines() if not line.startswith("%")]
            edges = [f"n{row[0]} -> n{row[1]};" for row in rows[1:] if row[0] != row[1]]
            path = self.scratch / f"{matrix.stem}.dot"
            path.write_text("\n".join(["digraph {", *edges, "}"]))
            yield path

    def recorded(self, table: str, graph: Path, keys: list[str]) -> list[Figures]:
        with (self.shared / "corpus" / table).open() as file:
            rows = [row for row in csv.DictReader(file, delimiter="\t") if row["graph"] == graph.stem]
        return [{key: float(row[key]) for key in keys} for row in rows if row["status"] == "ok"]


def show(graph: Path, keys: list[str], ours: Figures, peer: str, theirs: Figures) -> None:
    cells = [f"{key} {ours[key]:.4g} ({f'{theirs[key]:.4g}' if key in theirs else '-'})" for key in keys]
    print(f"{graph.stem:32} ours ({peer}): {', '.join(cells)}", flush=True)


def layered(judge: Judge) -> Iterator[Target]:
    ratios: dict[str, list[float]] = {key: [] for key in COMPARED}
    faults, ambiguous = 0.0, 0.0
    for twin in judge.twins():
        straight, folded = (
            judge.score(judge.ours(twin, "--fold", fold, "--wrap", "off"), "--of", twin)
            for fold in ("off", "on")
        )
        faults += straight["upward"]
        for drawing in (straight, folded):
            faults += sum(drawing[key] for key in ("missing", "detached", "crowded", "pierced"))
            ambiguous = max(ambiguous, 100 * drawing["ambiguous"] / drawing["ink"])
        peers = judge.recorded("peers_layered.tsv", twin, list(COMPARED))
        dot = judge.score(["dot", "-q", "-Tplain", twin], seconds=judge.peer_seconds) if peers else {}
        show(twin, [*COMPARED, "seconds"], straight, "dot", dot)
        for key in COMPARED if peers else ():
            ratios[key].append((straight[key] + 10) / (min(peer[key] for peer in [*peers, dot] if peer) + 10))
    yield Target("missing, detached, crowded, upward or pierced", faults, 0, "")
    yield Target("ambiguous, worst graph", ambiguous, 1, "% of ink")
    for key, limit in COMPARED.items():
        yield Target(
            f"{key}, geometric mean", statistics.geometric_mean(ratios[key]), limit, "of the best peer's"
        )
        yield Target(f"{key}, worst graph", max(ratios[key]), 1.3, "of the best peer's")


def whole_map(judge: Judge) -> Iterator[Target]:
    """How well the default drawing of each model and dump fills a 4K picture."""
    folders = ("public/hlo", "models", "corpus/medium", "corpus/large", "corpus/topology")
    fits, shapes, faults = [], [], 0.0
    for graph in sorted(path for folder in folders for path in (judge.shared / folder).iterdir()):
        if graph.is_dir() or {".json", ".md"} & set(graph.suffixes):
            continue
        drawing = judge.score(judge.ours(graph))
        if drawing["nodes"] <= 500:
            continue
        fits.append(drawing["node_px_4k"] * math.sqrt(drawing["nodes"]))
        shapes.append(drawing["width"] / drawing["height"])
        faults += sum(drawing[key] for key in ("detached", "overlapping", "crowded"))
        print(f"{graph.name:40} fit {fits[-1]:.0f}, {shapes[-1]:.2f} times as wide as tall", flush=True)
    yield Target("detached, overlapping or crowded", faults, 0, "")
    yield Target("node_px_4k x sqrt(nodes), worst graph", min(fits), 350, "", at_least=True)
    yield Target("width, narrowest drawing", min(shapes), 1.3, "heights", at_least=True)
    yield Target("width, widest drawing", max(shapes), 2.3, "heights")


def force(judge: Judge) -> Iterator[Target]:
    keys = ["stress", "neighbourhood"]
    for title, graphs in (("twins", judge.twins()), ("Matrix Market", judge.matrices())):
        ratios: dict[str, list[float]] = {key: [] for key in keys}
        overlapping = 0.0
        for graph in graphs:
            ours = judge.score(judge.ours(graph, "--layout", "force", "-Goverlap=true"), "--force")
            overlapping += judge.score(judge.ours(graph, "--layout", "force"), "--force")["overlapping"]
            sfdp = judge.score(
                ["sfdp", "-q", "-Tplain", "-Goverlap=true", graph], "--force", seconds=judge.peer_seconds
            )
            if sfdp and ours["nodes"] >= 29_000:
                yield Target(
                    f"{graph.stem}, speed",
                    sfdp["seconds"] / ours["seconds"],
                    20,
                    "times sfdp's",
                    at_least=True,
                )
            sfdp = sfdp or next(iter(judge.recorded("peers_force.tsv", graph, keys)), {})
            show(graph, [*keys, "seconds"], ours, "sfdp", sfdp)
            for key in keys if sfdp else ():
                ratios[key].append(ours[key] / sfdp[key])
        yield Target(f"{title}, overlapping", overlapping, 0, "nodes")
        for key in keys:
            mean = statistics.geometric_mean(ratios[key])
            yield Target(f"{title}, {key}", mean, 1, "of sfdp's", at_least=key == "neighbourhood")


def bundling(judge: Judge) -> Iterator[Target]:
    chance = random.Random(1)
    centres = [(chance.uniform(0, 10_000), chance.uniform(0, 10_000)) for _ in range(14)]
    points = [(chance.gauss(x, 300), chance.gauss(y, 300)) for x, y in centres for _ in range(60)]
    nodes = [f'n{v} [pos="{x:.0f},{y:.0f}"];' for v, (x, y) in enumerate(points)]
    edges = ["n{} -> n{};".format(*chance.sample(range(len(points)), 2)) for _ in range(4000)]
    graph = judge.scratch / "clusters.dot"
    graph.write_text("\n".join(["digraph {", "node [shape=point];", *nodes, *edges, "}"]))
    figures = judge.score(judge.ours(graph, "-Kneato", "-n", "--bundle"), "--force")
    yield Target("4,000 edges between 14 clusters, ink_ratio", figures["ink_ratio"], 0.4, "")
    yield Target("4,000 edges between 14 clusters, distortion", figures["distortion"], 1.25, "")


SUITES: dict[str, Callable[[Judge], Iterator[Target]]] = {
    "layered": layered,
    "map": whole_map,
    "force": force,
    "bundling": bundling,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/opweave")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--only", choices=list(SUITES), action="append")
    parser.add_argument("--most-nodes", type=int, default=sys.maxsize, help="leave out larger graphs")
    parser.add_argument(
        "--peer-seconds", type=float, default=45, help="how long Graphviz may take on a graph"
    )
    options = parser.parse_args()
    if not (options.shared / "corpus").is_dir():
        parser.error(f"there is no corpus in {options.shared}")
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(
            options.program, options.shared, Path(scratch), options.most_nodes, options.peer_seconds
        )
        targets = [target for name in options.only or SUITES for target in SUITES[name](judge)]
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
