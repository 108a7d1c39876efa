#!/usr/bin/env python3
"""Checks the CUDA back end under the simulator in ../shared, and exits 1 if a target is missed.

The simulator compares bytes and counts work. Its times are not measured: they come from a rough model of
an H100.
"""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shapes import generate
from targets import ROOT, Bench, Target, output_of, report

LARGEST = "lstm3000_grad"


@dataclass
class Run:
    equals_cpu: bool
    milliseconds: float
    launches: float
    megabytes_up: float
    lanes: float
    host_share: float


def simulate(bench: Bench, graph: Path, *flags: str, seed: int = 0) -> Run:
    counts, stats = bench.scratch / "simulator.txt", bench.scratch / "stats.json"
    counts.unlink(missing_ok=True)
    arguments: list[str | Path] = [bench.program, graph, "-q", "-Tplain", "--stats", stats, *flags]
    simulator: list[str | Path] = [bench.shared / "cudasim/run", "--seed", str(seed), "--report", counts]
    drawing = output_of([*simulator, *arguments, "--backend", "cuda"])
    host_seconds = json.loads(stats.read_text())["layout_host_seconds"]
    equals_cpu = drawing == output_of([*arguments, "--backend", "cpu"])
    text = counts.read_text()
    totals = {key: float(value) for key, value in re.findall(r"^(\w+) +([\d.]+)$", text, re.MULTILINE)}
    kernels = next(line.split() for line in text.splitlines() if line.endswith("(all)"))
    return Run(
        equals_cpu=equals_cpu,
        milliseconds=totals["MODEL_total_us"] / 1000,
        launches=totals["launches"],
        megabytes_up=totals["bytes_host_to_device"] / 1e6,
        lanes=float(kernels[3]),
        host_share=host_seconds / json.loads(stats.read_text())["seconds"]["layout"],
    )


def twins(bench: Bench, folder: str) -> Iterator[tuple[str, Path]]:
    files = json.loads((bench.shared / "corpus/manifest.json").read_text())["files"]
    for name, entry in files.items():
        if name.startswith(f"{folder}/"):
            yield Path(name).name.split(".")[0], bench.shared / "corpus" / entry["topology"]


def common_targets(name: str, run: Run, milliseconds: float) -> Iterator[Target]:
    share = 1 if name.startswith(LARGEST) else 0.5
    yield Target(name, not run.equals_cpu, 0, "drawings unlike the CPU's")
    yield Target(name, run.milliseconds, share * milliseconds, "ms, modelled")
    yield Target(name, run.launches, 2000, "launches")
    yield Target(name, run.megabytes_up, share * 40, "MB uploaded")
    yield Target(name, run.host_share, 1 / 3, "of the CPU's layout left on the host")


def seeds(bench: Bench) -> Iterator[Target]:
    for name, twin in twins(bench, "medium"):
        unlike = sum(not simulate(bench, twin, seed=seed).equals_cpu for seed in range(1, bench.runs + 1))
        yield Target(name, unlike, 0, "seeds that differ from the CPU")


def layered(bench: Bench) -> Iterator[Target]:
    for name, twin in twins(bench, "large"):
        run = simulate(bench, twin)
        yield from common_targets(f"{name}, layered", run, 30)
        yield Target(f"{name}, layered", run.lanes, 40, "% of lanes in use", at_least=True)
    run = simulate(bench, generate(bench, "long", 100_000))
    yield Target("long, layered", not run.equals_cpu, 0, "drawings unlike the CPU's")
    yield Target("long, layered", run.milliseconds, 100, "ms, modelled")


def force(bench: Bench) -> Iterator[Target]:
    for name, twin in twins(bench, "large"):
        yield from common_targets(f"{name}, force", simulate(bench, twin, "--layout", "force"), 100)


GROUPS = {"seeds": seeds, "layered": layered, "force": force}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", action="append", choices=GROUPS, help="default: all")
    parser.add_argument("--program", type=Path, default=ROOT / "build/sim/opweave", help="made by ./dev sim")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--seeds", type=int, default=3, help="how many orders of the device's threads to try")
    options = parser.parse_args()
    for path in (options.program, options.shared / "cudasim/run"):
        if not path.exists():
            parser.error(f"{path} is absent")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.program, options.shared, Path(scratch), options.seeds)
        return report(target for group in options.only or GROUPS for target in GROUPS[group](bench))


if __name__ == "__main__":
    sys.exit(main())
