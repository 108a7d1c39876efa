import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from support import ATTENTION, EXAMPLES

import opweave


@pytest.fixture(scope="module")
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def desktop(screen, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", screen)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def assert_shows(viewer, title):
    """A window takes its file's name once the graph is on screen."""
    try:
        deadline = time.monotonic() + 60
        while subprocess.run(["xdotool", "search", "--name", title], capture_output=True).returncode:
            assert not viewer.wait(0.1) and time.monotonic() < deadline
        assert not viewer.wait(0.5) and viewer.is_open
    finally:
        viewer.close()
    assert not viewer.is_open
    assert not list(Path().glob("opweave-*"))


def test_view_returns_while_the_window_is_open(desktop):
    graph = opweave.GraphBuilder("my net")
    graph.add_node("relu", [graph.add_node("input", name="x")])
    assert_shows(opweave.draw(graph, data={"x": 1}, style="dark").view(), "^my_net - opweave")


def test_the_inspector_survives_a_very_long_text(desktop):
    graph = opweave.GraphBuilder("long", attrs={"words": "some words " * 9000, "word": "漢" * 30_000})
    graph.add_node("relu")
    assert_shows(opweave.draw(graph).view(), "^long - opweave")


def test_a_finished_layout_is_handed_over(desktop):
    drawing = opweave.draw(ATTENTION, layout="force")
    assert len(drawing.positions)
    viewer = drawing.view()
    (path,) = Path().glob("opweave-*/attention.jaxpr")
    handed = opweave.draw(path.read_bytes())
    assert_shows(viewer, "^attention.jaxpr - opweave")
    assert handed.layout.backend == "none"  # It was read, and not made again.
    assert handed.positions.tolist() == drawing.positions.tolist()


def test_a_timeline_opens(desktop):
    steps = [("before", opweave.draw(ATTENTION)), ("after", opweave.draw(EXAMPLES / "residual.json"))]
    assert_shows(opweave.Timeline(steps).view(), "(before|after).* - opweave")


def test_a_timeline_is_not_saved_among_other_files():
    Path("notes.txt").touch()
    with pytest.raises(opweave.UsageError, match="empty folder"):
        opweave.Timeline([("only", opweave.draw(ATTENTION))]).save(".")
    assert os.listdir() == ["notes.txt"]
