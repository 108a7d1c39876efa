"""The formats beside PNG, SVG and PDF that callers ask `dot` for, read back by other programs."""

import gzip
import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

import opweave

pytestmark = pytest.mark.usefixtures("our_dot")
GHOSTSCRIPT = shutil.which("gs")
Image = pytest.importorskip("PIL.Image")

SOURCE = r"""digraph G {
  a [shape=record, label="<p>(café) 100% \\", style=filled, fillcolor="#ffe000", URL="\N.html?x&y"];
  b [label="αβγ", style=filled, fillcolor="#0000ff40", URL="javascript:alert(1)"];
  a:p -> b;
}""".encode()


def dot(format, source=SOURCE):
    return subprocess.run(
        ["dot", "-Kdot", f"-T{format}"], input=source, capture_output=True, check=True
    ).stdout


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"), int)


@pytest.mark.parametrize(
    ("format", "kind", "error"),
    [("png:cairo", "PNG", 0), ("webp", "WEBP", 0), ("gif", "GIF", 0.3), ("jpeg:gd:gd", "JPEG", 2)],
)
def test_pixels_are_those_of_the_png(format, kind, error):
    content = dot(format)
    assert Image.open(io.BytesIO(content)).format == kind
    assert np.abs(pixels(content) - pixels(dot("png"))).mean() <= error


def test_python_writes_them_too():
    assert pixels(opweave.draw(SOURCE).to_bytes("webp", size=(90, 70))).shape == (70, 90, 3)


@pytest.mark.skipif(GHOSTSCRIPT is None, reason="needs Ghostscript")
@pytest.mark.parametrize("format", ["ps", "eps"])
def test_postscript_looks_like_the_png_and_keeps_its_text(format):
    def run(*device):
        command = [GHOSTSCRIPT, "-q", "-dSAFER", "-dEPSCrop", *device, "-o", "-", "-"]
        return subprocess.run(command, input=dot(format), capture_output=True, check=True).stdout

    assert "(café) 100% \\" in run("-sDEVICE=txtwrite").decode()
    drawn, expected = pixels(run("-sDEVICE=png16m", "-r384")), pixels(dot("png"))
    assert drawn.shape[:2] == pytest.approx([4 * size for size in expected.shape[:2]], abs=8)
    assert drawn.mean((0, 1)) == pytest.approx(expected.mean((0, 1)), abs=4)


def test_svgz_is_the_svg():
    assert gzip.decompress(dot("svgz")) == dot("svg")


def test_an_image_map_lies_on_its_nodes_and_runs_no_script():
    [area] = ElementTree.fromstring(dot("cmapx"))
    assert area.get("href") == "a.html?x&y"
    left, top, right, bottom = map(int, area.get("coords").split(","))
    rows, columns = np.nonzero((pixels(dot("png")) == (255, 224, 0)).all(2))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx(
        (left, top, right, bottom), abs=3
    )


def test_the_forms_of_dot():
    assert b"pos=" not in dot("canon")
    assert dot("svg", dot("canon")) == dot("svg")
    assert b"\nedge a:p b " in dot("plain-ext")
    drawn = dot("xdot").decode()
    assert re.search(r'_ldraw_="F 14 5 -Arial c 7 -#\w+ T [\d.]+ [\d.]+ 0 [\d.]+ 6 -αβγ "', drawn)
    assert dot("xdot", drawn.encode()).count(b"_hdraw_") == 1
