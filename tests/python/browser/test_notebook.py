"""The widget in a real JupyterLab, and `view()` without a display."""

import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import pytest
from browsing import changed, pixels, write_chain, write_mlp
from playwright.sync_api import expect

import opweave


@pytest.fixture
def lab(new_tab, tmp_path):
    """Gives a function that opens a notebook of these cells."""
    token = secrets.token_hex()
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / ".jupyter") for name in ("CONFIG", "DATA", "RUNTIME")}
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
    ]
    command += [
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
    ]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]

    def open_notebook(*sources):
        cells = [
            {"cell_type": "code", "source": s, "metadata": {}, "outputs": [], "execution_count": None}
            for s in sources
        ]
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        Path("a.ipynb").write_text(
            json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})
        )
        while not (found := list(tmp_path.glob(".jupyter/jpserver-*-open.html"))):
            assert server.poll() is None
            time.sleep(0.2)
        address = json.loads(Path(str(found[0]).replace("-open.html", ".json")).read_text())["url"]
        page = new_tab(viewport={"width": 1400, "height": 1000}).page
        page.goto(f"{address}lab/tree/a.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for(timeout=90_000)
        return page

    with subprocess.Popen(command, env={**os.environ, **folders}) as server:
        yield open_notebook
        server.terminate()


def run_cell(page, index):
    page.evaluate(
        """(index) => {
          jupyterapp.shell.currentWidget.content.activeCellIndex = index;
          return jupyterapp.commands.execute('notebook:run-cell').then(() => {});
        }""",
        index,
    )
    return page.locator(".jp-Cell").nth(index).locator(".jp-OutputArea")


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.3)


def ink(canvas):
    """Of the map, left of the panel."""
    picture = pixels(canvas.screenshot())[60:, :-420]
    return changed(picture, picture[:1, :1])


def test_the_selection_goes_both_ways(lab):
    write_chain("chain.json", ["conv", "relu", "pool"])
    page = lab(
        "import opweave\ndrawing = opweave.draw('chain.json')\ndrawing",
        "print('selected', drawing.selection)",
        "drawing.selection = 'n0'",
    )
    canvas = run_cell(page, 0).locator(".opweave canvas")
    wait_until(lambda: ink(canvas) > 1000)
    box = canvas.bounding_box()
    canvas.click(position={"x": (box["width"] - 400) / 2, "y": box["height"] / 2})
    wait_until(lambda: "selected n1" in run_cell(page, 1).inner_text())

    before = pixels(canvas.screenshot())
    run_cell(page, 2)
    wait_until(lambda: changed(before, pixels(canvas.screenshot())) > 500)
    # These keys would add and delete cells, if the notebook got them.
    canvas.click(position={"x": 20, "y": 100})
    page.keyboard.type("/op:pool\n", delay=50)
    wait_until(lambda: "selected n2" in run_cell(page, 1).inner_text())
    expect(page.locator(".jp-Cell")).to_have_count(3)

    page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => {})")
    saved = json.loads(Path("a.ipynb").read_text())["cells"][0]["outputs"][0]["data"]
    assert "relu" in "".join(saved["image/svg+xml"])
    assert Path("a.ipynb").stat().st_size < 100_000


def test_twenty_widgets_all_draw(lab):
    write_mlp("mlp.json", 2)
    page = lab("import opweave\nfor _ in range(20):\n    display(opweave.draw('mlp.json'))")
    frames = run_cell(page, 0).locator(".opweave")
    expect(frames).to_have_count(20, timeout=90_000)
    for frame in [*frames.all(), frames.first]:
        frame.scroll_into_view_if_needed()
        wait_until(lambda frame=frame: ink(frame.locator("canvas")) > 1000)
    expect(page.locator(".opweave [role=alert]")).to_have_count(0)


def test_a_selection_must_name_a_node():
    drawing = opweave.draw(write_chain("chain.json", ["conv"]))
    with pytest.raises(opweave.UsageError, match="no node named 'n7'"):
        drawing.selection = "n7"
    assert drawing.selection is None


def test_a_page_starts_as_the_notebook_does(tab):
    model = write_mlp("mlp.json", 40)
    assert tab.open(opweave.draw(model).render("a.html"))["overview"]
    assert tab.open(opweave.draw(model, overview=False).render("b.html"))["nodes"] == 282


def test_without_a_display_view_serves(tab, monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    viewer = opweave.draw(write_mlp("mlp.json", 2), hide="kind:parameter").view()
    try:
        assert capsys.readouterr().out.startswith(viewer.url)
        assert tab.open(viewer.url)["nodes"] == 12
        tab.page.close()
    finally:
        viewer.close()
    assert not viewer.is_open
