"""The portable wheel on a system with no GL, fonts or fontconfig, which `.ci/portable` makes."""

import base64
import ctypes
import io
import re
import subprocess
import sys
import tarfile
import urllib.request
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from PIL import Image

import opweave

MODEL = "examples/attention.jaxpr"


def command(*arguments: str, given: bytes = b"") -> bytes:
    return subprocess.run(["opweave", *arguments], input=given, stdout=subprocess.PIPE, check=True).stdout


def letters_in(png: bytes) -> int:
    """Counts the runs of columns that have ink."""
    inked = (np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 128).any(axis=0)
    return int((inked[1:] & ~inked[:-1]).sum())


@pytest.mark.parametrize(
    "name", ["GL.so.1", "EGL.so.1", "X11.so.6", "cuda.so.1", "fontconfig.so.1", "freetype.so.6", "tbb.so.12"]
)
def test_the_system_lacks(name: str) -> None:
    with pytest.raises(OSError, match="No such file"):
        ctypes.CDLL("lib" + name)


def test_the_system_is_old_and_has_no_fonts() -> None:
    version = ctypes.CDLL("libc.so.6").gnu_get_libc_version
    version.restype = ctypes.c_char_p
    assert version() == b"2.28"
    assert not hasattr(ctypes.CDLL("libstdc++.so.6"), "_ZSt28__throw_bad_array_new_lengthv")
    assert not Path("/usr/share").exists()
    assert not Path("/etc").exists()


@pytest.mark.parametrize("font", ["Helvetica", "Helvetica-Bold", "Courier", "No Such Font"])
@pytest.mark.parametrize("count", [2, 5])
def test_a_png_has_its_text(font: str, count: int) -> None:
    graph = f'digraph {{ a [shape=plaintext fontname="{font}" label="{" ".join("H" * count)}"] }}'.encode()
    assert letters_in(command("-", "-Tpng", given=graph)) == count
    assert letters_in(opweave.draw(graph).to_bytes("png")) == count


def test_an_svg_has_its_text() -> None:
    assert "dot_general" in "".join(ElementTree.fromstring(command(MODEL, "-Tsvg")).itertext())


def test_a_pdf_has_its_text_and_font() -> None:
    pdf = command(MODEL, "-Tpdf")
    assert "dot_general" in pypdf.PdfReader(io.BytesIO(pdf)).pages[0].extract_text()
    assert b"/FontFile2" in pdf


@pytest.mark.parametrize("extension", ["gif", "jpeg", "webp"])
def test_other_pictures_show_what_the_png_does(extension: str) -> None:
    png, other = (Image.open(io.BytesIO(command(MODEL, f"-T{kind}"))) for kind in ("png", extension))
    assert other.format == extension.upper()
    assert np.corrcoef(np.ravel(png.convert("L")), np.ravel(other.convert("L")))[0, 1] > 0.95


def test_html_holds_the_viewer_and_the_graph(tmp_path: Path) -> None:
    command(MODEL, "--render", str(tmp_path / "model.html"))
    scripts = dict(re.findall(r'id="([a-z-]+)">([^<]*)', (tmp_path / "model.html").read_text("utf-8")))
    assert len(scripts["opweave-engine"]) > 100_000
    (tmp_path / "held.opw").write_bytes(base64.b64decode(scripts["graph"]))
    assert command(str(tmp_path / "held.opw"), "-Tplain") == command(MODEL, "-Tplain")


def test_a_model_is_served() -> None:
    with subprocess.Popen(["opweave", "serve", MODEL], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            with urllib.request.urlopen(url) as page:
                assert b'id="opweave-engine"' in page.read()
            with urllib.request.urlopen(url.replace("/?", "/source?")) as source:
                assert re.match(rb"(progress .*\n)*answer\n.", source.read())
        finally:
            server.terminate()


def test_python_draws_what_the_command_does(tmp_path: Path) -> None:
    for kind in ("plain", "png", "svg", "pdf"):
        assert opweave.draw(MODEL).to_bytes(kind) == command(MODEL, f"-T{kind}")
    subprocess.run(
        [sys.executable, Path("examples/python/build_graph.py").resolve()], cwd=tmp_path, check=True
    )
    assert Image.open(tmp_path / "built_diff.png").format == "PNG"


def test_errors_reach_python_through_one_runtime() -> None:
    with pytest.raises(opweave.InputError):
        opweave.draw(b"digraph { a -> ").to_svg()
    with pytest.raises(opweave.MachineError, match="driver"):
        opweave.draw(MODEL, backend="cuda").to_svg()
    # A second runtime would throw what this one catches, and the count would be below zero.
    assert ctypes.CDLL("libstdc++.so.6")._ZSt19uncaught_exceptionsv() == 0


@pytest.mark.parametrize(
    ("arguments", "advice"), [([], "opweave serve"), (["--backend", "cuda", "-Tplain"], "no NVIDIA driver")]
)
def test_the_command_names_what_the_machine_lacks(arguments: list[str], advice: str) -> None:
    done = subprocess.run(["opweave", MODEL, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 3
    assert advice in done.stderr


def test_licences_and_sources_come_with_it() -> None:
    files = {file.name: file for file in metadata.files("opweave") or () if "licenses" in file.parts}
    assert "SIL OPEN FONT LICENSE" in files["fonts-liberation2.txt"].read_text().upper()
    assert {"NOTICE", "LGPL-2.1.txt", "cuda.txt", "emscripten.txt", "harfbuzz.txt", "musl.txt"} <= set(files)
    with tarfile.open(files["source.tar.gz"].locate()) as source:
        assert {"fribidi/lib/fribidi-bidi.c", "libcsv/libcsv.c", "opweave/tools/wheel"} <= set(
            source.getnames()
        )
