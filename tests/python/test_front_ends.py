"""The command line, Python and the viewer's model make the same document from the same recipe."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from support import ATTENTION

import opweave

VIEWER_MODEL = os.environ.get("OPWEAVE_VIEWER_MODEL")

RECIPES = [
    ([ATTENTION], {}, []),
    (
        [ATTENTION],
        {"collapse": ["repeats", "depth=2"], "hide": "kind:constant", "data": "times.csv", "style": "size"},
        [
            "--collapse=repeats",
            "--collapse=depth=2",
            "--hide=kind:constant",
            "--data=times.csv",
            "--style=size",
        ],
    ),
    ([ATTENTION], {"layout": "force", "bundle": True, "seed": 2}, ["--layout=force", "--bundle", "--seed=2"]),
    ([ATTENTION], {"overview": True, "open": "op:tanh"}, ["--overview", "--open=op:tanh"]),
    (["neato.dot"], {"node_attr": {"shape": "box"}}, ["-Nshape=box"]),
    (["saved.opw"], {}, []),
    (["saved.opw"], {"graph_attr": {"rankdir": "LR"}}, ["-Grankdir=LR"]),
    (["saved.opw"], {"style": "dark"}, ["--style=dark"]),
    (["saved.opw"], {"expand": True}, ["--expand"]),
    (
        [ATTENTION, "changed.jaxpr"],
        {"collapse": "repeats", "style": "types"},
        ["--collapse=repeats", "--style=types"],
    ),
]


@pytest.mark.parametrize(("files", "options", "flags"), RECIPES)
def test_every_front_end_makes_the_same_document(files, options, flags, monkeypatch):
    if not VIEWER_MODEL:
        pytest.skip("OPWEAVE_VIEWER_MODEL does not name the program opweave_drive_viewer_model")
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("state").absolute()))
    warnings.filterwarnings("ignore", "the .opw file also holds")
    Path("neato.dot").write_text("graph { layout=neato; a -- b -- c -- d -- a }")
    Path("changed.jaxpr").write_text(ATTENTION.read_text().replace("tanh", "erf"))
    Path("times.csv").write_text("name,time\nsoftmax,5\n")
    opweave.draw(ATTENTION, collapse="repeats", effort="fast").save("saved.opw")
    arguments = [*(["diff"] if len(files) == 2 else []), *files, *flags]

    drawing = (opweave.diff if len(files) == 2 else opweave.draw)(*files, **options)
    for format in ("svg", "opw"):
        subprocess.run(
            [sys.executable, "-m", "opweave", *arguments, "--render", f"command.{format}"], check=True
        )
        assert drawing.to_bytes(format) == Path(f"command.{format}").read_bytes()
    # The viewer's .opw file also has its camera, so it is compared by what it holds.
    for format in ("svg", "opw"):
        subprocess.run([VIEWER_MODEL, f"viewer.{format}", *arguments], check=True)
    assert Path("viewer.svg").read_bytes() == Path("command.svg").read_bytes()
    for again in ({}, {"expand": True}):
        assert opweave.draw("viewer.opw", **again).to_svg() == opweave.draw("command.opw", **again).to_svg()


def test_saving_what_is_collapsed_says_so():
    with pytest.warns(opweave.OpweaveWarning, match="drawn_only leaves that out"):
        whole = opweave.draw(ATTENTION, collapse="depth=1").save("whole.opw")
    bare = opweave.draw(ATTENTION, collapse="depth=1", drawn_only=True).save("bare.opw")
    assert len(opweave.draw(whole, expand=True).nodes) == 116
    assert len(opweave.draw(bare, expand=True).nodes) == len(opweave.draw(whole).nodes) < 116
