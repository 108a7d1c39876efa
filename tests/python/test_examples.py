import runpy
import sys
from pathlib import Path

import pytest
from support import EXAMPLES, png_size

PACKAGES = {"build_graph": "opweave", "draw_trace": "opto"}


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("python/*.py")), ids=lambda path: path.stem)
def test_an_example_writes_its_pictures(script, monkeypatch):
    name = PACKAGES.get(script.stem, script.stem.removeprefix("draw_"))
    package = pytest.importorskip(name, minversion="0.26" if name == "tvm" else None)
    if package.__name__ == "nnabla":
        package.clear_parameters()
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    sizes = [png_size(path.read_bytes()) for path in Path().glob("*.png")]
    assert len(sizes) == script.read_text().count(".render(")
    assert min(min(size) for size in sizes) > 150
