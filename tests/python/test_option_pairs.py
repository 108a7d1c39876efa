"""Every option beside every other: all front ends draw the same, or all refuse."""

import itertools
import os
import subprocess
import warnings
from pathlib import Path

import pytest
from support import ATTENTION

import opweave
from opweave import _engine
from opweave._options import arguments_for
from opweave._program import PROGRAM

VIEWER_MODEL = os.environ.get("OPWEAVE_VIEWER_MODEL")

CHOICES = [
    ("size", (900, 500)),
    ("legend", False),
    ("layout", "force"),
    ("layout", "hybrid"),
    ("bundle", True),
    ("bundle_strength", 0.4),
    ("pull", 0.5),
    ("fold", True),
    ("wrap", True),
    ("effort", "fast"),
    ("seed", 3),
    ("dim", {"batch": 4}),
    ("overview", True),
    ("budget", 9),
    ("open", "op:tanh"),
    ("tidy", True),
    ("collapse", "repeats"),
    ("collapse", "depth=1"),
    ("hide", "kind:constant"),
    ("focus", "op:dot_general"),
    ("radius", 1),
    ("per_user", "kind:input"),
    ("nodes", "both"),
    ("nodes", "values"),
    ("expand", True),
    ("style", "size"),
    ("color_by", "flops"),
    ("data", "times.csv"),
    ("graph_attr", {"rankdir": "LR"}),
    ("node_attr", {"shape": "circle"}),
    ("edge_attr", {"color": "red"}),
    ("keep_positions", True),
]
# These choose a machine, a file's contents or a trace, and have tests of their own.
OTHERS = {"renderer", "backend", "device", "threads", "drawn_only", "profile", "profile_run"}


def test_every_option_is_among_the_choices():
    assert {option.keyword for option in _engine.OPTIONS} - {""} == OTHERS | dict(CHOICES).keys()


def run(*command):
    return subprocess.run(command, capture_output=True)


@pytest.mark.parametrize("first", range(len(CHOICES) - 1), ids=lambda index: CHOICES[index][0])
def test_each_pair(first, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("state").absolute()))
    warnings.simplefilter("ignore", opweave.OpweaveWarning)
    Path("times.csv").write_text("name,time\nsoftmax,5\n")
    opweave.draw(ATTENTION, collapse="repeats", effort="fast").save("saved.opw")
    Path("placed.dot").write_text(opweave.draw(ATTENTION, effort="fast").to_dot())
    # The sources take turns, so that each option meets all three.
    sources = itertools.islice(itertools.cycle([ATTENTION, "saved.opw", "placed.dot"]), first, None)
    for second, source in zip(CHOICES[first + 1 :], sources, strict=False):
        options = dict([CHOICES[first], second])
        flags = arguments_for(options) + (["--data=times.csv"] if "data" in options else [])
        command = run(PROGRAM, source, *flags, "-Tsvg")
        try:
            drawing = opweave.draw(source, **options)
            svg = drawing.to_bytes("svg")
        except (opweave.InputError, opweave.UsageError) as error:
            assert command.returncode == (1 if isinstance(error, opweave.InputError) else 2), (source, flags)
            continue
        assert command.stdout == svg, (source, flags, command.stderr)
        assert opweave.draw(drawing.save("pair.opw")).to_bytes("plain") == drawing.to_bytes("plain"), (
            source,
            flags,
        )
        if VIEWER_MODEL:
            assert run(VIEWER_MODEL, "viewer.plain", source, *flags).returncode == 0, (source, flags)
            assert Path("viewer.plain").read_bytes() == drawing.to_bytes("plain"), (source, flags)
